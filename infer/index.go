package infer

import (
	"math"
	"slices"
	"sync"

	"turnsight/internal/simd"
)

const (
	// indexedAspects is the number from which a model gets an index. Below it, the tilts stay in the cache.
	indexedAspects = 1024
	// indexBlock is how many aspects' bytes lie together, so that a pass reads memory in order.
	indexBlock = simd.BlendBlock
	// A point is plain if each √(n·x) lies within these. Every taught view is, by a wide margin.
	leastRoot, mostRoot = 0.6, 1.5
	// bendRatio allows for the ratio of a deviance to its estimate differing between two aspects near one point.
	bendRatio = 1.2
	// roundingSteps allows for the rounding of two aspects' means: five deviations of its effect, in steps.
	roundingSteps = 2
)

// index estimates every aspect's deviance from a quarter of the memory that the
// exact one needs. Between plain points of the simplex, in n coordinates,
//
//	deviance ≈ 4Σα/(nD) · Σ (√(n·x) - √(n·α/Σα))²
//
// and a byte is enough for each of an aspect's roots. The estimates only pick
// candidates: every deviance that is used is exact.
type index struct {
	// A root is low + step times its byte.
	low, step []float32
	// roots has, for each block, a row of bytes for each coordinate.
	roots []byte
	// Each aspect's factor above, and its Σ (step·byte)².
	factors, norms []float32
	// rounding is the most that rounding adds to the root of an estimate.
	rounding float32
}

// newIndex returns nil if some aspect's mean is not plain, as in a model edited by hand.
func newIndex(aspects []aspect, concentrations []float32) *index {
	n := len(aspects[0].alpha)
	low, high := rootRanges(aspects)
	if slices.Min(low) < leastRoot || slices.Max(high) > mostRoot {
		return nil
	}
	x := &index{
		low: low, step: make([]float32, n), roots: make([]byte, n*simd.RoundUp(len(aspects), indexBlock)),
		factors: make([]float32, len(aspects)), norms: make([]float32, len(aspects)),
	}
	perStep := make([]float32, n)
	for i := range n {
		x.step[i] = max((high[i]-low[i])/math.MaxUint8, 1e-7)
		perStep[i] = 1 / x.step[i]
	}
	inShares(len(aspects), func(from, to int) {
		for k := from; k < to; k++ {
			scale, column := float32(1/aspects[k].meanAlpha), x.roots[k/indexBlock*indexBlock*n+k%indexBlock:]
			var norm float32
			for i, a := range aspects[k].alpha {
				steps := min(int32((sqrt(a*scale)-low[i])*perStep[i]+0.5), math.MaxUint8)
				along := float32(steps) * x.step[i]
				column[i*indexBlock], norm = uint8(steps), norm+along*along
			}
			x.factors[k], x.norms[k] = 4*concentrations[k]/float32(n*(n-1)), norm
		}
	})
	x.rounding = roundingSteps * slices.Max(x.step) * sqrt(slices.Max(x.factors))
	return x
}

// rootRanges returns the least and the greatest root along each coordinate.
func rootRanges(aspects []aspect) (low, high []float32) {
	ones := slices.Repeat([]float32{1}, len(aspects[0].alpha))
	low, high = slices.Clone(ones), slices.Clone(ones)
	var mutex sync.Mutex
	inShares(len(aspects), func(from, to int) {
		least, most := slices.Clone(ones), slices.Clone(ones)
		for k := from; k < to; k++ {
			scale := float32(1 / aspects[k].meanAlpha)
			for i, a := range aspects[k].alpha {
				if x := a * scale; x < least[i] {
					least[i] = x
				} else if x > most[i] {
					most[i] = x
				}
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		for i := range ones {
			low[i], high[i] = min(low[i], sqrt(least[i])), max(high[i], sqrt(most[i]))
		}
	})
	return low, high
}

// estimate fills out, unless the point is not plain, and reports whether it did.
func (x *index) estimate(out []float32, p *point) bool {
	n := len(x.low)
	var weights [MaxDimensions + 1]float32
	var norm float32
	for i := range n {
		root := sqrt(p.shares[i])
		if !(root >= leastRoot && root <= mostRoot) {
			return false
		}
		along := root - x.low[i]
		weights[i], norm = -2*along*x.step[i], norm+along*along
	}
	for k := 0; k < len(x.factors); k += indexBlock {
		simd.Blend(out[k:][:indexBlock], x.roots[k*n:], weights[:n])
	}
	out, norms := out[:len(x.factors)], x.norms[:len(x.factors)]
	for k, factor := range x.factors {
		out[k] = factor * (out[k] + norms[k] + norm)
	}
	return true
}

// beyond returns an estimate above which an aspect is surely further than one with this estimate.
func (x *index) beyond(estimate float32) float32 {
	root := sqrt(max(estimate, 0)) + x.rounding
	return bendRatio * root * root
}
