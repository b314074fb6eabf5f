package features

import (
	"math"
	"slices"
	"sync"

	"turnsight/frame"
	"turnsight/internal/simd"
)

// GreyRecipe is to Magnitudes what Recipe is to a Descriptor.
const GreyRecipe = "zernike-6/grid-32/grey"

const (
	// GreyOrder is the highest order among Magnitudes.
	GreyOrder = 6
	// GreyLength is their number.
	GreyLength = (GreyOrder/2 + 1) * (GreyOrder/2 + 1)
	// greyGrid is the patch's side, which can be coarser than a Descriptor's as the order is half.
	greyGrid = 32
)

// Magnitudes is the descriptor of Bertrand's thesis: the size of each Zernike
// moment of the object's grey levels, in the order of Indices(GreyOrder).
// They are divided by the first, which is the sum of the levels, so exposure does not matter.
type Magnitudes [GreyLength]float32

// Distance returns the Euclidean distance to other.
func (m *Magnitudes) Distance(other *Magnitudes) float32 {
	var sum float32
	for i, x := range m {
		sum += (x - other[i]) * (x - other[i])
	}
	return sqrt(sum)
}

// InRange reports whether a picture could have given m, with room to spare: none passes √7.
func (m *Magnitudes) InRange() bool { return slices.Min(m[:]) >= 0 && slices.Max(m[:]) <= 100 }

// greyBasis is the part of the basis that Magnitudes need.
type greyBasis struct {
	// tables go with the four parts of a folded plane, and parts says which two make each moment.
	tables  [4]simd.Matrix
	parts   [GreyLength][2]int
	columns [GreyLength]int
	// rowStart is the first cell of each row of the quadrant.
	rowStart [greyGrid/2 + 1]int
}

var sharedGreyBasis = sync.OnceValue(func() *greyBasis {
	b := new(greyBasis)
	var points [][2]float64
	for row := range greyGrid / 2 {
		for x, y := 1.0/greyGrid, float64(2*row+1)/greyGrid; x*x+y*y <= 1; x += 2.0 / greyGrid {
			points = append(points, [2]float64{x, y})
		}
		b.rowStart[row+1] = len(points)
	}
	for part := range b.tables {
		b.tables[part] = simd.NewMatrix(len(points), simd.Lanes)
	}
	b.tables[evenReal] = simd.NewMatrix(len(points), 2*simd.Lanes)
	// The moments with no repetition come first and have no imaginary part, so they take the last columns.
	var next [2]int
	for i, index := range slices.Backward(Indices(GreyOrder)) {
		b.parts[i] = [...][2]int{{evenReal, evenImaginary}, {oddReal, oddImaginary}}[index.M%2]
		b.columns[i] = next[index.M%2]
		next[index.M%2]++
		for cell, p := range points {
			v := index.Polynomial(p[0], p[1]) * complex(math.Sqrt(float64(index.N+1)), 0)
			if b.tables[b.parts[i][0]].Row(cell)[b.columns[i]] = float32(real(v)); index.M > 0 {
				b.tables[b.parts[i][1]].Row(cell)[b.columns[i]] = float32(imag(v))
			}
		}
	}
	return b
})

// GreyDescriber makes Magnitudes. It keeps its working memory, so it serves one goroutine.
type GreyDescriber struct {
	masked           []byte
	blended, weights []float32
	plane            [greyGrid][greyGrid]float32
	folded           [4][greyGrid * greyGrid / 4]float32
	sums             [4][2 * simd.Lanes]float32
}

// greyAxis is the first greyGrid cells of an axis that is larger in proportion.
func greyAxis(centre, radius float64, pixels int, gain float32) axis {
	larger := radius * grid / greyGrid
	return newAxis(centre-radius+larger, larger, pixels, gain)
}

// Describe fills out for a region of f.
func (g *GreyDescriber) Describe(out *Magnitudes, f frame.Frame, r *frame.Region) {
	radius := discGyrations * measure(r).gyration()
	stride := simd.RoundUp(r.Box.W, simd.GreyBlock)
	top, bottom := g.reduceRows(f, r, greyAxis(r.Centre.Y-float64(r.Box.Y), radius, r.Box.H, 1.0/255/simd.GreyUnit), stride)
	g.reduceColumns(greyAxis(r.Centre.X-float64(r.Box.X), radius, r.Box.W, 1), top, bottom, stride)

	b := sharedGreyBasis()
	pairs := max(greyGrid/2-top, bottom-greyGrid/2)
	g.fold(b, pairs)
	for part, table := range b.tables {
		cells := b.rowStart[pairs]
		simd.Multiply(simd.Dense(g.sums[part][:], 1, table.Cols), simd.Dense(g.folded[part][:], 1, cells), table.Slice(0, 0, cells, table.Cols))
	}
	cell := 2 * radius / greyGrid
	scale := 1 / max(g.sums[evenReal][b.columns[0]], float32(darkFloor*float64(r.Area)/(cell*cell)))
	for i, parts := range b.parts {
		x, y := g.sums[parts[0]][b.columns[i]], g.sums[parts[1]][b.columns[i]]
		out[i] = scale * sqrt(x*x+y*y)
	}
}

