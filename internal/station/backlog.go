package station

import (
	"time"

	"turnsight/frame"
)

const (
	// catchingUp is how many times its usual rate a stream must run at to be delivering old frames.
	catchingUp = 1.5
	// longestBacklog bounds the doubt, for a camera that has come back at a higher rate.
	// Socket buffers hold a few seconds of video, which decode in less.
	longestBacklog = 3 * time.Second
)

// backlog dates frames for triggers. A stream that has stalled goes on with the frames that
// were held up, so until it is back at its usual rate none is known to be newer than the stall.
type backlog struct {
	// stalled is the time of the last frame before the stall, or zero if there is no doubt.
	stalled, resumed time.Time
	// usual is the camera's period before the stall.
	usual time.Duration
	// mark is the frame from which the rate is being measured.
	mark frame.Frame
}

// note takes in a live frame. period is the usual time between the frames processed, and exposures that between all.
func (b *backlog) note(last, f frame.Frame, period, exposures time.Duration) {
	if span := f.Time.Sub(b.mark.Time); !b.stalled.IsZero() && span >= gapPeriods*b.usual {
		filmed := time.Duration(f.Index-b.mark.Index) * b.usual
		if float64(filmed) < catchingUp*float64(span) || f.Time.Sub(b.resumed) > longestBacklog {
			b.stalled = time.Time{}
		}
		b.mark = f
	}
	// A shorter pause holds up too few frames to agree on a verdict.
	if b.stalled.IsZero() && f.Time.Sub(last.Time) > agreeingFrames*period {
		*b = backlog{stalled: last.Time, resumed: f.Time, usual: exposures, mark: f}
	}
}

// date returns the time at which a frame would have come, at the earliest, had the stream not stalled.
func (b *backlog) date(f frame.Frame) time.Time {
	if b.stalled.IsZero() {
		return f.Time
	}
	return b.stalled
}
