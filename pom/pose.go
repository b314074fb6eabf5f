package pom

import (
	"math"
	"math/cmplx"
)

// Pose is a position, a size and a direction. It takes a place u, in cells, to At + Axis·u.
// Places are complex: x to the right is the real part, and y downward the imaginary.
type Pose struct{ At, Axis complex128 }

// Place returns where the place u lies.
func (p Pose) Place(u complex128) complex128 { return p.At + p.Axis*u }

// Then returns a pose that is given in p's own terms.
func (p Pose) Then(inner Pose) Pose { return Pose{p.Place(inner.At), p.Axis * inner.Axis} }

// Inverse returns the pose that undoes p.
func (p Pose) Inverse() Pose {
	axis := times(cmplx.Conj(p.Axis), 1/Power(p.Axis))
	return Pose{-p.At * axis, axis}
}

// Size returns the side of a cell.
func (p Pose) Size() float64 { return math.Sqrt(Power(p.Axis)) }

// Power returns the squared length of z.
func Power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func times(z complex128, x float64) complex128 { return complex(real(z)*x, imag(z)*x) }

// Turned returns how much two axes differ: for a small difference, the squared angle
// between them plus the squared log of their ratio of lengths. It wraps as a von Mises exponent does.
func Turned(a, b complex128) float64 { return Power(a-b) / math.Sqrt(Power(a)*Power(b)) }
