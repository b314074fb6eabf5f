package station

import (
	"testing"
	"time"

	"turnsight/frame"
)

func TestFramesThatWereHeldUpAreNotTakenForNew(t *testing.T) {
	const period, stallAt, stall = 40 * time.Millisecond, 10, time.Second
	for name, c := range map[string]struct {
		// drain is the time between the frames that were held up. With none they are lost.
		drain time.Duration
	}{"in a burst": {time.Millisecond}, "at twice the rate": {period / 2}, "lost": {}} {
		var b backlog
		start := time.Unix(1, 0)
		last, exposed := frame.Frame{Time: start}, start
		for i := 1; i < 100; i++ {
			exposed = exposed.Add(period)
			f := frame.Frame{Index: i, Time: exposed}
			if i == stallAt {
				if f.Time = exposed.Add(stall); c.drain == 0 {
					exposed = f.Time
				}
			} else if earliest := last.Time.Add(c.drain); earliest.After(exposed) {
				f.Time = earliest
			}
			b.note(last, f, period, period)
			if b.date(f).After(exposed) {
				t.Fatalf("%s: frame %d is dated %v after its exposure", name, i, b.date(f).Sub(exposed))
			}
			last = f
		}
		if !b.date(last).Equal(last.Time) {
			t.Errorf("%s: the doubt never ends", name)
		}
	}
}
