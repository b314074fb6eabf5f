// Package features turns a region of a frame into a descriptor: numbers that
// stay the same when the object turns in the picture's plane, moves, or is seen
// at another resolution.
package features

import (
	"math"

	"turnsight/frame"
	"turnsight/internal/simd"
)

// Recipe names the way in which descriptors are made. A model records it,
// because its numbers mean nothing under another.
const Recipe = "zernike-12/grid-48/planes-8"

// Cue is a kind of evidence, and a run of a descriptor's values.
type Cue int

// The cues, in the order of their values.
const (
	// Form is the moments of the mask, luma and edges, texture, and proportions.
	Form Cue = iota
	// Colour is the moments of chroma, the histograms that involve tone, and the mean colour.
	Colour
	// Size is the logarithms of the area, length, width and hull.
	Size
	// Shading is the part of Form that depends on more than the outline.
	Shading
)

const (
	// colourOrder is the order for chroma, which cameras deliver at half resolution.
	colourOrder   = 8
	colourMoments = (colourOrder/2 + 1) * (colourOrder/2 + 1)

	proportions  = 3
	formValues   = 6*momentCount + 120 + proportions
	colourValues = 2*colourMoments + 196 + 120 + 3
	sizeValues   = 4

	// Length is the number of values in a descriptor, which is whole vectors.
	Length = (formValues + colourValues + sizeValues + simd.Lanes - 1) &^ (simd.Lanes - 1)
)

// Span returns the range of a descriptor's values that belong to the cue.
func (c Cue) Span() (from, to int) {
	if c == Shading {
		return momentCount, formValues - proportions
	}
	bounds := [...]int{0, formValues, formValues + colourValues, formValues + colourValues + sizeValues}
	return bounds[c], bounds[c+1]
}

// Descriptor is what the recogniser knows of one view of an object.
type Descriptor struct {
	Values   [Length]float32
	Template Template
	// Colour is the mean blue, green and red, from 0 to 255.
	Colour [frame.Channels]float32
	// Size is the logarithm of the radius of gyration.
	Size float32
	// Grey says that the picture has no colour at all, as from a monochrome camera.
	Grey bool
}

// Describer makes descriptors. It keeps its working memory, so it serves one goroutine.
type Describer struct {
	basis   *basis
	patch   patch
	rows    [2]simd.Planes
	votes   simd.Votes
	tallies [len(simd.Histograms)]simd.Tally
	folded  simd.Folded
	moments moments
	sums    [grid]float32
	ones    [grid]float32
	toLuma  [frame.Channels]float32
}

// NewDescriber returns a Describer.
func NewDescriber() *Describer {
	d := &Describer{basis: sharedBasis()}
	for i := range d.ones {
		d.ones[i] = 1
	}
	return d
}

// Describe fills out for a region of f. Sizes are in pixels times scale.
func (d *Describer) Describe(out *Descriptor, f frame.Frame, region *frame.Region, scale float64) {
	shape := measure(region)
	d.patch.resample(f, region, discGyrations*shape.gyration())
	light, area := d.relight(out)
	d.takeMoments(&light)

	values := out.Values[:0]
	for _, plane := range [...]int{0, 1, 4, 5, 6, 7} {
		values = d.appendMagnitudes(values, plane, Order, area)
	}
	values = d.appendHistogram(values, 2, area)
	side, length, width, hull := log(shape.area)/2, log(shape.length), log(shape.width), log(shape.hull)/2
	values = append(values, length-side, width-side, hull-side)

	values = d.appendMagnitudes(values, 2, colourOrder, area)
	values = d.appendMagnitudes(values, 3, colourOrder, area)
	values = d.appendHistogram(values, 0, area)
	values = d.appendHistogram(values, 1, area)
	values = append(values, light.RedGreen, light.BlueYellow, -log(float64(light.Gain)))

	unit := log(scale)
	values = append(values, side+unit, length+unit, width+unit, hull+unit)
	clear(out.Values[len(values):])
	out.Size = log(shape.gyration()) + unit
	out.Grey = isGrey(f, region)
	out.Template.fill(d.basis, &d.moments, area)
}

