package simd

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func entries(cells []Cell) []float32 { return unsafe.Slice(&cells[0][0], len(cells)*len(cells[0])) }

// randomCells have entries of either sign, but for the edge and the luma.
func randomCells(rng *rand.Rand, n int) []Cell {
	cells := make([]Cell, n)
	for i := range cells {
		for j := range cells[i] {
			if cells[i][j] = rng.Float32(); j%Lanes != 0 {
				cells[i][j] -= 0.5
			}
		}
	}
	return cells
}

// threeGreys makes rows in which some gradients are zero.
func threeGreys(rng *rand.Rand, n int) []float32 {
	row := make([]float32, n)
	for i := range row {
		row[i] = []float32{0, 3.5, 25}[rng.IntN(3)]
	}
	return row
}

func TestHarmonicsMatchItsTwin(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		n := Lanes * (1 + rng.IntN(5))
		planes := randomFloats(rng, make([]float32, len(Cell{})*n)) // The colours' planes must be left alone.
		Harmonics(planes, threeGreys(rng, n), threeGreys(rng, n+2), threeGreys(rng, n))
		return planes
	}, near)
}

func TestHarmonicsFollowTheirFormula(t *testing.T) {
	const n = 8 * Lanes
	rng := rand.New(rand.NewPCG(1, 0))
	up, middle, down := threeGreys(rng, n), randomFloats(rng, make([]float32, n+2)), threeGreys(rng, n)
	got, want := make([]float32, len(Cell{})*n), make([]float32, len(Cell{})*n)
	for x := range n {
		length, angle := cmplx.Polar(complex(float64(middle[x+2]-middle[x]), float64(down[x]-up[x])))
		for order := range Orders + 1 {
			z := cmplx.Rect(length, float64(order)*angle)
			want[order*n+x], want[(Lanes+order)*n+x] = float32(real(z)), float32(imag(z))
		}
	}
	Harmonics(got, up, middle, down)
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) < 2e-3) {
			t.Fatalf("entry %d of pixel %d is %g, want %g", i/n, i%n, got[i], want[i])
		}
	}
}

func TestGatherMatchesItsTwin(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		width, height := 2+rng.IntN(40), 2+rng.IntN(40)
		taps := make([]Tap, 1+rng.IntN(20))
		for i := range taps {
			randomFloats(rng, taps[i].Weights[:])
			taps[i].Offset = uint32(rng.IntN(height-1)*width+rng.IntN(width-1)) * CellBytes
		}
		out := randomCells(rng, len(taps)+1)
		Gather(out, randomCells(rng, width*height), width, taps, &randomCells(rng, 1)[0])
		return entries(out)
	}, near)
}

func TestSoftenMatchesItsTwin(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		var by Softening
		randomFloats(rng, floats(&by))
		cells := randomCells(rng, 2+rng.IntN(20))
		cells[rng.IntN(len(cells))] = Cell{}
		power := Soften(cells[:len(cells)-1], &by)
		return append(entries(cells), power)
	}, near)
}

func TestScaleMatchesItsTwin(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		cells := randomCells(rng, 2+rng.IntN(20))
		Scale(cells[:len(cells)-1], &randomCells(rng, 1)[0])
		return entries(cells)
	}, near)
}

func TestLikenAndWeighMatchTheirTwins(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		n, by := 1+rng.IntN(40), randomCells(rng, 2)
		long, short := randomCells(rng, n+2), randomCells(rng, n)
		return []float32{Liken(long, short, &Tolerance{by[0], by[1]}), Weigh(short, long)}
	}, near)
}

func TestRootsMatchItsTwin(t *testing.T) {
	twins(t, func(rng *rand.Rand) []float32 {
		x := slices.Concat([]float32{0}, entries(randomCells(rng, 4)))
		Roots(x[:Lanes*(1+rng.IntN(7))], 100*rng.Float32())
		return x
	}, near)
}
