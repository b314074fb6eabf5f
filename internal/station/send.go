package station

import (
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

func (s *Station) capture(f frame.Frame) publish.Capture {
	c := publish.Capture{Captured: f.Time, FrameSize: [2]int{f.Width, f.Height}}
	if !s.Source.Live() {
		c.FrameIndex = new(f.Index)
	}
	return c
}

func tracked(o *track.Object) publish.Tracked {
	return publish.Tracked{Object: publish.NewObject(&o.Sighting, o.Answer), Track: o.Track}
}

func (s *Station) part(o *track.Object, c publish.Capture) *publish.Part {
	part := publish.NewPart(&o.Sighting, o.Answer)
	part.Velocity = publish.NewXY(o.Velocity)
	if width, height := c.FrameSize[0], c.FrameSize[1]; s.Calibration != nil && s.Calibration.Fits(width, height) {
		part.CentreMM = new(publish.NewXY(s.Calibration.Millimetres(o.Centre, width)))
		part.VelocityMM = new(publish.NewXY(s.Calibration.Velocity(o.Centre, o.Velocity, width)))
	}
	return part
}

func (s *Station) sendFrame() {
	s.objects = s.objects[:0]
	objects := s.tracker.Objects()
	for i := range objects {
		if advice := objects[i].Reason.Advice(); advice != "" {
			s.advise(advice)
		}
		if !objects[i].Outside && s.Publisher.HasBroker() {
			s.objects = append(s.objects, tracked(&objects[i]))
		}
	}
	if s.Publisher.HasBroker() { // Only a message allocates.
		s.Publisher.Frame(publish.Frame{Capture: s.capture(s.frame), Objects: s.objects})
	}
	s.meter.frames.Observe(time.Since(s.arrived).Seconds())
}

func (s *Station) sendDecisions(decisions []track.Decision) {
	if s.program.TriggerOnly {
		return
	}
	s.remember(len(decisions) > 0)
	for i := range decisions {
		d := &decisions[i]
		message := publish.Decision{Capture: s.capture(d.Frame), Track: d.Track, Views: d.Views, LatencyMS: s.latency(), AfterGap: d.AfterGap}
		message.Part = s.part(&d.Object, message.Capture)
		if len(s.program.Expect) > 0 {
			o := judgeOne(d.Answer, s.program.Expect)
			message.Verdict, message.Reason = o.verdict, o.reason
		}
		s.Publisher.SetModel(d.Model) // an object that was leaving at a change of model
		s.send(message)
		s.Publisher.SetModel(s.model.Hash)
	}
}

func (s *Station) sendVerdicts(inspections []*inspection) {
	for _, i := range inspections {
		message := publish.Decision{Request: i.Request, Repeat: i.original != nil}
		if message.Repeat {
			i = i.original
		} else if i.agreed > 0 {
			message.LatencyMS = s.latency()
		}
		message.Capture, message.Verdict, message.Reason = i.capture, i.verdict, i.reason
		message.Objects = make([]publish.Tracked, len(i.objects))
		for n := range i.objects {
			message.Objects[n] = tracked(&i.objects[n])
		}
		if len(i.objects) > 0 {
			subject := &i.objects[i.subject]
			message.Part, message.Track, message.Views = s.part(subject, i.capture), subject.Track, 1
		}
		s.send(message)
	}
}

func (s *Station) send(d publish.Decision) {
	d.Program = s.program.Name
	s.Publisher.Decision(d)
	if !d.Repeat {
		s.meter.decisions.WithLabelValues(d.Name(), string(d.Verdict)).Inc()
	}
}

// latency is the milliseconds since the latest frame arrived.
func (s *Station) latency() float64 {
	return float64(time.Since(s.arrived)) / float64(time.Millisecond)
}
