package pom

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"turnsight/frame"
)

// leaves draws overlapping ellipses that lie within 300 of the origin, exactly as they look in a pose.
func leaves(seed, width, height int, pose Pose) frame.Frame {
	rng, f := seeded(seed), frame.New(width, height)
	for i := range 2500 {
		radius := 3 + 40*math.Exp(-float64(i)/400)*rng.Float64() + 3*rng.Float64()
		leaf := pose.Then(Pose{complex(600*rng.Float64()-300, 600*rng.Float64()-300), cmplx.Rect(radius, 7*rng.Float64())})
		thin, grey := 1+rng.Float64(), 190*rng.Float64()
		colour := [...]float64{grey + 60*rng.Float64(), grey + 60*rng.Float64(), grey + 60*rng.Float64()}
		inverse, size := leaf.Inverse(), leaf.Size()
		box := frame.Box{X: int(real(leaf.At)), Y: int(imag(leaf.At))}.Grow(int(size) + 2).Intersect(f.Bounds())
		for j := range box.W * box.H {
			x, y := box.X+j%box.W, box.Y+j/box.W
			u := inverse.Place(complex(float64(x)+0.5, float64(y)+0.5))
			if cover := min(0.5+(1-math.Sqrt(real(u)*real(u)+thin*thin*imag(u)*imag(u)))*size/thin, 1); cover > 0 {
				for c, old := range f.At(x, y) {
					f.At(x, y)[c] = byte(cover*colour[c] + (1-cover)*float64(old) + 0.5)
				}
			}
		}
	}
	return f
}

func distance(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64((a[i] - b[i]) * (a[i] - b[i]))
	}
	return sum
}

// nearest returns which of count rows is most like one.
func nearest(one []float32, count int, row func(int) []float32) (best int) {
	least := math.Inf(1)
	for i := range count {
		if d := distance(one, row(i)); d < least {
			best, least = i, d
		}
	}
	return best
}

func TestPointsAreFoundAgainTurnedAndScaled(t *testing.T) {
	const side, middle = 300, 150 + 150i
	for _, detector := range []Detector{Blobs, Entropy} {
		var upright, moved Scene
		scanner := Scanner{Detector: detector}
		scanner.Scan(&upright, leaves(1, side, side, Pose{middle, 1}))
		for _, axis := range []complex128{1i, cmplx.Rect(1, 0.6), cmplx.Rect(0.7, 4), cmplx.Rect(1.4, 2.5)} {
			scanner.Scan(&moved, leaves(1, side, side, Pose{middle, axis}))
			move := Pose{middle - middle*axis, axis}
			var common, repeated, recognised float64
			for i, point := range upright.Points {
				want := move.Then(point)
				// The finest levels keep only their strongest points, which depend on what else is in view.
				if slices.ContainsFunc([]Pose{point, want}, func(p Pose) bool { return p.Size() < 5 || cmplx.Abs(p.At-middle)+2*p.Size() > side/2 }) {
					continue
				}
				same := func(p Pose) bool { return Power(p.At-want.At) < Power(want.Axis)/4 && Turned(p.Axis, want.Axis) < 0.1 }
				if common++; slices.ContainsFunc(moved.Points, same) {
					repeated++
					if best := moved.Points[nearest(upright.Descriptors.Row(i), len(moved.Points), moved.Descriptors.Row)]; same(best) {
						recognised++
					}
				}
			}
			if common < 50 || repeated < 0.45*common || recognised < 0.9*repeated {
				t.Errorf("%s, times %.2f: of %g points %g are found again, and %g of those by their descriptors", detector, axis, common, repeated, recognised)
			}
		}
	}
}
