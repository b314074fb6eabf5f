package clutter

import (
	"math"
	"math/rand/v2"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/learn/linear"
	"turnsight/pom"
)

const (
	// A part's cells are from leastPart to mostPart of the template's.
	leastPart, mostPart = 0.45, 3.6
	// partPenalty is the log odds that a part must add for each picture.
	partPenalty = 0.15
	// saturation is the log odds beyond which a picture gains little from more parts: it is found already. No one part counts for more.
	saturation = 8.0
	// overlap is what is left of a part's gain for each other part in the same place.
	overlap = 0.5
	// unsampled is how many points like a part the background is taken to have beyond those in its sample.
	unsampled = 0.3
)

// example is a picture's points that lie on the object, in the aspect's frame.
type example struct {
	points []pom.Pose
	terms  simd.Matrix
}

// newExample keeps the points of a picture that are inside an object in a pose.
func newExample(points []pom.Pose, terms simd.Matrix, pose pom.Pose, inside func(complex128) bool) example {
	var e example
	var rows []float32
	inverse := pose.Inverse()
	for i, point := range points {
		if own := inverse.Then(point); own.Size() >= leastPart && own.Size() <= mostPart && inside(own.At) {
			e.points, rows = append(e.points, own), append(rows, terms.Row(i)...)
		}
	}
	e.terms = simd.Dense(rows, len(e.points), pom.Terms)
	return e
}

// scanExample scans a picture into the worker's own scene, and returns its example.
func (l *Learner) scanExample(w *worker, f frame.Frame, pose pom.Pose, inside func(complex128) bool) example {
	w.scanner.Scan(&w.scene, f)
	w.terms = l.background.Project(w.terms.Data, w.scene.Descriptors)
	return newExample(w.scene.Points, w.terms, pose, inside)
}

// candidate is a word of the appearance vocabulary, tied to a place: a part that the aspect may take.
type candidate struct {
	pom.Part
	// sightings has the best point of each example.
	sightings []sighting
}

type sighting struct {
	point int
	// odds is the log odds of the point as the part, and 0 if there is none.
	odds float64
}

// locate finds the candidate in each example, whose poses are known.
func (c *candidate) locate(examples []example) {
	weights, spot := c.Weights(), c.Spot()
	c.sightings = simd.Sized(c.sightings, len(examples))
	for i := range examples {
		e, best := &examples[i], sighting{}
		for j, point := range e.points {
			if odds, near := spot.Odds(point); near {
				if appearance := float64(linear.Dot(weights[:], e.terms.Row(j))); appearance > 0 && odds+appearance > best.odds {
					best = sighting{j, odds + appearance}
				}
			}
		}
		c.sightings[i] = best
	}
}

// refit moves the candidate to its sightings.
func (c *candidate) refit(examples []example) {
	var tally pom.Tally
	for i, s := range c.sightings {
		if s.odds > 0 {
			tally.AddAppearance(examples[i].terms.Row(s.point), 1)
			tally.AddPlace(&c.Part, examples[i].points[s.point], 1, 0, 0)
		}
	}
	tally.Maximise(&c.Part, float64(len(examples)))
}

