package pom

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"turnsight/internal/simd"
)

// appearanceTerms draws a point's terms from a part or, given nil, from the background.
func appearanceTerms(rng *rand.Rand, p *Part) []float32 {
	terms := make([]float32, Terms)
	for axis := range AppearanceLength {
		x := float32(rng.NormFloat64())
		if p != nil {
			x = p.Mean[axis] + x*float32(math.Sqrt(float64(p.Variance[varianceOf(axis)])))
		}
		terms[axis] = x
		terms[squaresAt+varianceOf(axis)] += x * x
	}
	terms[oneAt] = 1
	return terms
}

func randomParts(rng *rand.Rand, n int) []Part {
	parts := make([]Part, n)
	for i := range parts {
		p := &parts[i]
		// Parts lie close together, or errors of angle would hide those of position.
		p.Stance, p.Spread, p.Twist, p.Seen = NewStance(Pose{noise(rng, 1), cmplx.Rect(1, 7*rng.Float64())}), 0.3, 0.02, 0.4+0.35*rng.Float32()
		copy(p.Mean[:], appearanceTerms(rng, nil))
		for v := range p.Variance {
			p.Variance[v] = 0.2 + 0.3*rng.Float32()
		}
	}
	return parts
}

// gaussianOdds is the log ratio of the part's density to the background's, with each axis tempered as a unit part shows it to be.
func gaussianOdds(p *Part, appearance []float32) float64 {
	var unit Part
	copy(unit.Mean[:], slices.Repeat([]float32{1}, AppearanceLength))
	copy(unit.Variance[:], unit.Mean[:])
	logDensity := func(x, mean, variance float32) float64 {
		return -0.5 * (float64((x-mean)*(x-mean)/variance) + math.Log(2*math.Pi*float64(variance)))
	}
	odds, trust := -float64(p.Common), unit.Weights()
	for axis, x := range appearance[:AppearanceLength] {
		odds += float64(trust[axis]) * (logDensity(x, p.Mean[axis], p.Variance[varianceOf(axis)]) - logDensity(x, 0, 1))
	}
	return odds
}

func TestTheMatcherKeepsTheBestOfAGaussiansOdds(t *testing.T) {
	var matcher Matcher
	for seed, size := range [][2]int{{100, 150}, {1, 1}, {49, 65}, {7, 0}, {48, 64}} {
		rng := seeded(seed)
		parts, terms := randomParts(rng, size[0]), simd.NewMatrix(size[1], Terms)
		for i := range terms.Rows {
			part := &parts[rng.IntN(len(parts))/8*8] // Some parts have more candidates than are kept, and most have none.
			part.Common = 5 * rng.Float32()
			copy(terms.Row(i), appearanceTerms(rng, part))
		}
		breadth, first := Breadth{Candidates: 1 + seed, LeastOdds: 8 - 10*float32(seed)}, len(parts)/3
		var want []Match
		for i := range parts[first:] {
			var own []Match
			for point := range terms.Rows {
				if odds := float32(gaussianOdds(&parts[first+i], terms.Row(point))); odds > breadth.LeastOdds {
					own = append(own, Match{i, point, odds})
				}
			}
			slices.SortFunc(own, func(a, b Match) int { return cmp.Compare(b.Odds, a.Odds) })
			want = append(want, own[:min(len(own), breadth.Candidates)]...)
		}
		matcher.Compare(NewPartTable(parts, breadth), terms)
		if got := matcher.Matches(first, len(parts)-first); len(want) == 0 != (terms.Rows == 0) || !slices.EqualFunc(got, want, func(a, b Match) bool {
			return a.Part == b.Part && a.Point == b.Point && within(float64(a.Odds), float64(b.Odds), 1e-3)
		}) {
			t.Errorf("%d parts and %d points: got %v, want %v", size[0], size[1], got, want)
		}
	}
}

func TestTypicalIsTheMeanOfAPartsOwnOdds(t *testing.T) {
	const draws = 1000
	rng, mean := seeded(1), 0.0
	part := &randomParts(rng, 1)[0]
	for range draws {
		mean += gaussianOdds(part, appearanceTerms(rng, part)) / draws
	}
	if got := float64(part.Typical()); !within(got, mean, 0.3) {
		t.Errorf("got %g, want %g", got, mean)
	}
}

