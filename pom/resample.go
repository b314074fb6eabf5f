package pom

import (
	"math"

	"turnsight/internal/simd"
)

// plane is one channel of a picture. Its rows are padded to whole vectors, with room for a pixel beyond each end.
type plane struct {
	simd.Matrix
	width int
	store []float32
}

func (p *plane) resize(width, height int) {
	cols := simd.RoundUp(width, simd.Lanes)
	stride := cols + simd.Lanes
	p.store = simd.Sized(p.store, height*stride+simd.Lanes)
	p.width, p.Matrix = width, simd.Matrix{Data: p.store[simd.Lanes:], Rows: height, Cols: cols, Stride: stride, Step: 1}
}

// padded returns row y with its end pixels repeated outward.
func (p *plane) padded(y int) []float32 {
	row := p.store[simd.Lanes+y*p.Stride-1:][:p.Cols+2]
	row[0] = row[1]
	for x := p.width + 1; x < len(row); x++ {
		row[x] = row[p.width]
	}
	return row
}

// band holds the weights that make Lanes neighbouring outputs from the inputs that start at first.
type band struct {
	first   int
	weights simd.Matrix
}

// tent resamples one axis with a triangular filter, as a banded matrix.
type tent struct {
	from, to int
	radius   float64
	bands    []band
}

// set prepares to make to values from from, with a filter of this radius in inputs.
func (t *tent) set(from, to int, radius float64) {
	if t.from == from && t.to == to && t.radius == radius {
		return
	}
	*t = tent{from: from, to: to, radius: radius}
	centre := func(out int) float64 { return (float64(min(out, to-1))+0.5)*float64(from)/float64(to) - 0.5 }
	for out := 0; out < to; out += simd.Lanes {
		first := max(int(math.Floor(centre(out)-radius))+1, 0)
		last := min(int(math.Ceil(centre(out+simd.Lanes-1)+radius))-1, from-1)
		weights := simd.NewMatrix(last-first+1, simd.Lanes)
		for lane := range simd.Lanes {
			weight := func(i int) float64 { return max(radius-math.Abs(float64(first+i)-centre(out+lane)), 0) }
			total := 0.0
			for i := range weights.Rows {
				total += weight(i)
			}
			for i := range weights.Rows {
				weights.Row(i)[lane] = float32(weight(i) / total)
			}
		}
		t.bands = append(t.bands, band{first, weights})
	}
}

// across resamples each row of src.
func (t *tent) across(dst, src simd.Matrix) {
	for i, b := range t.bands {
		simd.Multiply(dst.Slice(0, i*simd.Lanes, src.Rows, simd.Lanes), src.Slice(0, b.first, src.Rows, b.weights.Rows), b.weights)
	}
}

// resampler resizes and blurs planes.
type resampler struct {
	x, y  tent
	strip []float32
}

// apply fills dst, which has its size already, from src. The filter's radius is in src's pixels.
func (r *resampler) apply(dst, src *plane, radius float64) {
	r.x.set(src.width, dst.width, radius)
	r.y.set(src.Rows, dst.Rows, radius)
	r.strip = simd.Sized(r.strip, simd.Lanes*src.Cols)
	for i, b := range r.y.bands {
		rows := min(simd.Lanes, dst.Rows-i*simd.Lanes)
		strip := simd.Dense(r.strip, rows, src.Cols)
		simd.Multiply(strip, b.weights.T().Slice(0, 0, rows, b.weights.Rows), src.Slice(b.first, 0, b.weights.Rows, src.Cols))
		r.x.across(dst.Slice(i*simd.Lanes, 0, rows, dst.Cols), strip)
	}
}
