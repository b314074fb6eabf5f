package track

import (
	"math"
	"time"

	"turnsight/frame"
	"turnsight/infer"
)

const (
	// steadyFrames is the fewest sightings that show a speed and then confirm it.
	steadyFrames = 3
	// placeRadius, in object sizes, allows for the wobble of a part that is off a turntable's axis.
	placeRadius = 0.25
	// settleTime is how long an object stays in its place before it counts as standing.
	// It is about as long as a person waits for an answer without wondering.
	settleTime = time.Second
	// flutterArea is a log ratio of areas: more than a pixel of outline is to an object of 40 pixels across.
	flutterArea = 0.1
	// leastTurns is how many changes of its picture tell turning from a passing shadow.
	leastTurns = 3
	// roundAspect is the most that a round part's box is longer than wide, seen at up to 48 degrees of slant.
	roundAspect = 1.5
)

// state is what one frame showed of a track.
type state uint8

const (
	missing state = iota
	seen          // as one sighting of its own
	covered       // inside a larger sighting: it touches a neighbour, or a hand is on it
	split         // as several pieces
)

// track is one object's history.
type track struct {
	id int
	// replaces is the track in whose place this one appeared.
	replaces int
	// counted is the class under which this object, or one of its colour that it replaces, has been decided.
	counted string

	// Set by match for the current frame.
	state, was state
	sighting   *infer.Sighting // its own, or the one that covers it
	crowded    bool            // its sighting covers another track too
	carried    bool            // others confirm its offset
	over       bool

	last     infer.Sighting // the latest sighting of its own
	lastAt   time.Time
	elapsed  float64     // seconds since then, by the clock of the scene
	seenAt   time.Time   // when it was last anything but missing
	offset   frame.Point // how far it should have gone since last
	velocity frame.Point
	span     float64       // the largest size that it has had whole, or its size now
	pace     [cues]float64 // the largest recent jumps
	stir     float64       // the largest recent change of its picture while it stayed in place
	growth   float64       // the log ratio of its last two whole areas
	flutters int           // whole sightings whose area neither stayed nor went on as it was going
	swatch   swatch
	hits     int
	missed   int

	origin     frame.Point // where it was first seen
	firstArea  int
	unseen     frame.Point // how far it has jumped in pauses
	everWhole  bool
	enteredCut bool
	bornAt     time.Time
	place      frame.Point // where it has been since placedAt
	placedAt   time.Time
	travelled  bool // it has left its first place
	afterGap   bool // it was there when the picture came back
	boarded    bool // a belt may have brought it: it came from the edge, or while nothing was seen
	halted     bool // it may be where a belt left it during a gap
	apart      bool // it has been clear of all others, so it is no piece of one

	turning     turning
	whole, edge infer.Evidence // from whole views, and from cut ones in one place
	wholeHits   int
	newViewAt   time.Time
	record      Decision // all but the answer
	decided     bool
}

func (tr *track) reset(id int, s *infer.Sighting, now time.Time, velocity frame.Point) {
	*tr = track{
		id: id, state: seen, sighting: s, last: *s, lastAt: now, velocity: velocity,
		origin: s.Centre, firstArea: s.Area, enteredCut: s.Cut, bornAt: now, place: middle(s.Box), placedAt: now,
		whole: tr.whole, edge: tr.edge,
	}
	tr.forget()
}

// forget drops the evidence.
func (tr *track) forget() {
	tr.whole.Reset()
	tr.edge.Reset()
}

func (tr *track) expected() frame.Box { return moved(tr.last.Box, tr.offset) }

func (tr *track) established() bool { return tr.hits >= steadyFrames }

// inPlace reports whether the object stands or turns, as opposed to travelling.
func (tr *track) inPlace(now time.Time) bool {
	return !tr.travelled || now.Sub(tr.placedAt) >= settleTime || !tr.moving()
}

// moving reports whether the object's velocity would take it out of its place.
func (tr *track) moving() bool {
	return length(tr.velocity)*settleTime.Seconds() >= placeRadius*size(tr.last.Box)
}

// staysAtEdge reports whether cut views are all there will be, and are good enough.
func (tr *track) staysAtEdge() bool { return tr.turningAtEdge() || tr.roundAtEdge() }

// roundAtEdge reports whether the object may be turning without showing it. Unlike a part that has
// stopped halfway in, it was never seen to arrive. A long one is left out: its end may pass for a shorter part.
func (tr *track) roundAtEdge() bool {
	b := tr.last.Box
	arrived := tr.travelled || tr.halted || math.Log(float64(tr.last.Area)/float64(tr.firstArea)) > steadyArea
	return !arrived && size(b) <= roundAspect*float64(min(b.W, b.H)) && tr.lastAt.Sub(tr.placedAt) >= settleTime && tr.edge.Sure()
}

