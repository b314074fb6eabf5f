package learn

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/modelpack"
)

const (
	// cutoutSide is the most pixels that a kept object spans: over two for each cell of the patch.
	cutoutSide = 96
	// leastThickness is the pixels that a pin or a ring keeps across, even if its cutout must be larger.
	leastThickness = 3
	// cutoutFringe is how many pixels beyond the mask are kept, so that the outline can be found again.
	cutoutFringe = 3
	// cutoutQuality gives about 2.4 kB a view, and loses little that the patch can show.
	cutoutQuality = 88
	// maskLevels is enough to place an outline to a third of a pixel.
	maskLevels = 4
)

// cutout is one view's object, small and alone on a flat backdrop.
type cutout struct {
	// picture's Alpha is the mask.
	picture  frame.Frame
	backdrop [frame.Channels]uint8
	// scale is the number of source pixels to one of picture's.
	scale float64
}

// cutOut copies a region, reduced by area averaging.
func cutOut(f frame.Frame, r *frame.Region, backdrop [frame.Channels]uint8) cutout {
	side := float64(max(r.Box.W, r.Box.H))
	thickness := float64(r.Area) / float64(max(len(r.Runs), r.Box.W))
	scale := max(1, min(side/cutoutSide, thickness/leastThickness), side/(modelpack.MaxCutoutSide-4*cutoutFringe))
	fringe := int(math.Ceil(cutoutFringe * scale))
	box := r.Box.Grow(fringe + int(math.Ceil(scale)))
	if f.Masked() {
		fringe = 0 // Hidden pixels may hold anything.
	}
	const channels = frame.Channels + 1
	stride := simd.RoundUp(channels*box.W, simd.BlendBlock)
	flat := bytes.Repeat(append(backdrop[:], 0), stride/channels)

	small := frame.New(int(float64(box.W)/scale), int(float64(box.H)/scale))
	small.Alpha = make([]byte, small.Width*small.Height)
	across, down := reduce(box.W, small.Width, scale), reduce(box.H, small.Height, scale)
	// rows holds the source's rows from top on, as far as they have been needed.
	var rows []byte
	blended, runs, top := make([]float32, stride), r.Runs, 0
	for y, cell := range down {
		rows, top = rows[:copy(rows, rows[(cell.first-top)*stride:])], cell.first
		for source := box.Y + top + len(rows)/stride; source < box.Y+top+len(cell.weights); source++ {
			rows = append(rows, flat...)
			for len(runs) > 0 && int(runs[0].Y) < source-fringe {
				runs = runs[1:]
			}
			copyNear(rows[len(rows)-stride:], f, source, box.X, runs, fringe)
		}
		simd.Blend(blended, rows, cell.weights)
		out, mask := small.Row(y), small.Alpha[y*small.Width:]
		for x, cell := range across {
			var blue, green, red, alpha float32 = 0.5, 0.5, 0.5, 0.5
			for i, weight := range cell.weights {
				p := (*[channels]float32)(blended[channels*(cell.first+i):])
				blue, green, red, alpha = blue+weight*p[0], green+weight*p[1], red+weight*p[2], alpha+weight*p[3]
			}
			out[0], out[1], out[2], mask[x] = uint8(blue), uint8(green), uint8(red), uint8(alpha)
			out = out[frame.Channels:]
		}
	}
	return cutout{small, backdrop, scale}
}

// reduced is a pixel of a cutout along one axis: the first source pixel under it, and each one's share in it.
type reduced struct {
	first   int
	weights []float32
}

func reduce(from, to int, scale float64) []reduced {
	cells, weights := make([]reduced, to), make([]float32, from+to)
	for i := range cells {
		under := simd.Stretch{From: float64(i) * scale, To: float64(i+1) * scale}
		start, end := under.Pixels(from)
		cells[i], weights = reduced{start, weights[:end-start]}, weights[end-start:]
		under.Shares(cells[i].weights, 1, start, end, scale)
	}
	return cells
}

// copyNear writes, as blue, green, red and mask from column left, the pixels of
// row y that lie within reach of a run.
func copyNear(out []byte, f frame.Frame, y, left int, runs []frame.Run, reach int) {
	if y < 0 || y >= f.Height {
		return
	}
	row := f.Row(y)
	var copiedFrom, copiedTo int
	for _, run := range runs {
		if int(run.Y) > y+reach {
			break
		} else if int(run.Y) < y-reach {
			continue
		}
		from, to := max(int(run.X0)-reach, 0), min(int(run.X1)+reach, f.Width)
		for x := from; x < to; x++ {
			if x >= copiedFrom && x < copiedTo {
				x = copiedTo - 1 // Neighbouring rows' runs mostly overlap.
				continue
			}
			*(*[frame.Channels]byte)(out[4*(x-left):]) = [frame.Channels]byte(row[frame.Channels*x:])
		}
		copiedFrom, copiedTo = from, to
		if int(run.Y) == y {
			for x := run.X0; x < run.X1; x++ {
				out[4*(int(x)-left)+3] = 255
			}
		}
	}
}

// cutoutPacker compresses cutouts. It serves one goroutine, and keeps the PNG encoder's large tables.
type cutoutPacker struct{ buffer *png.EncoderBuffer }

func (p *cutoutPacker) Get() *png.EncoderBuffer  { return p.buffer }
func (p *cutoutPacker) Put(b *png.EncoderBuffer) { p.buffer = b }

func (p *cutoutPacker) pack(c *cutout) (modelpack.Cutout, error) {
	var greys color.Palette
	for level := range maskLevels {
		greys = append(greys, color.Gray{Y: uint8(level * 255 / (maskLevels - 1))})
	}
	mask := image.NewPaletted(image.Rect(0, 0, c.picture.Width, c.picture.Height), greys)
	for i, alpha := range c.picture.Alpha {
		mask.Pix[i] = uint8((int(alpha)*(maskLevels-1) + 127) / 255)
	}
	opaque := c.picture
	opaque.Alpha = nil
	var pixels, outline bytes.Buffer
	err := errors.Join(
		jpeg.Encode(&pixels, capture.ToImage(opaque), &jpeg.Options{Quality: cutoutQuality}),
		(&png.Encoder{BufferPool: p}).Encode(&outline, mask))
	backdrop := [...]int{int(c.backdrop[0]), int(c.backdrop[1]), int(c.backdrop[2])}
	return modelpack.Cutout{JPEG: pixels.Bytes(), Mask: outline.Bytes(), Backdrop: backdrop, Scale: float32(c.scale)}, err
}

func unpackCutout(stored *modelpack.Cutout) (cutout, error) {
	pixels, err := jpeg.Decode(bytes.NewReader(stored.JPEG))
	if err != nil {
		return cutout{}, err
	}
	outline, err := png.Decode(bytes.NewReader(stored.Mask))
	if err != nil {
		return cutout{}, err
	}
	c := cutout{picture: capture.FromImage(pixels), scale: float64(stored.Scale)}
	for channel, level := range stored.Backdrop {
		c.backdrop[channel] = uint8(level)
	}
	greys := capture.FromImage(outline).Pix
	c.picture.Alpha = make([]byte, len(greys)/frame.Channels)
	for i := range c.picture.Alpha {
		c.picture.Alpha[i] = greys[frame.Channels*i]
	}
	return c, nil
}