// propose clusters the examples' points by appearance and place, by mean shift from some of them.
func (l *Learner) propose(examples []example, s *style, rng *rand.Rand) []*candidate {
	seeds := s.seeds
	var all [][2]int
	for i, e := range examples {
		for j := range e.points {
			all = append(all, [2]int{i, j})
		}
	}
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	var candidates []*candidate
	taken := map[[2]int]bool{}
	for _, at := range all {
		if seeds == 0 {
			break
		} else if taken[at] {
			continue
		}
		seeds--
		e := &examples[at[0]]
		c := &candidate{Part: pom.NewPart(e.points[at[1]], e.terms.Row(at[1]))}
		l.normalise(&c.Part, s)
		c.locate(examples)
		for range 3 {
			c.refit(examples)
			if c.Seen < leastSeen {
				break
			}
			l.normalise(&c.Part, s)
			c.locate(examples)
		}
		if c.Seen < leastSeen {
			continue
		}
		for i, seen := range c.sightings {
			taken[[2]int{i, seen.point}] = taken[[2]int{i, seen.point}] || seen.odds > 0
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// leastSeen is the share of the examples below which a cluster is not worth following.
const leastSeen = 0.06

// pursue grows a chain. Each part that it adds closes one more triplet, and it
// stops when the best no longer raises the score by more than the penalty.
func pursue(examples []example, candidates []*candidate, most int) (parts []pom.Part) {
	found := make([]float64, len(examples))
	claimed := map[[2]int]bool{}
	// A picture's worth grows ever more slowly with its log odds, which spreads the parts over the pictures.
	worth := func(odds float64) float64 { return saturation * math.Log1p(odds/saturation) }
	for len(parts) < most {
		best, bestGain := -1, partPenalty*float64(len(examples))
		for k, c := range candidates {
			gain, luckiest := 0.0, 0.0
			for i, s := range c.sightings {
				if s.odds > 0 && !claimed[[2]int{i, s.point}] {
					more := worth(found[i]+min(s.odds, saturation)) - worth(found[i])
					gain, luckiest = gain+more, max(luckiest, more)
				}
			}
			// A part always fits the point that suggested it.
			if gain = (gain - luckiest) * novelty(&c.Part, parts); gain > bestGain {
				best, bestGain = k, gain
			}
		}
		if best < 0 {
			break
		}
		c := candidates[best]
		for i, s := range c.sightings {
			if s.odds > 0 && !claimed[[2]int{i, s.point}] {
				claimed[[2]int{i, s.point}], found[i] = true, found[i]+min(s.odds, saturation)
			}
		}
		parts, candidates = append(parts, c.Part), slices.Delete(slices.Clone(candidates), best, best+1)
	}
	return parts
}

// novelty discounts a part that covers the same pixels as others, since the same clutter would fool them all.
func novelty(p *pom.Part, others []pom.Part) float64 {
	share, own := 1.0, p.Pose()
	for i := range others {
		other := others[i].Pose()
		ratio := pom.Power(own.Axis) / pom.Power(other.Axis)
		if ratio > 0.4 && ratio < 2.5 && pom.Power(own.At-other.At) < own.Size()*other.Size() {
			share *= overlap
		}
	}
	return share
}

// order lays the parts along a path of short steps, so that each triplet is compact and bends little.
func order(parts []pom.Part) {
	if len(parts) == 0 {
		return
	}
	next := func(from int, cost func(p *pom.Part) float64) {
		best := from
		for i := from; i < len(parts); i++ {
			if cost(&parts[i]) < cost(&parts[best]) {
				best = i
			}
		}
		parts[from], parts[best] = parts[best], parts[from]
	}
	next(0, func(p *pom.Part) float64 { return -pom.Power(p.At.Complex()) })
	for i := 1; i < len(parts); i++ {
		next(i, func(p *pom.Part) float64 { return pom.Power(p.At.Complex() - parts[i-1].At.Complex()) })
	}
}

// grow returns the chain that the examples suggest, refined by so many rounds of EM.
func (l *Learner) grow(w *worker, examples []example, s *style, rounds int, rng *rand.Rand) []pom.Part {
	parts := pursue(examples, l.propose(examples, s, rng), s.parts)
	order(parts)
	for range rounds {
		l.maximise(w, parts, examples, s)
	}
	return parts
}

// maximise is one round of EM over the chain. It returns the mean log odds of the examples before it.
func (l *Learner) maximise(w *worker, parts []pom.Part, examples []example, s *style) (odds float64) {
	table, tallies := pom.NewPartTable(parts, pom.Narrow), make([]pom.Tally, len(parts))
	for _, e := range examples {
		w.matcher.Compare(table, e.terms)
		odds += w.chain.Expect(tallies, parts, e.points, e.terms, w.matcher.Matches(0, len(parts)))
	}
	for i := range parts {
		tallies[i].Maximise(&parts[i], float64(len(examples)))
		l.normalise(&parts[i], s)
	}
	return odds / float64(len(examples))
}

// normalise makes a part's odds average one over real background points, as a ratio of densities must.
func (l *Learner) normalise(p *pom.Part, s *style) {
	p.Variance[0] = max(p.Variance[0], s.shapeFloor)
	for v := 1; v < len(p.Variance); v++ {
		if p.Variance[v] = max(p.Variance[v], s.colourFloor); s.colourFloor >= 1 {
			p.Variance[v], p.Mean[pom.ShapeAxes+v-1] = 1, 0
		}
	}
	p.Common = 0
	weights := p.Weights()
	odds := simd.NewMatrix(1, commonSamples)
	simd.Multiply(odds, simd.Dense(weights[:], 1, pom.Terms), l.common)
	typical := float64(p.Typical())
	sum := unsampled
	for _, x := range odds.Data {
		if gap := float64(x) - typical; gap > -7 {
			sum += math.Exp(min(gap, 1))
		}
	}
	p.Common = float32(typical + math.Log(sum/commonSamples))
}
