package learn

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/learn/linear"
	"turnsight/modelpack"
	"turnsight/segment"
)

const (
	// canvasMargin is the backdrop around a copy, in pixels, for the segmenter to learn from.
	canvasMargin = 6
	// minOverlap is how near in area an outline that is found again must be to the
	// true one. Further off, the flat backdrop has misled the segmenter.
	minOverlap = 0.8
	// grainDeviation is the standard deviation of grain.
	grainDeviation = 32
	// grainStarts is the period of grain: about a canvas, and far more than a row.
	grainStarts = 1 << 14
	// A row's backdrop starts stripStride pixels along the strip from the last row's, and wraps round at stripStarts.
	stripStarts, stripStride = 256, 97
)

// grain is a fixed stretch of Gaussian noise, which is quicker to read than to draw.
// A channel of a row takes its noise from anywhere in the first grainStarts.
var grain = sync.OnceValue(func() []int8 {
	rng, drawn := rand.New(rand.NewPCG(1, 1)), make([]int8, grainStarts)
	for i := range drawn {
		drawn[i] = int8(min(max(grainDeviation*rng.NormFloat64(), -127), 127))
	}
	g := make([]int8, 2*grainStarts)
	for i := range g {
		g[i] = drawn[frame.Channels*i%grainStarts]
	}
	return g
})

// studio renders and describes copies of a cutout. It serves one goroutine.
type studio struct {
	finder    *segment.Finder
	describer *features.Describer
	cutout    cutout
	// texels is the cutout, with a line of backdrop before it each way and two after.
	texels []uint32
	warp   simd.Warp
	canvas frame.Frame
	runs   []frame.Run
	// strip is a row of backdrop, and inside has a bit for each pixel of the row being drawn.
	strip  []byte
	inside []uint64
}

func newStudio() *studio {
	return &studio{finder: segment.NewFinder(), describer: features.NewDescriber()}
}

func (s *studio) load(c cutout) {
	width, height := c.picture.Width, c.picture.Height
	s.warp.Right, s.warp.Bottom, s.warp.Stride = float32(width+1), float32(height+1), int32(width+3)
	s.cutout, s.texels = c, simd.Sized(s.texels, (width+3)*(height+3))
	flat := simd.Texel(c.backdrop, 0)
	for i := range s.texels {
		s.texels[i] = flat
	}
	for y := range height {
		row, texels := c.picture.Row(y), s.texels[(y+1)*(width+3)+1:]
		for x, mask := range c.picture.Alpha[y*width:][:width] {
			texels[x] = simd.Texel([frame.Channels]uint8(row[frame.Channels*x:]), mask)
		}
	}
}

// describe fills out for a copy of the cutout, with sizes in source pixels times
// scale. It reports whether anything was left of the object.
func (s *studio) describe(out *features.Descriptor, v variation, scale float64) bool {
	if s.render(&v); len(s.runs) == 0 {
		return false
	}
	region := frame.NewRegion(s.runs)
	if v.resegment {
		s.finder.Tolerance = float32(math.Exp(v.tolerance))
		if found := s.finder.Find(s.canvas); len(found) > 0 {
			if ratio := float64(found[0].Area) / float64(region.Area); min(ratio, 1/ratio) > minOverlap {
				region = found[0]
			}
		}
	}
	s.describer.Describe(out, s.canvas, &region, scale*s.cutout.scale*math.Exp(v.growth-v.zoom))
	return true
}

// open loads a stored cutout, and fills plain for it as it is.
func (s *studio) open(stored *modelpack.Cutout, plain *features.Descriptor, scale float64) error {
	c, err := unpackCutout(stored)
	if err != nil {
		return err
	}
	if s.load(c); !s.describe(plain, variation{}, scale) {
		return errors.New("the object is too thin for its length to be learnt")
	}
	return nil
}

// lossOf returns how the source's descriptor differs from that of its cutout,
// which is smaller and compressed. A crisp picture would else be a stranger to its own model.
func (s *studio) lossOf(stored *modelpack.Cutout, source []float32) (features.Stored, error) {
	const step = 0.003 // well under what a retake changes
	var plain features.Descriptor
	err := s.open(stored, &plain, 1)
	loss := slices.Clone(source)
	linear.AddScaled(loss, plain.Values[:], -1)
	return features.Store(loss, step), err
}

// warp returns the linear map from the canvas to the cutout: a turn, then a stretch along some axis.
func (v *variation) warp() (xx, xy, yx, yy float64) {
	sin, cos := math.Sincos(v.angle)
	s, c := math.Sincos(v.stretchAngle)
	along, across := math.Exp(v.stretch/2-v.zoom), math.Exp(-v.stretch/2-v.zoom)
	p, q, r := along*c*c+across*s*s, (along-across)*c*s, along*s*s+across*c*c
	return p*cos + q*sin, q*cos - p*sin, q*cos + r*sin, r*cos - q*sin
}

