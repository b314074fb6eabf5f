package track_test

import (
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/track"
)

const (
	width, height = 320, 240
	period        = time.Second / 30
)

type colour = [frame.Channels]byte

var (
	red, blue = colour{30, 30, 200}, colour{200, 60, 30}
	skin      = colour{120, 150, 210}
)

// thing is a painted box. One with no class is a stranger.
type thing struct {
	box    frame.Box
	colour colour
	class  string
	// unmasked is painted and not found; unpainted is found and not painted.
	unmasked, unpainted bool
}

func part(class string, c colour, x, y int) thing {
	return thing{box: frame.Box{X: x, Y: y, W: 40, H: 30}, colour: c, class: class}
}

// film plays scripted frames to a tracker and keeps what it decides.
type film struct {
	*track.Tracker
	picture   frame.Frame
	sightings []infer.Sighting
	decisions []track.Decision
	decidedAt []int
	// clutter has things found as a model for clutter finds them.
	clutter bool
}

func newFilm(options track.Options) *film {
	return &film{Tracker: track.New(options), picture: frame.New(width, height)}
}

// play shows n frames; script gets the frame's number among them.
func (f *film) play(n int, script func(i int) []thing) {
	for i := range n {
		f.draw(script(i))
		f.keep(f.Update(f.picture, f.sightings))
		f.picture.Index++
		f.picture.Time = f.picture.Time.Add(period)
	}
}

func (f *film) hold(n int, things ...thing) { f.play(n, func(int) []thing { return things }) }

func (f *film) keep(decisions []track.Decision) {
	for _, d := range decisions {
		f.decisions, f.decidedAt = append(f.decisions, d), append(f.decidedAt, f.picture.Index)
	}
}

// end flushes, and returns each decision's class, or "?" and its reason.
func (f *film) end() []string {
	f.keep(f.Flush())
	var names []string
	for _, d := range f.decisions {
		if d.Known() {
			names = append(names, d.Nearest)
		} else {
			names = append(names, "?"+string(d.Reason))
		}
	}
	return names
}

// draw paints things and finds them as a segmenter would: those that touch are one stranger.
func (f *film) draw(things []thing) {
	clear(f.picture.Pix)
	f.sightings = f.sightings[:0]
	for _, th := range things {
		b := th.box.Intersect(f.picture.Bounds())
		for i := 0; i < b.Area() && !th.unpainted; i++ {
			*f.picture.At(b.X+i%b.W, b.Y+i/b.W) = th.colour
		}
		if b.Area() == 0 || th.unmasked {
			continue
		}
		s := infer.Sighting{Box: b, Area: b.Area(), Colour: [3]float32{float32(th.colour[0]), float32(th.colour[1]), float32(th.colour[2])}}
		s.Answer = infer.Answer{Nearest: th.class, Confidence: 1, Novelty: 0.1}
		for i := len(f.sightings) - 1; i >= 0; i-- {
			if other := f.sightings[i]; other.Box.Grow(1).Intersect(s.Box).Area() > 0 {
				for c := range s.Colour {
					s.Colour[c] += (other.Colour[c] - s.Colour[c]) * float32(other.Area) / float32(other.Area+s.Area)
				}
				s.Area += other.Area - other.Box.Intersect(s.Box).Area()
				s.Box, s.Nearest = s.Box.Union(other.Box), ""
				f.sightings = slices.Delete(f.sightings, i, i+1)
			}
		}
		if s.Nearest == "" {
			s.Answer = infer.Answer{Nearest: "nut", Confidence: 0.6, Novelty: 3}
		}
		s.Centre = frame.Point{X: float64(s.Box.X) + float64(s.Box.W)/2, Y: float64(s.Box.Y) + float64(s.Box.H)/2}
		s.Edges = s.Box.Touching(f.picture.Bounds())
		s.Cut = s.Edges != 0 && s.Box.W < width // as in a close-up
		if f.clutter {
			s.Aspect, s.Cut = 1, false
		}
		f.sightings = append(f.sightings, s)
	}
	slices.SortStableFunc(f.sightings, func(a, b infer.Sighting) int { return b.Area - a.Area })
}
