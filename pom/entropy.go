package pom

import (
	"math"

	"turnsight/internal/simd"
)

const (
	// greyBins is the length of the histograms whose entropy is taken, as in Kadir and Brady's paper.
	greyBins = 16
	// leastSaliency leaves out the peaks that noise makes in flat parts.
	leastSaliency = 0.05
	// entropySteps is the length of the table of -p·log p.
	entropySteps = 1024
)

// windowRadii are those of the window at a level's own scale and of its neighbours in scale, in the level's pixels.
var windowRadii = [3]float64{1.5 * cellPixels, 2 * cellPixels, 2.6 * cellPixels}

var surprises = func() (table [entropySteps + 2]float32) {
	for i := 1; i <= entropySteps; i++ {
		p := float64(i) / entropySteps
		table[i] = float32(-p * math.Log(p))
	}
	return table
}()

// entropyMeter measures Kadir and Brady's saliency at one scale.
type entropyMeter struct {
	votes           plane
	windows         [len(windowRadii)]resampler
	shares, entropy [len(windowRadii)]plane
}

// measure writes the entropy of the grey levels around each place, times how fast their
// histogram changes with the window's size. It is zero where the entropy does not peak at this size.
func (m *entropyMeter) measure(out, luma *plane) {
	m.votes.resize(luma.width, luma.Rows)
	clear(out.store)
	for i := range windowRadii {
		m.shares[i].resize(out.width, out.Rows)
		m.entropy[i].resize(out.width, out.Rows)
		clear(m.entropy[i].store)
	}
	for bin := range greyBins {
		m.vote(luma, float32(bin))
		for i, radius := range windowRadii {
			m.windows[i].apply(&m.shares[i], &m.votes, radius)
		}
		for y := range out.Rows {
			for i := range windowRadii {
				entropy := m.entropy[i].Row(y)
				for x, p := range m.shares[i].Row(y)[:out.width] {
					entropy[x] += surprises[int(p*entropySteps+0.5)]
				}
			}
			change, small, large := out.Row(y), m.shares[0].Row(y), m.shares[2].Row(y)
			for x := range out.width {
				change[x] += abs(large[x] - small[x])
			}
		}
	}
	for y := range out.Rows {
		saliency, small, own, large := out.Row(y), m.entropy[0].Row(y), m.entropy[1].Row(y), m.entropy[2].Row(y)
		for x := range out.width {
			if saliency[x] *= own[x]; own[x] < max(small[x], large[x])-entropySlack {
				saliency[x] = 0
			}
		}
	}
}

// entropySlack, in nats, lets a broad peak over scale count at each level that it spans.
const entropySlack = 0.1

// vote writes each pixel's share of one bin.
func (m *entropyMeter) vote(luma *plane, bin float32) {
	for y := range luma.Rows {
		votes := m.votes.Row(y)
		for x, grey := range luma.Row(y)[:simd.RoundUp(luma.width, simd.Lanes)] {
			votes[x] = positive(1 - abs(grey*((greyBins-1)/255.0)-bin))
		}
	}
}

func abs(x float32) float32      { return math.Float32frombits(bits(x) &^ (1 << 31)) }
func positive(x float32) float32 { return 0.5 * (x + abs(x)) }
