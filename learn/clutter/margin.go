package clutter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// softness is what a sample's slack costs, as a share of a sample's squared length.
	softness     = 0.3
	marginPasses = 12
)

// separator is a support vector machine between windows on the object and those that were mistaken for it.
// It works where the background has unit covariance. A plain discriminant is misled by long straight edges,
// which are far more common than a Gaussian allows.
type separator struct {
	window *window
	// solved has a row for each sample: its difference from the background's mean, times the inverse covariance.
	solved simd.Matrix
	// gram holds the samples' products with one another.
	gram simd.Matrix
	// shares is each sample's signed weight, and margins its product with their sum.
	shares, margins []float32
	lengths         []float32
	sum             []simd.Cell
}

// separate fits a separator to samples, of which the first objects are on the object. Each is a row of cells, which it overwrites.
func (w *window) separate(samples simd.Matrix, objects int) *separator {
	n := samples.Rows
	for i := range n {
		row := samples.Row(i)
		for j, x := range pom.Floats(w.mean) {
			row[j] -= x
		}
	}
	s := &separator{window: w, solved: w.solveAll(samples), shares: make([]float32, n), margins: make([]float32, n), lengths: make([]float32, n)}
	gram, columns := simd.NewMatrix(n, simd.RoundUp(n, simd.Lanes)), simd.NewMatrix(samples.Cols, simd.RoundUp(n, simd.Lanes))
	for i := range n {
		for j, x := range samples.Row(i) {
			columns.Data[j*columns.Stride+i] = x
		}
	}
	simd.Multiply(gram, s.solved, columns)
	s.gram = gram
	var typical float32
	for i := range n {
		s.lengths[i] = gram.Row(i)[i]
		typical += s.lengths[i] / float32(n)
	}
	// Coordinate ascent on the dual, with squared slack. A constant added to every product stands for the bias.
	var bias float32
	for range marginPasses {
		for k := range n {
			i := k * 7919 % n // A stride that is prime mixes the two kinds.
			sign, slack := float32(1), softness*typical
			if i >= objects {
				sign = -1
			}
			old := sign * s.shares[i]
			step := sign * (max(old+(1-sign*(s.margins[i]+bias)-slack*old)/(s.lengths[i]+typical+slack), 0) - old)
			if step != 0 {
				s.shares[i], bias = s.shares[i]+step, bias+step*typical
				for j, x := range gram.Row(i)[:n] {
					s.margins[j] += step * x
				}
			}
		}
	}
	s.sum = make([]simd.Cell, len(w.places))
	simd.Multiply(simd.Dense(pom.Floats(s.sum), 1, samples.Cols), simd.Dense(s.shares, 1, n), s.solved)
	return s
}

// template returns the separator as a template, less the shares of a range of samples, so that they cannot vouch for themselves.
func (s *separator) template(from, to int) pom.Template {
	var power float32
	for i, share := range s.shares {
		power += share * s.margins[i]
	}
	t := pom.Template{Places: s.window.places, Weights: slices.Clone(s.sum)}
	weights := pom.Floats(t.Weights)
	for i := from; i < to; i++ {
		power -= 2 * s.shares[i] * s.margins[i]
		for j := from; j < to; j++ {
			power += s.shares[i] * s.shares[j] * s.gram.Row(i)[j]
		}
		for j, x := range s.solved.Row(i) {
			weights[j] -= s.shares[i] * x
		}
	}
	scale := float32(1 / math.Sqrt(float64(max(power, 1e-12))))
	for j := range weights {
		weights[j] *= scale
	}
	t.Bias = -simd.Weigh(t.Weights, s.window.mean)
	return t
}

// solveAll multiplies each row of cells by the inverse covariance.
func (w *window) solveAll(rows simd.Matrix) simd.Matrix {
	w.invert.Do(func() {
		for i := range w.blocks {
			b := &w.blocks[i]
			var inverse mat.SymDense
			_ = b.factor.InverseTo(&inverse) // The ridge keeps it well conditioned.
			n := inverse.SymmetricDim()
			b.inverse = simd.NewMatrix(n, simd.RoundUp(n, simd.Lanes))
			for j := range n * n {
				b.inverse.Row(j / n)[j%n] = float32(inverse.At(j/n, j%n))
			}
		}
	})
	out := simd.NewMatrix(rows.Rows, rows.Cols)
	for i := range w.blocks {
		b := &w.blocks[i]
		var columns []int
		for place := range w.places {
			for _, entry := range b.entries {
				columns = append(columns, place*len(simd.Cell{})+entry)
			}
		}
		picked, product := simd.NewMatrix(rows.Rows, len(columns)), simd.NewMatrix(rows.Rows, b.inverse.Cols)
		for r := range rows.Rows {
			from, to := rows.Row(r), picked.Row(r)
			for j, column := range columns {
				to[j] = from[column]
			}
		}
		simd.Multiply(product, picked, b.inverse)
		for r := range rows.Rows {
			from, to := product.Row(r), out.Row(r)
			for j, column := range columns {
				to[column] = from[j]
			}
		}
	}
	return out
}
