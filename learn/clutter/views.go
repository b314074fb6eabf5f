package clutter

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/pom"
)

// These were chosen on the development split of docs/clutter.md.
const (
	// viewCells is how many cells cover an object that is taught from a turntable.
	viewCells = 100
	// copies is how many times each view is pasted on clutter.
	copies = 12
	// Their cells have from smallestCopy to largestCopy pixels, so that some parts are coarse enough to be seen in a small object.
	smallestCopy, largestCopy = 3.6, 9.0
	// The spreads of a copy's log width, and of how far its middle slides, in half widths. A turn of 10 degrees does about as much.
	stretchSpread, rollSpread = 0.08, 0.12
	// rimCover is the share of a cell that the object must cover for the template to take it in.
	rimCover = 0.3
	// viewChance is about the best that clutter scores against a view's template.
	viewChance = 6.5
	// mostStripeScore is what an aspect may score on stripes that are made to suit it.
	mostStripeScore = 4
)

// viewWorth scales the linear score of a view, which its likeness outweighs.
const viewWorth = 0.25

// sprite is a view's object, and the pose of its aspect there.
type sprite struct {
	Picture
	pose pom.Pose
	// reach is the distance, in cells, of its furthest pixel from its centre, and halfWidth that of its furthest column.
	reach, halfWidth float64
	outline          []pom.Place
}

func newSprite(view Picture) *sprite {
	s := &sprite{Picture: view}
	var pixels []complex128
	for i, alpha := range view.Alpha {
		if alpha >= opaque {
			pixels = append(pixels, complex(float64(i%view.Width)+0.5, float64(i/view.Width)+0.5))
			s.pose.At += pixels[len(pixels)-1]
		}
	}
	s.pose.At /= complex(float64(len(pixels)), 0)
	for _, z := range pixels {
		s.reach, s.halfWidth = max(s.reach, cmplx.Abs(z-s.pose.At)), max(s.halfWidth, math.Abs(real(z-s.pose.At)))
	}
	// A thin object would need too many cells along it.
	const mostReach = 11
	size := max(math.Sqrt(float64(len(pixels))/viewCells), s.reach/mostReach)
	s.pose.Axis, s.reach, s.halfWidth = complex(size, 0), s.reach/size, s.halfWidth/size+0.5
	// The furthest pixels in evenly spread directions are corners of the convex hull.
	const corners = 24
	for i := range corners {
		toward := cmplx.Rect(1, -2*math.Pi*float64(i)/corners)
		far := slices.MaxFunc(pixels, func(a, b complex128) int { return cmp.Compare(real(a*toward), real(b*toward)) })
		s.outline = append(s.outline, pom.PlaceAt(s.pose.Inverse().Place(far+cmplx.Conj(toward)/2)))
	}
	s.outline = slices.Compact(s.outline)
	return s
}

