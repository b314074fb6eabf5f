package pom

import (
	"math"
	"math/cmplx"

	"turnsight/internal/simd"
)

// Template scores the whole region that an aspect covers.
type Template struct {
	Places []Place `json:"places"`
	// Weights give a linear score, in standard deviations of the scores of random places in the background.
	// With Bias, zero is about the best that clutter reaches by chance.
	Weights []simd.Cell `json:"weights"`
	Bias    float32     `json:"bias"`
	// Look is the mean of the first places' cells, which lie within one particular object. A class of many objects has none.
	Look []simd.Cell `json:"look,omitzero"`
}

// Radius returns the root mean square distance of the places from the origin.
func (t *Template) Radius() float64 {
	sum := 0.0
	for _, u := range t.Places {
		sum += Power(u.Complex())
	}
	return math.Sqrt(sum / float64(len(t.Places)))
}

// These were chosen on the development splits of docs/clutter.md.
const (
	// edgeFloor is the mean gradient, in grey levels, at which a cell counts as half an edge.
	edgeFloor = 8
	// cellNorm and windowFloor hold down clean, strong edges, in a cell and in a whole window. Without them drawings and lettering outscore real objects.
	cellNorm, windowFloor = 2, 0.1
	// crowding is what a class of many, or a particular object, loses for each factor of e in the number of its objects that would fit the picture: clutter has that many chances.
	crowding, particularCrowding = 1.5, 0.4
	// likenessWorth is what a perfect likeness adds to a score.
	likenessWorth = 15
	// A cell is half alike at one of these differences in its softened entries.
	chromaSlack, lumaSlack, edgeSlack, harmonicSlack = 0.14, 0.07, 0.17, 1.0
	// lightShift is how far a change of light may move the softened luma and chromas of a whole object.
	lightShift = 0.06
)

// chromaKnee is the chroma beyond which Compress is like a square root.
const chromaKnee = 0.1

// softening makes cells nearly independent of contrast and exposure.
func softening() (s simd.Softening) {
	for i := range s.Edge {
		s.Edge[i], s.Constant[i], s.Power[i] = 1, edgeFloor, cellNorm
	}
	s.Power[simd.CellEdge] = 0
	s.Edge[simd.CellLuma], s.Luma[simd.CellLuma], s.Constant[simd.CellLuma], s.Power[simd.CellLuma] = 0, 1, midGrey, 0
	knee := float32(math.Sqrt(chromaKnee))
	for _, i := range colourEntries[1:] { // As Compress does.
		s.Edge[i], s.Luma[i], s.Constant[i], s.Own[i], s.Power[i] = 0, knee, knee*darkFloor, 1/knee, 0
	}
	return s
}

// Checker reads regions and scores them. It serves one goroutine.
type Checker struct {
	Sampler
	filler, gains simd.Cell
	softening     simd.Softening
	tolerance     simd.Tolerance
	cells         []simd.Cell
}

// NewChecker returns a Checker that reads filler outside the picture.
func NewChecker(filler simd.Cell) *Checker {
	c := &Checker{filler: filler, softening: softening()}
	scale := &c.tolerance.Scale
	for i := range scale {
		c.gains[i], scale[i] = 1, 1/harmonicSlack
	}
	scale[simd.CellEdge], scale[simd.CellLuma], scale[simd.CellRed], scale[simd.CellYellow] = 1/edgeSlack, 1/lumaSlack, 1/chromaSlack, 1/chromaSlack
	return c
}

// Window returns the softened cells at places in a pose. They are valid until the next call.
func (c *Checker) Window(p *Pyramid, pose Pose, places []Place) []simd.Cell {
	c.cells = simd.Sized(c.cells, len(places))
	c.Sample(c.cells, p, pose, places)
	for _, i := range c.Outside {
		c.cells[i] = simd.Cell{}
	}
	power := simd.Soften(c.cells, &c.softening) / float32(max(len(places)-len(c.Outside), 1))
	gain := float32(1 / math.Sqrt(float64(windowFloor+power)))
	for order := 1; order <= simd.Orders; order++ {
		c.gains[order], c.gains[simd.Lanes+order] = gain, gain
	}
	simd.Scale(c.cells, &c.gains)
	for _, i := range c.Outside {
		c.cells[i] = c.filler
	}
	return c.cells
}

const (
	// leastCell is the smallest cell that a template may have, as a share of the pyramid's finest.
	leastCell = 0.75
	// NoScore is the score of a pose that cannot be checked.
	NoScore = -1000
)

// Score returns a template's score in a pose.
func (c *Checker) Score(t *Template, p *Pyramid, pose Pose) float32 {
	if least := leastCell * p.FinestCell(); !(Power(pose.Axis) >= least*least) {
		return NoScore
	}
	perRoom := float32(crowding)
	if len(t.Look) > 0 {
		perRoom = particularCrowding
	}
	room := float64(p.Width*p.Height) / (Power(pose.Axis) * float64(len(t.Places)))
	return c.ScoreWindow(t, c.Window(p, pose, t.Places)) - perRoom*float32(math.Log(1+room/2))
}

// ScoreWindow returns a template's score on softened cells, wherever they lie.
func (c *Checker) ScoreWindow(t *Template, cells []simd.Cell) float32 {
	score := simd.Weigh(cells, t.Weights) + t.Bias
	if len(t.Look) > 0 {
		score += likenessWorth * c.likeness(cells, t.Look)
	}
	return score
}

// likeness is about the share of the cells that look as they were taught. A hidden cell costs no more than its own share.
func (c *Checker) likeness(cells, look []simd.Cell) float32 {
	var luma, red, yellow float32
	within := func(x, most float32) float32 { return 0.5 * (abs(x+most) - abs(x-most)) }
	for i := 0; i < len(look); i += 3 {
		seen, taught := &cells[i], &look[i]
		luma += within(seen[simd.CellLuma]-taught[simd.CellLuma], lightShift)
		red += within(seen[simd.CellRed]-taught[simd.CellRed], lightShift)
		yellow += within(seen[simd.CellYellow]-taught[simd.CellYellow], lightShift)
	}
	shift, n := &c.tolerance.Shift, float32((len(look)+2)/3)
	shift[simd.CellLuma], shift[simd.CellRed], shift[simd.CellYellow] = luma/n, red/n, yellow/n
	return simd.Liken(cells, look, &c.tolerance) / float32(len(look))
}

// Refine climbs once along each of position, size and angle, with probes that move the template's cells by about reach.
func (c *Checker) Refine(t *Template, p *Pyramid, pose Pose, score float32, radius, reach float64) (Pose, float32) {
	for _, move := range [...]Pose{{At: 1}, {At: 1i}, {Axis: complex(1/radius, 0)}, {Axis: complex(0, 1/radius)}} {
		start, level := pose, score
		try := func(steps float64) float32 {
			moved := start.Then(Pose{times(move.At, steps*reach), cmplx.Exp(times(move.Axis, steps*reach))})
			s := c.Score(t, p, moved)
			if s > score {
				pose, score = moved, s
			}
			return s
		}
		before, after := try(-1), try(1)
		if level >= max(before, after) {
			try(float64(summit(before, level, after)))
		} else {
			try(math.Copysign(1.8, float64(after-before)))
		}
	}
	return pose, score
}