func TestEMRecoversTheModelThatMadeThePictures(t *testing.T) {
	const pictures, clutter, rounds = 400, 20, 20
	rng := seeded(1)
	truth := randomParts(rng, 6)
	points, terms := make([][]Pose, pictures), make([]simd.Matrix, pictures)
	for i := range pictures {
		var rows []float32
		pose := randomPose(rng, 100, 8)
		for j := range truth {
			if p := &truth[j]; rng.Float32() < p.Seen {
				points[i], rows = append(points[i], pose.Then(sighting(rng, p))), append(rows, appearanceTerms(rng, p)...)
			}
		}
		for range clutter {
			points[i], rows = append(points[i], pose.Then(randomPose(rng, 5, 1))), append(rows, appearanceTerms(rng, nil)...)
		}
		terms[i] = simd.Dense(rows, len(points[i]), Terms)
	}
	var parts []Part
	for i := range truth {
		parts = append(parts, NewPart(sighting(rng, &truth[i]).Then(Pose{noise(rng, 0.1), 1}), appearanceTerms(rng, &truth[i])))
	}
	// The first part only sets the frame: no sighting places it, so it keeps its variances.
	parts[0].Stance, parts[0].Spread, parts[0].Twist = truth[0].Stance, truth[0].Spread, truth[0].Twist
	before := misshapen(parts, truth)

	var matcher Matcher
	var chain Chain
	var likelihoods []float64
	for range rounds {
		table, tallies, sum := NewPartTable(parts, Breadth{Candidates: 4, LeastOdds: -5}), make([]Tally, len(parts)), 0.0
		for i := range pictures {
			matcher.Compare(table, terms[i])
			sum += chain.Expect(tallies, parts, points[i], terms[i], matcher.Matches(0, len(parts))) / pictures
		}
		for i := range parts {
			tallies[i].Maximise(&parts[i], pictures)
		}
		likelihoods = append(likelihoods, sum)
	}
	for i := 1; i < rounds; i++ {
		// The priors and the gate allow a slight fall near the top.
		if likelihoods[i] < likelihoods[i-1]-0.05 || likelihoods[i] < likelihoods[0]+10 {
			t.Fatalf("the log likelihood of a picture went %.3f", likelihoods)
		}
	}
	if after := misshapen(parts, truth); after > 0.15 || after > before/2 {
		t.Errorf("the parts began %.2f cells from their places, and ended %.2f", before, after)
	}
	for i, got := range parts {
		want := truth[i]
		alike := func(tolerance float64) func(a, b float32) bool {
			return func(a, b float32) bool { return within(float64(a), float64(b), tolerance) }
		}
		// The frame's size is free, so spreads are compared in the parts' own cells.
		spread := float64(got.Spread/want.Spread) * Power(want.Axis.Complex()) / Power(got.Axis.Complex())
		if !alike(0.08)(got.Seen, want.Seen) || !slices.EqualFunc(got.Mean[:], want.Mean[:], alike(0.2)) ||
			!alike(0.03)(got.Variance[0], want.Variance[0]) || !slices.EqualFunc(got.Variance[:], want.Variance[:], alike(0.15)) ||
			!alike(0.008)(got.Twist, want.Twist) || !within(spread, 1, 0.4) {
			t.Errorf("part %d has %.2f times its spread, and is\n%+v, want\n%+v", i, spread, got, want)
		}
	}
}

// misshapen returns the root mean square distance between two sets of parts, in the pose that brings them closest.
func misshapen(parts, truth []Part) float64 {
	var a, b, cross complex128
	var own, other float64
	n := float64(len(parts))
	for i := range parts {
		a, b = a+times(parts[i].At.Complex(), 1/n), b+times(truth[i].At.Complex(), 1/n)
	}
	for i := range parts {
		u, v := parts[i].At.Complex()-a, truth[i].At.Complex()-b
		cross, own, other = cross+cmplx.Conj(u)*v, own+Power(u), other+Power(v)
	}
	return math.Sqrt((other - Power(cross)/own) / n)
}