// at returns the sprite's colour and opacity at a place.
func (s *sprite) at(u complex128) (colour [frame.Channels]float32, alpha float32) {
	z := s.pose.Place(u) - (0.5 + 0.5i)
	if real(z) < 0 || imag(z) < 0 || real(z) >= float64(s.Width-1) || imag(z) >= float64(s.Height-1) {
		return colour, 0
	}
	x, y := int(real(z)), int(imag(z))
	right, down := float32(real(z))-float32(x), float32(imag(z))-float32(y)
	for corner, weight := range [...]float32{(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down} {
		i := (y+corner/2)*s.Width + x + corner%2
		if weight *= float32(s.Alpha[i]) / 255; weight > 0 {
			pixel := s.Pix[frame.Channels*i:][:frame.Channels]
			colour[0], colour[1], colour[2] = colour[0]+weight*float32(pixel[0]), colour[1]+weight*float32(pixel[1]), colour[2]+weight*float32(pixel[2])
			alpha += weight
		}
	}
	return colour, alpha
}

// cover returns how much of the square of this half side about a place is object.
func (s *sprite) cover(u complex128, half float64) (share float64) {
	for _, v := range lattice(5, 5) {
		_, alpha := s.at(u + v.Complex()*complex(half/2.5, 0))
		share += float64(alpha) / 25
	}
	return share
}

// places returns the template's places, and how many at their start lie within the object.
func (s *sprite) places() (places []pom.Place, inner int) {
	side := 2*int(s.reach) + 5
	places = lattice(side, side)
	covers := map[pom.Place]float64{}
	for _, u := range places {
		covers[u] = s.cover(u.Complex(), 0.7)
	}
	slices.SortStableFunc(places, func(a, b pom.Place) int { return cmp.Compare(covers[b], covers[a]) })
	// A thin object fills no cell, so it takes those that it fills most.
	const leastInner = 16
	above := func(share float64) int {
		return slices.IndexFunc(places, func(u pom.Place) bool { return covers[u] <= share })
	}
	return places[:max(above(rimCover), 2*leastInner)], max(above(0.9), leastInner)
}

// paste draws the sprite on part of a backdrop: turned, relit, and bent as a small turn of the table would bend it.
// Its size is that share of the way from the smallest to the largest.
func (s *sprite) paste(backdrop frame.Frame, share float64, rng *rand.Rand) (frame.Frame, pom.Pose) {
	size := smallestCopy * math.Pow(largestCopy/smallestCopy, share)
	side := int(2 * (s.reach + 2) * size)
	f := frame.New(side, side)
	pose := pom.Pose{At: complex(float64(side)/2, float64(side)/2), Axis: cmplx.Rect(size, 7*rng.Float64())}
	stretch, roll, gain := math.Exp(stretchSpread*rng.NormFloat64()), rollSpread*rng.NormFloat64(), math.Exp(0.12*rng.NormFloat64())
	var light [frame.Channels]float32
	for c := range light {
		light[c] = float32(gain * math.Exp(0.03*rng.NormFloat64()))
	}
	left, top, inverse := rng.IntN(backdrop.Width), rng.IntN(backdrop.Height), pose.Inverse()
	for y := range side {
		row := backdrop.Row(mirrored(top+y, backdrop.Height))
		for x := range side {
			out, behind := f.At(x, y), (*[frame.Channels]byte)(row[frame.Channels*mirrored(left+x, backdrop.Width):])
			u := inverse.Place(complex(float64(x)+0.5, float64(y)+0.5))
			across := real(u) * stretch / s.halfWidth
			colour, alpha := s.at(complex((across+roll*max(1-across*across, 0))*s.halfWidth, imag(u)))
			if *out = *behind; alpha > 0 {
				for c := range out {
					out[c] = toByte(float64(colour[c]*light[c] + (1-alpha)*float32(behind[c])))
				}
			}
		}
	}
	return f, pose
}

// mirrored folds an index back and forth over a length.
func mirrored(i, length int) int {
	i %= 2 * length
	return min(i, 2*length-1-i)
}

func (l *Learner) fromViews(views []Picture) []Aspect {
	aspects := make([]Aspect, len(views))
	l.each(len(views), func(w *worker, i int) {
		if l.ctx.Err() == nil && slices.Max(views[i].Alpha) >= opaque {
			s := newSprite(views[i])
			aspects[i] = Aspect{l.fromView(w, s, seeded(i)), portray(s.Frame, s.pose)}
		}
	})
	return aspects
}

// opaque is the least alpha of an object's pixel.
const opaque = 128

// fromView learns an aspect from copies of one view on clutter, where its pose is known.
func (l *Learner) fromView(w *worker, s *sprite, rng *rand.Rand) pom.Aspect {
	places, inner := s.places()
	mean, examples := make([]simd.Cell, len(places)), make([]example, copies)
	for i := range examples {
		f, pose := s.paste(l.empty[rng.IntN(len(l.empty))].source.Frame, float64(i)/(copies-1), rng)
		examples[i] = l.scanExample(w, f, pose, func(u complex128) bool { _, alpha := s.at(u); return alpha > 0.5 })
		addCells(mean, w.checker.Window(&w.scene.Pyramid, pose, places), 1.0/copies)
	}
	a := pom.Aspect{Views: []string{s.Name}, Parts: l.grow(w, examples, &particular, 0, rng), Outline: s.outline}
	a.Size = float32(s.pose.Size() * s.Scale)
	a.Template = newWindow(places, l.background.Cell, l.texture, &particular).template(mean)
	addCells(a.Template.Weights, a.Template.Weights, viewWorth-1)
	a.Template.Look, a.Template.Bias = mean[:inner], viewWorth*a.Template.Bias-viewChance
	a.Template.Bias -= max(w.stripeScore(&a.Template, mean)-mostStripeScore, 0)
	return a
}

// stripeScore returns a template's best score on its own mean window, smeared into stripes. Real scenes are
// full of stripes and bare patches, which pass for an object that is long or plain.
func (w *worker) stripeScore(t *pom.Template, mean []simd.Cell) float32 {
	const directions = 24
	best, smeared := float32(pom.NoScore), make([]simd.Cell, len(mean))
	for direction := range directions {
		across := cmplx.Rect(1, math.Pi*float64(direction)/directions)
		for i, u := range t.Places {
			var stripe []int
			for j, v := range t.Places {
				if math.Abs(real((u.Complex()-v.Complex())*across)) < 0.5 {
					stripe = append(stripe, j)
				}
			}
			smeared[i] = simd.Cell{}
			for _, j := range stripe {
				addCells(smeared[i:i+1], mean[j:j+1], 1/float32(len(stripe)))
			}
		}
		best = max(best, w.checker.ScoreWindow(t, smeared))
	}
	return best
}
