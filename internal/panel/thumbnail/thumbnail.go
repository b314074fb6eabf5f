// Package thumbnail makes small JPEGs of frames.
package thumbnail

import (
	"bytes"
	"image/jpeg"

	"turnsight/capture"
	"turnsight/frame"
)

// quality shows no ringing at twice the size.
const quality = 82

// JPEG returns f, reduced by a whole factor until no side is above side.
func JPEG(f frame.Frame, side int) []byte {
	k := max((max(f.Width, f.Height)+side-1)/side, 1)
	small := capture.ToImage(f.Reduced((f.Width+k-1)/k, (f.Height+k-1)/k))
	var out bytes.Buffer
	_ = jpeg.Encode(&out, small, &jpeg.Options{Quality: quality}) // A buffer takes everything.
	return out.Bytes()
}
