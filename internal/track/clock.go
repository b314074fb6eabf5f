package track

import (
	"time"

	"turnsight/frame"
)

const (
	// periodGain averages the time between frames over about ten of them.
	periodGain = 0.1
	// burstShare of the time that the camera took to film them is the least in which frames arrive, unless they were held up.
	burstShare = 0.5
	// joltPeriods is the shortest pause, in usual periods, that is no jitter: more than one frame is missing.
	joltPeriods = 2.5
	// joltFrames are doubted after a pause. A decoder holds a frame back, so the first may be from before it.
	joltFrames = 2
)

// clock tells how much time lies between the scenes of two frames. Frames are dated on
// arrival, so in a burst only their indices tell.
type clock struct {
	// period is the usual seconds between the frames seen, and exposure that between all the camera's frames.
	period, exposure float64
	// doubted is how many frames, this one included, may show a scene that has jumped by any distance.
	doubted int
}

// tick returns the seconds from one frame to the next.
func (c *clock) tick(from, to frame.Frame, blind bool) float64 {
	elapsed, frames := max(to.Time.Sub(from.Time), 0).Seconds(), float64(max(to.Index-from.Index, 1))
	if c.period == 0 && !blind {
		c.period, c.exposure = elapsed, elapsed/frames
	}
	filmed := frames * c.exposure
	burst := elapsed < burstShare*filmed
	if !blind {
		c.exposure = average(c.exposure, elapsed/frames)
	}
	if burst {
		elapsed = filmed
	}
	if blind || elapsed > joltPeriods*c.period {
		c.doubted = joltFrames
	} else if !burst {
		c.doubted = max(c.doubted-1, 0)
	}
	if !blind {
		c.period = average(c.period, elapsed)
	}
	return elapsed
}

// average moves a usual time toward a new one, by so little that no pause or burst upsets it.
func average(usual, latest float64) float64 {
	return usual + periodGain*(min(max(latest, burstShare*usual), (2*usual)+time.Millisecond.Seconds())-usual)
}
