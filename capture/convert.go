package capture

import (
	"image"
	"image/color"

	"turnsight/frame"
)

// opaqueFrom is the lowest alpha at which a pixel shows more of itself than of
// what lies behind it.
const opaqueFrom = 128

// ToImage copies f into an *image.NRGBA or, if it has no Alpha, an *image.RGBA, which encoders read more quickly.
func ToImage(f frame.Frame) image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, f.Width, f.Height))
	for i := range f.Width * f.Height {
		from, to := f.Pix[3*i:][:3], img.Pix[4*i:][:4]
		to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
		if f.Alpha != nil {
			to[3] = f.Alpha[i]
		}
	}
	if f.Alpha == nil {
		return (*image.RGBA)(img)
	}
	return img
}

// FromImage copies img into a frame. The frame has Alpha only if that sets
// something apart: some pixels are mostly transparent, and some are not.
func FromImage(img image.Image) frame.Frame {
	bounds := img.Bounds()
	f := frame.New(bounds.Dx(), bounds.Dy())
	if copyOpaque(f, img) {
		return f
	}
	readRow := rowReader(img)
	row := make([]color.NRGBA, f.Width)
	alpha := make([]byte, f.Width*f.Height)
	transparent := 0
	for y := range f.Height {
		readRow(row, bounds.Min.X, bounds.Min.Y+y)
		pix, alphaRow := f.Row(y), alpha[y*f.Width:][:len(row)]
		for x, c := range row {
			to := pix[3*x:][:3]
			to[0], to[1], to[2], alphaRow[x] = c.B, c.G, c.R, c.A
			if c.A < opaqueFrom {
				transparent++
			}
		}
	}
	if transparent > 0 && transparent < len(alpha) {
		f.Alpha = alpha
	}
	return f
}

// copyOpaque fills f straight from what most JPEGs and PNGs decode to, and reports whether img is of those kinds.
func copyOpaque(f frame.Frame, img image.Image) bool {
	corner := img.Bounds().Min
	switch img := img.(type) {
	case *image.YCbCr:
		columns := make([]int, f.Width)
		for x := range columns {
			columns[x] = img.COffset(corner.X+x, corner.Y)
		}
		for y := range f.Height {
			row, at := f.Row(y), img.COffset(corner.X, corner.Y+y)
			luma, cb, cr := img.Y[img.YOffset(corner.X, corner.Y+y):][:len(columns)], img.Cb[at:], img.Cr[at:]
			for x, column := range columns {
				to := (*[3]byte)(row[3*x:])
				to[2], to[1], to[0] = color.YCbCrToRGB(luma[x], cb[column], cr[column])
			}
		}
		return true
	case *image.RGBA:
		opaque := uint8(0xff)
		for y := range f.Height {
			row, pix := f.Row(y), img.Pix[img.PixOffset(corner.X, corner.Y+y):]
			for x := range f.Width {
				to, from := (*[3]byte)(row[3*x:]), (*[4]byte)(pix[4*x:])
				to[0], to[1], to[2], opaque = from[2], from[1], from[0], opaque&from[3]
			}
		}
		return opaque == 0xff
	}
	return false
}

// rowReader returns a function that fills row with img's pixels from (x, y) on.
// The types that decoders return are read without an interface call per pixel.
func rowReader(img image.Image) func(row []color.NRGBA, x, y int) {
	switch img := img.(type) {
	case *image.NYCbCrA:
		return func(row []color.NRGBA, x, y int) {
			readYCbCr(row, &img.YCbCr, x, y)
			for i, a := range img.A[img.AOffset(x, y):][:len(row)] {
				row[i].A = a
			}
		}
	case *image.NRGBA:
		return func(row []color.NRGBA, x, y int) { readRGBA(row, img.Pix[img.PixOffset(x, y):], 1) }
	case *image.NRGBA64:
		return func(row []color.NRGBA, x, y int) { readRGBA(row, img.Pix[img.PixOffset(x, y):], 2) }
	case *image.RGBA:
		return func(row []color.NRGBA, x, y int) {
			readRGBA(row, img.Pix[img.PixOffset(x, y):], 1)
			unmultiply(row, img, x, y)
		}
	case *image.RGBA64:
		return func(row []color.NRGBA, x, y int) {
			readRGBA(row, img.Pix[img.PixOffset(x, y):], 2)
			unmultiply(row, img, x, y)
		}
	case *image.Gray:
		return func(row []color.NRGBA, x, y int) { readGrey(row, img.Pix[img.PixOffset(x, y):], 1) }
	case *image.Gray16:
		return func(row []color.NRGBA, x, y int) { readGrey(row, img.Pix[img.PixOffset(x, y):], 2) }
	case *image.CMYK:
		return func(row []color.NRGBA, x, y int) {
			for i := range row {
				c := img.CMYKAt(x+i, y)
				r, g, b := color.CMYKToRGB(c.C, c.M, c.Y, c.K)
				row[i] = color.NRGBA{r, g, b, 0xff}
			}
		}
	case *image.Paletted:
		var palette [256]color.NRGBA
		for i, c := range img.Palette[:min(len(img.Palette), len(palette))] {
			palette[i] = straight(c)
		}
		return func(row []color.NRGBA, x, y int) {
			for i, index := range img.Pix[img.PixOffset(x, y):][:len(row)] {
				row[i] = palette[index]
			}
		}
	}
	return func(row []color.NRGBA, x, y int) {
		for i := range row {
			row[i] = straight(img.At(x+i, y))
		}
	}
}

func straight(c color.Color) color.NRGBA { return color.NRGBAModel.Convert(c).(color.NRGBA) }

// readRGBA reads the top byte of samples that are depth bytes wide.
func readRGBA(row []color.NRGBA, pix []byte, depth int) {
	for i := range row {
		p := pix[4*depth*i:]
		row[i] = color.NRGBA{p[0], p[depth], p[2*depth], p[3*depth]}
	}
}

func readGrey(row []color.NRGBA, pix []byte, depth int) {
	for i := range row {
		v := pix[depth*i]
		row[i] = color.NRGBA{v, v, v, 0xff}
	}
}

// unmultiply reads again those pixels of a premultiplied image that are partly transparent.
func unmultiply(row []color.NRGBA, img image.Image, x, y int) {
	for i, c := range row {
		if c.A != 0 && c.A != 0xff {
			row[i] = straight(img.At(x+i, y))
		}
	}
}

func readYCbCr(row []color.NRGBA, img *image.YCbCr, x, y int) {
	for i, luma := range img.Y[img.YOffset(x, y):][:len(row)] {
		chroma := img.COffset(x+i, y)
		r, g, b := color.YCbCrToRGB(luma, img.Cb[chroma], img.Cr[chroma])
		row[i] = color.NRGBA{r, g, b, 0xff}
	}
}

// stretchStudioRange mends a lossy WebP. Its decoder returns BT.601 studio
// levels (black 16, white 235) in a type that means JPEG's full range, which
// would wash out every colour.
func stretchStudioRange(img image.Image) {
	if withAlpha, ok := img.(*image.NYCbCrA); ok {
		img = &withAlpha.YCbCr
	}
	planes, ok := img.(*image.YCbCr)
	if !ok {
		return
	}
	stretch := func(plane []byte, low, span int) {
		for i, v := range plane {
			plane[i] = byte(min(max(((int(v)-low)*255+span/2)/span, 0), 255))
		}
	}
	stretch(planes.Y, 16, 219)
	stretch(planes.Cb, 16, 224)
	stretch(planes.Cr, 16, 224)
}
