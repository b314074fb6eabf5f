package track

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/infer"
)

// Trace is what is kept of a decided object while the picture is away, so that
// it is not decided again. It is stored across restarts.
type Trace struct {
	// Lengths are in picture widths, as the camera may return at another size.
	Middle   frame.Point `json:"middle"`
	Velocity frame.Point `json:"velocity"`
	Size     float64     `json:"size"`

	Colour [frame.Channels]float32 `json:"colour"`
	// Class is empty for an unknown object.
	Class string `json:"class"`
}

// Memory is what a tracker hands to the one that follows a restart.
type Memory struct {
	// Traces are those of the decided objects that may still be in view.
	Traces []Trace `json:"traces"`
	// Cruise is the belt's velocity when it runs, in picture widths a second. It orders the parts on a belt that stands.
	Cruise frame.Point `json:"cruise"`
}

// UnmarshalJSON also reads a bare list of traces, which is what 0.1.0 stored.
func (m *Memory) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &m.Traces)
	}
	type fields Memory
	return json.Unmarshal(data, (*fields)(m))
}

// Memory returns what Resume needs.
func (t *Tracker) Memory() Memory {
	traces := slices.Clone(t.traces)
	for _, tr := range t.tracks {
		if tr.decided {
			traces = append(traces, t.trace(tr))
		}
	}
	return Memory{traces, t.cruise}
}

// Standing returns a number that changes when a decided object comes to rest or
// moves on, which an earlier Memory cannot foretell.
func (t *Tracker) Standing() (ids int) {
	for _, tr := range t.tracks {
		if tr.decided && t.now.Time.Sub(tr.placedAt) >= settleTime {
			ids += tr.id
		}
	}
	return ids
}

// Resume says that the next frame follows a blind span, before which another tracker had this memory.
func (t *Tracker) Resume(m Memory) {
	t.traces, t.cruise, t.blind = append(t.traces, m.Traces...), m.Cruise, true
}

func (t *Tracker) trace(tr *track) Trace {
	unit := 1 / float64(t.now.Width)
	return Trace{
		Middle: scale(middle(tr.last.Box), unit), Velocity: scale(t.course(tr), unit),
		Size: tr.span * unit, Colour: tr.last.Colour, Class: tr.counted,
	}
}

// markAfterGap notes the objects that come back with the picture.
func (t *Tracker) markAfterGap() {
	if t.blind {
		t.blind, t.resumedAt, t.resumedFrame = false, t.now.Time, t.frames
	}
	for _, tr := range t.tracks {
		if tr.hits == 1 && tr.state == seen {
			since := t.frames - t.resumedFrame
			tr.afterGap = t.resumedFrame != 0 && (since == 0 || (since < steadyFrames && !tr.enteredCut && !t.running()))
			tr.halted = tr.afterGap && t.cruise != frame.Point{}
			tr.boarded = tr.afterGap || tr.enteredCut || t.jolted()
		}
	}
}

// running reports whether the belt has been seen to run since the gap. The picture
// is then good, and what comes to the traces' places is new.
func (t *Tracker) running() bool {
	return slices.ContainsFunc(t.tracks, func(tr *track) bool { return tr.afterGap && tr.travelled })
}

// recall counts as decided the objects that come back with the picture and fit a trace.
// The foremost choose first, as they were decided first.
func (t *Tracker) recall() {
	if t.resumedFrame == 0 {
		return
	}
	for _, tr := range t.tracks {
		if tr.state == seen && tr.hits == steadyFrames {
			t.recallOne(tr)
		}
	}
	if t.frames-t.resumedFrame >= 2*steadyFrames && (t.running() || t.now.Time.Sub(t.resumedAt) > t.options.Hold) {
		t.traces, t.resumedFrame = t.traces[:0], 0
	}
}

func (t *Tracker) recallOne(tr *track) {
	// One that enters later is new. One that appears in mid-picture may have waited for the exposure to settle.
	if tr.decided || (!tr.afterGap && (tr.enteredCut || t.running())) {
		return
	}
	now, best := t.trace(tr), &tr.last
	if tr.wholeHits > 0 {
		best = &tr.record.Sighting // it may be leaving by now
		now.Middle = scale(middle(best.Box), 1/float64(t.now.Width))
	}
	at, nearest := -1, math.Inf(1)
	for i, before := range t.traces {
		if way := sub(now.Middle, before.Middle); length(way) < nearest && before.allows(way) && before.looksLike(now, best) {
			at, nearest = i, length(way)
		}
	}
	if at < 0 {
		return
	}
	tr.decided, tr.counted = true, t.traces[at].Class
	if !best.Cut { // else too little of it shows to rob another of the trace
		t.traces = slices.Delete(t.traces, at, at+1)
	}
}

// allows reports whether the object could have gone that way. Time says nothing of how
// far, as a PLC stops the belt for a blind station. A twin that is taken for it lies in the gap.
func (before Trace) allows(way frame.Point) bool {
	slack := placeRadius * before.Size
	if length(before.Velocity)*settleTime.Seconds() < slack {
		return length(way) <= slack
	}
	return onCourse(way, before.Velocity, slack)
}

// looksLike goes by the class where both sides have one, as an object that turns changes its size and colour.
func (before Trace) looksLike(now Trace, s *infer.Sighting) bool {
	if before.Class != "" && named(s) {
		return s.Nearest == before.Class
	}
	if before.Class != "" && !s.Cut && s.Novelty >= strangeNovelty {
		return false
	}
	sameSize := s.Cut || math.Abs(now.Size-before.Size) <= shapeJump*before.Size
	return sameSize && colourChange(s, &infer.Sighting{Colour: before.Colour}) < colourJump
}
