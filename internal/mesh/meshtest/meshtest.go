// Package meshtest makes OBJ files of simple parts, for tests.
package meshtest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Write saves a file, making its folders, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// Prism is an outline of x, y pairs, counter-clockwise, drawn out from one z to another.
// Its indices are relative, so parts are joined by joining their text.
func Prism(bottom, top float64, outline ...float64) string {
	var obj strings.Builder
	n := len(outline) / 2
	lower, upper := "f", "f"
	for i := range n {
		fmt.Fprintf(&obj, "v %g %g %g\nv %[1]g %[2]g %[4]g\n", outline[2*i], outline[2*i+1], bottom, top)
		lower, upper = lower+fmt.Sprint(" ", -2*i-2), upper+fmt.Sprint(" ", 2*(i-n)+1)
	}
	for i := range n {
		a, b := 2*(i-n), 2*((i+1)%n-n)
		fmt.Fprintln(&obj, "f", a, b, b+1, a+1)
	}
	return obj.String() + lower + "\n" + upper + "\n"
}

// Box has a corner at the origin.
func Box(x, y, z float64) string { return Prism(0, z, 0, 0, x, 0, x, y, 0, y) }

// Star is an outline whose corners take the radii in turn. With one radius it is a regular polygon.
func Star(corners int, radii ...float64) (outline []float64) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		outline = append(outline, radii[i%len(radii)]*cos, radii[i%len(radii)]*sin)
	}
	return outline
}

// Torus is a ring of radius 1 about z, made of around by across quads.
func Torus(thickness float64, around, across int) string {
	var obj strings.Builder
	ring, tube := Star(around, 1), Star(across, thickness)
	for i := range around {
		for j := range across {
			fmt.Fprintf(&obj, "v %.6f %.6f %.6f\n", ring[2*i]*(1+tube[2*j]), ring[2*i+1]*(1+tube[2*j]), tube[2*j+1])
		}
	}
	at := func(i, j int) int { return (i%around-around)*across + j%across }
	for i := range around {
		for j := range across {
			fmt.Fprintln(&obj, "f", at(i, j), at(i+1, j), at(i+1, j+1), at(i, j+1))
		}
	}
	return obj.String()
}

// Pierced is an outline with a hole, joined by a slit of no width. Both are given as Star gives them.
func Pierced(outer, hole []float64) []float64 {
	outline := slices.Concat(outer, outer[:2], hole[:2])
	for i := len(hole) - 2; i >= 0; i -= 2 {
		outline = append(outline, hole[i], hole[i+1])
	}
	return outline
}

// Brick is a hollow toy brick, from its nominal sizes in millimetres.
func Brick(across, along int, height float64) string {
	const pitch, wall, corners = 8, 1.5, 20
	w, l := pitch*float64(across)-0.2, pitch*float64(along)-0.2
	at := func(x, y float64, outline []float64) []float64 {
		for i := 0; i < len(outline); i += 2 {
			outline[i], outline[i+1] = outline[i]+x, outline[i+1]+y
		}
		return outline
	}
	outside := []float64{0, 0, w, 0, w, l, 0, l}
	obj := Prism(height-1, height, outside...) + Prism(0, height-1, Pierced(outside, []float64{wall, wall, w - wall, wall, w - wall, l - wall, wall, l - wall})...)
	for i := range across * along {
		x, y := pitch*float64(i%across)+3.9, pitch*float64(i/across)+3.9
		obj += Prism(height, height+1.7, at(x, y, Star(corners, 2.4))...)
		if i >= across && across == 1 {
			obj += Prism(0, height-1, at(x, y-pitch/2, Star(corners, 1.6))...)
		} else if i >= across && i%across > 0 {
			obj += Prism(0, height-1, at(x-pitch/2, y-pitch/2, Pierced(Star(corners, 3.25), Star(corners, 2.4)))...)
		}
	}
	return obj
}
