// Package mesh reads OBJ, STL, PLY and 3DS files as exporters write them, and
// works out how the part that they describe comes to rest.
package mesh

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"turnsight/frame"
)

// The limits. A part needs far less: a view has under 100,000 pixels.
const (
	MaxBytes     = 512 << 20
	MaxTriangles = 5_000_000
	maxPoints    = 3 * MaxTriangles
	maxMaterials = 1 << 16
	maxWarnings  = 10
)

var (
	errTruncated = errors.New("the file is cut short")
	errTooMany   = fmt.Errorf("it is over the limit of %d triangles", MaxTriangles)
)

// Colour is red, green and blue, from 0 to 1, as a screen shows them.
type Colour [3]float32

// Mesh is a surface of triangles, centred on its bounding box and scaled to a radius of 1.
type Mesh struct {
	Points []r3.Vec
	// Colours is nil, or has a colour for each point.
	Colours   []Colour
	UVs       [][2]float32
	Triangles []Triangle
	// Materials starts with the one for triangles that name none.
	Materials []Material
	// Up is the axis that files of this format mostly have pointing up.
	Up r3.Vec
	// Warnings say what was missing, and done without.
	Warnings []string
}

// Triangle indexes a Mesh's lists. UVs are negative if it has none.
type Triangle struct {
	Points, UVs [3]int32
	Material    int32
}

// Material is a colour, or a texture if Texture has pixels.
type Material struct {
	Colour  Colour
	Texture frame.Frame
	// image is the texture's path, and as the file wrote it until that is looked for.
	image string
}

var grey = Colour{0.75, 0.75, 0.75}

// Corners returns where a triangle's corners are.
func (m *Mesh) Corners(t *Triangle) r3.Triangle {
	return r3.Triangle{m.Points[t.Points[0]], m.Points[t.Points[1]], m.Points[t.Points[2]]}
}

// Scanned reports whether the mesh has the part's real look, as a texture or as
// colours that vary over it. Plain colours are mostly a CAD program's own.
func (m *Mesh) Scanned() bool {
	return slices.ContainsFunc(m.Colours, func(c Colour) bool { return c != m.Colours[0] }) ||
		slices.ContainsFunc(m.Triangles, func(t Triangle) bool { return t.UVs[0] >= 0 && m.Materials[t.Material].Texture.Pix != nil })
}
