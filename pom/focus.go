package pom

import (
	"math"

	"turnsight/internal/simd"
)

const (
	// The table of colours has this many steps of luma, and of each chroma from -chromaReach to chromaReach.
	focusLumas, focusChromas, chromaReach = 6, 16, 1.4
	// leastInterest lets a very clear peak of the wrong colour still be kept.
	leastInterest = 0.02
	// A model of up to fewParts keeps mostQuota peaks for each cell along a level's side, and a larger one fewer, since each point is weighed against each part.
	fewParts, mostQuota = 150, 9
)

// focus spends a scene's points on what a model of particular objects can match.
type focus struct {
	quota float64
	// interest says, for each colour of a point's centre, how near it is to some part's.
	interest [focusLumas][focusChromas][focusChromas]float32
}

// newFocus returns nil if any aspect may have any colour.
func newFocus(b *Background, aspects []*Aspect) *focus {
	f, parts := &focus{}, 0
	for _, a := range aspects {
		if a.breadth() != Narrow {
			return nil
		}
		for i := range a.Parts {
			f.add(b, &a.Parts[i])
		}
		parts += len(a.Parts)
	}
	f.quota = min(max(mostQuota*math.Sqrt(fewParts/float64(parts)), peakQuota), mostQuota)
	return f
}

func (f *focus) add(b *Background, p *Part) {
	// nearness fills in the part's Gaussian along one colour of the descriptor, widened by a step.
	nearness := func(out []float32, colour int, low, high float32) {
		step, scale := (high-low)/float32(len(out)), b.ColourScale[colour]
		for i := range out {
			gap := (low+(float32(i)+0.5)*step-b.Mean[SIFTLength+colour])*scale - p.Mean[ShapeAxes+colour]
			out[i] = float32(math.Exp(float64(-0.5 * gap * gap / (p.Variance[1+colour] + step*step*scale*scale))))
		}
	}
	var lumas [focusLumas]float32
	var reds, yellows [focusChromas]float32
	nearness(lumas[:], ColourLength-1, 0, brightest)
	nearness(reds[:], 0, -chromaReach, chromaReach)
	nearness(yellows[:], 1, -chromaReach, chromaReach)
	for l, luma := range lumas {
		for r, red := range reds {
			if luma*red < leastInterest {
				continue
			}
			for y, yellow := range yellows {
				f.interest[l][r][y] = max(f.interest[l][r][y], luma*red*yellow)
			}
		}
	}
}

// brightest is white's luma in a descriptor.
const brightest = 255.0 / (255 + midGrey)

// at returns the interest of a step of a level's grid, which must not lie on its border.
func (f *focus) at(l *level, x, y int) float32 {
	at := y*l.width + x
	luma, red, yellow := zoneColour([4]*simd.Cell{&l.cells[at-l.width-1], &l.cells[at-l.width+1], &l.cells[at+l.width-1], &l.cells[at+l.width+1]})
	step := func(chroma float32) int { return int(clamp((chroma/chromaReach+1)*focusChromas/2, focusChromas-1)) }
	return f.interest[int(clamp(luma/brightest*focusLumas, focusLumas-1))][step(red)][step(yellow)] + leastInterest
}
