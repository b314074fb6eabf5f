package pom

import (
	"math"
	"unsafe"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
)

const (
	// MaxPixels is the area to which a larger frame is shrunk. It bounds the time that a frame
	// takes, and leaves an object a tenth of the width of a 4:3 picture its eight cells.
	MaxPixels = 160_000
	// cellPixels is a cell's side in its own level. Cells overlap: one is kept every second pixel.
	cellPixels = 4
	// levelsPerOctave leaves every size within 12% of a level's.
	levelsPerOctave = 3
	// leastSide is the shortest side of a level, in pixels: three cells.
	leastSide = 3 * cellPixels
	// firstBlur is the radius, in pixels, that makes the first level as smooth as the shrinking makes the others.
	firstBlur = 1.5
)

var levelRatio = math.Pow(2, 1.0/levelsPerOctave)

// Pyramid holds a picture's cells at every size.
type Pyramid struct {
	Width, Height int
	levels        []level
}

type level struct {
	cells         []simd.Cell
	width, height int
	// zoomX and zoomY take the picture's pixels to steps of the grid.
	zoomX, zoomY float32
	// size is a cell's side in the picture's pixels.
	size float64
}

// FinestCell returns the side, in pixels, of the smallest cells. It is infinite if the picture is too small to have any.
func (p *Pyramid) FinestCell() float64 {
	if len(p.levels) == 0 {
		return math.Inf(1)
	}
	return p.levels[0].size
}

// Coarsen frees the levels whose cells are smaller than size.
func (p *Pyramid) Coarsen(size float64) {
	for len(p.levels) > 1 && p.levels[1].size <= size {
		p.levels[0], p.levels = level{}, p.levels[1:]
	}
}

// colours are a picture's luma and its two opponent colours.
type colours [3]plane

var colourEntries = [3]int{simd.CellLuma, simd.CellRed, simd.CellYellow}

func (c *colours) resize(width, height int) {
	for i := range c {
		c[i].resize(width, height)
	}
}

// read converts some of f's rows, averaging squares of step pixels.
func (c *colours) read(f frame.Frame, step, from, to int) {
	width, share := c[0].width, 1/float32(step*step)
	for y := from; y < to; y++ {
		luma, red, yellow := c[0].Row(y)[:width], c[1].Row(y)[:width], c[2].Row(y)[:width]
		put := func(x int, b, g, r float32) {
			luma[x], red[x], yellow[x] = opponents(b, g, r)
		}
		if row := f.Row(y); step == 1 {
			for x := range luma {
				pixel := row[3*x:][:3]
				put(x, byteValues[pixel[0]], byteValues[pixel[1]], byteValues[pixel[2]])
			}
			continue
		}
		for x := range luma {
			var b, g, r int
			for dy := range step {
				for row := f.Row(y*step + dy)[3*x*step:][:3*step]; len(row) >= 3; row = row[3:] {
					b, g, r = b+int(row[0]), g+int(row[1]), r+int(row[2])
				}
			}
			put(x, share*float32(b), share*float32(g), share*float32(r))
		}
	}
}

func opponents(b, g, r float32) (luma, red, yellow float32) {
	return 0.114*b + 0.587*g + 0.299*r, r - g, 0.5*(r+g) - b
}

// byteValues is quicker than converting.
var byteValues = func() (values [256]float32) {
	for i := range values {
		values[i] = float32(i)
	}
	return values
}()

// stage makes one level from the one before.
type stage struct {
	shrink [len(colours{})]resampler
	image  colours
	pool   tent
	// pooled is the colours of the level's cells.
	pooled             colours
	ring, rows, planar []float32
}

// poolRows is how many rows of pixels a cell takes in.
const poolRows = 2 * cellPixels

var identity = func() simd.Matrix {
	m := simd.NewMatrix(simd.Lanes, simd.Lanes)
	for i := range simd.Lanes {
		m.Row(i)[i] = 1
	}
	return m
}()

// fill pools the stage's image into the level's cells.
func (s *stage) fill(l *level) {
	const entries = len(simd.Cell{})
	luma := &s.image[0]
	l.width, l.height = luma.width/2, luma.Rows/2
	l.cells = simd.Sized(l.cells, l.width*l.height)
	s.pool.set(luma.width, l.width, cellPixels)
	s.pooled.resize(l.width, l.height)
	span, cols := entries*luma.Cols, s.pooled[0].Cols
	s.ring, s.rows, s.planar = simd.Sized(s.ring, poolRows*span), simd.Sized(s.rows, span), simd.Sized(s.planar, entries*cols)
	ring, planar := simd.Dense(s.ring, poolRows, span), simd.Dense(s.planar, entries, cols)
	clear(s.ring)
	next := 0
	for y := range l.height {
		var weights [poolRows]float32
		var total float32
		top := 2*y + 1 - cellPixels
		for row := max(top, 0); row < min(top+poolRows, luma.Rows); row++ {
			if row == next {
				s.describeRow(ring.Row(row%poolRows), row)
				next++
			}
			weights[row%poolRows] = float32(min(row-top, top+poolRows-1-row)) + 0.5
			total += weights[row%poolRows]
		}
		for i := range weights {
			weights[i] /= total
		}
		copy(s.planar, weights[:]) // From here they do not escape to the heap.
		simd.Multiply(simd.Dense(s.rows, 1, span), simd.Dense(s.planar, 1, poolRows), ring)
		s.pool.across(planar, simd.Dense(s.rows, entries, luma.Cols))
		for i, entry := range colourEntries {
			copy(s.pooled[i].Row(y), planar.Row(entry))
		}
		// A product with the identity is a transposition that the kernels already have.
		for half := 0; half < entries; half += simd.Lanes {
			simd.Multiply(simd.Over(&l.cells[y*l.width][half], l.width, simd.Lanes, entries), planar.Slice(half, 0, simd.Lanes, l.width).T(), identity)
		}
	}
}

