package track

import (
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/infer"
)

// witnesses is how many objects must move alike to show how far the belt went.
const witnesses = 2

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
	most := t.support(sightings, func(tr *track) frame.Point { return tr.offset })
	var best, predicted frame.Point
	found := false
	for _, tr := range t.tracks {
		for i := 0; i < len(sightings) && (most < riders || found); i++ {
			s := &sightings[i]
			shift := sub(s.Centre, tr.last.Centre)
			if !t.rides(tr) || !tr.twin(s) || !onCourse(shift, t.course(tr), placeRadius*tr.span) {
				continue
			}
			votes := t.support(sightings, func(*track) frame.Point { return shift })
			// Evenly spaced twins fit several shifts, and the clock then chooses.
			if votes > most || (found && votes == most && length(sub(shift, tr.offset)) < length(sub(best, predicted))) {
				most, best, predicted, found = votes, shift, tr.offset, true
			}
		}
	}
	for _, tr := range t.tracks {
		if tr.inPlace(tr.lastAt) && (tr.established() || !tr.enteredCut) && (!t.jolted() || !t.onBelt(tr)) {
			continue
		}
		tr.carried = most >= witnesses && tr.was == seen
		if found && tr.was == seen {
			tr.offset = best
		} else if found {
			tr.offset = add(tr.offset, sub(best, predicted))
		}
	}
	if t.jolted() {
		t.verify(sightings, riders, most)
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

// support counts the riders that have a twin where shift puts them.
func (t *Tracker) support(sightings []infer.Sighting, shift func(*track) frame.Point) (votes int) {
	for _, tr := range t.tracks {
		if !t.rides(tr) {
			continue
		}
		at := add(tr.last.Centre, shift(tr))
		for i := range sightings {
			if s := &sightings[i]; length(sub(s.Centre, at)) <= placeRadius*tr.span && tr.twin(s) {
				votes++
				break
			}
		}
	}
	return votes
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
