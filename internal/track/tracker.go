// Package track follows objects from frame to frame and decides each exactly once.
//
// Which sighting belongs to which object is worked out from place, size and
// colour, so the count does not depend on what the model was taught.
package track

import (
	"math"
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/infer"
)

// DefaultHold outlasts a passing arm or a flash of glare, and is less than a
// person needs to take one part away and put down its twin.
const DefaultHold = time.Second

// ClutterHold is the hold for a model for clutter, which loses an object in plain view whenever that shows
// a side or lies on a backdrop that it finds hard. It is about half a turn of an object in the hand.
const ClutterHold = 5 * time.Second

// cruiseGain averages the belt's velocity over about one object's length.
const cruiseGain = 0.25

// Options say where and when objects are decided.
type Options struct {
	// Regions limits decisions to objects whose centre enters one of these boxes. Empty means everywhere.
	Regions []frame.Box
	// Line, if set, holds each decision back until the object's centre crosses it.
	Line Line
	// Hold is how long an object may be out of sight and remain the same object. Zero means DefaultHold.
	Hold time.Duration
}

// Object is a sighting and the track that it belongs to. The pieces of a split
// object share a track.
type Object struct {
	// Sighting's Answer allows for the object being cut.
	infer.Sighting
	// Track counts from 1. Flickers use up numbers, so decisions skip some.
	Track int
	// Velocity is in pixels a second.
	Velocity frame.Point
	// Outside says that its centre is in none of the regions.
	Outside bool
}

// Decision is the last word on one object. Its Answer is from all views, and
// the rest from the latest frame that showed the object whole.
type Decision struct {
	Object
	// Views is the number of distinct views behind the answer.
	Views int
	// Frame is that latest frame, without its pixels.
	Frame frame.Frame
	// Model is what SetModel was last given before that frame.
	Model string
	// AfterGap says that the object was in view when the picture came back, and fits no Trace.
	AfterGap bool
}

// Tracker holds the objects in view. The slices that it returns are valid until
// its next Update, and it allocates only when it sees more than it has before.
type Tracker struct {
	options Options
	model   string

	tracks, spare []*track // in the belt's order, or else oldest first
	lastID        int
	frames        int
	now           frame.Frame // without pixels
	clock         clock
	flow          frame.Point // pixels a second at which the scene moves
	cruise        frame.Point // picture widths a second at which the belt runs when it does, or zero if nothing has travelled

	traces       []Trace // of decided objects that have not been seen since a blind span
	blind        bool    // no frame has come since that span
	resumedAt    time.Time
	resumedFrame int // the first after it, or 0 once the traces are dropped

	owners    []*track // of each sighting of this frame
	pairs     []pair
	objects   []Object
	decisions []Decision
}

// New returns a tracker that has seen nothing.
func New(options Options) *Tracker {
	t := &Tracker{}
	t.SetOptions(options)
	return t
}

// SetOptions changes the options and keeps the tracks.
func (t *Tracker) SetOptions(options Options) {
	if options.Hold == 0 {
		options.Hold = DefaultHold
	}
	t.options = options
}

// SetModel says which model the next sightings come from. An undecided object
// starts its evidence afresh at its next whole view; one that is already
// leaving is decided from what the old model saw.
func (t *Tracker) SetModel(name string) { t.model = name }

// Update takes in the sightings of one frame, largest first, and returns the
// decisions that it completes, in the order of the objects.
func (t *Tracker) Update(f frame.Frame, sightings []infer.Sighting) []Decision {
	t.decisions = t.decisions[:0]
	t.advance(f)
	t.register(sightings)
	t.match(f, sightings)
	t.observe(f, sightings)
	t.markAfterGap()
	t.queue()
	t.recall()
	t.retire(t.gone)
	t.decideDue()
	return t.decisions
}

// Objects returns the last frame's sightings, in their order.
func (t *Tracker) Objects() []Object { return t.objects }

// OpenSince returns when the oldest undecided object appeared, or else the time of the last frame.
func (t *Tracker) OpenSince() time.Time {
	since := t.now.Time
	for _, tr := range t.tracks {
		fixture := !tr.everWhole && t.now.Time.Sub(tr.placedAt) > longestWait
		if !tr.decided && tr.record.Track != 0 && !fixture && tr.bornAt.Before(since) {
			since = tr.bornAt
		}
	}
	return since
}

