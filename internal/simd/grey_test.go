package simd

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBlendGreyMatchesItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// With these weights every sum is exact, fused or not.
		weights := rapid.SliceOfN(rapid.SampledFrom([]float32{0.25, 0.5, 1, 2}), 1, 6).Draw(t, "weights")
		n := GreyBlock * rapid.IntRange(1, 3).Draw(t, "blocks")
		rows := rapid.SliceOfN(rapid.Byte(), 3*n*len(weights), 3*n*len(weights)).Draw(t, "rows")
		got, want := make([]float32, n), make([]float32, n)
		BlendGrey(got, rows, weights)
		if blendGreyPlain(want, rows, weights); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