func (s *stage) describeRow(planes []float32, y int) {
	luma := &s.image[0]
	simd.Harmonics(planes, luma.Row(max(y-1, 0)), luma.padded(y), luma.Row(min(y+1, luma.Rows-1)))
	for i, entry := range colourEntries {
		copy(planes[entry*luma.Cols:], s.image[i].Row(y))
	}
}

// builder makes pyramids, and keeps its memory between them.
type builder struct {
	source colours
	stages []stage
}

// shrink lays out p for f, and resizes f for each level.
func (b *builder) shrink(p *Pyramid, f frame.Frame, maxPixels int, workers []*spotter) {
	zoom := min(math.Sqrt(float64(maxPixels)/float64(f.Width*f.Height)), 1)
	count := 0
	for side := zoom * float64(min(f.Width, f.Height)); side >= leastSide; side /= levelRatio {
		count++
	}
	p.Width, p.Height = f.Width, f.Height
	p.levels, b.stages = lengthened(p.levels, count), lengthened(b.stages, count)
	if count == 0 {
		return
	}
	step := max(int(1/zoom), 1)
	b.source.resize(f.Width/step, f.Height/step)
	spread.Each(workers, len(workers), func(_ *spotter, job int) {
		rows := b.source[0].Rows
		b.source.read(f, step, job*rows/len(workers), (job+1)*rows/len(workers))
	})
	firstRadius := firstBlur / (zoom * float64(step))
	for i := range p.levels {
		l, width, height := &p.levels[i], int(math.Round(zoom*float64(f.Width)/2)), int(math.Round(zoom*float64(f.Height)/2))
		b.stages[i].image.resize(2*width, 2*height)
		l.zoomX, l.zoomY, l.size = float32(width)/float32(f.Width), float32(height)/float32(f.Height), cellPixels/zoom
		zoom /= levelRatio
	}
	spread.Each(workers, len(b.source), func(_ *spotter, c int) {
		from, radius := &b.source[c], firstRadius
		for i := range b.stages {
			s := &b.stages[i]
			s.shrink[c].apply(&s.image[c], from, radius)
			from, radius = &s.image[c], levelRatio
		}
	})
}

// lengthened returns list with length n, and keeps what its memory holds.
func lengthened[T any](list []T, n int) []T {
	list = list[:cap(list)]
	return append(list, make([]T, max(n-len(list), 0))...)[:n]
}

// Sampler reads cells from pyramids. It serves one goroutine.
type Sampler struct {
	taps []simd.Tap
	turn simd.Cell
	// Outside lists the places of the last call that lay beyond the picture.
	Outside []int
}

// Place is where a cell lies in an object's own frame, in cells.
type Place struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
}

// Complex returns the place as a complex number.
func (p Place) Complex() complex128 { return complex(float64(p.X), float64(p.Y)) }

// Sample reads the cells at places in a pose, as they would be with the pose upright. The nearest cell stands in for one outside.
func (s *Sampler) Sample(out []simd.Cell, p *Pyramid, pose Pose, places []Place) {
	size := pose.Size()
	l := &p.levels[0]
	for i := 1; i < len(p.levels) && size*size > l.size*p.levels[i].size; i++ {
		l = &p.levels[i]
	}
	cos, sin := float32(real(pose.Axis)), float32(imag(pose.Axis))
	x0, y0 := float32(real(pose.At))*l.zoomX-0.5, float32(imag(pose.At))*l.zoomY-0.5
	xx, xy, yx, yy := cos*l.zoomX, -sin*l.zoomX, sin*l.zoomY, cos*l.zoomY
	right, bottom := float32(l.width)-1.001, float32(l.height)-1.001
	taps := simd.Sized(s.taps, len(places))
	s.taps, s.Outside = taps, s.Outside[:0]
	for i, u := range places {
		x, y := x0+xx*u.X+xy*u.Y, y0+yx*u.X+yy*u.Y
		if !(x >= 0 && y >= 0 && x <= right && y <= bottom) {
			if !(x >= -0.5 && y >= -0.5 && x <= right+0.5 && y <= bottom+0.5) {
				s.Outside = append(s.Outside, i)
			}
			x, y = clamp(x, right), clamp(y, bottom)
		}
		column, row := int32(x), int32(y)
		x, y = x-float32(column), y-float32(row)
		tap, both := &taps[i], x*y
		tap.Weights[0], tap.Weights[1], tap.Weights[2], tap.Weights[3] = 1-x-y+both, x-both, y-both, both
		tap.Offset = uint32(row*int32(l.width)+column) * simd.CellBytes
	}
	unit, power := times(pose.Axis, 1/size), complex(1, 0)
	for order := range simd.Orders + 1 {
		s.turn[order], s.turn[simd.Lanes+order] = float32(real(power)), float32(imag(power))
		power *= unit
	}
	s.turn[simd.CellRed] = 1
	simd.Gather(out, l.cells, l.width, taps, &s.turn)
}

// clamp keeps x from 0 to most, even if it is not a number: the kernels trust their taps.
func clamp(x, most float32) float32 {
	if x > 0 {
		return min(x, most)
	}
	return 0
}

// Floats views cells as their entries, one after another.
func Floats(cells []simd.Cell) []float32 { return unsafe.Slice(&cells[0][0], len(cells)*len(cells[0])) }
