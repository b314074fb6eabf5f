package infer

import (
	"fmt"
	"math"

	"turnsight/internal/simd"
	"turnsight/pom"
)

// These bound the work of one frame. A learnt aspect has a quarter of each, or less.
const (
	maxParts, maxPlaces, maxCorners = 200, 2000, 100
	// reach bounds every place, weight and score in a model for clutter.
	reach = 1e4
)

func (p *Parameters) validateClutter() error {
	m := p.Clutter
	if p.Descriptor != pom.Recipe || len(p.Classes) > 0 {
		return fmt.Errorf("$.descriptor: is %q, and a model for clutter needs %q and no other classes; teach the model again", p.Descriptor, pom.Recipe)
	}
	if m.Detector != pom.Blobs && m.Detector != pom.Entropy {
		return fmt.Errorf("$.clutter.detector: is %q, and must be %s or %s", m.Detector, pom.Blobs, pom.Entropy)
	}
	b, names := &m.Background, classNames{}
	return first(
		at(bounded(b.Mean[:]), "$.clutter.background.mean"),
		at(first(vector(b.Axes, pom.SIFTLength*pom.ShapeAxes, -reach), bounded(b.Axes)), "$.clutter.background.axes"),
		at(bounded(b.ColourScale[:]), "$.clutter.background.colour_scale"),
		at(bounded(b.Cell[:]), "$.clutter.background.cell"),
		at(each(m.Classes, func(c *pom.Class) error {
			return first(names.add(c.Name), at(between(c.Threshold, 0, reach), ".threshold"), at(each(c.Aspects, validateAspect), ".aspects"))
		}), "$.clutter.classes"),
	)
}

func bounded(values []float32) error {
	for i, x := range values {
		if !(math.Abs(float64(x)) <= reach) {
			return at(between(x, -reach, reach), "[%d]", i)
		}
	}
	return nil
}

func count(n, least, most int) error {
	if n < least || n > most {
		return fault("has %d entries, and needs from %d to %d", n, least, most)
	}
	return nil
}

func validatePlace(u *pom.Place) error {
	return first(at(between(u.X, -reach, reach), ".x"), at(between(u.Y, -reach, reach), ".y"))
}

func validateAspect(a *pom.Aspect) error {
	t := &a.Template
	cell := func(c *simd.Cell) error { return bounded(c[:]) }
	var look error
	if len(t.Look) > 0 {
		look = first(count(len(t.Look), 1, len(t.Places)), each(t.Look, cell))
	}
	return first(
		at(each(a.Views, func(name *string) error { return text(*name) }), ".views"),
		at(between(a.Size, 1/reach, reach), ".size"),
		at(first(count(len(a.Parts), 1, maxParts), each(a.Parts, validatePart)), ".parts"),
		at(first(count(len(a.Outline), 3, maxCorners), each(a.Outline, validatePlace)), ".outline"),
		at(first(count(len(t.Places), 2, maxPlaces), each(t.Places, validatePlace), between(float32(t.Radius()), 0.1, reach)), ".template.places"),
		at(first(count(len(t.Weights), len(t.Places), len(t.Places)), each(t.Weights, cell)), ".template.weights"),
		at(between(t.Bias, -reach, reach), ".template.bias"),
		at(look, ".template.look"),
	)
}

func validatePart(p *pom.Part) error {
	return first(
		at(validatePlace(&p.At), ".at"),
		at(between(float32(p.Pose().Size()), 0.01, 100), ".axis"),
		at(between(p.Spread, 1/reach, reach), ".spread"),
		at(between(p.Twist, 1/reach, reach), ".twist"),
		at(between(p.Seen, 0.001, 0.95), ".seen"),
		at(bounded(p.Mean[:]), ".mean"),
		at(first(vector(p.Variance[:], len(p.Variance), 1/reach), bounded(p.Variance[:])), ".variance"),
		at(between(p.Common, -reach, reach), ".common"),
	)
}
