package infer

import (
	"math"

	"turnsight/features"
)

// mirrorExcess is above 1 if the object is the mirror image of a handed class.
func (m *Model) mirrorExcess(f *Finding) float32 {
	if !m.Classes[f.Class].Handed {
		return 1 / mirrorRatio
	}
	return (f.Direct + m.Scoring.TemplateNoise) / (f.Mirrored + m.Scoring.TemplateNoise) / mirrorRatio
}

// Novelty is the strongest of the signs that d is not of the class found.
func (m *Model) Novelty(f *Finding, d *features.Descriptor) float64 {
	class := &m.Classes[f.Class]
	novelty := sqrt(max(f.Deviance/class.Radius, min(f.Direct, f.Mirrored)/class.TemplateRadius))
	if excess := m.mirrorExcess(f); excess > 1 {
		novelty = max(novelty, excess)
	}
	if class.SizeSlack > 0 && f.SizeGap > class.SizeSlack {
		novelty = max(novelty, 1+(f.SizeGap-class.SizeSlack)/traitUnit)
	}
	for _, limit := range class.Limits {
		// A trait says nothing until it is out of bounds.
		x := limit.Trait.Of(d)
		if beyond := max(limit.Low-x, x-limit.High); beyond > 0 {
			novelty = max(novelty, 1+beyond/traitUnit)
		}
	}
	return float64(novelty)
}

// traitUnit is how far past its limit a trait lies at a novelty of 2.
const traitUnit = 0.2

// Confidence returns the probability that a class with this lead is right.
func (s *Scoring) Confidence(lead float32) float64 {
	return 1 / (1 + math.Exp(-s.logOdds(lead)))
}

// logOdds rises more slowly for long leads: the mistakes that are left there
// come from odd views, of which a longer lead says little.
func (s *Scoring) logOdds(lead float32) float64 {
	const knee = 4
	return float64(s.Slope)*knee*math.Asinh(float64(lead)/knee) + float64(s.Shift)
}
