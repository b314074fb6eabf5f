package features

import (
	"math"

	"turnsight/frame"
	"turnsight/internal/simd"
)

const grid = simd.Grid

// discGyrations is the patch's radius in radii of gyration: a rod just fits.
const discGyrations = 2

// smoothing is the width that a cell averages, in cells. A little over one keeps
// fine detail from aliasing into a pattern that would not turn with the object.
const smoothing = 1.3

// patch is an object, centred and scaled to the grid.
type patch struct {
	simd.Patch
	// These bound the cells that hold any of the object.
	top, bottom, left, right int

	masked  []byte    // each row of the box: its pixels, then its mask
	blended []float32 // the same, reduced to the patch's rows
	weights []float32
}

// axis maps the patch's cells onto a box's pixels along one direction.
type axis struct {
	first, pitch float32 // the centre of cell 0, and the distance between cells
	reach        float32 // half the width that a cell averages
	pixels       int
	gain         float32 // what a cell's weights add up to
}

func newAxis(centre, radius float64, pixels int, gain float32) axis {
	pitch := 2 * radius / grid
	return axis{float32(centre - radius + pitch/2), float32(pitch), max(smoothing*float32(pitch), 1) / 2, pixels, gain}
}

// under returns what the cells from first to last average.
func (a *axis) under(first, last int) simd.Stretch {
	return simd.Stretch{From: float64(a.first + float32(first)*a.pitch - a.reach), To: float64(a.first + float32(last)*a.pitch + a.reach)}
}

// covers returns the pixels under cells from up to to. The range may be empty.
func (a *axis) covers(from, to int) (start, end int) { return a.under(from, to-1).Pixels(a.pixels) }

// weigh writes the share in a cell of each pixel that it covers, step apart.
func (a *axis) weigh(weights []float32, step, cell, start, end int) {
	a.under(cell, cell).Shares(weights, step, start, end, float64(2*a.reach/a.gain))
}

// resample fills the patch with the disc around a region, by area averaging.
func (p *patch) resample(f frame.Frame, r *frame.Region, radius float64) {
	stride := simd.RoundUp((frame.Channels+1)*r.Box.W, simd.BlendBlock)
	p.cutOut(f, r, stride)
	p.reduceRows(newAxis(r.Centre.Y-float64(r.Box.Y), radius, r.Box.H, 1.0/255), stride)
	p.reduceColumns(newAxis(r.Centre.X-float64(r.Box.X), radius, r.Box.W, 1), stride)
}

var solid = func() (row [256]byte) {
	for i := range row {
		row[i] = 255
	}
	return row
}()

func (p *patch) cutOut(f frame.Frame, r *frame.Region, stride int) {
	p.masked = simd.Sized(p.masked, stride*r.Box.H)
	clear(p.masked)
	for _, run := range r.Runs {
		row, x, n := p.masked[(int(run.Y)-r.Box.Y)*stride:], int(run.X0)-r.Box.X, int(run.X1-run.X0)
		copy(row[frame.Channels*x:], f.Pix[frame.Channels*(int(run.Y)*f.Width+int(run.X0)):][:frame.Channels*n])
		for rest := row[frame.Channels*r.Box.W+x:][:n]; len(rest) > 0; {
			rest = rest[copy(rest, solid[:]):]
		}
	}
}

func (p *patch) reduceRows(down axis, stride int) {
	p.blended = simd.Sized(p.blended, stride*grid)
	p.top, p.bottom = grid, 0
	for row := range grid {
		start, end := down.covers(row, row+1)
		if start >= end {
			continue
		}
		p.top, p.bottom = min(p.top, row), row+1
		p.weights = simd.Sized(p.weights, end-start)
		down.weigh(p.weights, 1, row, start, end)
		simd.Blend(p.blended[row*stride:][:stride], p.masked[start*stride:], p.weights)
	}
}

// reduceColumns multiplies by a banded matrix, one vector of cells at a time.
func (p *patch) reduceColumns(across axis, stride int) {
	clear(p.Patch[:])
	rows := p.bottom - p.top
	p.left = max(int(math.Floor(float64((-across.reach-across.first)/across.pitch)))+1, 0)
	p.right = min(int(math.Ceil(float64((float32(across.pixels)+across.reach-across.first)/across.pitch))), grid)
	for column := 0; column < grid; column += simd.Lanes {
		start, end := across.covers(column, column+simd.Lanes)
		if start >= end {
			continue
		}
		p.weights = across.weighLanes(p.weights, column, start, end)
		for plane := range simd.Mask + 1 {
			offset, step := plane, frame.Channels
			if plane == simd.Mask {
				offset, step = frame.Channels*across.pixels, 1
			}
			simd.Multiply(
				simd.Matrix{Data: p.Patch[plane][(p.top+1)*grid+column:], Rows: rows, Cols: simd.Lanes, Stride: grid, Step: 1},
				simd.Matrix{Data: p.blended[p.top*stride+offset+start*step:], Rows: rows, Cols: end - start, Stride: stride, Step: step},
				simd.Dense(p.weights, end-start, simd.Lanes))
		}
	}
}

// extent returns the columns of a row that hold any of the object.
func (p *patch) extent(row int) (left, right int) {
	mask := p.Patch[simd.Mask][(row+1)*grid:][:grid]
	left, right = p.left, p.right
	for left < right && mask[left] == 0 {
		left++
	}
	for left < right && mask[right-1] == 0 {
		right--
	}
	return left, right
}

// weighLanes returns the weights of the pixels from start to end in one vector of cells. It reuses weights.
func (a *axis) weighLanes(weights []float32, cell, start, end int) []float32 {
	weights = simd.Sized(weights, (end-start)*simd.Lanes)
	clear(weights)
	for lane := range simd.Lanes {
		if from, to := a.covers(cell+lane, cell+lane+1); from < to {
			a.weigh(weights[(from-start)*simd.Lanes+lane:], simd.Lanes, cell+lane, from, to)
		}
	}
	return weights
}
