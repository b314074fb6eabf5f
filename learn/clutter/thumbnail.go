package clutter

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"golang.org/x/image/draw"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/pom"
)

const (
	// thumbnailCell is the side in pixels that an aspect's cell has, at most, in the picture that is kept to draw it on.
	thumbnailCell    = 16
	thumbnailQuality = 75
)

// thumbnail returns a small JPEG of a picture, and an aspect's pose in that.
func thumbnail(f frame.Frame, pose pom.Pose) ([]byte, pom.Stance) {
	zoom := min(thumbnailCell/pose.Size(), 1)
	f.Alpha = nil
	var out bytes.Buffer
	_ = jpeg.Encode(&out, resized(f, zoom), &jpeg.Options{Quality: thumbnailQuality}) // A buffer takes every write.
	return out.Bytes(), pom.NewStance(pom.Pose{Axis: complex(zoom, 0)}.Then(pose))
}

func resized(f frame.Frame, zoom float64) image.Image {
	source := capture.ToImage(f)
	small := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(zoom*float64(f.Width))), int(math.Ceil(zoom*float64(f.Height)))))
	draw.BiLinear.Scale(small, small.Rect, source, source.Bounds(), draw.Src, nil)
	return small
}
