package learn

import (
	"slices"

	"turnsight/features"
)

// templateRadius is a class's own: a ball looks the same from every side, and a car does not.
func (l *lesson) templateRadius(views []*taught, own *record) float32 {
	fit := func(t *trial) float32 { return min(t.Direct, t.Mirrored) }
	const retakeSlack = 2.4 // another specimen differs more than a copy does
	worst := max(retakeSlack*l.templateNoise, retakeSlack*quantile(valuesOf(own.retakes, nil, fit), 0.9), widestGap(views))
	if fits := valuesOf(own.heldOut, nil, fit); len(fits) > 0 {
		worst = max(worst, quantile(fits, 0.99))
	}
	return templateFactor * worst
}

// widestGap returns the longest step that is needed to get from any view of an
// object to any other (Prim's algorithm). New views fall into such gaps. Held-out
// views do not show them if the object is symmetric, as each then has a twin.
func widestGap(class []*taught) (widest float32) {
	var aligner features.Aligner
	for _, object := range byObject(class) {
		reached, rest := object[0], slices.Clone(object[1:])
		gaps := slices.Repeat([]float32{largestRadius}, len(rest))
		for len(rest) > 0 {
			for i, view := range rest {
				match := aligner.Align(&reached.plain.Template, view.template)
				gaps[i] = min(gaps[i], match.Distance, match.Mirrored)
			}
			next := slices.Index(gaps, slices.Min(gaps))
			if reached = rest[next]; !areFaces(class) || gaps[next] <= farViews {
				widest = max(widest, gaps[next])
			}
			rest, gaps = slices.Delete(rest, next, next+1), slices.Delete(gaps, next, next+1)
		}
	}
	return widest
}
