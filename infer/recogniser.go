package infer

import (
	"math"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/pom"
)

// Options are the settings that belong to a camera, not to the model.
type Options struct {
	// Scale is how many times larger objects look, in pixels, than when they
	// were taught. Zero has it worked out from the picture's size.
	Scale float64
	// Cores is how many a model for clutter may use on one frame. Guess has it report its best guess, as unknown, when it names nothing.
	Cores int
	Guess bool
}

// Recogniser names the regions of frames. It serves one goroutine.
type Recogniser struct {
	model      *Model
	tree       *Tree
	options    Options
	describer  *features.Describer
	scorer     *Scorer
	descriptor features.Descriptor
	sightings  []Sighting
	rivals     [longlist + 1]rival
	// The thesis recipe has these in place of the describer and the scorer.
	grey *features.GreyDescriber
	view GreyView
	// A model for clutter has only this.
	clutter *clutterFinder
}

// NewRecogniser returns a Recogniser for m.
func NewRecogniser(m *Model, options Options) *Recogniser {
	tree, _ := NewTree(m.Hierarchy, m.ClassNames()) // NewModel checked it.
	if m.InClutter() {
		return &Recogniser{model: m, tree: tree, options: options, clutter: &clutterFinder{Finder: pom.NewFinder(m.catalogue, options.Cores)}}
	}
	if m.IsThesis() {
		return &Recogniser{model: m, tree: tree, grey: new(features.GreyDescriber)}
	}
	return &Recogniser{model: m, tree: tree, options: options, describer: features.NewDescriber(), scorer: NewScorer(m)}
}

// Recognise returns a sighting for each region that Find returned, valid until the next call.
func (r *Recogniser) Recognise(f frame.Frame, regions []frame.Region) []Sighting {
	r.sightings = r.sightings[:0]
	for i := range regions {
		r.sightings = append(r.sightings, Sighting{})
		r.Describe(&r.sightings[i], f, &regions[i])
		r.Name(&r.sightings[i])
	}
	return r.sightings
}

// Describe and Name are the two halves of recognising one region. They are apart so that each can be timed.
func (r *Recogniser) Describe(s *Sighting, f frame.Frame, region *frame.Region) {
	*s = Sighting{Box: region.Box, Centre: region.Centre, Area: region.Area, Edges: region.Edges, Cut: region.Cut}
	if r.clutter != nil {
		r.clutter.describe(s, f, region)
		return
	}
	if r.grey != nil {
		r.grey.Describe(&r.view.Magnitudes, f, region)
		s.Colour = features.MeanColour(f, region)
		return
	}
	scale := r.options.Scale
	if scale == 0 {
		var known bool
		if scale, known = r.model.Geometry.Scale(f.Width, f.Height, region.Box); !known {
			s.Reason = ReasonScale
		}
	}
	r.describer.Describe(&r.descriptor, f, region, 1/scale)
	s.Colour = r.descriptor.Colour
}

// Name completes the sighting that Describe began.
func (r *Recogniser) Name(s *Sighting) {
	m := r.model
	if s.Tree = r.tree; r.scorer == nil {
		if r.grey != nil {
			m.nameGrey(s, &r.view)
		}
		s.generalise(s.ranked()[1:])
		return
	}
	found := r.scorer.Score(&r.descriptor)
	class := &m.Classes[found.Class]
	s.Nearest, s.Confidence, s.Novelty = class.Name, m.Scoring.Confidence(found.Lead), m.Novelty(&found, &r.descriptor)
	s.View, s.Angle, s.Symmetry = found.View.Name, float64(found.Angle), found.View.Symmetry
	if r.descriptor.Grey && class.NeedsColour && s.Reason == "" {
		s.Reason = ReasonGrey
	}

	unit := 1 / sqrt(distinctNoises*m.Scoring.Noise*float32(m.Dimensions()))
	for i, x := range r.scorer.point.z {
		s.look[i] = unit * x
	}
	// The other classes share what the best leaves, in the ratios of their calibrated scores.
	contenders := r.scorer.contenders
	rivals := r.rivals[:len(contenders)]
	if !s.mayGeneralise() {
		rivals = rivals[:min(len(rivals), maxRivals)]
	}
	for i := range rivals {
		rivals[i] = rival{class: m.Classes[contenders[i].Class].Name, object: m.aspects[contenders[i].aspect].object}
		if i > 0 {
			rivals[i].behind = max(m.Scoring.logOdds(contenders[0].score-contenders[i].score), 0)
		}
	}
	copy(s.rivals[:], rivals)
	s.generalise(rivals[1:])
}

const (
	// shapeSlack is how much two frames' aspect ratios may differ, as rounding to even sizes makes them.
	shapeSlack = 0.015
	// CropSpan is the least share of a crop's width or height that its object spans.
	CropSpan = 0.4
)

// Scale returns how many times larger an object looks in a picture of this size
// than when it was taught, and whether that can be known.
func (g Geometry) Scale(width, height int, object frame.Box) (scale float64, known bool) {
	switch g.Framing {
	case Fixed:
		// Sides are sorted, because a phone held the other way sees at the same scale.
		long, short := float64(max(width, height))/float64(max(g.Width, g.Height)), float64(min(width, height))/float64(min(g.Width, g.Height))
		if math.Abs(long/short-1) <= shapeSlack {
			return long, true
		}
		return 1, false
	case Crops:
		return 1, max(float64(object.W)/float64(width), float64(object.H)/float64(height)) >= CropSpan
	}
	return 1, true
}
