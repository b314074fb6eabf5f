package publish

import (
	"time"

	"turnsight/internal/publish/outbox"
)

// exposureMargin widens the start of a gap: a frame shows the line as it was
// up to a network camera's delay before its time stamp.
const exposureMargin = time.Second

// ledger sees to it that each part is covered by a decision in the outbox or
// by a gap. Every method in this file needs Publisher.mu.
type ledger struct {
	past outbox.Past
	// since is the last time given to Watching, and zero before the first.
	since time.Time
	// overflow is the gap that grows while the outbox is full.
	overflow *Gap
	dropped  uint64
}

func (l *link) reportDamage() {
	if l.past.Damaged {
		start := later(l.past.DamagedSince.Add(-exposureMargin), time.Unix(0, 0))
		l.addGap(Gap{Start: start, End: time.Now(), Reason: GapOutboxDamaged})
		if l.past.Mark.IsZero() {
			// The blind span goes on until the first frame.
			l.past.Mark = time.Now()
			l.outbox.SetMark(l.past.Mark)
		}
	}
}

func (l *link) watching(since time.Time) {
	now, first := time.Now(), l.since.IsZero()
	// Read since on the clock as it is set now. A file's frames run ahead of it.
	l.since = now.Add(-max(now.Sub(since), 0))
	if first && !l.past.Mark.IsZero() {
		l.addGap(Gap{Start: l.past.Mark.Add(-exposureMargin), End: now, Reason: GapRestart})
	}
	// While decisions are being dropped the mark stays, so a crash loses no gap.
	if l.overflow == nil {
		l.outbox.SetMark(wallTime(l.since))
	}
	if first {
		l.outbox.Save()
	}
}

func (l *link) addDecision(d *Decision, payload []byte) {
	if l.full() {
		start := earlier(time.Now(), d.Captured, l.since)
		l.drop(start.Add(-exposureMargin))
		return
	}
	entry := outbox.Entry{Topic: TopicDecision, Payload: payload, Added: time.Now().Add(-d.latency())}
	if !d.Repeat {
		entry.Label = d.Name()
	}
	l.add(entry)
}

func (l *link) addGap(g Gap) {
	if l.full() {
		l.drop(g.Start)
		return
	}
	l.storeGap(g)
}

func (l *link) storeGap(g Gap) {
	// Sub uses the monotonic clock if both times have it, as those of one run do.
	span := g.End.Sub(g.Start)
	if span < 0 {
		g.End, span, g.ClockJumped = g.Start, 0, true
	}
	g.Start, g.End = wallTime(g.End.Add(-span)), wallTime(g.End)
	l.add(outbox.Entry{Topic: TopicGap, Payload: l.encode(&g.Envelope, &g)})
}

func (l *link) add(entry outbox.Entry) {
	l.outbox.Add(entry)
	select {
	case l.added <- struct{}{}:
	default:
	}
}

func (l *link) full() bool { return l.overflow != nil || l.outbox.Len() >= l.options.OutboxLimit }

// drop gives up on the newest message and not the oldest, so that what is
// delivered stays in order and a full outbox stops writing.
func (l *link) drop(start time.Time) {
	if l.overflow == nil {
		l.overflow = &Gap{Start: start, Reason: GapOutboxFull}
		l.log.Error("the outbox is full, so new decisions are being dropped; bring the broker back", "limit", l.options.OutboxLimit)
	}
	l.overflow.Start = earlier(l.overflow.Start, start)
	l.overflow.Dropped++
	l.dropped++
}

// acknowledged takes the entries up to id out of the outbox.
func (l *link) acknowledged(id uint64) {
	l.outbox.Remove(id)
	// Wait for a tenth of the room, or a slow broker would get a gap for each decision.
	if l.outbox.Len() <= l.options.OutboxLimit*9/10 {
		l.endOverflow()
	}
}

func (l *link) endOverflow() {
	if g := l.overflow; g != nil {
		l.overflow, g.End = nil, time.Now()
		l.log.Error("decisions were dropped from the full outbox", "dropped", g.Dropped, "from", wallTime(g.Start), "to", wallTime(g.End))
		l.storeGap(*g)
	}
}

// earlier returns the earliest of first and those of the others that are set.
func earlier(first time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
