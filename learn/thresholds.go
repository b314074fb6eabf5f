package learn

import (
	"slices"

	"turnsight/infer"
)

const (
	// maxFaces is the most views that are taken for a part's separate faces, and not for steps of a turn.
	maxFaces = 3
	// templateFactor is how far past a class's worst held-out view, or its retakes, a template may lie.
	templateFactor = 1.5
)

// setThresholds decides where each class ends and the unknown begins.
func (l *lesson) setThresholds(d *draft, r *record, options *Options) {
	classes := byClass(l.views)
	// One face of a part says nothing of how far a new view may lie from another.
	r = &record{retakes: r.retakes, strangers: r.strangers, heldOut: slices.DeleteFunc(slices.Clone(r.heldOut), func(t trial) bool {
		return areFaces(classes[t.view.class]) && (!t.right() || min(t.Direct, t.Mirrored) > farViews)
	})}
	own := make([]record, len(classes)) // A class's strangers are those that were taken for it.
	for _, t := range r.strangers {
		own[t.Class].strangers = append(own[t.Class].strangers, t)
	}
	for _, t := range r.heldOut {
		own[t.view.class].heldOut = append(own[t.view.class].heldOut, t)
	}
	for _, t := range r.retakes {
		own[t.view.class].retakes = append(own[t.view.class].retakes, t)
	}
	for c, views := range classes {
		d.Classes[c].TemplateRadius, d.Classes[c].SizeSlack = l.templateRadius(views, &own[c]), l.sizeSlack(&own[c])
	}
	l.setRadii(d, r, own, options)
	l.reviewMeshes(options)
}

func areFaces(class []*taught) bool {
	return len(class) <= maxFaces && !slices.ContainsFunc(class, func(v *taught) bool { return !v.Face })
}

// sizeSlack returns how far a class's objects may differ in size from the view that they match.
func (l *lesson) sizeSlack(own *record) float32 {
	if l.geometry.Framing == infer.Free {
		return 0
	}
	gaps := valuesOf(own.heldOut, (*trial).right, func(t *trial) float32 { return t.SizeGap })
	return max(sizeMargin, templateFactor*quantile(append(gaps, 0), 0.97))
}

func valuesOf(trials []trial, keep func(*trial) bool, value func(*trial) float32) (values []float32) {
	for i := range trials {
		if keep == nil || keep(&trials[i]) {
			values = append(values, value(&trials[i]))
		}
	}
	return values
}
