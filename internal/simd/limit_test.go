package simd

import (
	"math/rand/v2"
	"testing"
	"time"
)

// avx2Work is what one pass of an inner loop has to do, in whole vectors. It is
// counted from the kernel's formula, and has no moves, constants or addressing.
type avx2Work struct {
	// ops counts every operation, and products those among them that multiply floats.
	ops, products, loads, stores, roots, divisions float64
	// chained says that each pass adds to the sums of the pass before, in a fixed order.
	chained bool
}

// limit returns the fewest cycles in which a Zen 3 or Zen 4 could do the work, whatever the schedule.
func (w avx2Work) limit() float64 {
	const rootCycles, divisionCycles, accumulateCycles = 4.5, 3, 4
	cycles := max(w.ops/4, w.products/2, w.loads/2, w.stores, w.roots*rootCycles+w.divisions*divisionCycles)
	if w.chained {
		return max(cycles, accumulateCycles)
	}
	return cycles
}

// quickest returns the least time that do takes, which other work on the machine cannot lengthen.
func quickest(runs int, do func()) time.Duration {
	const batch = 8
	least := time.Hour
	for range runs {
		start := time.Now()
		for range batch {
			do()
		}
		least = min(least, time.Since(start))
	}
	return least
}

// cycleTime returns quickest's time for one cycle, from a chain of multiplications that each take three.
func cycleTime() float64 {
	const links, linkCycles = 2000, 3
	x := rand.Uint64() | 1
	took := quickest(200, func() {
		y := x
		for range links {
			y *= y
		}
		x = y
	})
	return float64(took) / (links * linkCycles)
}

// BenchmarkLimit reports each hot AVX2 kernel's cycles for a pass, with its data in the cache, against its limit.
func BenchmarkLimit(b *testing.B) {
	if Kernel() != "avx2" {
		b.Skip("the limits are those of AVX2; make neon gives NEON's")
	}
	const pixels, depth, taps = 2048, 192, 16
	rng := rand.New(rand.NewPCG(1, 1))
	in, out, bits := randomBytes(rng, 16*pixels), make([]byte, 3*pixels+WarpSpare), make([]byte, pixels/4)
	floats, sums, signed := randomFloats(rng, make([]float32, 64*depth)), make([]float32, pixels), make([]int8, pixels)
	var (
		patch   Patch
		planes  Planes
		votes   Votes
		place   Place
		folded  Folded
		tallies [len(Histograms)]Tally
		spread  Spread
	)
	for plane := range patch {
		randomFloats(rng, patch[plane][:])
	}
	cells := func() { patch.Cells(&planes, &votes, &Light{Gain: 1}, &place, 5, 0, Grid) }
	cells()
	spread.Resize(pixels, 16)
	words, texels, products, lengths := make([]uint64, pixels/4), make([]uint32, 64*64), make([]Products, 1), []uint32{pixels / Lanes}
	key, warp := new(Key), &Warp{StepU: 0.02, StepV: 0.03, Right: 62, Bottom: 62, Stride: 64}
	repeated := func(do func()) func() {
		return func() {
			for range 16 {
				do()
			}
		}
	}
	type kernel struct {
		name   string
		passes float64
		work   avx2Work
		run    func()
	}
	tile := func(name string, rows, cols int) kernel {
		n := float64(rows * cols / Lanes)
		return kernel{name, 16 * depth / 2, avx2Work{ops: n, products: n, loads: float64(rows + cols/Lanes), chained: true}, repeated(func() {
			Multiply(Dense(sums, rows, cols), Dense(floats, rows, depth/2), Dense(floats, depth/2, cols))
		})}
	}
	for _, k := range []kernel{
		// For 32 pixels: parting the channels 18, luma and chromas 7, band 2, look-ups 4, distances 10, tests 15, bits 2.
		{"key", pixels / 32, avx2Work{ops: 58, loads: 7, stores: 3}, func() { key.Row(out[:pixels], bits, bits[pixels/8:], in, in, 0) }},
		// For 32 pixels: six distances of 3, threshold 4, changes 3, test 2, bits 1.
		{"edges", pixels / 32, avx2Work{ops: 28, loads: 9, stores: 1}, func() { Edges(bits[:pixels/8], in, pixels, 64, 1, 5, 10) }},
		// For 4 words, down and then across.
		{"spread", pixels / 16, avx2Work{ops: 7 + 13, loads: 4 + 5, stores: 2}, func() { spread.Grow(words) }},
		// For 64 bytes: widening, conversion and multiply-add.
		{"blend", pixels / 64 * taps, avx2Work{ops: 24, products: 8, loads: 9, chained: true}, func() { Blend(sums, in, floats[:taps]) }},
		// For 8 cells: planes and coordinates 60, binning 44.
		{"cells", 16 * Grid / Lanes, avx2Work{ops: 104, loads: 16, stores: 23, roots: 7, divisions: 5}, repeated(cells)},
		// For each of a cell's three histograms: shares 3, their product 3, the multiply-add.
		{"tally", 16 * Grid, avx2Work{ops: 3 * 7, loads: 3 * 5, stores: 3}, repeated(func() { votes.Count(&tallies, 0, Grid) })},
		{"fold", 16 * 8, avx2Work{ops: 3 * 12, loads: 12, stores: 12}, repeated(func() { folded.Fold(0, &planes, &planes) })},
		{"correlate", pixels / Lanes, avx2Work{ops: 7, products: 4, loads: 2, chained: true}, func() { Correlate(products, floats, signed, lengths) }},
		// For 8 pixels: 16 pairs of texels and 24 tones are looked up one by one.
		{"warp", pixels / Lanes, avx2Work{ops: 105, loads: 40 + 3, stores: 3}, func() { warp.Row(out, bits[:pixels/Lanes], texels, [3][]int8{signed, signed, signed}) }},
		tile("tile4x24", 4, 24), tile("tile8x8", 8, 8), tile("tile1x64", 1, 64), tile("tile1x16", 1, 16),
	} {
		b.Run(k.name, func(b *testing.B) {
			cycles := float64(quickest(b.N, k.run)) / cycleTime() / k.passes
			b.ReportMetric(cycles, "cycles")
			b.ReportMetric(k.work.limit(), "limit")
			b.ReportMetric(cycles/k.work.limit(), "times")
		})
	}
}
