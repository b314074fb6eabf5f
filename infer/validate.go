package infer

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"turnsight/features"
)

// Unknown is what stands for no class in plain text, so no class may have the name.
const Unknown = "unknown"

const (
	maxNameBytes = 255
	// largest bounds every number, so that no sum in scoring can overflow.
	largest = 1e9
	// weightSlack is how far a mixture's weights may be from adding up to 1, as typed by hand.
	weightSlack = 1e-3
)

// CheckClassName says why a class may not have the name, if there is a reason.
func CheckClassName(name string) error {
	switch {
	case strings.EqualFold(strings.TrimSpace(name), Unknown):
		return fmt.Errorf("%q is kept for objects that were not taught", name)
	case strings.TrimSpace(name) == "" || len(name) > maxNameBytes:
		return fmt.Errorf("a class name needs 1 to %d bytes", maxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q is not printable UTF-8", name)
	}
	return nil
}

// Validate returns the first fault in p, after its JSON path.
func (p *Parameters) Validate() error {
	validate := p.validatePlain
	if p.InClutter() {
		validate = p.validateClutter
	}
	if err := validate(); err != nil {
		return err
	}
	if _, err := NewTree(p.Hierarchy, p.ClassNames()); err != nil {
		return fmt.Errorf("$.hierarchy: %w", err)
	}
	return nil
}

func (p *Parameters) validatePlain() error {
	if p.Descriptor != features.Recipe && !p.IsThesis() {
		return fmt.Errorf("$.descriptor: is %q, and this Turnsight has only %q and %q; teach the model again", p.Descriptor, features.Recipe, features.GreyRecipe)
	}
	if err := first(at(p.Geometry.validate(), "$.geometry"), p.validateRecipe()); err != nil {
		return err
	}
	names := classNames{}
	return at(each(p.Classes, func(c *Class) error { return first(names.add(c.Name), c.validate(p)) }), "$.classes")
}

// classNames holds a model's names by their numbers.
type classNames map[int32]string

// add refuses a name that is not allowed, or that is taken.
func (names classNames) add(name string) error {
	if err := CheckClassName(name); err != nil {
		return fmt.Errorf(".name: %w", err)
	}
	if other, taken := names[ClassID(name)]; other == name {
		return fmt.Errorf(".name: there are two classes called %q; rename one, or move its objects into the other", name)
	} else if taken {
		return fmt.Errorf(".name: %q has the same class_id as %q; rename one", name, other)
	}
	names[ClassID(name)] = name
	return nil
}

func (g *Geometry) validate() error {
	switch g.Framing {
	case Fixed:
		return first(at(between(float32(g.Width), 1, largest), ".width"), at(between(float32(g.Height), 1, largest), ".height"))
	case Crops, Free:
		return nil
	}
	return fmt.Errorf(".framing: is %q, and must be %s, %s or %s", g.Framing, Fixed, Crops, Free)
}

func (p *Projection) validate() error {
	if len(p.Directions) > MaxDimensions {
		return fmt.Errorf(".directions: has %d rows, and may have %d", len(p.Directions), MaxDimensions)
	}
	return first(
		at(between(p.Sharpness, 1e-6, 1), ".sharpness"),
		at(vector(p.Mean, features.Length, -largest), ".mean"),
		at(each(p.Directions, func(row *[]float32) error { return vector(*row, features.Length, -largest) }), ".directions"),
	)
}

func (s *Scoring) validate() error {
	return first(
		at(between(s.SecondLook, 0, 1), ".second_look"),
		at(positive(s.Noise), ".noise"),
		at(positive(s.TemplateNoise), ".template_noise"),
		at(between(s.Slope, 1e-3, 100), ".slope"),
		at(between(s.Shift, -100, 100), ".shift"),
	)
}

func (c *Class) validate(p *Parameters) error {
	for i, limit := range c.Limits {
		if math.IsNaN(float64(limit.Trait.Of(new(features.Descriptor)))) {
			return fmt.Errorf(".limits[%d].trait: is %q, and must be %s, %s, %s or %s", i, limit.Trait, Size, Redness, Blueness, Brightness)
		}
		if err := first(at(between(limit.Low, -100, 100), ".low"), at(between(limit.High, float64(limit.Low)+1e-3, 100), ".high")); err != nil {
			return at(err, ".limits[%d]", i)
		}
	}
	recipe := at(positive(c.TemplateRadius), ".template_radius")
	if p.IsThesis() {
		recipe = at(c.Set.validate(), ".set")
	}
	return first(
		at(positive(c.Radius), ".radius"),
		recipe,
		at(between(c.SizeSlack, 0, 100), ".size_slack"),
		at(each(c.Objects, func(o *Object) error {
			return first(at(text(o.Name), ".name"), at(o.validate(p), ".aspects"))
		}), ".objects"),
	)
}

func (o *Object) validate(p *Parameters) error {
	var total float64
	err := each(o.Aspects, func(a *Aspect) error {
		total += float64(a.Weight)
		return first(
			at(between(a.Weight, 1e-10, 1), ".weight"),
			at(p.validateAlpha(a.Alpha), ".alpha"),
			at(p.validateViews(a.Views), ".views"),
		)
	})
	if err == nil && math.Abs(total-1) > weightSlack {
		return fmt.Errorf("[*].weight: the weights add up to %.4g, and must add up to 1", total)
	}
	return err
}

func (v *View) validate() error {
	if len(v.Template.Values) != features.TemplateLength {
		return fmt.Errorf(".template.values: has %d values, and needs %d", len(v.Template.Values), features.TemplateLength)
	}
	return first(
		at(text(v.Name), ".name"),
		at(between(float32(v.Symmetry), 0, features.Order), ".symmetry"),
		at(between(v.Size, -100, 100), ".size"),
		at(positive(v.Template.Unit), ".template.unit"),
	)
}
