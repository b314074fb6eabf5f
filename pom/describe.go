package pom

import (
	"math"

	"turnsight/internal/simd"
)

// A descriptor is SIFT's 4x4x8 histograms, square-rooted, and then colours: the two chromas of
// the centre and of each of the four sides, and the centre's luma.
const (
	SIFTLength       = siftCells * simd.Lanes
	ColourLength     = 11
	DescriptorLength = SIFTLength + ColourLength

	siftCells = 16
	// siftFloor is added to a window's mean gradient, in grey levels, so that noise on a flat patch is not raised to a pattern.
	siftFloor = 1
	// darkFloor is added to the luma that divides a chroma, since dark pixels have no reliable colour.
	darkFloor = 40
)

var (
	siftPlaces, siftWeights = siftWindow()
	// siftBins has the Fourier series of SIFT's triangular bins, which reach 45 degrees each way.
	siftBins = binning(simd.Lanes, func(order float64) float64 {
		x := order * math.Pi / simd.Lanes
		return math.Pow(math.Sin(x)/x, 2)
	})
	colourZones = [5][4]int{{5, 6, 9, 10}, {1, 2, 1, 2}, {7, 11, 7, 11}, {13, 14, 13, 14}, {4, 8, 4, 8}}
)

// siftWindow returns the cells' places, and their weights under a Gaussian of half the window's width.
func siftWindow() (places []Place, weights [siftCells]float32) {
	for i := range siftCells {
		u := Place{float32(i%4) - 1.5, float32(i/4) - 1.5}
		places, weights[i] = append(places, u), float32(math.Exp(-Power(u.Complex())/8))
	}
	return places, weights
}

type describer struct {
	sampler   Sampler
	cells     [siftCells]simd.Cell
	sum       simd.Cell
	histogram [directions]float32
}

// Describe writes a point's descriptor. Its histograms come from cells that are pooled once for the whole picture.
func (d *describer) Describe(out []float32, p *Pyramid, point Pose) {
	d.sampler.Sample(d.cells[:], p, point, siftPlaces)
	simd.Multiply(simd.Dense(out, siftCells, simd.Lanes), simd.Dense(Floats(d.cells[:]), siftCells, len(d.sum)), siftBins)
	var total float32
	for i, weight := range &siftWeights {
		total += weight * (d.cells[i][simd.CellEdge] + siftFloor)
	}
	for i, weight := range &siftWeights {
		simd.Roots(out[i*simd.Lanes:][:simd.Lanes], weight/total)
	}
	colour := out[SIFTLength:][:ColourLength]
	for zone, m := range &colourZones {
		luma, red, yellow := zoneColour([4]*simd.Cell{&d.cells[m[0]], &d.cells[m[1]], &d.cells[m[2]], &d.cells[m[3]]})
		if colour[2*zone], colour[2*zone+1] = red, yellow; zone == 0 {
			colour[ColourLength-1] = luma
		}
	}
}

// zoneColour returns the mean colour of four cells, as a descriptor has it.
func zoneColour(cells [4]*simd.Cell) (luma, red, yellow float32) {
	for _, c := range cells {
		luma, red, yellow = luma+c[simd.CellLuma], red+c[simd.CellRed], yellow+c[simd.CellYellow]
	}
	level := 1 / (luma + 4*darkFloor)
	return luma / (luma + 4*midGrey), Compress(red * level), Compress(yellow * level)
}

// midGrey is the luma that is taken to a half.
const midGrey = 128

// Compress draws in strong chromas, which are rare and vary more, so that a Gaussian suits them.
func Compress(chroma float32) float32 {
	return chroma / float32(math.Sqrt(float64(abs(chroma)+chromaKnee)))
}
