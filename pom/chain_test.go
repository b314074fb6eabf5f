package pom

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"turnsight/internal/simd"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func noise(rng *rand.Rand, variance float64) complex128 {
	return times(complex(rng.NormFloat64(), rng.NormFloat64()), math.Sqrt(variance))
}

func randomPose(rng *rand.Rand, extent, size float64) Pose {
	return Pose{noise(rng, extent*extent), cmplx.Rect(size*math.Exp(0.3*rng.NormFloat64()), 7*rng.Float64())}
}

// sighting draws where a part is seen, in its aspect's frame.
func sighting(rng *rand.Rand, p *Part) Pose {
	own := p.Pose()
	return Pose{own.At + noise(rng, float64(p.Spread)), own.Axis * cmplx.Exp(noise(rng, float64(p.Twist)))}
}

func within(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

// puzzle is small enough to solve by trying every assignment.
type puzzle struct {
	parts   []Part
	points  []Pose
	matches []Match
}

// newPuzzle gives each part up to three candidates: near where it belongs, far from there, or another part's.
func newPuzzle(rng *rand.Rand) (z puzzle) {
	pose := randomPose(rng, 100, 8)
	for i := range 1 + rng.IntN(6) {
		part := Part{Stance: NewStance(randomPose(rng, 2, 1)), Spread: 0.05 + 0.3*rng.Float32(), Twist: 0.01 + 0.1*rng.Float32(), Seen: 0.1 + 0.8*rng.Float32()}
		if i > 0 && rng.IntN(4) == 0 { // Twin parts could both take one point, were that allowed.
			part.Stance = z.parts[rng.IntN(i)].Stance
		}
		z.parts = append(z.parts, part)
		earlier := rng.Perm(len(z.points))
		for j := range rng.IntN(4) {
			point := len(z.points)
			if kind := rng.IntN(4); kind == 0 && j < len(earlier) {
				point = earlier[j]
			} else if kind == 1 {
				z.points = append(z.points, pose.Then(sighting(rng, &part)).Then(Pose{noise(rng, 1), cmplx.Exp(noise(rng, 0.2))}))
			} else {
				z.points = append(z.points, pose.Then(sighting(rng, &part)))
			}
			z.matches = append(z.matches, Match{i, point, 3 * rng.Float32()})
		}
	}
	return z
}

func (z *puzzle) node(m Match) *node {
	n := newNode(m, &z.parts[m.Part], z.points[m.Point])
	return &n
}

// leading returns the fit of the one or two matches before the last.
func (z *puzzle) leading(chosen []Match, count int) *fit {
	var nodes []*node
	for _, m := range chosen[max(len(chosen)-1-count, 0) : len(chosen)-1] {
		nodes = append(nodes, z.node(m))
	}
	f := newFit(nodes...)
	return &f
}

// odds scores one assignment. Neighbours must pass the gate as a pair, and a triplet's points must differ.
func (z *puzzle) odds(chosen []Match) (sum float64) {
	for i, part := range z.parts {
		if !slices.ContainsFunc(chosen, func(m Match) bool { return m.Part == i }) {
			sum += math.Log(1 - float64(part.Seen))
		}
	}
	for i, m := range chosen {
		sum += float64(m.Odds) + math.Log(float64(z.parts[m.Part].Seen))
		if i == 0 {
			continue
		}
		n := z.node(m)
		_, paired := z.leading(chosen[:i+1], 1).follow(n)
		odds, near := z.leading(chosen[:i+1], 2).follow(n)
		if !paired || !near || chosen[i-1].Point == m.Point || chosen[max(i-2, 0)].Point == m.Point {
			return math.Inf(-1)
		}
		sum += odds - n.opening
	}
	return sum
}

// assignments lists every way to give each part one of its candidates, or none.
func (z *puzzle) assignments() [][]Match {
	all := [][]Match{nil}
	for _, m := range z.matches {
		for _, chosen := range all {
			if len(chosen) == 0 || chosen[len(chosen)-1].Part < m.Part {
				all = append(all, append(slices.Clone(chosen), m))
			}
		}
	}
	return all
}

func TestTheChainAgreesWithBruteForce(t *testing.T) {
	var chain Chain
	long := 0
	for seed := range 400 {
		z := newPuzzle(seeded(seed))
		sum, best, winner := math.Exp(z.odds(nil)), math.Inf(-1), []Match(nil)
		for _, chosen := range z.assignments()[1:] {
			odds := z.odds(chosen)
			if sum += math.Exp(odds); odds > best {
				best, winner = odds, chosen
			}
		}
		if got := chain.Run(z.parts, z.points, z.matches, SumProduct); !within(got, math.Log(sum), 1e-5) {
			t.Fatalf("seed %d: sum-product gives %g, want %g", seed, got, math.Log(sum))
		}
		if got, want := chain.Run(z.parts, z.points, z.matches, MaxProduct), max(best, z.odds(nil)); !within(got, want, 1e-5) {
			t.Fatalf("seed %d: max-product gives %g, want %g", seed, got, want)
		}
		var got []Match
		if proposals := chain.Best(1, 3); len(proposals) > 0 {
			got = chain.Correspondences(proposals[0])
		}
		if !slices.Equal(got, winner) {
			t.Fatalf("seed %d: the correspondences are %v, want %v", seed, got, winner)
		}
		if len(winner) > 3 {
			long++
		}
	}
	if long < 20 {
		t.Errorf("only %d of the best chains have more than one triplet", long)
	}
}

func TestABeamScoresItsProposalsTrulyAndSeldomLosesTheBest(t *testing.T) {
	const puzzles = 300
	exact, narrow, lost := Chain{}, Chain{Beam: 2}, 0
	for seed := range puzzles {
		z := newPuzzle(seeded(seed))
		if narrow.Run(z.parts, z.points, z.matches, MaxProduct) < exact.Run(z.parts, z.points, z.matches, MaxProduct) {
			lost++
		}
		for _, p := range narrow.Best(5, 3) {
			if want := z.odds(narrow.Correspondences(p)) - z.odds(nil); !within(p.Odds, want, 1e-5) {
				t.Fatalf("seed %d: a proposal claims %g, and its correspondences score %g", seed, p.Odds, want)
			}
		}
	}
	if lost > puzzles/20 {
		t.Errorf("the beam lost the best chain in %d of %d", lost, puzzles)
	}
}

func TestExpectAgreesWithBruteForcePosteriors(t *testing.T) {
	var chain Chain
	for seed := range 200 {
		rng := seeded(seed)
		z := newPuzzle(rng)
		terms := simd.NewMatrix(len(z.points), Terms)
		for i := range terms.Data {
			terms.Data[i] = rng.Float32()
		}
		total := 0.0
		for _, chosen := range z.assignments() {
			total += math.Exp(z.odds(chosen))
		}
		got, want := make([]Tally, len(z.parts)), make([]Tally, len(z.parts))
		for _, chosen := range z.assignments() {
			posterior := math.Exp(z.odds(chosen)) / total
			for i, m := range chosen {
				if want[m.Part].AddAppearance(terms.Row(m.Point), posterior); i > 0 {
					f, n := z.leading(chosen[:i+1], 2), z.node(m)
					_, _, spread, twist := f.strain(n)
					want[m.Part].AddPlace(&z.parts[m.Part], f.pose().Inverse().Then(z.points[m.Point]), posterior, spread-n.spread, twist-n.twist)
				}
			}
		}
		if odds := chain.Expect(got, z.parts, z.points, terms, z.matches); !within(odds, math.Log(total), 1e-5) {
			t.Fatalf("seed %d: the odds are %g, want %g", seed, odds, math.Log(total))
		}
		sums := func(t Tally) []float64 {
			return append(t.terms[:], t.Weight, t.placed, t.moved, t.turned, real(t.at), imag(t.at), real(t.axis), imag(t.axis))
		}
		for i := range want {
			if !slices.EqualFunc(sums(got[i]), sums(want[i]), func(a, b float64) bool { return within(a, b, 1e-4) }) {
				t.Fatalf("seed %d: part %d has %+v, want %+v", seed, i, got[i], want[i])
			}
		}
	}
}

func TestOddsDoNotChangeWithPositionAngleOrSize(t *testing.T) {
	var chain Chain
	for seed := range 200 {
		rng := seeded(seed)
		z := newPuzzle(rng)
		if len(z.matches) == 0 {
			continue
		}
		want, pose := chain.Run(z.parts, z.points, z.matches, SumProduct), chain.Best(1, 3)[0].Pose
		move := randomPose(rng, 500, math.Exp(2*rng.NormFloat64()))
		for i := range z.points {
			z.points[i] = move.Then(z.points[i])
		}
		if got := chain.Run(z.parts, z.points, z.matches, SumProduct); !within(got, want, 1e-8) {
			t.Fatalf("seed %d: the odds went from %g to %g", seed, want, got)
		}
		if got := chain.Best(1, 3)[0].Pose; Apart(got, move.Then(pose), 3) > 1e-8 {
			t.Fatalf("seed %d: the pose is %v, want %v", seed, got, move.Then(pose))
		}
	}
}

func TestATripletsVariancesAreThoseOfItsErrors(t *testing.T) {
	const trials = 3000
	rng := seeded(1)
	z := puzzle{parts: make([]Part, 3), points: make([]Pose, 3), matches: []Match{{0, 0, 0}, {1, 1, 0}, {2, 2, 0}}}
	for i := range z.parts {
		z.parts[i] = Part{Stance: NewStance(randomPose(rng, 3, 1)), Spread: 0.02 * float32(i+1), Twist: 0.01 / float32(i+1), Seen: 0.5}
	}
	var position, axis float64
	for range trials {
		pose := randomPose(rng, 100, 8)
		for i := range z.parts {
			z.points[i] = pose.Then(sighting(rng, &z.parts[i]))
		}
		moved, turned, spread, twist := z.leading(z.matches, 2).strain(z.node(z.matches[2]))
		position, axis = position+moved/spread/trials, axis+turned/twist/trials
	}
	if !within(position, 2, 0.15) || !within(axis, 2, 0.15) {
		t.Errorf("the mean squared errors are %.2f and %.2f variances, and each has two dimensions", position, axis)
	}
}
