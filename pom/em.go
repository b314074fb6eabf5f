package pom

import (
	"math"

	"turnsight/internal/simd"
)

const (
	// priorViews is the weight, in pictures, of the prior on each of a part's variances.
	priorViews = 3.0
	// The prior's variances: of the shape and of a colour against the background's, of position in
	// the part's own cells, and of angle and log size.
	priorShape, priorColour, priorSpread, priorTwist = 0.4, 0.3, 0.1, 0.03
	// leastTwist allows for the steps between the pyramid's levels.
	leastTwist = 0.01
	// mostSeen allows for any part being hidden.
	mostSeen = 0.8
)

// Tally sums what is seen of one part.
type Tally struct {
	Weight float64
	terms  [Terms]float64
	// placed weighs the sightings that have a place. The errors are in the aspect's frame.
	placed, moved, turned float64
	at, axis              complex128
}

// AddAppearance counts a point as the part.
func (t *Tally) AddAppearance(terms []float32, weight float64) {
	t.Weight += weight
	for i, x := range terms[:oneAt] {
		t.terms[i] += weight * float64(x)
	}
}

// AddPlace counts where the part was seen, in the aspect's frame. The variances are those of that frame itself.
func (t *Tally) AddPlace(part *Part, seen Pose, weight, spread, twist float64) {
	own := part.Pose()
	// The part's share of an error is its share of the variance.
	moves, turns := float64(part.Spread)/(float64(part.Spread)+spread), float64(part.Twist)/(float64(part.Twist)+twist)
	seen = Pose{own.At + times(seen.At-own.At, moves), own.Axis + times(seen.Axis-own.Axis, turns)}
	t.placed += weight
	t.at += times(seen.At-own.At, weight)
	t.axis += times(seen.Axis, weight)
	t.moved += weight * (Power(seen.At-own.At)/2 + moves*spread)
	t.turned += weight * (Turned(seen.Axis, own.Axis)/2 + turns*twist)
}

// Maximise sets a part to its most probable parameters, given a tally over so many pictures.
func (t *Tally) Maximise(p *Part, pictures float64) {
	p.Seen = float32(min((t.Weight+0.5)/(pictures+2), mostSeen))
	if t.Weight < 1 {
		return
	}
	var scatter [varianceCount]float64
	copy(scatter[:], t.terms[squaresAt:])
	for axis := range p.Mean {
		mean := t.terms[axis] / t.Weight
		p.Mean[axis] = float32(mean)
		scatter[varianceOf(axis)] -= t.Weight * mean * mean
	}
	shrunk := func(scatter, weight, prior float64) float32 {
		return float32((scatter + priorViews*prior) / (weight - 1 + priorViews))
	}
	p.Variance[0] = shrunk(scatter[0]/ShapeAxes, t.Weight, priorShape)
	for v := 1; v < varianceCount; v++ {
		p.Variance[v] = shrunk(scatter[v], t.Weight, priorColour)
	}
	if t.placed < 1 {
		return
	}
	shift := times(t.at, 1/t.placed)
	p.Stance = NewStance(Pose{p.At.Complex() + shift, times(t.axis, 1/t.placed)})
	p.Spread = shrunk(t.moved-t.placed*Power(shift)/2, t.placed, priorSpread*Power(p.Axis.Complex()))
	p.Twist = max(shrunk(t.turned, t.placed, priorTwist), leastTwist)
}

// NewPart returns the part that one point suggests. Its pose is in the aspect's frame.
func NewPart(pose Pose, terms []float32) Part {
	p := Part{Stance: NewStance(pose), Spread: float32(priorSpread * Power(pose.Axis)), Twist: priorTwist, Seen: 0.5}
	copy(p.Mean[:], terms)
	for v := range p.Variance {
		p.Variance[v] = 2 * priorColour // The point is as far from the mean as the next will be.
	}
	p.Variance[0] = 2 * priorShape
	return p
}

// Expect is EM's first step for one picture: it sums over all correspondences, and adds each part's
// expected sightings to its tally. It returns what Run does. The chain must have no beam.
func (c *Chain) Expect(tallies []Tally, parts []Part, points []Pose, terms simd.Matrix, matches []Match) float64 {
	odds := c.Run(parts, points, matches, SumProduct)
	total := odds - allMissing(parts)
	// Any state may be the last, so each starts at log 1.
	onward := make([]float64, len(c.states))
	for i := len(c.steps) - 1; i >= 0; i-- {
		s := c.steps[i]
		onward[s.from] = SumProduct(onward[s.from], s.odds+onward[s.to])
		from, n := &c.states[s.from], &c.nodes[c.states[s.to].last]
		if weight := math.Exp(from.odds + s.odds + onward[s.to] - total); weight > negligible {
			_, _, spread, twist := from.strain(n)
			tallies[n.Part].AddPlace(&parts[n.Part], from.pose().Inverse().Then(points[n.Point]), weight, spread-n.spread, twist-n.twist)
		}
	}
	for j := range c.nodes {
		weight := 0.0
		for k := c.ending[j]; k < c.ending[j+1]; k++ {
			weight += math.Exp(c.states[k].odds + onward[k] - total)
		}
		tallies[c.nodes[j].Part].AddAppearance(terms.Row(c.nodes[j].Point), weight)
	}
	return odds
}

// negligible is a probability too small to be worth tallying.
const negligible = 1e-6
