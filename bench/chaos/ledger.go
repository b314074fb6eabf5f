// Package chaos passes parts before a station while its broker, daemon and
// stream fail, and audits what a subscriber received. `make chaos` runs its test at full length.
package chaos

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
)

// boxSlack, in pixels, allows for compression and a part's shadow.
const boxSlack = 5

// Shot is one frame that the camera filmed.
type Shot struct {
	Time time.Time
	// Position is the belt's frame. It stays the same while the belt stands.
	Position int
}

// Truth is the generator's own account of a run.
type Truth struct {
	Belt *synth.Belt
	// Stranger is the part that was not taught.
	Stranger string
	Shots    []Shot
	// LongestDelay is how long after its filming a frame may be dated.
	LongestDelay time.Duration

	boxes [][]frame.Box // of each part, in each of its frames; kept for the next audit
}

// Audit says what became of the parts.
type Audit struct {
	// Decided parts got their decision, and Missed ones lie in a gap instead.
	Decided, Missed int
	// InGaps counts the parts that were in view during a gap, decided or not.
	InGaps int
	// Redelivered messages had the boot and seq of an earlier one.
	Redelivered, Late int
	// Marked decisions are a part's second, and say after_gap.
	Marked int
	// Faults are the broken promises.
	Faults []string
}

// Audit holds the messages, in order of arrival, against the truth.
func (t *Truth) Audit(decisions []publish.Decision, gaps []publish.Gap) Audit {
	for n := len(t.boxes); n < len(t.Belt.Passes); n++ {
		t.boxes = append(t.boxes, nil)
		for position := t.Belt.Passes[n].First; position <= t.Belt.Passes[n].Last; position++ {
			t.boxes[n] = append(t.boxes[n], t.Belt.Sprite(n, position).Region().Box)
		}
	}
	var a Audit
	fault := func(format string, args ...any) { a.Faults = append(a.Faults, fmt.Sprintf(format, args...)) }
	type id struct {
		boot string
		seq  uint64
	}
	arrived, decidedBy, latest := map[id]bool{}, make([]string, len(t.Belt.Passes)), -1
	for _, d := range decisions {
		if arrived[id{d.Boot, d.Seq}] {
			a.Redelivered++
			continue
		}
		if arrived[id{d.Boot, d.Seq}] = true; d.Late {
			a.Late++
		}
		n := t.subject(d, latest+1)
		switch {
		case n < 0:
			fault("no part was where decision %d of boot %s saw a %s: %v at %s", d.Count, d.Boot, d.Name(), d.Part, d.Captured.Format(time.StampMilli))
			continue
		case !t.rightly(d, n):
			fault("part %d, a %s, was decided as %s: %v", n, t.Belt.Passes[n].Name, d.Name(), d.Part)
		case decidedBy[n] != "" && decidedBy[n] != d.Boot && d.AfterGap:
			a.Marked++
		case decidedBy[n] != "":
			fault("part %d was decided twice", n)
		case n < latest:
			fault("part %d was decided after part %d", n, latest)
		}
		decidedBy[n], latest = d.Boot, n
	}
	for n, pass := range t.Belt.Passes {
		from, to := t.Shots[t.shotOf(pass.First)].Time, t.Shots[t.shotOf(pass.Last+1)-1].Time
		inGap := slices.ContainsFunc(gaps, func(g publish.Gap) bool { return !g.Start.After(to) && !g.End.Before(from) })
		if inGap {
			a.InGaps++
		}
		switch {
		case decidedBy[n] != "":
			a.Decided++
		case inGap:
			a.Missed++
		default:
			fault("part %d, a %s in view at %s, has no decision and lies in no gap", n, pass.Name, from.UTC().Format(time.StampMilli))
		}
	}
	return a
}

// shotOf returns the first shot at or beyond a position of the belt.
func (t *Truth) shotOf(position int) int {
	return sort.Search(len(t.Shots), func(i int) bool { return t.Shots[i].Position >= position })
}

func (t *Truth) rightly(d publish.Decision, n int) bool {
	if name := t.Belt.Passes[n].Name; name != t.Stranger {
		return d.Name() == name
	}
	return d.Class == nil
}

// subject returns the part that was filmed in the decided box shortly before, or -1.
// Frames are dated late, so several may fit: the one that is next, if it fits and has
// the right class, else the closest fit.
func (t *Truth) subject(d publish.Decision, next int) int {
	passes, best, least := t.Belt.Passes, -1, math.MaxInt
	after := sort.Search(len(t.Shots), func(i int) bool { return t.Shots[i].Time.After(d.Captured) })
	for _, shot := range slices.Backward(t.Shots[:after]) {
		if d.Part == nil || d.Captured.Sub(shot.Time) > t.LongestDelay {
			break
		}
		n := sort.Search(len(passes), func(n int) bool { return passes[n].Last >= shot.Position })
		for ; n < len(passes) && passes[n].First <= shot.Position; n++ {
			misfit := distance(t.boxes[n][shot.Position-passes[n].First], d.Box)
			if misfit > boxSlack {
				continue
			}
			if !t.rightly(d, n) {
				misfit += boxSlack
			} else if n == next {
				return n
			}
			if misfit < least-1 { // a later frame keeps a lead of a pixel
				best, least = n, misfit
			}
		}
	}
	return best
}

// distance returns how far the furthest side of one box is from the other's.
func distance(a frame.Box, b [4]int) int {
	shifts := []int{a.X - b[0], a.Y - b[1], a.X + a.W - b[0] - b[2], a.Y + a.H - b[1] - b[3]}
	return max(-slices.Min(shifts), slices.Max(shifts))
}
