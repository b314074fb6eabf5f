package track

import (
	"turnsight/frame"
	"turnsight/infer"
)

const (
	// swatchSide samples a box finely enough to tell a ring from a disc, for about a microsecond.
	swatchSide = 12
	// pixelJump is in levels of 255, above sensor noise and compression.
	pixelJump = 24
	// changedShare of the samples differ when the object does. Fewer is a glint, or a pixel of shake.
	changedShare = 0.12
)

// swatch is a grid of pixels from in and around an object's box. It tells a new
// object from a new mask of the same one.
type swatch [swatchSide * swatchSide][frame.Channels]byte

func (w *swatch) take(f frame.Frame, b frame.Box) {
	b = b.Grow(int(size(b)) / swatchSide) // some backdrop, to show the lighting
	var starts [swatchSide]int
	for column := range starts {
		starts[column] = frame.Channels * min(max(b.X+(2*column+1)*b.W/(2*swatchSide), 0), f.Width-1)
	}
	for row := range swatchSide {
		y := min(max(b.Y+(2*row+1)*b.H/(2*swatchSide), 0), f.Height-1)
		pixels := f.Row(y)
		for column, start := range starts {
			w[row*swatchSide+column] = [frame.Channels]byte(pixels[start:])
		}
	}
}

func (w *swatch) sum() (sum float64) {
	for _, p := range w {
		sum += float64(p[0]) + float64(p[1]) + float64(p[2])
	}
	return sum
}

// change returns the share of box b of f that differs from w by more than lighting.
func (w *swatch) change(f frame.Frame, b frame.Box) float64 {
	var now swatch
	now.take(f, b)
	plain := w.differing(&now, 1)
	if plain == 0 { // the usual case, for an object that stands
		return 0
	}
	return min(plain, w.differing(&now, (w.sum()+1)/(now.sum()+1)))
}

// differing returns the share of samples that differ once other is multiplied by gain.
func (w *swatch) differing(other *swatch, gain float64) float64 {
	const one = 1 << 16 // in fixed point, as this runs for each object in each frame
	count, k := 0.0, int64(gain*one)
	for i := range w {
		for c := range w[i] {
			if d := one*int64(w[i][c]) - k*int64(other[i][c]); max(d, -d) > one*pixelJump {
				count++
				break
			}
		}
	}
	return count / float64(len(w))
}

// turning counts how often the picture of a cut object has changed. The model's
// views would not do: it sees no difference in a part that turns flat on.
type turning struct {
	before swatch
	box    frame.Box
	area   int
	turns  int
}

func (t *turning) watch(f frame.Frame, s *infer.Sighting) {
	if t.area > 0 && t.before.change(f, t.box) <= changedShare {
		return
	}
	if s.Area <= t.area { // a part that creeps in only ever grows
		t.turns++
	}
	t.box, t.area = s.Box, s.Area
	t.before.take(f, t.box)
}
