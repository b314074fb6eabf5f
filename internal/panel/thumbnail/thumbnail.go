// Package thumbnail makes small JPEGs of frames.
package thumbnail

import (
	"bytes"
	"image"
	"image/jpeg"

	"turnsight/frame"
)

// quality shows no ringing at twice the size.
const quality = 82

// JPEG returns f, reduced by a whole factor until no side is above side.
func JPEG(f frame.Frame, side int) []byte {
	k := max((max(f.Width, f.Height)+side-1)/side, 1)
	small := image.NewRGBA(image.Rect(0, 0, (f.Width+k-1)/k, (f.Height+k-1)/k))
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			var blue, green, red, n int
			for row := y * k; row < min(y*k+k, f.Height); row++ {
				for column := x * k; column < min(x*k+k, f.Width); column++ {
					pixel := f.At(column, row)
					blue, green, red, n = blue+int(pixel[0]), green+int(pixel[1]), red+int(pixel[2]), n+1
				}
			}
			*(*[4]uint8)(small.Pix[y*small.Stride+4*x:]) = [4]uint8{uint8(red / n), uint8(green / n), uint8(blue / n), 255}
		}
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, small, &jpeg.Options{Quality: quality}) // A buffer takes everything.
	return out.Bytes()
}
