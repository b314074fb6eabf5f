package track

import (
	"turnsight/frame"
	"turnsight/infer"
)

// votesPerMisfit lets one object in five be hidden or changed in a scene that is otherwise known again.
const votesPerMisfit = 4

// jolted reports whether this frame follows a pause too closely to trust its date.
func (t *Tracker) jolted() bool { return t.clock.doubted > 0 }

// verify lets the tracks on the belt go if the scene after a jolt is another
// one. They would take the parts that are now in their places, and mix their evidence.
func (t *Tracker) verify(sightings []infer.Sighting, riders, votes int) {
	misfits := 0
	for _, tr := range t.tracks {
		if t.rides(tr) && !tr.last.Cut && t.wholeIn(tr.expected()) && !tr.likeness(sightings) {
			misfits++
		}
	}
	if riders >= witnesses && votes < votesPerMisfit*misfits {
		t.suspend(t.onBelt, false)
		return
	}
	for _, tr := range t.tracks {
		switch {
		case !t.onBelt(tr):
		case votes > 0 || riders >= witnesses:
			tr.carried = true
		case tr.established():
			tr.was = missing // so it may have been swapped
		}
	}
}

func (t *Tracker) wholeIn(b frame.Box) bool { return share(b.Grow(1), t.now.Bounds()) == 1 }

// likeness reports whether anything where the object should be could be it, turned.
func (tr *track) likeness(sightings []infer.Sighting) bool {
	for i := range sightings {
		s := &sightings[i]
		if length(sub(middle(s.Box), middle(tr.expected()))) <= reach*tr.span && !tr.renamed(s) && colourChange(s, &tr.last) < abruptness*colourJump {
			return true
		}
	}
	return false
}

// suspend ends the tracks that cannot be followed through a blind span, and keeps traces of the decided ones.
// With closeAll the others are decided too.
func (t *Tracker) suspend(lost func(*track) bool, closeAll bool) {
	t.blind = t.frames > 0 || t.blind
	for _, tr := range t.tracks {
		if tr.over = lost(tr); tr.over || closeAll {
			t.close(tr)
		}
	}
	for _, tr := range t.tracks {
		if tr.over && tr.decided {
			t.traces = append(t.traces, t.trace(tr))
		}
	}
	t.retire(func(*track) bool { return false })
}
