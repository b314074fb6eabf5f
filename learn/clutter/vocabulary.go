package clutter

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// words is the size of the appearance vocabulary.
	words, wordSamples, wordRounds = 96, 8000, 6
	keptTriplets                   = 200
	// Triplets are made of a picture's largest points, each with its nearest neighbours.
	tripletPoints, tripletNeighbours = 250, 9
)

// vocabulary holds the centres of the clusters of shapes, a column each, and then a row of minus half their squared lengths.
type vocabulary struct{ simd.Matrix }

// newVocabulary clusters the pictures' appearances by k-means.
func newVocabulary(pictures []*picture, rng *rand.Rand) vocabulary {
	sample := simd.NewMatrix(wordSamples, pom.Terms)
	for i := range sample.Rows {
		if terms := pictures[rng.IntN(len(pictures))].terms; terms.Rows > 0 {
			copy(sample.Row(i), terms.Row(terms.Rows-1-rng.IntN(min(terms.Rows, tripletPoints))))
		}
	}
	v := vocabulary{simd.NewMatrix(pom.Terms, words)}
	spelling := make([]int, words)
	for i := range spelling {
		spelling[i] = i
	}
	for range wordRounds {
		var counts [words]float32
		for _, word := range spelling {
			counts[word]++
		}
		clear(v.Data)
		for i, word := range spelling {
			for axis, x := range sample.Row(i)[:pom.ShapeAxes] {
				v.Row(axis)[word] += x / counts[word]
			}
		}
		for axis := range pom.ShapeAxes {
			for word, x := range v.Row(axis) {
				v.Row(pom.Terms - 1)[word] -= x * x / 2
			}
		}
		spelling = v.spell(sample)
	}
	return v
}

// spell returns each point's nearest word.
func (v vocabulary) spell(terms simd.Matrix) []int {
	closeness, spelling := simd.NewMatrix(terms.Rows, words), make([]int, terms.Rows)
	simd.Multiply(closeness, terms, v.Matrix)
	for i := range spelling {
		spelling[i] = slices.Index(closeness.Row(i), slices.Max(closeness.Row(i)))
	}
	return spelling
}

// corner is a word, and its rounded direction and bearing from a triplet's first point.
type corner struct{ word, direction, bearing int8 }

// triplet is an entry of the triplet vocabulary: three words, and a cell of the space of invariant triplet vectors.
type triplet struct {
	word    int8
	corners [2]corner
}

// spotted is where a triplet lies in a picture.
type spotted struct {
	picture int
	pose    pom.Pose
}

// eachTriplet passes on a picture's triplets, with the pose of each one's first point moved to its centre.
func (v vocabulary) eachTriplet(p *picture, do func(triplet, pom.Pose)) {
	first := max(len(p.Points)-tripletPoints, 0) // Points are in order of size.
	if first == len(p.Points) {
		return
	}
	points, spelling := p.Points[first:], v.spell(p.terms.Slice(first, 0, len(p.Points)-first, pom.Terms))
	sector := func(z complex128) int8 { return int8(math.Round(cmplx.Phase(z)*3/math.Pi)+6) % 6 }
	type neighbour struct {
		corner
		at complex128
	}
	var near []neighbour
	for i, point := range points {
		near = near[:0]
		inverse := point.Inverse()
		for j, other := range points {
			// The others are of about its size, and overlap it only in part.
			if own := inverse.Then(other); pom.Power(own.Axis) > 0.5 && pom.Power(own.Axis) < 2 && pom.Power(own.At) > 1 && pom.Power(own.At) < 25 {
				near = append(near, neighbour{corner{int8(spelling[j]), sector(own.Axis), sector(own.At)}, own.At})
			}
		}
		slices.SortFunc(near, func(a, b neighbour) int { return cmp.Compare(pom.Power(a.at), pom.Power(b.at)) })
		near = near[:min(len(near), tripletNeighbours)]
		for _, a := range near {
			for _, b := range near {
				if a.word < b.word && pom.Power(a.at-b.at) > 1 {
					do(triplet{int8(spelling[i]), [2]corner{a.corner, b.corner}}, pom.Pose{At: point.Place((a.at + b.at) / 3), Axis: point.Axis})
				}
			}
		}
	}
}

// frequentTriplets returns the sightings of the triplets that most of the pictures hold, most frequent first. Those of clutter seldom recur.
func (v vocabulary) frequentTriplets(pictures []*picture) [][]spotted {
	type count struct{ pictures, last int32 }
	counts := map[triplet]count{}
	for i, p := range pictures {
		v.eachTriplet(p, func(t triplet, _ pom.Pose) {
			if c := counts[t]; c.pictures == 0 || c.last != int32(i) {
				counts[t] = count{c.pictures + 1, int32(i)}
			}
		})
	}
	var ranked []triplet
	for t, c := range counts {
		if c.pictures >= leastMembers {
			ranked = append(ranked, t)
		}
	}
	code := func(t triplet) []int8 {
		a, b := t.corners[0], t.corners[1]
		return []int8{t.word, a.word, a.direction, a.bearing, b.word, b.direction, b.bearing}
	}
	slices.SortFunc(ranked, func(a, b triplet) int {
		if order := cmp.Compare(counts[b].pictures, counts[a].pictures); order != 0 {
			return order
		}
		return slices.Compare(code(a), code(b))
	})
	places := map[triplet]int{}
	for i, t := range ranked[:min(keptTriplets, len(ranked))] {
		places[t] = i
	}
	found := make([][]spotted, len(places))
	for i, p := range pictures {
		v.eachTriplet(p, func(t triplet, pose pom.Pose) {
			if k, ok := places[t]; ok && (found[k] == nil || found[k][len(found[k])-1].picture != i) {
				found[k] = append(found[k], spotted{i, pose})
			}
		})
	}
	return found
}
