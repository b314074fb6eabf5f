package station

import (
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

// Sight is what the station made of one frame. It is valid only during the call that is given it.
type Sight struct {
	Frame   frame.Frame
	Objects []track.Object
	// Backdrop is the blue, green and red behind the objects, if they were found against one.
	Backdrop [frame.Channels]uint8
	// Deciding says that objects get decisions without a trigger.
	Deciding bool
	regions  []frame.Region
}

// Region returns the region of Objects[i]. It has no runs if the object has no mask.
func (s *Sight) Region(i int) frame.Region {
	o := &s.Objects[i]
	region := frame.Region{Box: o.Box, Area: o.Area, Centre: o.Centre, Edges: o.Edges, Cut: o.Cut}
	if i < len(s.regions) && s.regions[i].Box == o.Box {
		region.Runs = s.regions[i].Runs
	}
	return region
}

// Observer looks over the station's shoulder. Saw and Decided run in the loop,
// after the messages that they are about, and must not wait.
type Observer interface {
	Saw(*Sight)
	// Decided hears of each decision but repeats. The sight is nil between frames.
	Decided(publish.Decision, *Sight)
	// Loaded runs beside the loop, when a file or a push may have changed the models.
	Loaded(Models)
}

// outlet is the publisher, and shows the decisions to those in this process who wait for them.
type outlet struct {
	*publish.Publisher
	observer Observer
	model    string
	// unseen holds a frame's decisions until all its messages are on their way.
	inFrame bool
	unseen  []publish.Decision
	// waiting holds the triggers that were not sent over MQTT, by request.
	waiting map[string]chan<- publish.Decision
}

func (o *outlet) SetModel(hash string) {
	o.model = hash
	o.Publisher.SetModel(hash)
}

func (o *outlet) Decision(d publish.Decision) {
	o.Publisher.Decision(d)
	switch d.Model = o.model; {
	case o.observer == nil || d.Repeat:
	case o.inFrame:
		o.unseen = append(o.unseen, d)
	default:
		o.observer.Decided(d, nil)
	}
	if answer, ok := o.waiting[d.Request]; ok {
		delete(o.waiting, d.Request)
		d.Part, d.Objects = nil, slices.Clone(d.Objects)
		answer <- d
	}
}

// If frames are over idlePeriod apart, a decision has headStart to reach its subscribers before the observer takes a core for its pictures.
const idlePeriod, headStart = 10 * time.Millisecond, time.Millisecond

// show makes a frame known to the observer until unshow.
func (s *Station) show(f frame.Frame, regions []frame.Region) {
	s.sight = Sight{Frame: f, Objects: s.tracker.Objects(), Deciding: !s.program.TriggerOnly, regions: regions}
	if finder, ok := s.Finder.(interface{ Backdrop() [frame.Channels]uint8 }); ok {
		s.sight.Backdrop = finder.Backdrop()
	}
	s.Publisher.inFrame = true
}

func (s *Station) unshow() {
	o := s.Publisher
	if o.inFrame = false; s.Observer != nil {
		if len(o.unseen) > 0 && s.Source.Live() && s.camera.period > idlePeriod {
			time.Sleep(headStart)
		}
		for _, d := range o.unseen {
			s.Observer.Decided(d, &s.sight)
		}
		o.unseen = o.unseen[:0]
		s.Observer.Saw(&s.sight)
	}
}
