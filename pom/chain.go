package pom

import (
	"cmp"
	"math"
	"slices"
)

// Semiring adds the log odds of alternatives. Those of a sequence always add as numbers do.
type Semiring func(a, b float64) float64

// MaxProduct keeps the best alternative.
func MaxProduct(a, b float64) float64 { return max(a, b) }

// SumProduct sums the alternatives.
func SumProduct(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// state is the last two parts that are not missing, or the only one.
type state struct {
	fit
	before, last int32 // nodes; before is -1 for the first
	// odds is over all ways to reach the state, and from is the state before on the best.
	odds float64
	from int32
}

// step is a triplet, or the pair that opens a chain.
type step struct {
	from, to int32
	odds     float64
}

// Chain matches an aspect's parts to points by dynamic programming. A missing part
// is skipped, so each triplet is of three parts that are seen. It serves one goroutine.
type Chain struct {
	// Beam, if not zero, is how many states that end in one match are carried on.
	Beam int

	nodes  []node
	states []state
	// ending gives where the states that end in each node start.
	ending    []int32
	steps     []step
	path      []*node
	order     []int32
	proposals []Proposal
}

// Run returns the log odds of the points with the aspect against without it, over all
// correspondences. The pose's prior is left out. The matches must be in the order of their parts.
func (c *Chain) Run(parts []Part, points []Pose, matches []Match, plus Semiring) float64 {
	c.nodes, c.states, c.steps, c.ending = c.nodes[:0], c.states[:0], c.steps[:0], append(c.ending[:0], 0)
	total := 0.0 // Every part is missing.
	for j, m := range matches {
		c.nodes = append(c.nodes, newNode(m, &parts[m.Part], points[m.Point]))
		n, first := &c.nodes[j], len(c.states)
		c.states = append(c.states, state{fit: newFit(n), before: -1, last: int32(j), odds: n.opening, from: -1})
		for i := 0; matches[i].Part < m.Part; i++ {
			c.link(i, j, plus)
		}
		if pairs := c.states[first+1:]; c.Beam > 0 && len(pairs) > c.Beam {
			keepBest(pairs, c.Beam)
			c.states = c.states[:first+1+c.Beam]
		}
		for k := first; k < len(c.states); k++ {
			s := &c.states[k]
			if total = plus(total, s.odds); s.before >= 0 {
				s.fit = newFit(&c.nodes[s.before], n)
			}
		}
		c.ending = append(c.ending, int32(len(c.states)))
	}
	return total + allMissing(parts)
}

func allMissing(parts []Part) float64 {
	p := 1.0
	for i := range parts {
		p *= 1 - float64(parts[i].Seen)
	}
	return math.Log(p)
}

// link adds the state in which node j follows node i, if it can.
func (c *Chain) link(i, j int, plus Semiring) {
	before, n := &c.nodes[i], &c.nodes[j]
	// Most pairs fail on their axes alone, which needs no division.
	if Power(n.axis-before.axis) > gate*(n.twist+before.twist)*n.size*before.size || before.Point == n.Point {
		return
	}
	next, best := state{before: int32(i), last: int32(j), odds: math.Inf(-1)}, math.Inf(-1)
	for k := c.ending[i]; k < c.ending[i+1]; k++ {
		s := &c.states[k]
		odds, near := s.follow(n)
		if !near && s.before < 0 {
			return
		}
		if !near || s.before >= 0 && c.nodes[s.before].Point == n.Point {
			continue
		}
		if next.odds = plus(next.odds, s.odds+odds); s.odds+odds > best {
			best, next.from = s.odds+odds, k
		}
		if c.Beam == 0 {
			c.steps = append(c.steps, step{k, int32(len(c.states)), odds})
		}
	}
	c.states = append(c.states, next)
}

// keepBest moves the n best states to the front.
func keepBest(states []state, n int) {
	for i := range n {
		best := i
		for j := i + 1; j < len(states); j++ {
			if states[j].odds > states[best].odds {
				best = j
			}
		}
		states[i], states[best] = states[best], states[i]
	}
}

// Proposal is one correspondence of parts to points, and the pose that fits it.
type Proposal struct {
	Pose
	Odds  float64
	state int32
}

// Best returns up to n of the last run's best correspondences, in poses that differ. They are valid until the next run.
func (c *Chain) Best(n int, radius float64) []Proposal {
	c.order, c.proposals = c.order[:0], c.proposals[:0]
	for j := range c.nodes {
		best := c.ending[j]
		for k := best + 1; k < c.ending[j+1]; k++ {
			if c.states[k].odds > c.states[best].odds {
				best = k
			}
		}
		c.order = append(c.order, best)
	}
	slices.SortFunc(c.order, func(a, b int32) int { return cmp.Compare(c.states[b].odds, c.states[a].odds) })
	for _, k := range c.order {
		f := newFit(c.trace(k)...)
		p := Proposal{f.pose(), c.states[k].odds, k}
		if !slices.ContainsFunc(c.proposals, func(q Proposal) bool { return Apart(p.Pose, q.Pose, radius) < samePose }) {
			if c.proposals = append(c.proposals, p); len(c.proposals) == n {
				break
			}
		}
	}
	return c.proposals
}

// samePose is the distance, in cells, from within which a template's refinement finds the same peak.
const samePose = 1.0

// Apart returns how far, in cells, two poses put the places of an object of this radius from each other.
func Apart(a, b Pose, radius float64) float64 {
	return math.Sqrt((Power(a.At-b.At) + radius*radius*Power(a.Axis-b.Axis)) / math.Sqrt(Power(a.Axis)*Power(b.Axis)))
}

func (c *Chain) trace(k int32) []*node {
	for c.path = c.path[:0]; k >= 0; k = c.states[k].from {
		c.path = append(c.path, &c.nodes[c.states[k].last])
	}
	return c.path
}

// Correspondences returns the matches of a proposal from the last run, in the order of their parts.
func (c *Chain) Correspondences(p Proposal) []Match {
	var matches []Match
	for _, n := range slices.Backward(c.trace(p.state)) {
		matches = append(matches, n.Match)
	}
	return matches
}
