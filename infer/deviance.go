package infer

import (
	"math"
	"sync"

	"turnsight/internal/simd"
)

// An aspect's deviance is how far the log density of the point
// x = softmax(sharpness·[z, 0]) falls short of that at the aspect's own mean:
//
//	2/D · Σ α (log(α/Σα) - log x)
//
// The density is taken over log ratios, so this is never negative, and is near 1
// for a draw from the aspect. As log x is linear in z but for one shared term,
// all the aspects together cost one product of a vector and a matrix.

// point is a descriptor in a model's space.
type point struct {
	z [MaxDimensions]float32
	// shares is n·x, for the n coordinates of the simplex.
	shares [MaxDimensions + 1]float32
	// excess is the shared term: how far the mean of log(n·x) lies below zero.
	excess float32
}

// soften completes a point from its z.
func (m *Model) soften(p *point) {
	dimensions := m.Dimensions()
	sharpness, n := float64(m.Projection.Sharpness), float64(dimensions+1)
	var mean float64
	for _, x := range p.z[:dimensions] {
		mean += float64(x)
	}
	mean *= sharpness / n
	var powers [MaxDimensions + 1]float64
	powers[dimensions] = exp(-mean)
	sum := powers[dimensions]
	for i, x := range p.z[:dimensions] {
		powers[i] = exp(sharpness*float64(x) - mean)
		sum += powers[i]
	}
	p.excess = float32(math.Log(sum / n))
	for i, scale := 0, n/sum; i <= dimensions; i++ {
		p.shares[i] = float32(powers[i] * scale)
	}
}

// measureAspects fills in each aspect's peak and concentration.
func (m *Model) measureAspects() {
	m.peaks, m.concentrations = make([]float32, len(m.aspects)), make([]float32, len(m.aspects))
	inShares(len(m.aspects), func(from, to int) {
		for k := from; k < to; k++ {
			alphas := m.aspects[k].alpha
			var total, peak float64
			for _, alpha := range alphas {
				total += float64(alpha)
			}
			mean := total / float64(len(alphas))
			for _, alpha := range alphas {
				peak += float64(alpha) * logRatio(float64(alpha), mean)
			}
			m.aspects[k].meanAlpha, m.peaks[k], m.concentrations[k] = mean, float32(peak), float32(total)
		}
	})
}

// inShares splits so many aspects into ranges that start at whole blocks, and works on them on every core.
func inShares(aspects int, do func(from, to int)) {
	const share = 16 * indexBlock
	var group sync.WaitGroup
	for from := 0; from < aspects; from += share {
		group.Go(func() { do(from, min(from+share, aspects)) })
	}
	group.Wait()
}

func (m *Model) layOutTilts() {
	m.tilts = simd.NewMatrix(m.Dimensions(), simd.RoundUp(len(m.aspects), indexBlock))
	for k, a := range m.aspects {
		for i, alpha := range a.alpha[:m.Dimensions()] {
			m.tilts.Row(i)[k] = float32(float64(alpha)-a.meanAlpha) * m.Projection.Sharpness
		}
	}
}

// deviances writes every aspect's.
func (m *Model) deviances(out []float32, p *point) {
	if m.index != nil {
		for k := range m.aspects {
			out[k] = m.deviance(k, p)
		}
		return
	}
	simd.Multiply(simd.Dense(out, 1, m.tilts.Cols), simd.Dense(p.z[:], 1, m.Dimensions()), m.tilts)
	scale, concentrations, out := 2/float32(m.Dimensions()), m.concentrations[:len(m.peaks)], out[:len(m.peaks)]
	for k, peak := range m.peaks {
		out[k] = scale * (peak - out[k] + concentrations[k]*p.excess)
	}
}

// deviance returns one aspect's, without the tilts.
func (m *Model) deviance(k int, p *point) float32 {
	alpha, mean := m.aspects[k].alpha[:m.Dimensions()], float32(m.aspects[k].meanAlpha)
	var tilt, sum float32
	for i, z := range p.z[:len(alpha)] {
		tilt, sum = tilt+(alpha[i]-mean)*z, sum+z
	}
	tilt += float32(float64(mean)-m.aspects[k].meanAlpha) * sum // what rounding the mean took
	return 2 / float32(len(alpha)) * (m.peaks[k] - tilt*m.Projection.Sharpness + m.concentrations[k]*p.excess)
}

// exp is quick near zero, where the sharpness keeps every taught object, and never overflows.
func exp(x float64) float64 {
	if x*x > 0.25 {
		return math.Exp(min(x, 600))
	}
	return 1 + x*(1+x*(1./2+x*(1./6+x*(1./24+x*(1./120+x*(1./720+x*(1./5040+x*(1./40320))))))))
}

// logRatio returns log(a/b). It too is quick for taught objects, of which a large model has millions of values to load.
func logRatio(a, b float64) float64 {
	t := (a - b) / (a + b)
	s := t * t
	if s > 0.02 {
		return math.Log(a / b)
	}
	return 2 * t * (1 + s*(1./3+s*(1./5)) + s*s*s*(1./7+s*(1./9+s*(1./11))))
}
