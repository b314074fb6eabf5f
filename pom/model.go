// Package pom finds taught objects anywhere in a cluttered picture, at any angle and size.
//
// It follows Zhu, Chen and Yuille's probabilistic object models. An object is a mixture of aspects,
// and an aspect is a chain of oriented interest points, any of which may be missing. Dynamic
// programming matches each chain and gives a pose. The whole region that the pose covers
// is then checked against the aspect's template, which interest points alone cannot do.
package pom

import (
	"math"

	"turnsight/internal/simd"
)

// Recipe names how points and cells are measured. A model that was learnt under another is refused.
const Recipe = "pom-1"

// Model holds the classes, and the background that they are weighed against.
type Model struct {
	Detector   Detector   `json:"detector"`
	Background Background `json:"background"`
	Classes    []Class    `json:"classes"`
}

// An appearance is a descriptor on axes along which the background has no mean and unit variance.
const (
	ShapeAxes        = 32
	AppearanceLength = ShapeAxes + ColourLength
	// The shape's axes share one variance, and each colour has its own.
	varianceCount = 1 + ColourLength
)

// Background describes what is seen where no object is.
type Background struct {
	// Mean and Axes take a descriptor to an appearance. Axes has a row of ShapeAxes for each SIFT value.
	Mean [DescriptorLength]float32 `json:"mean"`
	Axes []float32                 `json:"axes"`
	// ColourScale is one over each colour's standard deviation.
	ColourScale [ColourLength]float32 `json:"colour_scale"`
	// Cell is the mean of softened cells. It stands in for those outside the picture.
	Cell simd.Cell `json:"cell"`
}

// Class is a mixture of aspects.
type Class struct {
	Name    string   `json:"name"`
	Aspects []Aspect `json:"aspects"`
	// Threshold is the least score at which it is named.
	Threshold float32 `json:"threshold"`
}

// Aspect is one way that a class looks.
type Aspect struct {
	// Views names the taught pictures that show it, best first.
	Views []string `json:"views"`
	// Size is the side of a cell in the first of them, in pixels.
	Size     float32  `json:"size"`
	Parts    []Part   `json:"parts"`
	Template Template `json:"template"`
	// Outline is a convex polygon round the object.
	Outline []Place `json:"outline"`
}

// Stance is a pose as a model stores it.
type Stance struct {
	At   Place `json:"at"`
	Axis Place `json:"axis"`
}

// NewStance rounds a pose.
func NewStance(p Pose) Stance { return Stance{PlaceAt(p.At), PlaceAt(p.Axis)} }

// PlaceAt rounds a complex number.
func PlaceAt(z complex128) Place { return Place{float32(real(z)), float32(imag(z))} }

// Pose returns the stance for arithmetic.
func (s Stance) Pose() Pose { return Pose{s.At.Complex(), s.Axis.Complex()} }

// Part is one interest point of an aspect. Each three that follow one another make a triplet.
type Part struct {
	Stance
	// Spread is the variance of its position along each axis, in cells. Twist is that of its angle, and of its log size.
	Spread float32 `json:"spread"`
	Twist  float32 `json:"twist"`
	// Seen is the probability that it is not missing.
	Seen     float32                   `json:"seen"`
	Mean     [AppearanceLength]float32 `json:"mean"`
	Variance [varianceCount]float32    `json:"variance"`
	// Common is taken from its log odds, for how much more often than a Gaussian the real background looks like it.
	Common float32 `json:"common"`
}

// A point's terms are its appearance, its squares by variance, and a one. A part's log odds are linear in them.
const (
	squaresAt = AppearanceLength
	oneAt     = squaresAt + varianceCount
	Terms     = oneAt + 1
)

// varianceOf returns which variance an axis has.
func varianceOf(axis int) int { return max(axis-ShapeAxes+1, 0) }

// Project returns a row of terms for each descriptor, in dst's memory if it fits.
func (b *Background) Project(dst []float32, descriptors simd.Matrix) simd.Matrix {
	n := descriptors.Rows
	terms := simd.Dense(simd.Sized(dst, (n+1)*Terms), n+1, Terms)
	axes, centre := simd.Dense(b.Axes, SIFTLength, ShapeAxes), terms.Slice(n, 0, 1, ShapeAxes)
	if terms.Rows = n; n == 0 {
		return terms
	}
	simd.Multiply(centre, simd.Dense(b.Mean[:], 1, SIFTLength), axes)
	simd.Multiply(terms.Slice(0, 0, n, ShapeAxes), descriptors.Slice(0, 0, n, SIFTLength), axes)
	for i := range n {
		row := terms.Row(i)
		var energy float32
		for j, mean := range centre.Row(0) {
			row[j] -= mean
			energy += row[j] * row[j]
		}
		row[squaresAt], row[oneAt] = energy, 1
		for j, x := range descriptors.Row(i)[SIFTLength:] {
			x = (x - b.Mean[SIFTLength+j]) * b.ColourScale[j]
			row[ShapeAxes+j], row[squaresAt+1+j] = x, x*x
		}
	}
	return terms
}

// The log odds of a shape and of a colour are tempered by these, as their axes are not independent.
const shapeTrust, colourTrust = 0.5, 0.3

// Weights returns the numbers whose product with a point's terms is the log odds that
// its appearance is the part's and not the background's.
func (p *Part) Weights() (w [Terms]float32) {
	trust := func(v int) float64 {
		if v == 0 {
			return shapeTrust
		}
		return colourTrust
	}
	constant := -float64(p.Common)
	for v, variance := range p.Variance {
		w[squaresAt+v] = float32(trust(v) * 0.5 * (1 - 1/float64(variance)))
		axes := 1.0
		if v == 0 {
			axes = ShapeAxes
		}
		constant -= trust(v) * 0.5 * axes * math.Log(float64(variance))
	}
	for axis, mean := range p.Mean {
		v := varianceOf(axis)
		w[axis] = float32(trust(v)) * mean / p.Variance[v]
		constant -= 0.5 * float64(w[axis]*mean)
	}
	w[oneAt] = float32(constant)
	return w
}

// Typical returns the mean log odds of the part's own appearances.
func (p *Part) Typical() float32 {
	w := p.Weights()
	sum := w[oneAt]
	for axis, mean := range p.Mean {
		v := varianceOf(axis)
		sum += w[axis]*mean + w[squaresAt+v]*(mean*mean+p.Variance[v])
	}
	return sum
}
