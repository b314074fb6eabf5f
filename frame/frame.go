// Package frame holds the types that every stage shares: pixels, boxes and the
// regions that objects cover.
package frame

import "time"

// Channels is the number of bytes in a pixel.
const Channels = 3

// Frame is one picture. It does not own its pixels: a source may reuse them for
// its next frame, so keep a Clone.
type Frame struct {
	Width, Height int
	// Pix holds blue, green and red for each pixel, row after row with no
	// padding. That is what cameras deliver through OpenCV, so nothing is converted.
	Pix []byte
	// Alpha holds a byte for each pixel of a still with a transparent backdrop,
	// and is nil otherwise. Pix is not multiplied by it.
	Alpha []byte
	// Time is when the frame was captured. A file's frames are spaced by its
	// frame rate, however fast they are read.
	Time time.Time
	// Index counts a source's frames from zero.
	Index int
}

// New returns a black frame.
func New(width, height int) Frame {
	return Frame{Width: width, Height: height, Pix: make([]byte, width*height*Channels)}
}

// Bounds returns the box that covers the whole frame.
func (f Frame) Bounds() Box { return Box{W: f.Width, H: f.Height} }

// Row returns the pixels of row y.
func (f Frame) Row(y int) []byte {
	stride := f.Width * Channels
	return f.Pix[y*stride : (y+1)*stride]
}

// At returns the blue, green and red bytes of one pixel, to read or to write.
func (f Frame) At(x, y int) *[Channels]byte {
	return (*[Channels]byte)(f.Pix[(y*f.Width+x)*Channels:])
}

// Masked reports whether the backdrop is transparent, so that Alpha is the
// objects' mask. A few clear pixels, such as rounded corners, do not make it so.
func (f Frame) Masked() bool {
	if f.Alpha == nil {
		return false
	}
	const half = 128
	unseen := 0
	for x := range f.Width {
		unseen += 2 - int(f.Alpha[x]/half) - int(f.Alpha[(f.Height-1)*f.Width+x]/half)
	}
	for y := range f.Height {
		unseen += 2 - int(f.Alpha[y*f.Width]/half) - int(f.Alpha[(y+1)*f.Width-1]/half)
	}
	return 4*unseen >= 2*(f.Width+f.Height) // A quarter of the border.
}

// Clone returns a copy with pixels of its own.
func (f Frame) Clone() Frame { return f.Crop(f.Bounds()) }

// Crop returns a copy of the part of f that lies inside b.
func (f Frame) Crop(b Box) Frame {
	b = b.Intersect(f.Bounds())
	out := New(b.W, b.H)
	out.Time, out.Index = f.Time, f.Index
	for y := range b.H {
		copy(out.Row(y), f.Row(b.Y + y)[b.X*Channels:])
		if f.Alpha != nil {
			out.Alpha = append(out.Alpha, f.Alpha[(b.Y+y)*f.Width+b.X:][:b.W]...)
		}
	}
	return out
}

// Reduced returns f at a size no larger than its own, each pixel the mean of a block. It has no Alpha.
func (f Frame) Reduced(width, height int) Frame {
	small := New(width, height)
	for y := range height {
		top, bottom := y*f.Height/height, (y+1)*f.Height/height
		for x := range width {
			left, right := x*f.Width/width, (x+1)*f.Width/width
			var blue, green, red int
			for row := top; row < bottom; row++ {
				for column := left; column < right; column++ {
					p := f.At(column, row)
					blue, green, red = blue+int(p[0]), green+int(p[1]), red+int(p[2])
				}
			}
			n := (bottom - top) * (right - left)
			*small.At(x, y) = [...]uint8{uint8(blue / n), uint8(green / n), uint8(red / n)}
		}
	}
	return small
}
