package mesh

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// builder is a mesh while it is parsed.
type builder struct {
	Mesh
	materials map[string]int32
	// libraries are the material files named, and images all the pictures that they name.
	libraries, images []string
	clipSteps         int
}

func (b *builder) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(b.Warnings) < maxWarnings && !slices.Contains(b.Warnings, text) {
		b.Warnings = append(b.Warnings, text)
	}
}

// material returns the index of a material, which may be named before it is defined.
func (b *builder) material(name string) int32 {
	name = strings.ToLower(name)
	index, known := b.materials[name]
	if !known && len(b.Materials) < maxMaterials {
		index = int32(len(b.Materials))
		b.materials[name], b.Materials = index, append(b.Materials, Material{Colour: grey})
	}
	return index
}

func (b *builder) addPoint(x, y, z float64) error {
	if !(max(math.Abs(x), math.Abs(y), math.Abs(z)) <= math.MaxFloat32) {
		return errors.New("a vertex is not at a finite place")
	}
	if b.Points = append(b.Points, r3.Vec{X: x, Y: y, Z: z}); len(b.Points) > maxPoints {
		return errTooMany
	}
	return nil
}

// colourOf takes channels from 0 to full.
func colourOf(rgb []float64, full float64) (c Colour) {
	for i := range c {
		if rgb[i] > 0 {
			c[i] = float32(min(rgb[i]/full, 1))
		}
	}
	return c
}

// normalise drops triangles of no area, and centres and scales the rest. Points that no triangle uses go to the centre.
func (b *builder) normalise() error {
	if len(b.Triangles) == 0 {
		return errors.New("it has no faces, and points or curves alone cannot be drawn")
	}
	b.Triangles = slices.DeleteFunc(b.Triangles, func(t Triangle) bool { return r3.Norm2(b.Corners(&t).Normal()) == 0 })
	if len(b.Triangles) == 0 {
		return errors.New("none of its faces has any area")
	}
	used := make([]bool, len(b.Points))
	low := b.Points[b.Triangles[0].Points[0]]
	high := low
	for _, t := range b.Triangles {
		for _, i := range t.Points {
			if p := b.Points[i]; !used[i] {
				used[i] = true
				low = r3.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y), Z: min(low.Z, p.Z)}
				high = r3.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y), Z: max(high.Z, p.Z)}
			}
		}
	}
	centre, squared := r3.Scale(0.5, r3.Add(low, high)), 0.0
	for i, p := range b.Points {
		if !used[i] {
			p = centre
		}
		b.Points[i] = r3.Sub(p, centre)
		squared = max(squared, r3.Norm2(b.Points[i]))
	}
	for i, p := range b.Points {
		b.Points[i] = r3.Scale(1/math.Sqrt(squared), p)
	}
	return nil
}
