// Package linear is the linear algebra of learning. Large products run on the vector
// kernels, which are ten times quicker than gonum's float64. The small factorisations are gonum's.
package linear

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"turnsight/internal/simd"
)

var errSingular = errors.New("the views' covariance cannot be factorised")

// Product returns a times b, whose width must be whole vectors.
func Product(a, b simd.Matrix) simd.Matrix {
	if b.Step != 1 {
		b = Dense(b)
	}
	c := simd.NewMatrix(a.Rows, b.Cols)
	simd.Multiply(c, a, b)
	return c
}

// Dense returns a copy of m whose rows are contiguous.
func Dense(m simd.Matrix) simd.Matrix { return Paste(simd.NewMatrix(m.Rows, m.Cols), m, 1) }

// band is how many rows or columns of a triangular matrix are multiplied at once: whole tiles, and few zeros.
const band = 48

// TimesUpper is Product for an upper triangular u, at half the cost.
func TimesUpper(a, u simd.Matrix) simd.Matrix {
	c := simd.NewMatrix(a.Rows, u.Cols)
	for j := 0; j < u.Cols; j += band {
		w := min(band, u.Cols-j)
		simd.Multiply(c.Slice(0, j, c.Rows, w), a.Slice(0, 0, a.Rows, j+w), u.Slice(0, j, j+w, w))
	}
	return c
}

// TriangleTimes is the same for a triangular t on the left.
func TriangleTimes(t simd.Matrix, upper bool, b simd.Matrix) simd.Matrix {
	c := simd.NewMatrix(t.Rows, b.Cols)
	for i := 0; i < t.Rows; i += band {
		h := min(band, t.Rows-i)
		from, n := 0, i+h
		if upper {
			from, n = i, t.Cols-i
		}
		simd.Multiply(c.Slice(i, 0, h, c.Cols), t.Slice(i, from, h, n), b.Slice(from, 0, n, b.Cols))
	}
	return c
}

// Paste adds factor times src to dst, and returns dst.
func Paste(dst, src simd.Matrix, factor float32) simd.Matrix {
	for i := range src.Rows {
		blas32.Axpy(factor, blas32.Vector{N: src.Cols, Inc: src.Step, Data: src.Data[i*src.Stride:]}, blas32.Vector{N: src.Cols, Inc: 1, Data: dst.Row(i)})
	}
	return dst
}

// AddScatter adds factor times rowsᵀ·rows to the upper triangle of sum, and to some entries below it.
func AddScatter(sum, rows simd.Matrix, factor float32) {
	// Blocks of this size stay in the cache.
	const depth, width = 256, 72
	block := simd.NewMatrix(rows.Cols, width)
	for first := 0; first < rows.Rows; first += depth {
		n := min(depth, rows.Rows-first)
		for j := 0; j < rows.Cols; j += width {
			w := min(width, rows.Cols-j)
			part := block.Slice(0, 0, j+w, w)
			simd.Multiply(part, rows.Slice(first, 0, n, j+w).T(), rows.Slice(first, j, n, w))
			Paste(sum.Slice(0, j, j+w, w), part, factor)
		}
	}
}

// Whitener fills out, which starts as zeros, with the upper triangular U for
// which Uᵀ·w·U is the identity. It reads w's upper triangle and overwrites it.
// Each half is solved in turn, so nearly all the work is in products.
func Whitener(out, w simd.Matrix) error {
	const small = 48
	n := w.Rows
	if n <= small {
		var factor mat.Cholesky
		var inverse mat.TriDense
		if !factor.Factorize(mat.NewSymDense(n, widen(w).RawMatrix().Data)) || inverse.InverseTri(factor.RawU()) != nil {
			return errSingular
		}
		Paste(out, narrow(&inverse), 1)
		return nil
	}
	h := simd.RoundUp(n/2, simd.Lanes)
	upper, lower := out.Slice(0, 0, h, h), out.Slice(h, h, n-h, n-h)
	if err := Whitener(upper, w.Slice(0, 0, h, h)); err != nil {
		return err
	}
	coupling, rest := TriangleTimes(upper.T(), false, w.Slice(0, h, h, n-h)), w.Slice(h, h, n-h, n-h)
	AddScatter(rest, coupling, -1)
	if err := Whitener(lower, rest); err != nil {
		return err
	}
	Paste(out.Slice(0, h, h, n-h), TimesUpper(TriangleTimes(upper, true, coupling), lower), -1)
	return nil
}

// Principal returns, as rows, up to k orthonormal directions along which rows
// reach furthest, by subspace iteration. Those with no real extent are left out.
func Principal(rows simd.Matrix, k int) (simd.Matrix, error) {
	const (
		rounds = 3
		// least is the smallest variance kept, as a share of the largest. Below it float32 is noise.
		least = 1e-5
	)
	width := simd.RoundUp(min(k+simd.Lanes, rows.Rows), simd.Lanes)
	rng := rand.New(rand.NewPCG(2, 2))
	loadings := simd.NewMatrix(width, rows.Rows)
	for i := range loadings.Data {
		loadings.Data[i] = float32(rng.NormFloat64())
	}
	for round := 0; ; round++ {
		spanning := Product(loadings, rows)
		var gram mat.SymDense
		gram.SymOuterK(1, widen(spanning))
		var eigen mat.EigenSym
		if !eigen.Factorize(&gram, true) {
			return simd.Matrix{}, errSingular
		}
		values, vectors, floor := eigen.RawValues(), eigen.RawQ(), least*least
		if round == 0 {
			floor = least * 1e-3 // The first loadings are random, so the values are variances and not their squares.
		}
		mixing, rank := simd.NewMatrix(width, width), 0
		for i := width - 1; i >= 0 && values[i] > floor*values[width-1]; i-- {
			for j := range width {
				mixing.Row(rank)[j] = float32(vectors.At(j, i) / math.Sqrt(values[i]))
			}
			rank++
		}
		directions := Product(mixing, spanning)
		if round == rounds {
			return directions.Slice(0, 0, min(rank, k), rows.Cols), nil
		}
		loadings = Product(rows, directions.T()).T()
	}
}

func widen(m simd.Matrix) *mat.Dense {
	wide := mat.NewDense(m.Rows, m.Cols, nil)
	for i := range m.Rows {
		row := wide.RawRowView(i)
		for j, x := range m.Row(i) {
			row[j] = float64(x)
		}
	}
	return wide
}

func narrow(m mat.Matrix) simd.Matrix {
	out := simd.NewMatrix(m.Dims())
	for i := range out.Rows {
		for j := range out.Cols {
			out.Row(i)[j] = float32(m.At(i, j))
		}
	}
	return out
}

// AddScaled adds factor times x to sum.
func AddScaled(sum, x []float32, factor float32) {
	blas32.Axpy(factor, blas32.Vector{N: len(sum), Inc: 1, Data: x}, blas32.Vector{N: len(sum), Inc: 1, Data: sum})
}

// Dot returns the inner product. It adds in order, so it rounds alike whatever vector unit there is.
func Dot(a, b []float32) (sum float32) {
	for i, x := range b[:len(a)] {
		sum += a[i] * x
	}
	return sum
}

// SquaredDistance returns the square of the Euclidean distance.
func SquaredDistance(a, b []float32) (sum float32) {
	for i, x := range b[:len(a)] {
		sum += (a[i] - x) * (a[i] - x)
	}
	return sum
}