// fillTones writes each channel's levels under the variation's light, over 256.
func (v *variation) fillTones(tones *[frame.Channels][256]float32) {
	const knot = 15 // Levels between exact points of the curve.
	gamma := math.Exp(v.gamma)
	gains := [...]float64{math.Exp(v.gains[0]), math.Exp(v.gains[1]), math.Exp(v.gains[2])}
	below := 0.0
	for from := 0; from < 255; from += knot {
		above := 255 * math.Pow(float64(from+knot)/255, gamma)
		for i := range knot + 1 {
			level := below + (above-below)*float64(i)/knot
			for c := range gains {
				tones[c][from+i] = float32(int32(gains[c]*level+0.5)) / 256
			}
		}
		below = above
	}
}

// render draws the copy on the canvas, and its mask as runs.
func (s *studio) render(v *variation) {
	width, height := s.cutout.picture.Width, s.cutout.picture.Height
	w, h := float64(width), float64(height)
	xx, xy, yx, yy := v.warp()
	// Growing by an even number keeps an unchanged copy on the cutout's own pixels.
	determinant := math.Abs(xx*yy - xy*yx)
	s.canvas.Width = width + 2*int(((math.Abs(yy)*w+math.Abs(xy)*h)/determinant+canvasMargin-w)/2)
	s.canvas.Height = height + 2*int(((math.Abs(yx)*w+math.Abs(xx)*h)/determinant+canvasMargin-h)/2)
	columns := s.canvas.Width
	const spare = frame.Channels*simd.Lanes + simd.WarpSpare // Rows are drawn in whole vectors.
	pix := simd.Sized(s.canvas.Pix, columns*s.canvas.Height*frame.Channels+spare)
	s.canvas.Pix, s.runs = pix[:len(pix)-spare], s.runs[:0]
	s.strip, s.inside = simd.Sized(s.strip, (columns+stripStarts)*frame.Channels+spare), simd.Sized(s.inside, (columns+stripStarts)/64+1)

	p := &s.warp
	p.StepU, p.StepV, p.MiddleX, p.MiddleY = float32(xx), float32(yx), float32(w/2+0.5+v.bulge*w/2), float32(h/2+0.5)
	p.Bend, p.SlantU, p.SlantV = float32(2*v.bulge/w), float32(2*v.slantX/w), float32(2*v.slantY/h)
	p.Noise = float32(int(v.noise*256/grainDeviation)) / 256
	v.fillTones(&p.Tones)
	draw := func(out []byte, u, t float64, pixels, first int) []uint64 {
		const third = 2*grainStarts/3 + 1 // Times three, this is 1 more than a multiple of grainStarts.
		var noise [frame.Channels][]int8
		for c := range noise {
			noise[c] = grain()[((v.noiseAt+frame.Channels+c)*third+first)%grainStarts:]
		}
		p.U, p.V = float32(u), float32(t)
		inside := s.inside[:(pixels+63)/64]
		clear(inside)
		p.Row(out, simd.Bytes(inside)[:(pixels+simd.Lanes-1)/simd.Lanes], s.texels, noise)
		return inside
	}

	// Half of a turned copy's canvas is backdrop, which is copied from one strip drawn far above the cutout.
	const farAbove = -1e5
	draw(s.strip, 0, farAbove, columns+stripStarts, 0)
	for y := range s.canvas.Height {
		dx, dy := 0.5-float64(columns)/2, float64(y)+0.5-float64(s.canvas.Height)/2
		u, t := xx*dx+xy*dy, yx*dx+yy*dy
		from, to := crossing(0, columns, u, xx, w/2+1)
		from, to = crossing(from, to, t, yx, h/2+1)
		if from < to {
			inside := draw(pix[(y*columns+from)*frame.Channels:], u+float64(from)*xx, t+float64(from)*yx, to-from, y*columns+from)
			inside[len(inside)-1] &= ^uint64(0) >> (64*len(inside) - (to - from))
			s.runs = frame.AppendRuns(s.runs, inside, int32(from), int32(y))
		}
		row, backdrop := s.canvas.Row(y), s.strip[y*stripStride%stripStarts*frame.Channels:]
		copy(row[:from*frame.Channels], backdrop)
		copy(row[to*frame.Channels:], backdrop[to*frame.Channels:])
	}
}

// crossing narrows a range of x to where start + x·step lies within reach of zero.
func crossing(from, to int, start, step, reach float64) (int, int) {
	const still = 1e-6 // stands in for a step of zero
	if step < 0 {
		start, step = -start, -step
	}
	perStep := 1 / (step + still)
	first := min(max(int(math.Ceil((-reach-start)*perStep)), from), to)
	return first, min(max(int(math.Ceil((reach-start)*perStep)), first), to)
}
