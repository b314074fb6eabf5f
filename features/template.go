package features

import (
	"math"
	"sync"

	"turnsight/internal/simd"
)

const (
	// firstEdgePlane is the first of the planes that a template is made of.
	firstEdgePlane = 4
	edgePlanes     = planeCount - firstEdgePlane
	// handedPlane is the one of them that changes sign in a mirror.
	handedPlane = 2

	// TemplateLength is the number of values in a template.
	TemplateLength = 2 * edgePlanes * momentCount
)

// Template holds the complex moments of the edge planes: for each moment, the
// real parts and then the imaginary. Their phases say where each edge lies,
// which the magnitudes cannot, so templates give the angle, tell a part from its
// mirror image, and separate objects that are much alike.
type Template [TemplateLength]float32

// templateWeights lift the fine detail a little, as it has less energy, and
// halve the moments that have no phase. Results change little with either.
var templateWeights = func() (weights [momentCount]float32) {
	for i, index := range Indices(Order) {
		if weights[i] = sqrt(float32(index.N+3) / 8); index.M == 0 {
			weights[i] /= 2
		}
	}
	return weights
}()

func (t *Template) fill(b *basis, m *moments, area float32) {
	for i, column := range b.columns {
		weight, out := templateWeights[i]/area, t[2*edgePlanes*i:][:2*edgePlanes]
		for p := range edgePlanes {
			out[p], out[edgePlanes+p] = weight*m.re[firstEdgePlane+p][column], weight*m.im[firstEdgePlane+p][column]
		}
	}
}

// Stored is a template, or any such list, in a byte for each value.
type Stored struct {
	// Unit is what one step of a value is worth.
	Unit   float32 `json:"unit"`
	Values []int8  `json:"values"`
}

// Store rounds t to bytes.
func (t *Template) Store() Stored { return Store(t[:], 1e-9) }

// Store rounds values to bytes, in steps of at least finest.
func Store(values []float32, finest float32) Stored {
	s := Stored{Unit: finest, Values: make([]int8, len(values))}
	for _, x := range values {
		s.Unit = max(s.Unit, x/math.MaxInt8, -x/math.MaxInt8)
	}
	for i, x := range values {
		s.Values[i] = int8(math.Round(float64(x / s.Unit)))
	}
	return s
}

// Symmetry returns how many times a turn the template looks the same, or 0 if it is round.
func (t *Template) Symmetry() int {
	// Light and noise break every symmetry a little. These are the energy that may
	// do so, as shares of the energy that does not turn and of that which repeats.
	const stillSlack, repeatingSlack = 0.2, 0.04
	var energy [Order + 1]float32
	var turning float32
	for i, index := range sharedBasis().indices {
		for _, x := range t[2*edgePlanes*i:][:2*edgePlanes] {
			energy[index.M] += x * x
		}
	}
	for _, e := range energy[1:] {
		turning += e
	}
	for folds := Order; folds > 1; folds-- {
		var repeating float32
		for m := folds; m <= Order; m += folds {
			repeating += energy[m]
		}
		stray := turning - repeating
		if stray <= stillSlack*energy[0]+repeatingSlack*repeating && stray <= repeating {
			return folds
		}
	}
	if turning <= stillSlack*energy[0] {
		return 0
	}
	return 1
}

// Match is how well a template fits another once it is turned to fit best.
type Match struct {
	// Distance is the squared difference, as a share of the two templates' energy.
	Distance float32
	// Mirrored is the same with the other template mirrored first.
	Mirrored float32
	// Angle is how far the template lies counter-clockwise from the other, from -180 to 180 degrees.
	Angle float32
}

// turns is the number of angles tried: five to a period of the highest repetition.
const turns = 64

// waves holds cos mφ and -sin mφ for each repetition m and each angle tried.
var waves = sync.OnceValue(func() simd.Matrix {
	table := simd.NewMatrix(2*(Order+1), turns)
	for m := range Order + 1 {
		for turn := range turns {
			sin, cos := math.Sincos(2 * math.Pi * float64(m*turn) / turns)
			table.Row(2 * m)[turn], table.Row(2*m + 1)[turn] = float32(cos), float32(-sin)
		}
	}
	return table
})

// momentsPerRepetition counts the runs of Indices(Order).
var momentsPerRepetition = [Order + 1]uint32{7, 6, 6, 5, 5, 4, 4, 3, 3, 2, 2, 1, 1}

// Aligner matches templates. It serves one goroutine.
type Aligner struct {
	products [Order + 1]simd.Products
	spectra  [2][2 * (Order + 1)]float32
	fits     [2][turns]float32
}

// Align turns t to fit other. A turn by φ multiplies a moment by exp(-imφ), so
// the fit at every angle is a short Fourier series in the moments' products.
func (a *Aligner) Align(t *Template, other Stored) Match {
	energy, otherEnergy := simd.Correlate(a.products[:], t[:], other.Values, momentsPerRepetition[:])
	for m := range a.products {
		var re, im, mirroredRe, mirroredIm float32
		straight, crossed := &a.products[m].Straight, &a.products[m].Crossed
		for p := range edgePlanes {
			rr, ii, ri, ir := straight[p], straight[edgePlanes+p], crossed[p], crossed[edgePlanes+p]
			re, im = re+(rr+ii), im+(ir-ri)
			if p == handedPlane {
				mirroredRe, mirroredIm = mirroredRe-(rr-ii), mirroredIm-(ir+ri)
			} else {
				mirroredRe, mirroredIm = mirroredRe+(rr-ii), mirroredIm+(ir+ri)
			}
		}
		a.spectra[0][2*m], a.spectra[0][2*m+1], a.spectra[1][2*m], a.spectra[1][2*m+1] = re, im, mirroredRe, mirroredIm
	}
	simd.Multiply(simd.Over(&a.fits[0][0], 2, turns, turns), simd.Over(&a.spectra[0][0], 2, len(a.spectra[0]), len(a.spectra[0])), waves())
	total := energy + otherEnergy*other.Unit*other.Unit + 1e-12
	distance := func(fit float32) float32 { return max(1-2*fit*other.Unit/total, minDistance) }
	fit, turn := peak(&a.fits[0])
	mirroredFit, _ := peak(&a.fits[1])
	if turn > turns/2 {
		turn -= turns
	}
	return Match{distance(fit), distance(mirroredFit), turn * 360 / turns}
}

// minDistance is about what rounding and the search for the angle leave between equal templates.
const minDistance = 1e-3

// peak returns the top of the parabola through the highest value and its neighbours.
func peak(fits *[turns]float32) (height, at float32) {
	best := simd.Largest(fits)
	top := fits[best]
	before, after := fits[(best+turns-1)%turns], fits[(best+1)%turns]
	offset := (after - before) / (2*(2*top-before-after) + 1e-20)
	return top + (after-before)*offset/4, float32(best) + offset
}
