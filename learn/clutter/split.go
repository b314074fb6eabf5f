package clutter

import (
	"math"
	"slices"
)

// kinship is the cosine between two groups' mean windows below which they show different things.
// Faces and motorbikes gave 0.3, and two groups of one class 0.65 or more.
const kinship = 0.48

// core returns the members that show one thing. A template can hold two unlike things at once, and would keep both for good.
// The members are cut in two along their first principal axis; if the halves have little in common, the one that shares more is kept.
func (s *separator) core(members []int) []int {
	n := len(members)
	if n < 2*leastMembers {
		return members
	}
	cosine := func(i, j int) float64 {
		if i == j {
			return 0
		}
		return float64(s.gram.Row(i)[j]) / math.Sqrt(float64(s.lengths[i]*s.lengths[j])+1e-12)
	}
	side, rng := make([]float64, n), seeded(0)
	for i := range side {
		side[i] = rng.NormFloat64()
	}
	const powerRounds = 30
	for range powerRounds {
		next, mean := make([]float64, n), 0.0
		for i := range next {
			for j, x := range side {
				next[i] += cosine(i, j) * x
			}
			next[i] += 0.3 * side[i] // A shift makes the largest eigenvalue the one furthest from zero.
			mean += next[i] / float64(n)
		}
		for i := range side {
			side[i] = next[i] - mean
		}
	}
	// Halfway between the two groups suits groups of any sizes, as zero does not.
	sorted := slices.Sorted(slices.Values(side))
	cut := (sorted[leastMembers-1] + sorted[n-leastMembers]) / 2
	var halves [2][]int
	for i, x := range side {
		if x > cut {
			halves[1] = append(halves[1], i)
		} else {
			halves[0] = append(halves[0], i)
		}
	}
	if min(len(halves[0]), len(halves[1])) < leastMembers {
		return members
	}
	alike := func(a, b []int) (mean float64) {
		for _, i := range a {
			for _, j := range b {
				mean += cosine(i, j) / float64(len(a)*len(b))
			}
		}
		return mean
	}
	first, second := alike(halves[0], halves[0]), alike(halves[1], halves[1])
	if alike(halves[0], halves[1]) > kinship*math.Sqrt(max(first*second, 0)) {
		return members
	}
	kept := halves[0]
	if second*float64(len(halves[1])) > first*float64(len(kept)) {
		kept = halves[1]
	}
	for i, row := range kept {
		kept[i] = members[row]
	}
	return kept
}
