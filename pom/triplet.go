package pom

import (
	"math"
	"math/cmplx"
)

const (
	// PointDensity is about the background's density of points: per square cell of their own size, radian and unit of log size.
	PointDensity = 0.08
	// gate is the squared distance, in standard deviations, past which a point cannot follow another. It passes all but 3 in 1,000.
	gate = 16.0
)

// node is a match with what the geometry needs of it.
type node struct {
	Match
	// place is the part's, and at is the point's.
	place, at complex128
	// axis is the aspect's if this point alone is believed, and size is its length.
	axis          complex128
	size          float64
	spread, twist float64
	// opening is the log odds of the match as the first of a chain, and following lacks only its triplet's density.
	opening, following float64
}

func newNode(m Match, part *Part, point Pose) node {
	own := part.Pose()
	axis := point.Axis * own.Inverse().Axis
	opening := float64(m.Odds) + math.Log(float64(part.Seen/(1-part.Seen)))
	return node{
		Match: m, place: own.At, at: point.At, axis: axis, size: math.Sqrt(Power(axis)),
		spread: float64(part.Spread), twist: float64(part.Twist),
		opening: opening, following: opening + sparseness(own),
	}
}

// fit is the least-squares pose of some nodes, from their positions, directions and sizes.
type fit struct {
	// The nodes' weighted centre is at place in the aspect, and at At in the picture.
	Pose
	place complex128
	size  float64
	// spread and twist are the variances of that centre and of the axis.
	spread, twist float64
}

func newFit(nodes ...*node) fit {
	var f fit
	var total, stiffness float64
	for _, n := range nodes {
		weight := 1 / n.spread
		total, f.place, f.At = total+weight, f.place+times(n.place, weight), f.At+times(n.at, weight)
	}
	f.spread = 1 / total
	f.place, f.At = times(f.place, f.spread), times(f.At, f.spread)
	for _, n := range nodes {
		arm := n.place - f.place
		stiffness += Power(arm)/n.spread + 1/n.twist
		f.Axis += times(cmplx.Conj(arm)*(n.at-f.At), 1/n.spread) + times(n.axis, 1/n.twist)
	}
	f.twist = 1 / stiffness
	f.Axis = times(f.Axis, f.twist)
	f.size = f.Size()
	return f
}

// pose returns the aspect's pose.
func (f *fit) pose() Pose { return Pose{f.At - f.Axis*f.place, f.Axis} }

// strain measures the invariant triplet vector: a node's position, direction and size in the frame of
// the one or two nodes before it. It returns the squared errors of position and of axis, and their variances.
func (f *fit) strain(n *node) (moved, turned, spread, twist float64) {
	arm := n.place - f.place
	moved, turned = Power(n.at-f.At-f.Axis*arm)/(f.size*f.size), Power(n.axis-f.Axis)/(n.size*f.size)
	return moved, turned, n.spread + f.spread + Power(arm)*f.twist, n.twist + f.twist
}

// follow returns the log odds of a node after those of f, and whether it is within the gate.
func (f *fit) follow(n *node) (float64, bool) {
	moved, turned, spread, twist := f.strain(n)
	distance := moved/spread + turned/twist
	if !(distance <= gate) {
		return 0, false
	}
	return n.following - 0.5*distance - math.Log(spread*twist), true
}

// Spot is where a part is expected when the aspect's pose is known.
type Spot struct {
	Pose
	perSpread, perTwist, peak float64
}

// Spot returns the part's.
func (p *Part) Spot() Spot {
	own, spread, twist := p.Pose(), float64(p.Spread), float64(p.Twist)
	return Spot{own, 1 / spread, 1 / twist, sparseness(own) - math.Log(spread*twist)}
}

// Odds returns the log odds of a point's position, direction and size in the aspect's frame, and whether they are within the gate.
func (s *Spot) Odds(point Pose) (float64, bool) {
	distance := Power(point.At-s.At) * s.perSpread
	if distance <= gate {
		distance += Turned(point.Axis, s.Axis) * s.perTwist
	}
	return s.peak - distance/2, distance <= gate
}

// sparseness is the log of a unit Gaussian's peak over the density of background points of a part's size.
func sparseness(part Pose) float64 {
	return math.Log(Power(part.Axis) / (PointDensity * 4 * math.Pi * math.Pi))
}
