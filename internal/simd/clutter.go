package simd

import "math"

// Orders is the number of harmonics kept of the gradient's direction.
const Orders = 6

// Cell is what is known of a small patch of a picture. Entry n, from 1 to Orders, and entry
// Lanes+n are the real and imaginary parts of the mean of |g|·exp(i·n·arg g), for the gradient g.
type Cell [2 * Lanes]float32

// The entries of a Cell that do not change as it turns.
const (
	CellEdge   = 0 // the mean of |g|
	CellRed    = Lanes - 1
	CellLuma   = Lanes
	CellYellow = 2*Lanes - 1
)

// CellBytes is the size of a Cell.
const CellBytes = 4 * 2 * Lanes

// Harmonics writes the gradient entries of a row of cells, each to its own plane of
// len(up) values, a multiple of Lanes. The middle row has one more pixel at each end.
func Harmonics(planes, up, middle, down []float32) {
	n := len(up)
	_, _, _ = planes[(Lanes+Orders+1)*n-1], middle[n+1], down[n-1]
	if vector {
		harmonicsVector(&planes[0], 4*n, &up[0], &middle[1], &down[0], n/Lanes)
		return
	}
	for x := range n {
		gx, gy := middle[x+2]-middle[x], down[x]-up[x]
		length := float32(math.Sqrt(float64(gx*gx + gy*gy + 1e-6)))
		planes[x] = length
		cos, sin, re, im := gx/length, gy/length, gx, gy
		for order := 1; order <= Orders; order++ {
			planes[order*n+x], planes[(Lanes+order)*n+x] = re, im
			re, im = re*cos-im*sin, re*sin+im*cos
		}
	}
}

// Tap picks a square of four cells of a grid, and weighs them row by row.
type Tap struct {
	Weights [4]float32
	// Offset is that of the first cell, in bytes.
	Offset uint32
}

// Gather blends the cells that each tap picks, then multiplies each pair of entries by the
// conjugate of turn's. The caller answers for the taps lying within the grid, whose rows have width cells.
func Gather(out, grid []Cell, width int, taps []Tap, turn *Cell) {
	out = out[:len(taps)]
	if vector {
		gatherVector(&out[0], &grid[0], &grid[width], &taps[0], turn, len(taps))
		return
	}
	for i, tap := range taps {
		var sum Cell
		for corner, weight := range tap.Weights {
			for j, x := range &grid[int(tap.Offset/CellBytes)+corner/2*width+corner%2] {
				sum[j] += weight * x
			}
		}
		for j := range Lanes {
			re, im, cos, sin := sum[j], sum[Lanes+j], turn[j], turn[Lanes+j]
			out[i][j], out[i][Lanes+j] = re*cos+im*sin, im*cos-re*sin
		}
	}
}

// Softening says how to divide each entry x of a cell. Its level is so much of the cell's edge entry, so much of its luma, and a
// constant. Its divisor is the root of level·(level + Own·|x|) + Power·p, where p is the sum of the squared harmonics.
type Softening struct{ Edge, Luma, Constant, Own, Power Cell }

// Soften divides the cells, and returns the sum of their squared harmonics after that. Levels must be positive.
func Soften(cells []Cell, by *Softening) (power float32) {
	var squares [Lanes]float32
	if vector {
		softenVector(&squares[0], &cells[0], by, len(cells))
	} else {
		for i := range cells {
			cell, own := cells[i], float32(0)
			for order := 1; order <= Orders; order++ {
				own += cell[order]*cell[order] + cell[Lanes+order]*cell[Lanes+order]
			}
			for j, x := range cell {
				level := by.Constant[j] + by.Edge[j]*cell[CellEdge] + by.Luma[j]*cell[CellLuma]
				x /= float32(math.Sqrt(float64(level*(level+by.Own[j]*max(x, -x)) + by.Power[j]*own)))
				cells[i][j], squares[j%Lanes] = x, squares[j%Lanes]+x*x
			}
		}
	}
	for _, square := range squares[1 : Orders+1] {
		power += square
	}
	return power
}

// Scale multiplies each cell's entries by by's.
func Scale(cells []Cell, by *Cell) {
	if vector {
		scaleVector(&cells[0], by, len(cells))
		return
	}
	for i := range cells {
		for j, factor := range by {
			cells[i][j] *= factor
		}
	}
}

// Tolerance says what difference between two cells is expected, and what scales the rest.
type Tolerance struct{ Scale, Shift Cell }

// Liken returns the sum over pairs of cells of 1/(1+d), where d is the squared length of (a - b - Shift)·Scale.
func Liken(a, b []Cell, by *Tolerance) float32 {
	a = a[:len(b)]
	var sums [Lanes]float32
	if vector {
		likenVector(&sums[0], &a[0], &b[0], by, len(b))
		return sums[0]
	}
	for i := range a {
		d := float32(1)
		for j, x := range &a[i] {
			gap := (x - b[i][j] - by.Shift[j]) * by.Scale[j]
			d += gap * gap
		}
		sums[0] += 1 / d
	}
	return sums[0]
}

// Roots replaces each value, of a multiple of Lanes, with the square root of gain times it. Negative values count as zero.
func Roots(x []float32, gain float32) {
	if vector {
		rootsVector(&x[0], &gain, len(x)/Lanes)
		return
	}
	for i := range x {
		x[i] = float32(math.Sqrt(float64(max(x[i]*gain, 1e-12))))
	}
}

// Weigh returns the sum of the products of a's entries and b's.
func Weigh(a, b []Cell) (sum float32) {
	b = b[:len(a)]
	var sums [Lanes]float32
	if vector {
		weighVector(&sums[0], &a[0], &b[0], len(a))
	} else {
		for i := range a {
			for j, x := range &a[i] {
				sums[j%Lanes] += x * b[i][j]
			}
		}
	}
	return sums[0] + sums[1] + (sums[2] + sums[3]) + (sums[4] + sums[5] + (sums[6] + sums[7]))
}
