package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLargest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 500 {
		var values [Lanes * Lanes]float32
		for i := range values {
			values[i] = float32(rng.IntN(round+1) - 100)
		}
		if at := Largest(&values); values[at] != slices.Max(values[:]) {
			t.Fatalf("got index %d of %v", at, values)
		}
	}
}
