package infer

import (
	"turnsight/features"
	"turnsight/internal/simd"
	"turnsight/mixture"
	"turnsight/pom"
)

// Model is Parameters laid out for scoring. It does not change, so any number
// of recognisers may share it.
type Model struct {
	Parameters
	// Hash identifies the parameters of a model that was loaded from a blob.
	Hash string

	// directions has a row for each value of a descriptor, and origin is the mean's image.
	directions simd.Matrix
	origin     [MaxDimensions]float32
	// tilts has a column for each aspect: its alpha less their mean, times the
	// sharpness. Alpha is large and log x nearly constant, so both are centred
	// before they are rounded to float32.
	tilts simd.Matrix
	// index takes the place of tilts in a large model.
	index   *index
	aspects []aspect
	// firstAspect holds where each class's aspects start, and then their number.
	firstAspect []int
	// Each aspect's Σ α·log(nα/Σα), and its Σα.
	peaks, concentrations []float32
	gaussian              bool

	// catalogue is all that a model for clutter needs.
	catalogue *pom.Catalogue
	// densities is all that the thesis recipe needs: the mixtures of each class's objects.
	densities [][]*mixture.Density
}

type aspect struct {
	class     int
	object    string
	views     []View
	alpha     []float32
	meanAlpha float64
	// logPrior is the log of each view's share of its class.
	logPrior float32
}

// NewModel checks p and prepares it. It keeps p's slices.
func NewModel(p Parameters) (*Model, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.InClutter() {
		return &Model{Parameters: p, catalogue: pom.NewCatalogue(p.Clutter)}, nil
	}
	if p.IsThesis() {
		return newThesisModel(p)
	}
	m := &Model{Parameters: p, firstAspect: []int{0}, directions: simd.NewMatrix(features.Length, MaxDimensions)}
	for j, direction := range p.Projection.Directions {
		var origin float64
		for i, x := range direction {
			m.directions.Row(i)[j] = x
			origin += float64(x) * float64(p.Projection.Mean[i])
		}
		m.origin[j] = float32(origin)
	}
	count := 0
	for c := range p.Classes {
		for _, object := range p.Classes[c].Objects {
			count += len(object.Aspects)
		}
		m.firstAspect = append(m.firstAspect, count)
	}
	m.aspects = make([]aspect, 0, count)
	for c, class := range p.Classes {
		for _, object := range class.Objects {
			for _, a := range object.Aspects {
				logPrior := log(a.Weight / float32(len(a.Views)*len(class.Objects)))
				m.aspects = append(m.aspects, aspect{class: c, object: object.Name, views: a.Views, alpha: a.Alpha, logPrior: logPrior})
			}
		}
	}
	if p.Family == mixture.Gaussian {
		components := make([][]float32, count)
		for k := range components {
			components[k] = m.aspects[k].alpha
		}
		m.layOutGaussians(components)
		return m, nil
	}
	if m.measureAspects(); count >= indexedAspects {
		m.index = newIndex(m.aspects, m.concentrations)
	}
	if m.index == nil {
		m.layOutTilts()
	}
	return m, nil
}

// Dimensions returns the number of directions in the projection.
func (m *Model) Dimensions() int { return len(m.Projection.Directions) }

// ClassNames lists the classes.
func (p *Parameters) ClassNames() []string {
	names := make([]string, len(p.Classes))
	for i := range p.Classes {
		names[i] = p.Classes[i].Name
	}
	if p.InClutter() {
		for i := range p.Clutter.Classes {
			names = append(names, p.Clutter.Classes[i].Name)
		}
	}
	return names
}

// project writes the coordinates that go into the softmax.
func (m *Model) project(z *[MaxDimensions]float32, d *features.Descriptor) {
	simd.Multiply(simd.Dense(z[:], 1, MaxDimensions), simd.Dense(d.Values[:], 1, features.Length), m.directions)
	for i := range z {
		z[i] -= m.origin[i]
	}
}

// Exact returns the model without its index, if it has one, to check the index against.
func (m *Model) Exact() *Model {
	if m.index == nil {
		return m
	}
	exact := *m
	exact.index = nil
	exact.layOutTilts()
	return &exact
}
