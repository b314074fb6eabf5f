package track

import (
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/infer"
)

const (
	// witnesses is how many objects must move alike to show how far the belt went.
	witnesses = 2
	// changeNoise is about a pixel in the place of an object 80 pixels across.
	changeNoise = 0.05
)

// register corrects the predictions when the whole scene has moved otherwise
// than the clock says. A network delivers frames late and then in a burst, so
// their dates can be wrong by more than the distance between two parts.
func (t *Tracker) register(sightings []infer.Sighting) {
	riders := 0
	for _, tr := range t.tracks {
		if t.rides(tr) && !tr.last.Cut {
			riders++
		}
	}
	leader := t.support(sightings, func(tr *track) frame.Point { return tr.offset })
	var best, predicted frame.Point
	found := false
	for _, tr := range t.tracks {
		for i := 0; i < len(sightings) && (leader.votes < riders || found); i++ {
			s := &sightings[i]
			shift := sub(s.Centre, tr.last.Centre)
			if !t.rides(tr) || !tr.twin(s) || !onCourse(shift, t.course(tr), placeRadius*tr.span) {
				continue
			}
			rival := t.support(sightings, func(*track) frame.Point { return shift })
			if rival.beats(leader, found && length(sub(shift, tr.offset)) < length(sub(best, predicted))) {
				leader, best, predicted, found = rival, shift, tr.offset, true
			}
		}
	}
	for _, tr := range t.tracks {
		if tr.inPlace(tr.lastAt) && (tr.established() || !tr.enteredCut) && (!t.jolted() || !t.onBelt(tr)) {
			continue
		}
		tr.carried = leader.votes >= witnesses && tr.was == seen
		if found && tr.was == seen {
			tr.offset = best
		} else if found {
			tr.offset = add(tr.offset, sub(best, predicted))
		}
	}
	if t.jolted() {
		t.verify(sightings, riders, leader.votes)
	}
}

// rides reports whether the object was seen travelling in the last frame, or on a belt that may have started since.
func (t *Tracker) rides(tr *track) bool {
	return tr.was == seen && ((tr.hits > 1 && !tr.inPlace(tr.lastAt)) || (t.jolted() && t.onBelt(tr)))
}

// course returns the velocity at which the object goes, or would if the belt ran.
func (t *Tracker) course(tr *track) frame.Point {
	if t.onBelt(tr) && (tr.inPlace(tr.lastAt) || !tr.established()) && t.cruise != (frame.Point{}) {
		return scale(t.cruise, float64(t.now.Width))
	}
	return tr.velocity
}

// twin reports whether s looks just as the object last did.
func (tr *track) twin(s *infer.Sighting) bool {
	changes := jumps(s, &tr.last)
	return !s.Cut && !tr.last.Cut && slices.Max(changes[:]) < 1 && !tr.renamed(s)
}

// fit is how well a shift of the riders explains a frame.
type fit struct {
	// votes counts those that have a twin there, and absent those that would be in view and have none.
	votes, absent int
	// change is how much the twins differ in area or place, on average, where 1 is the most allowed.
	// Colour is left out, as the light changes along a belt.
	change float64
}

// beats reports whether f is the likelier shift. Evenly spaced twins fit several, and a shorter one always has more
// votes, as fewer have left. Their slight differences then choose, or else the clock.
func (f fit) beats(other fit, nearerTheClock bool) bool {
	fewer, more := min(f.votes, other.votes), max(f.votes, other.votes)
	if f.absent+other.absent > 0 || fewer <= witnesses || more > fewer+1 { // a few fit closely by chance
		return f.votes > other.votes || (f.votes == other.votes && nearerTheClock)
	}
	if math.Abs(f.change-other.change) > changeNoise {
		return f.change < other.change
	}
	return nearerTheClock
}

// support looks for each rider where shift puts it.
func (t *Tracker) support(sightings []infer.Sighting, shift func(*track) frame.Point) (f fit) {
	for _, tr := range t.tracks {
		if !t.rides(tr) {
			continue
		}
		at := add(tr.last.Centre, shift(tr))
		i := 0
		for i < len(sightings) && (length(sub(sightings[i].Centre, at)) > placeRadius*tr.span || !tr.twin(&sightings[i])) {
			i++
		}
		if i < len(sightings) {
			s := &sightings[i]
			change := max(areaChange(s, &tr.last)/areaJump, length(sub(s.Centre, at))/(placeRadius*tr.span))
			f.votes++
			f.change += (change - f.change) / float64(f.votes)
		} else if !tr.last.Cut && t.wholeIn(moved(tr.last.Box, shift(tr))) {
			f.absent++
		}
	}
	return f
}

// headingDoubt is the slope by which a direction from a few frames may be wrong: half a pixel in a step of five.
const headingDoubt = 0.1

// onCourse reports whether way goes in the direction of velocity, give or take slack.
func onCourse(way, velocity frame.Point, slack float64) bool {
	forward := along(way, velocity)
	aside := math.Sqrt(max(dot(way, way)-forward*forward, 0))
	return forward >= -slack && aside <= slack+headingDoubt*math.Abs(forward)
}

// onBelt reports whether an object goes with the flow. One that has just come has had no time to show it.
func (t *Tracker) onBelt(tr *track) bool {
	return tr.travelled || (tr.boarded && t.cruise != frame.Point{})
}

// queue moves each object on the belt in front of the older ones that are behind it.
func (t *Tracker) queue() {
	progress := func(tr *track) float64 {
		if tr.state == missing && tr.everWhole && tr.last.Cut {
			return math.Inf(1) // it has left
		}
		return dot(middle(tr.expected()), t.cruise)
	}
	for i, a := range t.tracks {
		for j := i + 1; j < len(t.tracks) && t.onBelt(a); j++ {
			if b := t.tracks[j]; t.onBelt(b) && progress(b) > progress(a) {
				t.tracks[i], t.tracks[j], a = b, a, b
			}
		}
	}
}
