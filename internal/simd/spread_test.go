package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpreadAgainstEachPixelsNeighbours(t *testing.T) {
	var s Spread
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		width, height, grow := []int{1 + rng.IntN(330), 64, 128}[round%3], 1+rng.IntN(9), round%2 == 0
		stride := (width + 63) / 64
		got, want := make([]uint64, stride*height), make([]uint64, stride*height)
		each := func(words []uint64, on func(x, y int) bool) {
			for i := range width * height {
				if x, y := i%width, i/width; on(x, y) {
					words[y*stride+x/64] |= 1 << (x % 64)
				}
			}
		}
		each(got, func(_, _ int) bool { return rng.IntN(15) == 0 == grow })
		each(want, func(x, y int) bool {
			for i := range 9 {
				if x, y := min(max(x+i%3-1, 0), width-1), min(max(y+i/3-1, 0), height-1); got[y*stride+x/64]>>(x%64)&1 != 0 == grow {
					return grow
				}
			}
			return !grow
		})
		if s.Resize(width, height+rng.IntN(3)); grow {
			s.Grow(got)
		} else {
			s.Shrink(got)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%dx%d, grow %v: got %x, want %x", width, height, grow, got, want)
		}
	}
}
