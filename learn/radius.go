package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"turnsight/infer"
)

// The factors were set on the development splits, whose objects were taught from one to seventy views.
const (
	// heldOutFactor draws the radius in from the held-out views, whose drafts had less to learn from.
	heldOutFactor = 0.88
	// retakeFactor is the radius, in distances of a retake, that real views of a
	// class need: copies miss much of what a second photo changes. It is larger for
	// a class of one view, which has not shown its own spread at all, but less so
	// if there is no other class to warn that strangers are near.
	retakeFactor, loneRetakeFactor, onlyRetakeFactor = 7, 36, 28
	// The strangers' nearest hundredth is one or two look-alikes, so it is estimated from their nearest tenth.
	strangerQuantile, strangerFactor = 0.1, 0.6
	// However near strangers come, a radius takes in this share of held-out views, or the model would be of no use.
	leastHeldOutShare = 0.8
	// noticeShare is the share of refused views that is worth a notice.
	noticeShare = 0.1
)

// setRadii makes each class wide enough for the views that were held out, unless that would let strangers in.
func (l *lesson) setRadii(d *draft, r *record, own []record, options *Options) {
	classes, byOutline := byClass(l.views), l.byOutline()
	widths := widthsOf(classes, d.Classes, own)
	distance := func(t *trial) float32 { return t.distance / widths[t.Class] }
	heldOut := valuesOf(r.heldOut, (*trial).right, distance)
	retakes := valuesOf(r.retakes, nil, distance)
	retake, least, most := quantile(retakes, 0.5), quantile(retakes, 0.99), float32(largestRadius)
	wanted := retakeFactor * retake
	if len(heldOut) > 0 {
		// Holding out one of few views leaves twice the gap that a new view will meet, so less of the tail counts.
		share := min(max(1-0.8*float64(len(l.classes))/float64(len(l.views)), 0.9), 0.99)
		wanted, least = max(wanted, heldOutFactor*quantile(heldOut, share)), max(least, quantile(heldOut, leastHeldOutShare))
	}
	strangers := valuesOf(r.strangers, nil, func(t *trial) float32 { return t.strangeness() / widths[t.Class] })
	if len(strangers) > 0 {
		most = max(strangerFactor*quantile(strangers, strangerQuantile), least)
	}

	plainRetake := quantile(valuesOf(r.retakes, nil, func(t *trial) float32 { return t.distance }), 0.5)
	for c := range classes {
		radius := wanted
		if len(l.views) == 1 {
			radius = onlyRetakeFactor * retake
		} else if len(own[c].heldOut) == 0 {
			radius = max(radius, loneRetakeFactor*retake)
		}
		d.Classes[c].Radius = widths[c] * min(radius, most) / d.variance
		if byOutline && isPainted(classes[c]) {
			d.Classes[c].Radius = outlineRadius(classes[c], &own[c], plainRetake, valuesOf(own[c].strangers, nil, (*trial).strangeness)) / d.variance
		}
	}
	if refused := shareAbove(heldOut, min(wanted, most)); most < wanted && refused >= noticeShare && !byOutline {
		options.notice("some classes are much alike, so to keep untaught objects out, up to %.0f%% of views of taught ones will be unknown; "+
			"teach more views to lower that", 100*refused)
	}
}

// widthsOf returns each class's radius against the usual one. A cup, which looks
// the same from every side and under any light, can be held closer than a red
// car, and that keeps other cups out.
func widthsOf(views [][]*taught, classes []infer.Class, own []record) []float32 {
	const turningPower, lightPower, narrowest, widest = 0.45, 0.35, 0.45, 1.8
	logs, counts := make([]float64, len(classes)), make([]float64, len(classes))
	for c := range classes {
		if len(views[c]) > 1 && !areFaces(views[c]) {
			retakes := valuesOf(own[c].retakes, nil, func(t *trial) float32 { return t.distance })
			logs[c] = turningPower*math.Log(float64(classes[c].TemplateRadius)) + lightPower*math.Log(float64(quantile(retakes, 0.5))+1e-6)
			counts[c] = 1
		}
	}
	widths, usual := slices.Repeat([]float32{1}, len(classes)), stat.Mean(logs, counts)
	for c := range classes {
		if counts[c] > 0 {
			widths[c] = float32(min(max(math.Exp(logs[c]-usual), narrowest), widest))
		}
	}
	return widths
}

func shareAbove(values []float32, limit float32) (share float64) {
	for _, value := range values {
		if value > limit {
			share += 1 / float64(len(values))
		}
	}
	return share
}
