package infer

import (
	"math"
	"math/cmplx"
	"slices"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/pom"
)

// noveltyPerScore is the log novelty that one point of score is worth. A track names an object early from a point above its threshold.
const noveltyPerScore = sureMargin

// InClutter reports whether the model finds its objects itself, with no plain backdrop.
func (p *Parameters) InClutter() bool { return p.Clutter != nil }

// Finder finds the objects on a plain backdrop.
type Finder interface {
	Find(frame.Frame) []frame.Region
}

// clutterFinder holds what was found in the last frame.
type clutterFinder struct {
	*pom.Finder
	objects []pom.Object
	regions []frame.Region
}

// Find returns the regions of a frame's objects, valid until the next call. A model for
// clutter finds them itself, best first, and any other leaves that to plain.
func (r *Recogniser) Find(f frame.Frame, plain Finder) []frame.Region {
	c := r.clutter
	if c == nil {
		return plain.Find(f)
	}
	c.objects, c.regions = c.Find(f), c.regions[:0]
	for i := range c.objects {
		if o := &c.objects[i]; c.Named(o) || r.options.Guess {
			c.regions = c.Segment(c.regions, f, o)
		}
	}
	return c.regions
}

// describe fills in the sighting of a region that Find returned.
func (c *clutterFinder) describe(s *Sighting, f frame.Frame, region *frame.Region) {
	o := &c.objects[slices.IndexFunc(c.regions, func(r frame.Region) bool { return &r.Runs[0] == &region.Runs[0] })]
	class, aspect := &c.Classes[o.Class], c.AspectOf(o)
	s.Nearest, s.Novelty = class.Name, math.Exp(noveltyPerScore*float64(class.Threshold-o.Score))
	s.View, s.Symmetry, s.Colour = aspect.Views[0], 1, features.MeanColour(f, region)
	s.Angle, s.Scale, s.Aspect = -cmplx.Phase(o.Axis)*180/math.Pi, o.Size()/float64(aspect.Size), o.Aspect+1
	s.look[o.Aspect%len(s.look)] = 1 // Each aspect is a distinct view.

	// Clutter itself is a rival, and is even with the class where one scene in two would match it.
	odds := math.Exp(pom.OddsPerScore * float64(-o.Score))
	s.rivals[0] = rival{class: class.Name, object: class.Name}
	for i, other := range o.Rivals {
		if other.Score > pom.NoScore {
			name := c.Classes[other.Class].Name
			s.rivals[i+1] = rival{name, name, pom.OddsPerScore * float64(max(o.Score-other.Score, 0))}
			odds += math.Exp(-s.rivals[i+1].behind)
		}
	}
	s.Confidence = 1 / (1 + odds)
}
