package clutter

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"turnsight/internal/simd"
	"turnsight/pom"
)

// window is a set of places, with the background's covariance over them. It gives linear discriminants against the background.
type window struct {
	places []pom.Place
	mean   []simd.Cell
	blocks []block
	invert sync.Once
}

// block is the covariance of some entries, which are taken to be independent of the rest.
type block struct {
	entries []int
	factor  mat.Cholesky
	inverse simd.Matrix
}

func newWindow(places []pom.Place, mean simd.Cell, t *texture, s *style) *window {
	w := &window{places: places, mean: repeat(mean, len(places))}
	for _, entry := range steadyEntries {
		share := s.colourRidge
		if entry == simd.CellEdge {
			share = ridge
		}
		w.addBlock([]int{entry}, share*t.at(0, entry), func(gap complex128) [2][2]float64 { return [2][2]float64{{t.at(cmplx.Abs(gap), entry)}} })
	}
	for order := 1; order <= simd.Orders; order++ {
		w.addBlock([]int{order, simd.Lanes + order}, (ridge*float64(order)+s.oddRidge*float64(order%2))*t.at(0, order), func(gap complex128) [2][2]float64 {
			length, angle := cmplx.Polar(gap)
			along, across := t.at(length, order), t.at(length, simd.Lanes+order)
			sin, cos := math.Sincos(2 * float64(order) * angle)
			mean, half := (along+across)/2, (along-across)/2
			return [2][2]float64{{mean + half*cos, half * sin}, {half * sin, mean - half*cos}}
		})
	}
	return w
}

func (w *window) addBlock(entries []int, added float64, covariance func(gap complex128) [2][2]float64) {
	k := len(entries)
	m := mat.NewSymDense(k*len(w.places), nil)
	known := map[pom.Place][2][2]float64{}
	for i, u := range w.places {
		for j := i; j < len(w.places); j++ {
			gap := pom.Place{X: w.places[j].X - u.X, Y: w.places[j].Y - u.Y}
			c, ok := known[gap]
			if !ok {
				c = covariance(gap.Complex())
				known[gap] = c
			}
			for a := range k * k {
				m.SetSym(k*i+a/k, k*j+a%k, c[a/k][a%k])
			}
		}
	}
	b := block{entries: entries}
	// A measured covariance may fall short of positive, and more ridge mends that.
	for added += 1e-9; ; added *= 2 {
		for i := range m.SymmetricDim() {
			m.SetSym(i, i, m.At(i, i)+added)
		}
		if b.factor.Factorize(m) {
			break
		}
	}
	w.blocks = append(w.blocks, b)
}

// solve returns the inverse covariance times x's difference from the background's mean.
func (w *window) solve(x []simd.Cell) []simd.Cell {
	out := make([]simd.Cell, len(x))
	for i := range w.blocks {
		b := &w.blocks[i]
		k := len(b.entries)
		v := make([]float64, k*len(x))
		for j := range v {
			v[j] = float64(x[j/k][b.entries[j%k]] - w.mean[0][b.entries[j%k]])
		}
		u := b.factor.RawU().(mat.RawTriangular).RawTriangular()
		blas64.Trsv(blas.Trans, u, blas64.Vector{N: len(v), Inc: 1, Data: v})
		blas64.Trsv(blas.NoTrans, u, blas64.Vector{N: len(v), Inc: 1, Data: v})
		for j, value := range v {
			out[j/k][b.entries[j%k]] = float32(value)
		}
	}
	return out
}

// template returns the discriminant between the background and objects whose mean is x.
func (w *window) template(x []simd.Cell) pom.Template {
	solved := w.solve(x)
	centre := simd.Weigh(solved, w.mean)
	distance := float32(math.Sqrt(float64(max(simd.Weigh(solved, x)-centre, 1e-6))))
	t := pom.Template{Places: w.places, Weights: make([]simd.Cell, len(x)), Bias: -centre / distance}
	addCells(t.Weights, solved, 1/distance)
	return t
}

// mirror returns a rectangular window's cells as they would be with left and right exchanged.
func (w *window) mirror(cells []simd.Cell) []simd.Cell {
	columns, out := int(2*w.places[len(w.places)-1].X)+1, slices.Clone(cells)
	for row := range slices.Chunk(out, columns) {
		slices.Reverse(row)
	}
	for i := range out {
		for order := 1; order <= simd.Orders; order++ {
			out[i][order+simd.Lanes*(1-order%2)] *= -1 // An angle a becomes a half turn less a.
		}
	}
	return out
}

// lattice returns the places of a rectangle of cells about the origin.
func lattice(columns, rows int) (places []pom.Place) {
	for i := range columns * rows {
		places = append(places, pom.Place{X: float32(i%columns) - float32(columns-1)/2, Y: float32(i/columns) - float32(rows-1)/2})
	}
	return places
}
