package segment

import (
	"math/bits"

	"turnsight/frame"
	"turnsight/internal/simd"
)

const (
	// boldShare is the share of strong pixels from which a piece is taken to be a
	// bold object and its shadow, not a faint object with bold markings.
	boldShare = 0.6
	// fringeShare is the share of weak pixels that any outline has.
	fringeShare = 0.03
	// leastLight is the percentage of the backdrop's light that a hard shadow leaves.
	leastLight = 58
	// shadowless is the luma of a backdrop too dark to show a shadow.
	shadowless = 50
)

// dropHardShadows takes from bold pieces the slopes on which the backdrop loses
// light too quickly for dropShading. A level stretch stays, as it may as well be
// a grey face of the object. It reports whether the mask changed.
func (d *Finder) dropHardShadows(f frame.Frame, pieces []frame.Region) (changed bool) {
	if toneOf(&d.backdrop.colour).luma < shadowless {
		return false
	}
	d.unshaded = d.backdrop.key
	d.unshaded.StrongChroma, d.unshaded.Brighter, d.unshaded.Darker = d.unshaded.WeakChroma, 1, 255
	// The weak pixels have served, and their bitmap takes those that may be shadow.
	doubtful := &d.weak
	clear(doubtful.words)
	for i := range pieces {
		if share := float64(d.countWeak(&pieces[i])) / float64(pieces[i].Area); share > 1-boldShare || share < fringeShare {
			continue
		}
		changed = true
		for _, r := range pieces[i].Runs {
			row, x0, x1 := d.inPicture(r)
			for x := x0 / 64; x*64 < x1; x++ {
				doubtful.words[row+x] |= part(x, x0, x1)
			}
		}
	}
	if !changed {
		return false
	}
	for i, word := range doubtful.words {
		if word &^= d.strong.words[i] | d.open.words[i]; word != 0 {
			d.mask.words[i] &^= d.inShadow(f, i%doubtful.stride*64, i/doubtful.stride, word)
		}
	}
	d.tidy()
	return true
}

// inPicture returns where a run's row starts in the bitmaps' words, and its ends in the picture.
func (d *Finder) inPicture(r frame.Run) (row, x0, x1 int) {
	return (int(r.Y) - d.picture.Y) * d.strong.stride, int(r.X0) - d.picture.X, int(r.X1) - d.picture.X
}

// countWeak returns how many of a piece's pixels are not strong.
func (d *Finder) countWeak(piece *frame.Region) (weak int) {
	for _, r := range piece.Runs {
		row, x0, x1 := d.inPicture(r)
		for x := x0 / 64; x*64 < x1; x++ {
			weak += bits.OnesCount64(part(x, x0, x1) &^ d.strong.words[row+x])
		}
	}
	return weak
}

// inShadow returns those of the 64 pixels from (x0, y) that are in word, and could be backdrop in less light.
func (d *Finder) inShadow(f frame.Frame, x0, y int, word uint64) (shaded uint64) {
	profile, drop := d.backdrop.profile[x0:], d.backdrop.drops[y]
	luma := d.luma.pix[d.luma.index(x0, y):][:min(64, d.picture.W-x0)]
	var unused, ruledOut [1]uint64
	d.unshaded.Row(luma, simd.Bytes(unused[:]), simd.Bytes(ruledOut[:]), f.Row(d.picture.Y + y)[frame.Channels*(d.picture.X+x0):], profile, drop)
	for word &^= ruledOut[0]; word != 0; word &= word - 1 {
		// Each test is a sign bit, as branches on them would be mispredicted all along an outline.
		x := bits.TrailingZeros64(word)
		expected := int(profile[x]) - int(drop)
		darker, tooDark := int(luma[x])-expected, 100*int(luma[x])-leastLight*expected
		shaded |= uint64(darker&^tooDark) >> 63 << x
	}
	return shaded
}