// turningAtEdge reports whether the object shows that it turns in place. A hand
// is never known, and a part that has stopped halfway in does not change.
func (tr *track) turningAtEdge() bool {
	return tr.turning.turns >= leastTurns && tr.edge.Views() > 0 && tr.lastAt.Sub(tr.placedAt) >= settleTime && tr.edge.Answer().Known()
}

func (tr *track) predict(elapsed float64, hold time.Duration) {
	tr.was, tr.state, tr.sighting, tr.crowded, tr.carried = tr.state, missing, nil, false, false
	if elapsed > hold.Seconds() && tr.inPlace(tr.lastAt) {
		tr.velocity = frame.Point{} // or jitter would carry it away during an outage
	}
	tr.offset, tr.elapsed = add(tr.offset, scale(tr.velocity, elapsed)), tr.elapsed+elapsed
}

// rescale carries the track over to a picture of another size.
func (tr *track) rescale(kx, ky float64) {
	for _, p := range [...]*frame.Point{&tr.last.Centre, &tr.offset, &tr.velocity, &tr.origin, &tr.place} {
		p.X, p.Y = p.X*kx, p.Y*ky
	}
	times := func(n int, k float64) int { return int(math.Round(float64(n) * k)) }
	b := tr.last.Box
	tr.last.Box = frame.Box{X: times(b.X, kx), Y: times(b.Y, ky), W: max(times(b.W, kx), 1), H: max(times(b.H, ky), 1)}
	tr.span, tr.firstArea = tr.span*kx, max(times(tr.firstArea, kx*ky), 1)
	tr.last.Area = max(times(tr.last.Area, kx*ky), 1)
}

// follow moves the track to a sighting of its own.
func (tr *track) follow(f frame.Frame, s *infer.Sighting, period float64) {
	if elapsed := tr.elapsed; elapsed > 0 {
		step := sub(s.Centre, tr.last.Centre)
		if edges := s.Edges | tr.last.Edges; edges != 0 || areaChange(s, &tr.last) > steadyArea {
			step = travel(tr.last.Box, s.Box, edges, tr.offset)
		}
		// The old velocity weighs as much as one usual frame: a belt that stops is followed
		// within a few frames, and two frames that arrive together do not make a leap of it.
		memory := period
		if tr.hits == 1 {
			memory = max(period-elapsed, 0)
		}
		tr.velocity = scale(add(scale(tr.velocity, memory), step), 1/(memory+elapsed))
	}
	for cue, jump := range jumps(s, &tr.last) {
		tr.pace[cue] = max(paceDecay*tr.pace[cue], jump)
	}
	if tr.stir *= paceDecay; tr.hits > 0 && tr.inPlace(f.Time) {
		tr.stir = max(tr.stir, tr.swatch.change(f, tr.expected()))
	}
	if tr.hits > 0 && !s.Cut && !tr.last.Cut {
		growth := math.Log(float64(s.Area) / float64(tr.last.Area))
		if min(math.Abs(growth), math.Abs(growth-tr.growth)) > flutterArea {
			tr.flutters++
		}
		tr.growth = growth
	}
	if here := middle(s.Box); length(sub(here, tr.place)) > placeRadius*size(s.Box) {
		tr.place, tr.placedAt, tr.travelled = here, f.Time, true
		tr.edge.Reset()
		tr.turning = turning{}
	}
	tr.last, tr.lastAt, tr.seenAt, tr.offset, tr.elapsed, tr.missed = *s, f.Time, f.Time, frame.Point{}, 0, 0
	if s.Edges != 0 && tr.travelled && !inClutter(s) {
		// A long part that passes fills the picture as a close-up does, and is cut all the same.
		spans := s.Edges&(frame.Left|frame.Right) == frame.Left|frame.Right || s.Edges&(frame.Top|frame.Bottom) == frame.Top|frame.Bottom
		tr.last.Cut = s.Cut || !tr.inPlace(f.Time) || (spans && !tr.everWhole)
	}
	tr.everWhole = tr.everWhole || !tr.last.Cut
	if tr.last.Cut {
		tr.turning.watch(f, s)
	}
	if !tr.everWhole {
		tr.span = 0
	}
	tr.span = max(tr.span, size(s.Box))
	tr.swatch.take(f, s.Box)
	tr.hits++
}

// gather adds this frame's sighting to the evidence.
func (tr *track) gather(now frame.Frame, model string) {
	s := &tr.last
	leaving := inClutter(s) && s.Edges != 0 && tr.record.Edges == 0 && tr.steady()
	if (tr.crowded && tr.steady()) || (s.Cut && tr.whole.Views() > 0) || leaving {
		return
	}
	if tr.record.Model != model {
		tr.forget()
	}
	tr.record = Decision{Object: Object{Sighting: *s, Track: tr.id, Velocity: tr.velocity}, Frame: now, Model: model}
	evidence := &tr.edge
	if !s.Cut {
		evidence = &tr.whole
		tr.wholeHits++
	}
	if !tr.decided && evidence.Add(s) {
		tr.newViewAt = now.Time
	}
}
