package pom

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"turnsight/frame"
	"turnsight/internal/simd"
)

func randomPlane(rng *rand.Rand, width, height int) *plane {
	p := new(plane)
	p.resize(width, height)
	for i := range p.store {
		p.store[i] = float32(math.NaN()) // The padding must not reach a result.
	}
	for i := range width * height {
		p.Row(i / width)[i%width] = 255 * rng.Float32()
	}
	return p
}

// pooled is the mean of value under a tent of this radius, at one place of a grid that spans the same picture as from.
func pooled(from *plane, width, height, x, y int, radius float64, value func(x, y int) float64) float64 {
	u, v := (float64(x)+0.5)*float64(from.width)/float64(width)-0.5, (float64(y)+0.5)*float64(from.Rows)/float64(height)-0.5
	var sum, total float64
	for j := max(int(v-radius), 0); j < min(int(v+radius)+1, from.Rows); j++ {
		for i := max(int(u-radius), 0); i < min(int(u+radius)+1, from.width); i++ {
			weight := max(radius-math.Abs(float64(i)-u), 0) * max(radius-math.Abs(float64(j)-v), 0)
			sum, total = sum+weight*value(i, j), total+weight
		}
	}
	return sum / total
}

// pixel repeats the edge outward.
func (p *plane) pixel(x, y int) float64 {
	return float64(p.Row(min(max(y, 0), p.Rows-1))[min(max(x, 0), p.width-1)])
}

func TestTheResamplerAgreesWithDirectSums(t *testing.T) {
	var r resampler
	var dst plane
	for seed := range 60 {
		rng := seeded(seed)
		src, radius := randomPlane(rng, 1+rng.IntN(50), 1+rng.IntN(50)), 1+5*rng.Float64()
		dst.resize(1+rng.IntN(src.width+2), 1+rng.IntN(src.Rows+2))
		r.apply(&dst, src, radius)
		for i := range dst.width * dst.Rows {
			x, y := i%dst.width, i/dst.width
			if got, want := dst.pixel(x, y), pooled(src, dst.width, dst.Rows, x, y, radius, src.pixel); !within(got, want, 1e-3) {
				t.Fatalf("seed %d: (%d, %d) is %g, want %g", seed, x, y, got, want)
			}
		}
	}
}

func TestCellsAgreeWithDirectSums(t *testing.T) {
	var s stage
	var l level
	for seed, size := range [][2]int{{34, 20}, {12, 12}, {16, 30}} {
		rng := seeded(seed)
		for i := range s.image {
			s.image[i] = *randomPlane(rng, size[0], size[1])
		}
		luma := &s.image[0]
		var entries [len(simd.Cell{})]func(x, y int) float64
		for order := range simd.Orders + 1 {
			harmonic := func(x, y int) complex128 {
				length, angle := cmplx.Polar(complex(luma.pixel(x+1, y)-luma.pixel(x-1, y), luma.pixel(x, y+1)-luma.pixel(x, y-1)))
				return cmplx.Rect(length, float64(order)*angle)
			}
			entries[order] = func(x, y int) float64 { return real(harmonic(x, y)) }
			entries[simd.Lanes+order] = func(x, y int) float64 { return imag(harmonic(x, y)) }
		}
		entries[simd.CellLuma], entries[simd.CellRed], entries[simd.CellYellow] = luma.pixel, s.image[1].pixel, s.image[2].pixel
		s.fill(&l)
		for i := range size[0] * size[1] / 4 {
			for j, value := range entries {
				if got, want := float64(l.cells[i][j]), pooled(luma, l.width, l.height, i%l.width, i/l.width, cellPixels, value); !within(got, want, 0.01) {
					t.Fatalf("%v: entry %d of cell %d is %g, want %g", size, j, i, got, want)
				}
			}
		}
	}
}

// A ramp survives any blur, so each level must read the same at the same place.
func TestEveryLevelLinesUpWithThePicture(t *testing.T) {
	for _, maxPixels := range []int{0, 20_000, 4000} {
		f := frame.New(255, 201)
		for i := range f.Width * f.Height {
			x, y := i%f.Width, i/f.Width
			*f.At(x, y) = [3]byte{byte(y), 0, byte(x)}
		}
		var scene Scene
		var sampler Sampler
		var cell [1]simd.Cell
		(&Scanner{MaxPixels: maxPixels}).Scan(&scene, f)
		for size := scene.FinestCell(); size < 30; size *= 1.1 {
			sampler.Sample(cell[:], &scene.Pyramid, Pose{130.5 + 90.5i, cmplx.Rect(size, 2)}, []Place{{}})
			x := float64(cell[0][simd.CellRed])
			if y := x/2 - float64(cell[0][simd.CellYellow]); !within(x, 130, 0.5) || !within(y, 90, 0.5) {
				t.Errorf("within %d pixels, cells of %.1f read (130, 90) as (%.2f, %.2f)", maxPixels, size, x, y)
			}
		}
	}
}

func TestSaliencyAgreesWithDirectHistograms(t *testing.T) {
	const width, height = 24, 18
	var picture colours
	picture.resize(2*width, 2*height)
	picture.read(leaves(1, 2*width, 2*height, Pose{0, 0.7}), 1, 0, 2*height)
	luma := &picture[0]
	var meter entropyMeter
	var got plane
	got.resize(width, height)
	meter.measure(&got, luma)
	var peaked, slopes int
	for i := range width * height {
		var shares [3][greyBins]float64
		var entropy [3]float64
		var change float64
		for bin := range greyBins {
			for scale, radius := range windowRadii {
				p := pooled(luma, width, height, i%width, i/width, radius, func(x, y int) float64 {
					return max(1-math.Abs(luma.pixel(x, y)/255*(greyBins-1)-float64(bin)), 0)
				})
				shares[scale][bin], entropy[scale] = p, entropy[scale]-p*math.Log(p+1e-30)
			}
			change += math.Abs(shares[2][bin] - shares[0][bin])
		}
		want, lead := entropy[1]*change, entropy[1]+entropySlack-max(entropy[0], entropy[2])
		if math.Abs(lead) < 0.02 { // Rounding decides.
			continue
		} else if lead < 0 {
			want, slopes = 0, slopes+1
		} else {
			peaked++
		}
		if got := got.pixel(i%width, i/width); !within(got, want, 0.01) {
			t.Fatalf("(%d, %d) has %g, want %g", i%width, i/width, got, want)
		}
	}
	if peaked < 20 || slopes < 20 {
		t.Errorf("the entropy peaks at %d places and not at %d, which is too few to test both", peaked, slopes)
	}
}
