package main

func init() {
	// For 8 pixels: parting the channels 3, widening 3, conversion 2, multiply-adds 2, and six products of bytes.
	kernels["blendGreyVector"] = work{floats: 4 * 2, light: 4 * (8 + 6), loaded: 96 + 4, chained: true}
}
