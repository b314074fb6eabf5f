package main

import "maps"

func init() {
	maps.Copy(kernels, map[string]work{
		// For 4 pixels: gradient 2, its power 3, an inverse root 7, lengths and cosine 4, ten steps of the recurrence, six signs.
		"harmonicsVector": {floats: 2 * (16 + 10 + 6), loaded: 4 * 32, stored: 13 * 32, divisions: 2 * 2},
		// For a cell: blending 16, turning 8.
		"gatherVector": {floats: 24, loaded: 4*64 + 20, stored: 64},
		// For a cell: its power 9. For 4 entries: level 2, divisor 4, an inverse root 7, the product and its square 2.
		"softenVector": {floats: 9 + 4*15, loaded: 6 * 64, stored: 64, divisions: 4 * 2},
		"scaleVector":  {floats: 4, loaded: 64, stored: 64},
		// For a cell: gaps 12, squares 4, their sum 4, a reciprocal 5, the total 1.
		"likenVector": {floats: 26, loaded: 2 * 64, chained: true, divisions: 1},
		// For 4 values: gain and floor 2, an inverse root 7, the root 1.
		"rootsVector": {floats: 2 * 10, loaded: 32, stored: 32, divisions: 2},
		"weighVector": {floats: 4, loaded: 2 * 64, chained: true},
	})
}
