package clutter

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"golang.org/x/image/draw"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/modelpack"
	"turnsight/pom"
)

const (
	// photoPixels is the area that photos are learnt at. An object a quarter of one's width has all its cells.
	photoPixels = 70_000
	// portraitCell is the most pixels that an aspect's cell has in the picture that is kept to draw it on.
	portraitCell    = 16
	portraitQuality = 75
	// marginNoise is how far, in grey levels, JPEG moves the pixels of a flat margin.
	marginNoise = 12
)

// Picture is a photo, or a view whose Alpha is the object's mask.
type Picture struct {
	Name string
	frame.Frame
	// Scale is the number of the source's pixels to one of the frame's.
	Scale float64
}

// NewPhoto copies a photo, without its margins and at the size that it is learnt at.
func NewPhoto(name string, f frame.Frame) Picture {
	f = f.Crop(Unframed(f))
	zoom := min(math.Sqrt(photoPixels/float64(f.Width*f.Height)), 1)
	if f.Alpha = nil; zoom < 1 {
		f = capture.FromImage(resized(f, zoom))
	}
	return Picture{name, f, 1 / zoom}
}

// Unframed returns the part of a photo within its flat margins, whose straight edges would be learnt as part of the object.
func Unframed(f frame.Frame) frame.Box {
	// margin counts flat lines inward from a side, if a straight edge ends them.
	margin := func(lines, length int, at func(line, along int) *[frame.Channels]byte) int {
		unlike := func(line int) (n int) {
			for along := range length {
				for c, level := range at(line, along) {
					if gap := int(level) - int(at(0, 0)[c]); max(gap, -gap) > marginNoise {
						n++
						break
					}
				}
			}
			return n
		}
		// An edge blurs over this many lines.
		const blur = 2
		flat := 0
		for flat < lines/3 && 50*unlike(flat) < length {
			flat++
		}
		if flat == 0 || flat == lines/3 || 2*unlike(min(flat+1, lines-1)) < length {
			return 0
		}
		return min(flat+blur, lines/3)
	}
	left := margin(f.Width, f.Height, f.At)
	right := margin(f.Width, f.Height, func(x, y int) *[frame.Channels]byte { return f.At(f.Width-1-x, y) })
	top := margin(f.Height, f.Width, func(y, x int) *[frame.Channels]byte { return f.At(x, y) })
	bottom := margin(f.Height, f.Width, func(y, x int) *[frame.Channels]byte { return f.At(x, f.Height-1-y) })
	return frame.Box{X: left, Y: top, W: f.Width - left - right, H: f.Height - top - bottom}
}

// portray returns a small JPEG of a picture, and an aspect's pose in that.
func portray(f frame.Frame, pose pom.Pose) modelpack.Portrait {
	zoom := min(portraitCell/pose.Size(), (modelpack.MaxPortraitSide-1)/float64(max(f.Width, f.Height)), 1)
	f.Alpha = nil
	var out bytes.Buffer
	_ = jpeg.Encode(&out, resized(f, zoom), &jpeg.Options{Quality: portraitQuality}) // A buffer takes every write.
	return modelpack.Portrait{JPEG: out.Bytes(), Pose: pom.NewStance(pom.Pose{Axis: complex(zoom, 0)}.Then(pose))}
}

func resized(f frame.Frame, zoom float64) image.Image {
	source := capture.ToImage(f)
	small := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(zoom*float64(f.Width))), int(math.Ceil(zoom*float64(f.Height)))))
	draw.BiLinear.Scale(small, small.Rect, source, source.Bounds(), draw.Src, nil)
	return small
}
