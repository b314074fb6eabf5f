package linear

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"turnsight/internal/simd"
)

// spreadRows returns random rows whose columns have deviations from 1 down, mixed by a random turn.
func spreadRows(rows, cols int, decay float64) simd.Matrix {
	rng := rand.New(rand.NewPCG(1, 1))
	normal := func(r, c int, scale func(j int) float64) *mat.Dense {
		m := mat.NewDense(r, c, nil)
		m.Apply(func(_, j int, _ float64) float64 { return rng.NormFloat64() * scale(j) }, m)
		return m
	}
	var qr mat.QR
	var turn, mixed mat.Dense
	qr.Factorize(normal(cols, cols, func(int) float64 { return 1 }))
	qr.QTo(&turn)
	mixed.Mul(normal(rows, cols, func(j int) float64 { return math.Pow(decay, float64(j)) }), &turn)
	return narrow(&mixed)
}

func TestWhitenerGivesUnitCovariance(t *testing.T) {
	const n = 200
	rows := spreadRows(700, n, 0.985)
	scatter, whiten := simd.NewMatrix(n, n), simd.NewMatrix(n, n)
	AddScatter(scatter, rows, 1)
	if err := Whitener(whiten, scatter); err != nil {
		t.Fatal(err)
	}
	var white, covariance mat.Dense
	white.Mul(widen(rows), widen(whiten))
	covariance.Mul(white.T(), &white)
	identity := mat.NewDiagDense(n, nil)
	for i := range n {
		identity.SetDiag(i, 1)
	}
	if !mat.EqualApprox(&covariance, identity, 1e-3) {
		t.Error("the whitened rows' covariance is not the identity")
	}
}

func TestPrincipalDirectionsMatchTheSVD(t *testing.T) {
	for _, c := range []struct{ rows, ask, want int }{{300, 10, 10}, {5, 10, 5}} {
		rows := spreadRows(c.rows, 64, 0.8)
		got, err := Principal(rows, c.ask)
		if err != nil || got.Rows != c.want {
			t.Fatalf("%+v: got %d directions, %v", c, got.Rows, err)
		}
		var svd mat.SVD
		var v, cosines mat.Dense
		svd.Factorize(widen(rows), mat.SVDThin)
		svd.VTo(&v)
		cosines.Mul(widen(got), v.Slice(0, 64, 0, c.want))
		for i := range c.want {
			if inside := mat.Norm(cosines.RowView(i), 2); math.Abs(inside-1) > 0.01 {
				t.Errorf("%+v: only %.3f of direction %d lies in the SVD's subspace", c, inside, i)
			}
		}
	}
}
