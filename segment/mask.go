package segment

import (
	"encoding/binary"

	"turnsight/frame"
	"turnsight/internal/simd"
)

// contextSteps is how far, in steps, an edge is compared with the contrast around it.
const contextSteps = 5

// lumaPlane is a picture's luma with a margin that repeats its edges, so that
// neighbours need no special case there.
type lumaPlane struct {
	pix            []byte
	stride, margin int
}

func (p *lumaPlane) resize(width, height, margin int) {
	p.margin = simd.RoundUp(margin, 8)
	p.stride = simd.RoundUp(width, 64) + 2*p.margin
	p.pix = simd.Sized(p.pix, p.stride*(height+2*p.margin))
}

func (p *lumaPlane) index(x, y int) int { return (y+p.margin)*p.stride + x + p.margin }

// extend fills the margin.
func (p *lumaPlane) extend(width, height int) {
	for y := range height {
		const everyByte = 0x0101010101010101
		row := p.pix[p.index(-p.margin, y):][:width+2*p.margin]
		first, last := everyByte*uint64(row[p.margin]), everyByte*uint64(row[p.margin+width-1])
		for i := 0; i < p.margin; i += 8 {
			binary.LittleEndian.PutUint64(row[i:], first)
			binary.LittleEndian.PutUint64(row[p.margin+width+i:], last)
		}
	}
	row := func(y int) []byte { return p.pix[p.index(-p.margin, y):][:p.stride] }
	for i := range p.margin {
		copy(row(-1-i), row(0))
		copy(row(height+i), row(height-1))
	}
}

// markDifferences compares every pixel with the backdrop.
func (d *Finder) markDifferences(f frame.Frame) {
	b := &d.backdrop
	for y := range d.picture.H {
		b.key.Row(d.luma.pix[d.luma.index(0, y):][:d.picture.W], simd.Bytes(d.weak.row(y)), simd.Bytes(d.strong.row(y)),
			f.Row(d.picture.Y + y)[frame.Channels*d.picture.X:], b.profile, b.drops[y])
	}
	d.luma.extend(d.picture.W, d.picture.H)
}

// markEdges finds the sharp changes of luma, where they can matter.
func (d *Finder) markEdges() {
	for y := range d.picture.H {
		if first, last := span(d.weak.row(y)); first < last {
			simd.Edges(simd.Bytes(d.open.row(y)[first:last]), d.luma.pix, d.luma.index(first*64, y), d.luma.stride,
				d.step, contextSteps*d.step, d.backdrop.edge)
		}
	}
}

// dropShading makes the mask: the weak pixels, less those that can be reached
// from clear backdrop in a straight line without crossing an edge. A flood that
// turned corners would empty a whole object through one gap in its outline;
// a straight one leaves a thin streak, which tidy closes.
func (d *Finder) dropShading() {
	clear(d.mask.words)
	top, bottom := d.weak.occupied(1)
	stride, from, to := d.weak.stride, top*d.weak.stride, bottom*d.weak.stride
	weak, strong, mask := d.weak.words[from:to], d.strong.words[from:to], d.mask.words[from:to]
	open := d.open.words[from:to]
	for i, w := range weak {
		open[i] = w &^ (strong[i] | open[i])
	}
	for start := 0; start < len(weak); start += stride {
		var reached, rightward, leftward uint64
		for i := start; i < start+stride; i++ {
			reached, rightward = flow(open[i], ^weak[i], rightward)
			mask[i] = weak[i] &^ reached
		}
		inside := d.weak.lastWord()
		for i := start + stride - 1; i >= start; i-- {
			if source := ^weak[i] & inside; open[i] == 0 {
				leftward = source & 1
			} else {
				reached, leftward = flowDown(open[i], source, leftward)
				mask[i] &^= reached
			}
			inside = ^uint64(0)
		}
	}
	for column := range stride {
		var downward, upward uint64
		for i, j := column, len(weak)-stride+column; j >= 0; i, j = i+stride, j-stride {
			downward = ^weak[i] | downward&open[i]
			upward = ^weak[j] | upward&open[j]
			mask[i] &^= downward
			mask[j] &^= upward
		}
	}
}

// tidy removes weak specks and hairlines, such as the grain of a belt, and
// closes cracks. Strong pixels stay, however thin the line that they make.
func (d *Finder) tidy() {
	top, bottom := d.mask.occupied(2*d.step + 1)
	mask := d.mask.rows(top, bottom)
	d.spread.Shrink(mask)
	d.spread.Grow(mask)
	for i, word := range d.strong.rows(top, bottom) {
		mask[i] |= word
	}
	d.spread.Grow(mask)
	d.spread.Shrink(mask)
}