// Crossing returns how long an object takes to cross the picture when the belt runs.
func (t *Tracker) Crossing() time.Duration {
	perSecond := max(math.Abs(t.cruise.X), math.Abs(t.cruise.Y)*float64(t.now.Width)/float64(max(t.now.Height, 1)))
	return time.Duration(float64(time.Second) / max(perSecond, 1/longestWait.Seconds()))
}

// Flush decides every open track, because the source has ended or the camera
// is down. The objects are remembered, so that they are not counted again if
// the picture returns.
func (t *Tracker) Flush() []Decision {
	t.decisions = t.decisions[:0]
	t.suspend(func(tr *track) bool {
		return !tr.inPlace(t.now.Time) || (t.onBelt(tr) && !tr.travelled && tr.moving()) || !tr.established()
	}, true)
	return t.decisions
}

// advance moves every track to where it should be in f.
func (t *Tracker) advance(f frame.Frame) {
	elapsed := t.clock.tick(t.now, f, t.blind || t.frames == 0)
	for _, tr := range t.tracks {
		if f.Width != t.now.Width || f.Height != t.now.Height {
			tr.rescale(float64(f.Width)/float64(t.now.Width), float64(f.Height)/float64(t.now.Height))
		}
		tr.predict(elapsed, t.options.Hold)
	}
	f.Pix, f.Alpha = nil, nil
	t.now = f
	t.frames++
}

// observe updates each track from the sighting that match gave it.
func (t *Tracker) observe(f frame.Frame, sightings []infer.Sighting) {
	var flow frame.Point
	movers := 0.0
	for _, tr := range t.tracks {
		switch tr.state {
		case seen:
			if t.jolted() {
				tr.unseen = add(tr.unseen, sub(tr.sighting.Centre, tr.last.Centre))
			}
			tr.follow(f, tr.sighting, t.clock.period)
			if t.inRegions(tr.sighting) {
				tr.gather(t.now, t.model)
			}
			if tr.established() {
				flow = add(flow, tr.velocity)
				movers++
				t.learnCruise(tr)
			}
		case missing:
			if tr.missed++; tr.overlooked(f) {
				tr.seenAt, tr.offset, tr.velocity = f.Time, frame.Point{}, frame.Point{}
			}
		case covered, split:
			tr.missed, tr.seenAt = 0, f.Time
		}
	}
	if movers > 0 {
		t.flow = scale(flow, 1/movers)
	}

	t.objects = t.objects[:0]
	for i := range sightings {
		s, tr := &sightings[i], t.owners[i]
		object := Object{Sighting: *s, Track: tr.id, Velocity: tr.velocity, Outside: !t.inRegions(s)}
		object.Cut = s.Cut || (tr.state == seen && tr.sighting == s && tr.last.Cut)
		if !tr.turningAtEdge() {
			object.Answer = object.Alone()
		}
		t.objects = append(t.objects, object)
	}
}

// learnCruise takes the belt's velocity from an object that has just left a place, which jitter never does.
func (t *Tracker) learnCruise(tr *track) {
	if !tr.placedAt.Equal(t.now.Time) || tr.last.Cut || !tr.travelled {
		return
	}
	velocity := scale(tr.velocity, 1/float64(t.now.Width))
	if t.cruise == (frame.Point{}) {
		t.cruise = velocity
	} else if !t.jolted() {
		t.cruise = add(t.cruise, scale(sub(velocity, t.cruise), cruiseGain))
	}
}

func (t *Tracker) inRegions(s *infer.Sighting) bool {
	return len(t.options.Regions) == 0 ||
		slices.ContainsFunc(t.options.Regions, func(b frame.Box) bool { return b.Contains(s.Centre) })
}

// begin opens a track for a sighting that no other explains.
func (t *Tracker) begin(s *infer.Sighting) *track {
	if len(t.spare) == 0 {
		t.spare = append(t.spare, new(track))
	}
	tr := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	t.lastID++
	tr.reset(t.lastID, s, t.now.Time, t.flow)
	t.tracks = append(t.tracks, tr)
	return tr
}

// retire closes and forgets the tracks that are over.
func (t *Tracker) retire(over func(*track) bool) {
	for _, tr := range t.tracks {
		tr.over = tr.over || over(tr)
	}
	for _, tr := range t.tracks {
		if tr.over {
			t.close(tr)
			t.spare = append(t.spare, tr)
		}
	}
	t.tracks = slices.DeleteFunc(t.tracks, func(tr *track) bool { return tr.over })
}
