package teach

import (
	"time"

	"turnsight/learn"
)

const (
	// enoughViews around a turntable, or as many passes, are what docs/teaching.md advises.
	enoughViews = 8
	// fewPasses make it likely that the object has been shown on purpose.
	fewPasses = 3
	// briefQuiet with nothing new ends a turn: a table that takes 30 s has moved by 36 degrees.
	briefQuiet = 3 * time.Second
	// longQuiet leaves time to start turning, and ends the lesson of a part that looks the same all round.
	longQuiet = 8 * time.Second
	// quickViews, a turn in steps of 5 degrees, are taken as they come. The rest are spaced by longestStep: a noisy
	// camera makes every frame distinct, and would fill the lesson before a slow table has turned.
	quickViews = 72
	// longestStep is the most time that one look counts for.
	longestStep = 250 * time.Millisecond
)

// progress judges when an object has been shown enough.
type progress struct {
	views, passes int
	// quiet is how long the object has been in sight since its last new view.
	quiet    time.Duration
	lastLook time.Time
}

// wants reports whether a frame of that time should be looked at.
func (p *progress) wants(at time.Time) bool {
	return p.views < quickViews || p.quiet > 0 || at.Sub(p.lastLook).Abs() >= longestStep
}

func (p *progress) look(at time.Time, isNew bool) {
	p.quiet += min(max(at.Sub(p.lastLook), 0), longestStep)
	if p.lastLook = at; isNew {
		p.views, p.quiet = p.views+1, 0
	}
}

// share is 1 when there is enough.
func (p *progress) share() float64 {
	wait := longQuiet
	if p.views >= enoughViews || p.passes >= fewPasses {
		wait = briefQuiet
	}
	// The first half of the way is for the views, and the second for finding no more.
	start := min(float64(p.views)/enoughViews, 1) / 2
	return min(max(start+(1-start)*p.quiet.Seconds()/wait.Seconds(), float64(p.passes)/enoughViews, float64(p.views)/learn.MaxCollected), 1)
}
