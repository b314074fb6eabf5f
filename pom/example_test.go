package pom_test

import (
	"fmt"
	"math"
	"math/cmplx"

	"turnsight/pom"
)

// An aspect of four parts is found turned and enlarged, though one part is hidden and another has a look-alike.
func Example() {
	var parts []pom.Part
	for _, at := range []complex128{-2, 2, 3i, 1 - 2i} {
		parts = append(parts, pom.Part{Stance: pom.NewStance(pom.Pose{At: at, Axis: 1}), Spread: 0.1, Twist: 0.03, Seen: 0.7})
	}
	points := []pom.Pose{{At: 100 + 40i, Axis: 10i}, {At: 250 + 90i, Axis: 6}, {At: 100 + 80i, Axis: 10i}, {At: 120 + 70i, Axis: 10i}}
	matches := []pom.Match{{Part: 0, Point: 0, Odds: 2}, {Part: 1, Point: 1, Odds: 4}, {Part: 1, Point: 2, Odds: 2}, {Part: 3, Point: 3, Odds: 2}}

	var chain pom.Chain
	chain.Run(parts, points, matches, pom.MaxProduct)
	best := chain.Best(1, 3)[0]
	fmt.Printf("at %.0f, %.0f pixels to a cell, turned %.0f degrees\n", best.At, best.Size(), cmplx.Phase(best.Axis)*180/math.Pi)
	for _, m := range chain.Correspondences(best) {
		fmt.Println("part", m.Part, "is point", m.Point)
	}
	// Output:
	// at (100+60i), 10 pixels to a cell, turned 90 degrees
	// part 0 is point 0
	// part 1 is point 2
	// part 3 is point 3
}