// isGrey looks for colour along some rows of the object, and at the picture's edges beside them.
func isGrey(f frame.Frame, region *frame.Region) bool {
	const (
		rows   = 24
		ripple = 1 // levels that video coding may put between the channels of grey
	)
	for i := range rows {
		run := region.Runs[i*len(region.Runs)/rows]
		for _, x := range [...]int32{(run.X0 + run.X1) / 2, (3*run.X0 + run.X1) / 4, (run.X0 + 3*run.X1 - 1) / 4, int32(i % 2 * (f.Width - 1))} {
			if p := f.At(int(x), int(run.Y)); max(p[0], p[1], p[2])-min(p[0], p[1], p[2]) > ripple {
				return false
			}
		}
	}
	return true
}

// darkFloor is added to the mean luma, so that the noise on a black object is not blown up.
const darkFloor = 6.0 / 255

// relight measures the mean colour and fills the luma plane. It returns the area in cells.
func (d *Describer) relight(out *Descriptor) (light simd.Light, area float32) {
	p := &d.patch
	first, rows := (p.top+1)*grid, p.bottom-p.top
	var totals [simd.Mask + 1]float32
	for plane := range totals {
		simd.Multiply(simd.Dense(d.sums[:], 1, grid), simd.Dense(d.ones[:], 1, rows), simd.Dense(p.Patch[plane][first:], rows, grid))
		for _, sum := range d.sums[p.left:p.right] {
			totals[plane] += sum
		}
	}
	area = max(totals[simd.Mask], 1e-3)
	b, g, r := totals[simd.Blue]/area, totals[simd.Green]/area, totals[simd.Red]/area
	out.Colour = [...]float32{255 * b, 255 * g, 255 * r}
	luma := (b + 2*g + r) / 4
	gain := 1 / (luma + darkFloor)
	d.toLuma = [...]float32{gain / 4, gain / 2, gain / 4}
	simd.Multiply(simd.Dense(p.Patch[simd.Luma][first:], 1, rows*grid), simd.Dense(d.toLuma[:], 1, frame.Channels),
		simd.Over(&p.Patch[simd.Blue][first], frame.Channels, rows*grid, len(p.Patch[0])))
	return simd.Light{Gain: gain, Luma: gain * luma, RedGreen: gain * (r - g), BlueYellow: gain * (b - (r+g)/2)}, area
}

// takeMoments works outward from the centre, a pair of rows at a time, so that
// the planes and votes never leave the first-level cache.
func (d *Describer) takeMoments(light *simd.Light) {
	p := &d.patch
	// Gradients reach one cell past the object.
	top, bottom := max(p.top-1, 0), min(p.bottom+1, grid)
	from, to := max(p.left-1, 0)&^(simd.Lanes-1), simd.RoundUp(min(p.right+1, grid), simd.Lanes)
	pairs := max(grid/2-top, bottom-grid/2)
	clear(d.rows[:])
	for pair := range pairs {
		for half, row := range [2]int{grid/2 - 1 - pair, grid/2 + pair} {
			if row < top || row >= bottom {
				clear(d.rows[half][:])
				continue
			}
			p.Cells(&d.rows[half], &d.votes, light, &d.basis.places[row], row, from, to)
			if left, right := p.extent(row); left < right {
				d.votes.Count(&d.tallies, left, right)
			}
		}
		d.folded.Fold(d.basis.rowStart[pair], &d.rows[0], &d.rows[1])
	}
	d.basis.project(&d.moments, &d.folded, pairs)
}

// appendMagnitudes adds the roots of a plane's moments, which evens out their
// spread. A moment with no repetition has a sign that turning leaves alone.
func (d *Describer) appendMagnitudes(values []float32, plane, order int, area float32) []float32 {
	re, im, scale := &d.moments.re[plane], &d.moments.im[plane], 1/area
	for i, index := range d.basis.indices {
		x, y := re[d.basis.columns[i]]*scale, im[d.basis.columns[i]]*scale
		switch {
		case index.N > order:
		case index.M == 0:
			values = append(values, x/sqrt(max(x, -x)+0.02))
		default:
			values = append(values, sqrt(sqrt(x*x+y*y)+0.001))
		}
	}
	return values
}

// appendHistogram adds the roots of a histogram's shares.
func (d *Describer) appendHistogram(values []float32, histogram int, area float32) []float32 {
	shape := simd.Histograms[histogram]
	bins := values[len(values):][:shape[0]*shape[1]*shape[2]]
	d.tallies[histogram].Drain(bins, shape)
	simd.Roots(bins[:simd.RoundUp(len(bins), simd.Lanes)], 1/area) // What lies past the bins is written next.
	return values[:len(values)+len(bins)]
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func log(x float64) float32  { return float32(math.Log(x)) }
