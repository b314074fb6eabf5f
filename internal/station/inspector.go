package station

import (
	"bytes"
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

const (
	// agreeingFrames in a row must give one verdict, so that a flicker neither
	// passes nor fails a part. At 30 frames a second that takes 0.1 s.
	agreeingFrames = 3
	// repeatWindow is longer than a PLC waits to send again, and far shorter than its counter takes to wrap.
	repeatWindow = 3 * time.Second
)

// inspection is one trigger and, in the end, its answer.
type inspection struct {
	publish.Command
	// original is the inspection that this one repeats.
	original *inspection
	answered bool

	outcome
	agreed  int
	capture publish.Capture
	objects []track.Object
	subject int // in objects
}

// inspector answers each trigger once, in order of arrival, from frames that
// were exposed after it. The inspections that it returns are newly answered.
type inspector struct {
	delay, timeout time.Duration
	open, recent   []*inspection
	inView         []track.Object
}

func (in *inspector) trigger(c publish.Command) []*inspection {
	next := &inspection{Command: c}
	in.recent = slices.DeleteFunc(in.recent, func(i *inspection) bool { return c.Arrived.Sub(i.Arrived) > repeatWindow })
	if at := slices.IndexFunc(in.recent, func(i *inspection) bool { return bytes.Equal(i.Payload, c.Payload) }); at >= 0 {
		next.original = in.recent[at]
	} else if c.Request != "" { // without a request, the same payload is just the next part
		in.recent = append(in.recent, next)
	}
	in.open = append(in.open, next)
	return in.release()
}

// waiting reports whether any trigger is open.
func (in *inspector) waiting() bool { return len(in.open) > 0 }

// see judges a frame for every trigger that came before its exposure.
func (in *inspector) see(capture publish.Capture, dated time.Time, objects []track.Object, program Program) []*inspection {
	in.inView = in.inView[:0]
	for _, o := range objects {
		// Anything that reaches into a region is something else in it.
		if len(program.Regions) == 0 || slices.ContainsFunc(program.Regions, func(b frame.Box) bool { return b.Intersect(o.Box).Area() > 0 }) {
			o.Answer = o.Alone()
			in.inView = append(in.inView, o)
		}
	}
	for _, i := range in.open {
		exposed := dated.Add(-in.delay)
		if i.answered || i.original != nil || exposed.Before(i.Arrived) {
			continue
		}
		expect := i.Expect
		if len(expect) == 0 {
			expect = program.Expect
		}
		o, subject := judge(in.inView, expect)
		if o != i.outcome || (len(in.inView) > 0 && i.agreed > 0 && !sameName(&in.inView[subject], &i.objects[i.subject])) {
			i.agreed = 0
		}
		i.outcome, i.subject, i.capture, i.objects = o, subject, capture, append(i.objects[:0], in.inView...)
		i.agreed++
		i.answered = i.agreed == agreeingFrames
	}
	return in.release()
}

func sameName(a, b *track.Object) bool {
	first, _ := a.Named()
	second, _ := b.Named()
	return a.Known() == b.Known() && (!a.Known() || first == second)
}

// expire gives up on the triggers whose time is over.
func (in *inspector) expire(now time.Time) []*inspection {
	for _, i := range in.open {
		if now.Sub(i.Arrived) > in.delay+in.timeout {
			i.giveUp(reasonTimeout)
		}
	}
	return in.release()
}

// abandon gives up on every open trigger.
func (in *inspector) abandon(reason string) []*inspection {
	for _, i := range in.open {
		i.giveUp(reason)
	}
	return in.release()
}

func (i *inspection) giveUp(reason string) {
	if !i.answered {
		*i = inspection{Command: i.Command, original: i.original, answered: true, outcome: outcome{publish.None, reason}}
	}
}

// restart discards the frames seen so far, because the model has changed.
func (in *inspector) restart() {
	for _, i := range in.open {
		if !i.answered {
			i.agreed = 0
		}
	}
}

// forget makes the next trigger a new one, whatever its payload.
func (in *inspector) forget() { in.recent = nil }

// release takes the answered inspections from the head of the queue. A repeat
// that reaches the head has its answer, as its original came before.
func (in *inspector) release() []*inspection {
	n := 0
	for n < len(in.open) && (in.open[n].answered || in.open[n].original != nil) {
		n++
	}
	done := in.open[:n:n]
	in.open = in.open[n:]
	return done
}

// openSince returns the earlier of t and the arrival of the oldest open trigger.
func (in *inspector) openSince(t time.Time) time.Time {
	if in.waiting() && in.open[0].Arrived.Before(t) {
		return in.open[0].Arrived
	}
	return t
}
