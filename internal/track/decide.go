package track

import (
	"math"
	"slices"
	"time"

	"turnsight/infer"
)

const (
	// swapFrames is how long a new look must last to be a new object. Dropouts
	// of a mask and damaged video frames mostly last one to three.
	swapFrames = 5
	// throughShare is how much of the picture's width or height an object crosses
	// to have travelled through. The centre of an arm that reaches in cannot pass halfway.
	throughShare = 0.5
	// longestWait bounds the wait for an object in place that keeps showing new
	// views. Turntables take about this long for a turn.
	longestWait = 30 * time.Second
	// flutterShare of its sightings may flutter before something is taken for a scuff
	// or a glint, which is barely told from the backdrop and so never has one outline.
	flutterShare = 0.25
	// glintTime is how long something unknown that appears and vanishes in
	// mid-picture must last to be an object, and not a glint on the belt.
	glintTime = 500 * time.Millisecond
)

// gone reports whether a track has left, been replaced, or been missing too long.
func (t *Tracker) gone(tr *track) bool {
	if tr.state != missing {
		return false
	}
	at, moves := tr.expected(), !tr.inPlace(tr.lastAt)
	if !moves && tr.last.Cut && t.onBelt(tr) { // it stood at the edge, and the belt may have started
		at, moves = moved(tr.last.Box, scale(t.flow, tr.elapsed)), true
	}
	left := moves && share(at, within(t.now.Bounds(), tr.last.Box, tr.last.Edges)) < insideShare
	expired := tr.missed >= steadyFrames && (!tr.established() || t.now.Time.Sub(tr.seenAt) > t.options.Hold)
	replaced := slices.ContainsFunc(t.tracks, func(next *track) bool {
		return next.replaces == tr.id && next.steady()
	})
	sliver := tr.hits == 1 && tr.last.Cut // the next part to enter would pass for it
	return left || expired || replaced || sliver
}

// steady reports whether the object has been seen well enough not to be a flicker.
func (tr *track) steady() bool {
	if tr.replaces != 0 {
		return tr.wholeHits >= swapFrames || tr.staysAtEdge()
	}
	return tr.wholeHits >= steadyFrames || tr.staysAtEdge()
}

// solid reports whether the object has a definite outline, or a name that vouches for it.
func (tr *track) solid() bool {
	return inClutter(&tr.last) || float64(tr.flutters) <= flutterShare*float64(tr.wholeHits) || tr.evidence().Sure()
}

func (tr *track) evidence() *infer.Evidence {
	if tr.whole.Views() > 0 {
		return &tr.whole
	}
	return &tr.edge
}

// decideDue decides the objects whose time has come.
func (t *Tracker) decideDue() {
	for _, tr := range t.tracks {
		if t.due(tr) {
			t.decideInTurn(tr)
		} else if inClutter(&tr.last) && t.options.Line == (Line{}) && t.now.Time.Sub(tr.lastAt) > DefaultHold {
			t.close(tr) // Its track is kept for longer, but its decision should not wait for that.
		}
	}
}

// decideInTurn takes the doubtful objects ahead on a belt along, so that decisions keep the order of the parts.
func (t *Tracker) decideInTurn(tr *track) {
	if t.onBelt(tr) {
		for _, ahead := range t.tracks[:slices.Index(t.tracks, tr)] {
			seenEnough := ahead.steady() || (ahead.established() && ahead.wholeHits > 0 && (ahead.replaces == 0 || ahead.boarded))
			if !ahead.decided && seenEnough && (ahead.solid() || ahead.enteredCut) && t.onBelt(ahead) && (t.blind || t.pastLine(ahead)) {
				t.decide(ahead)
			}
		}
	}
	t.decide(tr)
}

// pastLine reports whether the belt has taken an object over the line, perhaps unseen. Without a line all are.
func (t *Tracker) pastLine(tr *track) bool {
	at := middle(tr.expected())
	upstream := sub(at, scale(t.cruise, float64(t.now.Width)*t.Crossing().Seconds()))
	return t.options.Line == (Line{}) || t.options.Line.Separates(upstream, at)
}

// due reports whether an object that is still in view should be decided now.
func (t *Tracker) due(tr *track) bool {
	if tr.decided || tr.state == missing || !tr.steady() {
		return false
	}
	if t.onBelt(tr) && slices.ContainsFunc(t.tracks[:slices.Index(t.tracks, tr)], t.justCame) {
		return false // for two frames at most, to keep the order
	}
	if line := t.options.Line; line != (Line{}) {
		return (tr.solid() || tr.enteredCut) && line.Separates(tr.origin, add(tr.last.Centre, tr.offset))
	}
	standing := t.now.Time.Sub(tr.placedAt)
	settled := standing >= settleTime && t.now.Time.Sub(tr.newViewAt) >= settleTime
	if inClutter(&tr.last) && tr.record.Edges != 0 && standing < settleTime {
		return false // It is named already, but its box and centre are those of a part of it.
	}
	return tr.evidence().Sure() || (settled && tr.solid()) || standing >= longestWait
}

// justCame reports whether an object on the belt is whole, but too new to be taken along.
func (t *Tracker) justCame(tr *track) bool {
	return tr.boarded && t.onBelt(tr) && tr.state == seen && tr.wholeHits > 0 && !tr.established()
}

// close decides a track that will get no more views, unless it was no object.
func (t *Tracker) close(tr *track) {
	if !tr.established() {
		t.recallOne(tr)
	}
	if tr.decided || tr.record.Track == 0 {
		return
	}
	whole := tr.whole.Views() > 0
	lasted := tr.seenAt.Sub(tr.bornAt) >= glintTime || (whole && tr.whole.Answer().Known()) || t.crossed(tr, placeRadius)
	onlyFrames := whole && tr.hits == t.frames && tr.solid() // a still, or a very short video
	through := t.crossed(tr, throughShare) && (tr.solid() || tr.enteredCut)
	if (tr.steady() && tr.solid() && lasted) || through || onlyFrames {
		t.decideInTurn(tr)
	}
}

// crossed reports whether the object has gone a share of the picture's width or height.
func (t *Tracker) crossed(tr *track, share float64) bool {
	way := sub(tr.last.Centre, tr.origin)
	if !tr.everWhole {
		way = sub(way, tr.unseen) // it may have been whole there
	}
	return math.Abs(way.X) > share*float64(t.now.Width) || math.Abs(way.Y) > share*float64(t.now.Height)
}

func (t *Tracker) decide(tr *track) {
	decision := tr.record
	decision.Answer, decision.AfterGap = decision.Alone(), tr.afterGap
	if tr.whole.Views() > 0 || tr.staysAtEdge() {
		decision.Answer, decision.Views = tr.evidence().Answer(), tr.evidence().Views()
	}
	if decision.Nearest != tr.record.Nearest {
		decision.View, decision.Angle, decision.Symmetry, decision.Scale, decision.Aspect = "", 0, 1, 0, 0 // they were another class's
	}
	tr.decided = true
	switch {
	case !decision.Known():
		tr.counted = ""
	case decision.Nearest == tr.counted:
		return // it only showed a surprising side, or was knocked over
	default:
		tr.counted = decision.Nearest
	}
	t.decisions = append(t.decisions, decision)
}
