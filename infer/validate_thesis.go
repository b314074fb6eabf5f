package infer

import (
	"errors"
	"fmt"

	"turnsight/features"
	"turnsight/mixture"
)

// maxComponents is far more than the views of a set can support.
const maxComponents = 64

// validateRecipe checks what the recipes do not share.
func (p *Parameters) validateRecipe() error {
	switch {
	case p.MixtureFamily().Validate() != nil:
		return fmt.Errorf("$.family: is %q, and must be %s, %s or %s", p.Family, mixture.Dirichlet, mixture.InvertedDirichlet, mixture.Gaussian)
	case !p.IsThesis():
		return first(at(p.Projection.validate(), "$.projection"), at(p.Scoring.validate(), "$.scoring"))
	case p.Geometry.Framing != Free:
		return errors.New("$.geometry.framing: must be free, as the thesis recipe does not see size")
	}
	return at(p.Divergence.Validate(), "$.divergence")
}

// Validate returns an error, to follow a JSON path, unless d is one of the divergences.
func (d Divergence) Validate() error {
	if d.Func() == nil {
		return fault("is %q, and must be %s, %s or %s", d, Published, Paired, Variational)
	}
	return nil
}

// Validate returns the first fault in t, after its JSON path.
func (t Tuning) Validate() error {
	return first(
		at(between(float32(t.Components), 1, maxComponents), ".components"),
		at(between(t.Threshold, 1, 1000), ".threshold"),
		at(between(float32(t.Degrees), 1, FullTurn), ".degrees"),
	)
}

// validateAlpha checks the parameters of a component.
func (p *Parameters) validateAlpha(alpha []float32) error {
	dimensions := len(p.Projection.Directions)
	if p.IsThesis() {
		dimensions = features.GreyLength
	}
	switch family := p.MixtureFamily(); {
	case family == mixture.Gaussian:
		if err := vector(alpha, 2*dimensions, -largest); err != nil {
			return err
		}
		for i := dimensions; i < len(alpha); i++ {
			if err := first(between(alpha[i-dimensions], -largestMean, largestMean), between(alpha[i], leastVariance, largest)); err != nil {
				return fault("has a mean beyond ±%g or a variance under %g in dimension %d", largestMean, leastVariance, i-dimensions)
			}
		}
		return nil
	case family == mixture.Dirichlet && p.IsThesis():
		return vector(alpha, dimensions, 1e-10)
	}
	return vector(alpha, dimensions+1, 1e-10)
}

func (p *Parameters) validateViews(views []View) error {
	switch {
	case !p.IsThesis():
		return each(views, (*View).validate)
	case len(views) == 0:
		return nil // A Gaussian may be no view's likeliest.
	}
	return each(views, func(v *View) error {
		if v.Magnitudes == nil || !v.Magnitudes.InRange() {
			return errors.New(".magnitudes: needs 16 values from 0 to 100")
		}
		return at(text(v.Name), ".name")
	})
}

// These keep a Gaussian's squared distances within float32.
const largestMean, leastVariance = 1e6, 1e-10

func (r *SetRule) validate() error {
	if r == nil {
		return fault("is missing")
	}
	return first(
		r.Validate(), at(between(float32(r.Views), 1, maxViews), ".views"),
		at(positive(r.ViewRadius), ".view_radius"), at(between(r.TieMargin, 0, 10), ".tie_margin"),
	)
}
