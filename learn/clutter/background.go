package clutter

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// axisSamples is how many descriptors give the appearance's axes: over a hundred for each value.
	axisSamples = 16384
	// Covariances between cells are measured along lines, every half cell, up to lineSteps apart.
	lineSteps   = 48
	lineSamples = 6000
)

var errFeatureless = errors.New("the pictures have too little detail to learn from; retake them larger and in focus")

// learnAppearance finds the axes along which the scenes' descriptors have unit variance.
func learnAppearance(b *pom.Background, scenes []*picture, rng *rand.Rand) error {
	const width = pom.DescriptorLength
	rows := simd.NewMatrix(axisSamples, simd.RoundUp(width, simd.Lanes))
	var mean [width]float64
	for i := 0; i < rows.Rows; {
		if d := scenes[rng.IntN(len(scenes))].Descriptors; d.Rows > 0 {
			copy(rows.Row(i), d.Row(rng.IntN(d.Rows)))
			for j := range mean {
				mean[j] += float64(rows.Row(i)[j]) / axisSamples
			}
			i++
		}
	}
	for i := range rows.Rows {
		for j, m := range mean {
			b.Mean[j] = float32(m)
			rows.Row(i)[j] -= b.Mean[j]
		}
	}
	scatter := simd.NewMatrix(rows.Cols, rows.Cols)
	simd.Multiply(scatter, rows.T(), rows)
	for j := range b.ColourScale {
		b.ColourScale[j] = float32(math.Sqrt(axisSamples / float64(scatter.Row(pom.SIFTLength + j)[pom.SIFTLength+j])))
	}
	covariance := mat.NewSymDense(pom.SIFTLength, nil)
	for i := range pom.SIFTLength {
		for j := range pom.SIFTLength {
			covariance.SetSym(i, j, float64(scatter.Row(i)[j])/axisSamples)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return errFeatureless
	}
	b.Axes = make([]float32, pom.SIFTLength*pom.ShapeAxes)
	for axis := range pom.ShapeAxes {
		k := pom.SIFTLength - 1 - axis
		for i := range pom.SIFTLength {
			b.Axes[i*pom.ShapeAxes+axis] = float32(eigen.RawQ().At(i, k) / math.Sqrt(eigen.RawValues()[k]))
		}
	}
	return nil
}

// commonSamples is how many background points a part is weighed against.
const commonSamples = 2048

// sampleTerms returns the terms of some of the scenes' points, a column each.
func sampleTerms(scenes []*picture, rng *rand.Rand) simd.Matrix {
	sample := simd.NewMatrix(pom.Terms, commonSamples)
	for i := 0; i < commonSamples; {
		if terms := scenes[rng.IntN(len(scenes))].terms; terms.Rows > 0 {
			for j, x := range terms.Row(rng.IntN(terms.Rows)) {
				sample.Row(j)[i] = x
			}
			i++
		}
	}
	return sample
}

// texture is the covariance of each entry of two cells, by how many half cells the second lies along the first's axis.
// The background looks alike at every angle, so that gives it for any two cells.
type texture [lineSteps]simd.Cell

// learnTexture measures the mean cell and the texture, at random poses.
func learnTexture(scenes []*picture, rng *rand.Rand) (*texture, simd.Cell) {
	line := make([]pom.Place, lineSteps)
	for i := range line {
		line[i].X = float32(i-lineSteps/2) / 2
	}
	checker := pom.NewChecker(simd.Cell{})
	var lines [][]simd.Cell
	var sum [len(simd.Cell{})]float64
	for len(lines) < lineSamples {
		scene := scenes[rng.IntN(len(scenes))]
		size := float64(min(scene.Width, scene.Height)) / 20 * math.Pow(2, 1.3*rng.Float64()-0.8)
		at := complex(float64(scene.Width)*(0.25+0.5*rng.Float64()), float64(scene.Height)*(0.25+0.5*rng.Float64()))
		cells := checker.Window(&scene.Pyramid, pom.Pose{At: at, Axis: cmplx.Rect(size, 7*rng.Float64())}, line)
		if len(checker.Outside) > 0 {
			continue
		}
		lines = append(lines, append([]simd.Cell(nil), cells...))
		for i, x := range pom.Floats(cells) {
			sum[i%len(sum)] += float64(x)
		}
	}
	var mean simd.Cell
	for _, entry := range steadyEntries {
		mean[entry] = float32(sum[entry] / (lineSamples * lineSteps))
	}
	var t texture
	for _, cells := range lines {
		addCells(cells, repeat(mean, lineSteps), -1)
		for gap := range t {
			for i := 0; i+gap < lineSteps; i += 3 {
				for entry, x := range &cells[i] {
					t[gap][entry] += x * cells[i+gap][entry]
				}
			}
		}
	}
	for gap := range t {
		for entry := range t[gap] {
			// Tapering keeps the covariance matrices positive where long gaps were seldom measured.
			t[gap][entry] *= float32(math.Exp(-math.Pow(float64(gap)/(0.55*lineSteps), 2))) / float32(lineSamples*((lineSteps-gap+2)/3))
		}
	}
	return &t, mean
}

// steadyEntries are those of a cell that do not change as it turns.
var steadyEntries = []int{simd.CellEdge, simd.CellLuma, simd.CellRed, simd.CellYellow}

func (t *texture) at(cells float64, entry int) float64 {
	gap, part := math.Modf(2 * cells)
	if gap >= lineSteps-1 {
		return 0
	}
	return (1-part)*float64(t[int(gap)][entry]) + part*float64(t[int(gap)+1][entry])
}

func repeat(c simd.Cell, n int) []simd.Cell {
	cells := make([]simd.Cell, n)
	for i := range cells {
		cells[i] = c
	}
	return cells
}

// addCells adds factor times x to sum.
func addCells(sum, x []simd.Cell, factor float32) {
	to, from := pom.Floats(sum), pom.Floats(x)
	for i, value := range from[:len(to)] {
		to[i] += factor * value
	}
}
