package learn

import (
	"math"
	"slices"

	"turnsight/features"
	"turnsight/learn/linear"
)

// A view adds nothing if it is within all three of these of a kept one, once turned to fit.
const (
	// repeatEdges is a template distance: what a camera's noise and compression give, and about a 5 degree turn of a plain object.
	repeatEdges = 0.02
	// repeatColour is a squared distance between colour cues.
	repeatColour = 0.2
	// repeatSize is a change in log size.
	repeatSize = 0.04
)

// defaultMaxViews bounds the views kept of one object unless the user says otherwise.
const defaultMaxViews = 200

// sketch is enough of a descriptor to tell repeats.
type sketch struct {
	template features.Template
	stored   features.Stored
	values   []float32
	size     float32
}

func sketchOf(d *features.Descriptor) sketch {
	return sketch{d.Template, d.Template.Store(), slices.Clone(d.Values[:]), d.Size}
}

// apart is above 1 for views that are distinct.
func (s *sketch) apart(other *sketch, aligner *features.Aligner) float32 {
	from, to := features.Colour.Span()
	size := (s.size - other.size) / repeatSize
	return max(aligner.Align(&s.template, other.stored).Distance/repeatEdges, linear.SquaredDistance(s.values[from:to], other.values[from:to])/repeatColour, size*size)
}

// mostDistinct keeps the first view, and then again and again the one furthest
// from all those kept: limit of them or, if that is zero, until the rest are repeats.
func mostDistinct(candidates []*candidate, limit int) []*candidate {
	// What is cut off, such as the hand that places a part, would be the most distinct of all.
	if whole := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.cut }); len(whole) > 0 {
		candidates = whole
	}
	enough := float32(-1)
	if limit == 0 {
		limit, enough = defaultMaxViews, 1
	}
	var aligner features.Aligner
	gaps := slices.Repeat([]float32{math.MaxFloat32}, len(candidates))
	var kept []int
	for next := 0; len(kept) < limit && gaps[next] > enough; next = slices.Index(gaps, slices.Max(gaps)) {
		kept, gaps[next] = append(kept, next), -1
		for i, c := range candidates {
			if gaps[i] > enough {
				gaps[i] = min(gaps[i], c.sketch.apart(&candidates[next].sketch, &aligner))
			}
		}
	}
	slices.Sort(kept)
	return pick(candidates, kept)
}

func pick[T any](list []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = list[index]
	}
	return picked
}
