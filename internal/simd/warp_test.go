package simd

import (
	"math/rand/v2"
	"testing"
)

func TestWarp(t *testing.T) {
	twins(t, func(rng *rand.Rand) []byte {
		width, height, blocks := 2+rng.IntN(40), 2+rng.IntN(40), 1+rng.IntN(9)
		within := func(limit float32) float32 { return limit * (2*rng.Float32() - 1) }
		w := Warp{
			U: within(20), V: within(20), StepU: within(1), StepV: within(1), MiddleX: float32(width) / 2, MiddleY: float32(height) / 2,
			Bend: within(0.01), SlantU: within(0.02), SlantV: within(0.02), Noise: float32(rng.IntN(33)) / 256,
			Right: float32(width - 2), Bottom: float32(height - 2), Stride: int32(width),
		}
		texels := make([]uint32, width*height)
		for i := range texels {
			texels[i] = rng.Uint32()
		}
		var grain [3][]int8
		for c := range grain {
			for level := range w.Tones[c] {
				w.Tones[c][level] = float32(rng.IntN(300)) / 256
			}
			for range Lanes * blocks {
				grain[c] = append(grain[c], int8(rng.Uint32()))
			}
		}
		pixels, bits := make([]byte, 3*Lanes*blocks+WarpSpare), make([]byte, blocks)
		w.Row(pixels, bits, texels, grain)
		return append(bits, pixels[:3*Lanes*blocks]...)
	}, same)
}
