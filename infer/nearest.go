package infer

import (
	"math"
	"slices"

	"turnsight/features"
)

// measure fills the deviances, or their estimates.
func (s *Scorer) measure(d *features.Descriptor) {
	m := s.model
	if m.project(&s.point.z, d); m.gaussian {
		m.gaussianDeviances(s.deviances, &s.powers, &s.point.z)
		return
	}
	m.soften(&s.point)
	if s.estimated = m.index != nil && m.index.estimate(s.deviances, &s.point); !s.estimated {
		m.deviances(s.deviances, &s.point)
	}
}

// pickNearest lists the best aspects, and one of a second class if they are all of one.
func (s *Scorer) pickNearest() {
	m := s.model
	s.nearest = s.nearestIn(s.nearest[:0], s.listed, 0, len(m.aspects))
	class := m.aspects[s.nearest[0]].class
	if len(m.Classes) == 1 || slices.ContainsFunc(s.nearest, func(k int) bool { return m.aspects[k].class != class }) {
		return
	}
	other := -1
	for _, side := range [2][2]int{{0, m.firstAspect[class]}, {m.firstAspect[class+1], len(m.aspects)}} {
		var space [2]int
		if side[0] < side[1] {
			if k := s.nearestIn(space[:0], 1, side[0], side[1])[0]; other < 0 || s.deviances[k] < s.deviances[other] {
				other = k
			}
		}
	}
	s.nearest = append(s.nearest, other)
}

// nearestIn appends to an empty list the n best aspects from index from up to to,
// best first, and leaves their deviances exact. The list needs room for one more.
func (s *Scorer) nearestIn(nearest []int, n, from, to int) []int {
	bound, deviances, candidates := float32(math.Inf(1)), s.deviances[:to], s.candidates[:0]
	for k := from; k < to; k += 1 + firstBelow(deviances[k+1:], bound) {
		if s.estimated {
			candidates = append(candidates, int32(k))
		}
		if nearest = s.insert(nearest, n, k); len(nearest) == n {
			if bound = deviances[nearest[n-1]]; s.estimated {
				bound = s.model.index.beyond(bound)
			}
		}
	}
	if !s.estimated {
		return nearest
	}
	nearest = nearest[:0]
	for _, k := range candidates {
		if !(deviances[k] > bound) {
			deviances[k] = s.model.deviance(int(k), &s.point)
			nearest = s.insert(nearest, n, int(k))
		}
	}
	return nearest
}

// firstBelow returns the index of the first value under bound, or else their number.
// It is kept apart so that its loop, which meets every aspect, has the registers to itself.
//
//go:noinline
func firstBelow(values []float32, bound float32) int {
	for i, x := range values {
		if x < bound {
			return i
		}
	}
	return len(values)
}

// insert puts an aspect in its place in a list of at most n.
func (s *Scorer) insert(nearest []int, n, k int) []int {
	at, deviances := len(nearest), s.deviances
	nearest = append(nearest, k)
	for ; at > 0 && deviances[k] < deviances[nearest[at-1]]; at-- {
		nearest[at] = nearest[at-1]
	}
	nearest[at] = k
	return nearest[:min(len(nearest), n)]
}