// MeanColour estimates a region's mean blue, green and red, from 0 to 255, from a sample of its pixels.
func MeanColour(f frame.Frame, r *frame.Region) (mean [frame.Channels]float32) {
	const samples = 512
	step, x, n := int32(r.Area/samples|1), int32(0), float32(0)
	for _, run := range r.Runs {
		for x += run.X0; x < run.X1; x, n = x+step, n+1 {
			for c, level := range f.At(int(x), int(run.Y)) {
				mean[c] += float32(level)
			}
		}
		x -= run.X1
	}
	return [...]float32{mean[0] / n, mean[1] / n, mean[2] / n}
}

// sampledPitch is the height of a cell, in pixels, above which two of its rows stand for all.
// Order 6 cannot see what lies between them.
const sampledPitch = 5

// reduceRows blends the object's rows into the patch's, as grey, and returns the range of those that hold any.
// A row is masked just before it is needed, so that it is still in the first-level cache.
func (g *GreyDescriber) reduceRows(f frame.Frame, r *frame.Region, down axis, stride int) (top, bottom int) {
	g.blended = simd.Sized(g.blended, stride*greyGrid)
	top, runs := greyGrid, r.Runs
	for row := range greyGrid {
		start, end := down.covers(row, row+1)
		if start >= end {
			continue
		}
		top, bottom = min(top, row), row+1
		step := 1
		if down.pitch > sampledPitch {
			centre := down.first + float32(row)*down.pitch
			start, step = int(math.Floor(float64(centre-down.pitch/4))), int(down.pitch/2+0.5)
			g.weights = append(g.weights[:0], down.gain/2, down.gain/2)
		} else {
			g.weights = simd.Sized(g.weights, end-start)
			down.weigh(g.weights, 1, row, start, end)
		}
		g.masked = simd.Sized(g.masked, frame.Channels*stride*len(g.weights))
		clear(g.masked)
		for len(runs) > 0 && int(runs[0].Y) < r.Box.Y+start {
			runs = runs[1:]
		}
		for tap, rest := 0, runs; tap < len(g.weights); tap++ {
			y, masked := r.Box.Y+start+tap*step, g.masked[frame.Channels*stride*tap:]
			for ; len(rest) > 0 && int(rest[0].Y) <= y; rest = rest[1:] {
				if run := rest[0]; int(run.Y) == y {
					copy(masked[frame.Channels*(int(run.X0)-r.Box.X):], f.Row(y)[frame.Channels*run.X0:frame.Channels*run.X1])
				}
			}
		}
		simd.BlendGrey(g.blended[row*stride:][:stride], g.masked, g.weights)
	}
	return top, bottom
}

// reduceColumns multiplies by a banded matrix.
func (g *GreyDescriber) reduceColumns(across axis, top, bottom, stride int) {
	clear(g.plane[:])
	for column := 0; column < greyGrid; column += simd.Lanes {
		start, end := across.covers(column, column+simd.Lanes)
		if start >= end {
			continue
		}
		g.weights = across.weighLanes(g.weights, column, start, end)
		simd.Multiply(simd.Over(&g.plane[top][column], bottom-top, simd.Lanes, greyGrid),
			simd.Over(&g.blended[top*stride+start], bottom-top, end-start, stride), simd.Dense(g.weights, end-start, simd.Lanes))
	}
}

// fold splits the plane into the parts that are even or odd about each axis.
func (g *GreyDescriber) fold(b *greyBasis, pairs int) {
	for pair := range pairs {
		above, below, first := &g.plane[greyGrid/2-1-pair], &g.plane[greyGrid/2+pair], b.rowStart[pair]
		for x := range min(b.rowStart[pair+1]-first, greyGrid/2) {
			right, left := greyGrid/2+x, greyGrid/2-1-x
			upSum, upGap, downSum, downGap := above[right]+above[left], above[right]-above[left], below[right]+below[left], below[right]-below[left]
			g.folded[evenReal][first+x], g.folded[oddImaginary][first+x] = upSum+downSum, upSum-downSum
			g.folded[oddReal][first+x], g.folded[evenImaginary][first+x] = upGap+downGap, upGap-downGap
		}
	}
}
