package station

import (
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/publish"
)

const (
	// reportEvery is the period of ready and health.
	reportEvery = time.Second
	// A pause between frames is a gap if it lasts gapPeriods of the camera's usual period, and
	// either shortestGap, in which a fast part crosses the picture, or gapShare of the time that the last ones took.
	shortestGap = 250 * time.Millisecond
	gapPeriods  = 4
	gapShare    = 0.125
	// periodGain averages the camera's period over about ten frames.
	periodGain = 0.1
)

// cameraWatch is what the station knows of its camera.
type cameraWatch struct {
	started time.Time
	// period is the usual time between the frames processed, and exposures that between all the camera's frames.
	period, exposures time.Duration
	backlog           backlog
	// blindSince is the start of the open gap, if any.
	blindSince time.Time

	health     publish.Health // as last reported
	ready      bool
	reportedAt time.Time
	frames     int // since then
}

// receive takes note of a frame before it is processed.
func (s *Station) receive(f frame.Frame) {
	f.Pix, f.Alpha = nil, nil
	last, first := s.frame, s.arrived.IsZero()
	if pause := f.Time.Sub(last.Time); s.Source.Live() && !first {
		if s.camera.period == 0 {
			s.camera.period = pause
		}
		s.camera.backlog.note(last, f, s.camera.period, s.camera.exposures)
		// After a stall a stream delivers its backlog at once, and all but the newest are
		// dropped. The scene then jumps by the frames skipped, however little time has passed.
		frames := max(f.Index-last.Index, 1)
		backlog := max(time.Duration(frames)*s.camera.exposures-pause, 0)
		s.camera.exposures += time.Duration(periodGain * float64(min(pause/time.Duration(frames), 2*s.camera.exposures+time.Millisecond)-s.camera.exposures))
		pause += backlog
		crossing := s.tracker.Crossing()
		if pause > max(min(shortestGap, time.Duration(gapShare*float64(crossing))), gapPeriods*s.camera.period) {
			s.beginGap()
			s.camera.blindSince = s.camera.blindSince.Add(-backlog)
			if pause > min(s.hold(s.model), crossing) {
				s.sendDecisions(s.tracker.Flush())
			}
		}
		s.camera.period += time.Duration(periodGain * float64(min(pause, gapPeriods*s.camera.period+time.Millisecond)-s.camera.period))
	}
	s.endGap(f.Time)

	s.frame, s.arrived = f, time.Now()
	if s.Source.Live() {
		s.arrived = f.Time
	}
	s.camera.frames++
	since := f.Time
	if first {
		s.firstSize = f.Bounds()
		notify("READY=1")
	} else {
		since = s.tracker.OpenSince()
	}
	s.Publisher.Watching(s.inspector.openSince(since))
	if f.Bounds() != last.Bounds() {
		s.Log.Info("picture size", "width", f.Width, "height", f.Height)
		s.use(s.program.Name)
	}
}

// beginGap opens a gap that covers every object that was still arriving.
func (s *Station) beginGap() {
	switch {
	case !s.camera.blindSince.IsZero():
	case s.arrived.IsZero():
		s.camera.blindSince = s.camera.started
	default:
		s.camera.blindSince = s.tracker.OpenSince().Add(-s.CameraDelay)
	}
}

func (s *Station) endGap(end time.Time) {
	if start := s.camera.blindSince; !start.IsZero() {
		s.Publisher.Gap(publish.Gap{Start: start, End: end, Reason: publish.GapCamera})
		s.meter.blind.Add(end.Sub(start).Seconds())
		s.camera.blindSince = time.Time{}
	}
}

// watch does what the clock and the camera's state call for.
func (s *Station) watch(now time.Time) {
	state := s.Source.State()
	problem := ""
	if state.Err != nil {
		problem = state.Err.Error()
		s.beginGap()
		s.sendDecisions(s.tracker.Flush())
		s.sendVerdicts(s.inspector.abandon(reasonCameraDown))
	}
	if state.Phase == capture.Starting {
		s.sendVerdicts(s.inspector.abandon(reasonCameraDown))
	}
	s.sendVerdicts(s.inspector.expire(now))

	c := &s.camera
	ready := state.Phase == capture.Up && !s.arrived.IsZero()
	changed := ready != c.ready || problem != c.health.CameraError
	if changed && problem != "" {
		s.Log.Error("no frames from the camera; still trying", "error", problem)
	} else if changed && ready {
		s.Log.Info("frames are flowing")
	}
	if elapsed := now.Sub(c.reportedAt); changed || elapsed >= reportEvery {
		fps := c.health.FPS
		if elapsed >= reportEvery || !ready {
			fps = float64(c.frames) / elapsed.Seconds()
		}
		// A span may end just before a frame, so one more is allowed for.
		slow := ready && c.ready && float64(c.frames+1) < s.MinFPS*elapsed.Seconds()
		if slow {
			s.advise("the frame rate is under --min-fps, so fast parts may be missed; `edge doctor` says what holds it back")
		}
		c.ready, c.reportedAt, c.frames = ready, now, 0
		c.health = publish.Health{Camera: string(state.Phase), CameraError: problem, FPS: fps, Slow: slow, Drops: uint64(state.Drops), Program: s.program.Name}
		ready = ready && !s.untaught()
		s.Publisher.Ready(ready)
		s.Publisher.Health(c.health)
		s.Monitor.report(s.meter, Status{at: now, Ready: ready, Model: s.model.Hash, Camera: c.health.Camera, CameraError: problem, FPS: fps, Slow: slow, Drops: c.health.Drops, Delivery: s.Publisher.Delivery()})
	}
}

// reportEnd leaves a last report, for a daemon that goes on with other cameras.
func (s *Station) reportEnd(cause error) {
	last := Status{Ended: true, Model: s.model.Hash, Camera: "ended", Drops: s.camera.health.Drops, Delivery: s.Publisher.Delivery()}
	if cause != nil {
		last.Camera, last.CameraError = string(capture.Down), cause.Error()
		s.Publisher.Health(publish.Health{Camera: last.Camera, CameraError: last.CameraError, Drops: last.Drops, Program: s.program.Name})
	}
	last.Connected = false // It is about to go offline.
	s.Monitor.report(s.meter, last)
}
