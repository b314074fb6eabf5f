package simd

import "math"

// BlendBlock is what the length of a blended row must be a multiple of.
const BlendBlock = 64

// Blend writes the weighted sum of len(weights) rows of bytes, each as long as dst.
func Blend(dst []float32, rows []byte, weights []float32) {
	n := len(dst)
	_ = rows[n*len(weights)-1]
	if vector {
		blendVector(&dst[0], &rows[0], n, &weights[0], len(weights), n/BlendBlock)
		return
	}
	clear(dst)
	for tap, weight := range weights {
		for x, b := range rows[tap*n:][:n] {
			dst[x] += weight * float32(b)
		}
	}
}

// Stretch is a length of a row or column that is to be averaged, in pixels.
type Stretch struct{ From, To float64 }

// Pixels returns those of so many that the stretch touches. The range may be empty.
func (s Stretch) Pixels(count int) (start, end int) {
	return max(int(math.Floor(s.From)), 0), min(int(math.Ceil(s.To)), count)
}

// Shares writes how much of each of those pixels it covers, over whole, step apart.
func (s Stretch) Shares(weights []float32, step, start, end int, whole float64) {
	left, full := float64(start), float32(1/whole)
	if s.From > left {
		left = s.From
	}
	right := float64(end)
	if s.To < right {
		right = s.To
	}
	last := end - start - 1
	if last == 0 {
		weights[0] = float32((right - left) / whole)
		return
	}
	weights[0], weights[last*step] = float32((float64(start+1)-left)/whole), float32((right-float64(end-1))/whole)
	for i := 1; i < last; i++ {
		weights[i*step] = full
	}
}
