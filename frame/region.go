package frame

import "math/bits"

// Run is the pixels of row Y from X0 up to, but not including, X1.
type Run struct{ Y, X0, X1 int32 }

// Region is the mask of one object.
type Region struct {
	// Runs are ordered by row, then from left to right.
	Runs []Run
	Box  Box
	// Area is the number of pixels in Runs.
	Area   int
	Centre Point
	// Edges are the sides of the picture that the object touches.
	Edges Edges
	// Cut says that the object touches an edge and does not fill the picture,
	// so that part of it is probably out of sight.
	Cut bool
}

// NewRegion measures the box, area and centre of runs, which must not be empty.
// It keeps runs.
func NewRegion(runs []Run) Region {
	left, right := runs[0].X0, runs[0].X1
	var area, twiceX, twiceY int64
	for _, r := range runs {
		n := int64(r.X1 - r.X0)
		area += n
		twiceX += n * int64(r.X0+r.X1)
		twiceY += n * int64(2*r.Y+1)
		left, right = min(left, r.X0), max(right, r.X1)
	}
	top, bottom := runs[0].Y, runs[len(runs)-1].Y+1
	return Region{
		Runs:   runs,
		Box:    Box{int(left), int(top), int(right - left), int(bottom - top)},
		Area:   int(area),
		Centre: Point{float64(twiceX) / float64(2*area), float64(twiceY) / float64(2*area)},
	}
}

// AppendRuns adds the runs of set bits in one row, whose lowest bit is pixel (x, y).
func AppendRuns(runs []Run, row []uint64, x, y int32) []Run {
	var inside uint64
	var start int32
	for _, word := range row {
		for changes := word ^ (word<<1 | inside); changes != 0; changes &= changes - 1 {
			at := x + int32(bits.TrailingZeros64(changes))
			if inside ^= 1; inside == 0 {
				runs = append(runs, Run{Y: y, X0: start, X1: at})
			}
			start = at
		}
		x += 64
	}
	if inside != 0 {
		runs = append(runs, Run{Y: y, X0: start, X1: x})
	}
	return runs
}
