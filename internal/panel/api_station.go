package panel

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	"turnsight/frame"
	"turnsight/internal/panel/live"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/web"
)

// maxExpected is about what a trigger over MQTT can hold.
const maxExpected = 100

// status adds to the body of /healthz.
type status struct {
	station.Status
	Station string `json:"station"`
	// Broker is "connected", "down" or "none".
	Broker    string   `json:"broker"`
	BrokerURL string   `json:"broker_url"`
	Program   string   `json:"program"`
	Programs  []string `json:"programs"`
	Expect    []string `json:"expect"`
	// Triggered says that only triggers are decided.
	Triggered bool     `json:"trigger_only"`
	Size      [2]int   `json:"size"`
	Regions   [][4]int `json:"regions"`
	Drawn     bool     `json:"regions_drawn"`
	Line      *line    `json:"line"`
	Classes   []string `json:"classes"`
	Version   int      `json:"version"`
	Counts    counts   `json:"counts"`
	Teaching  bool     `json:"teaching"`
	Trial     bool     `json:"trial"`
	History   int      `json:"history"`
	// Clutter says that the model finds taught objects on any backdrop, and sees no others.
	Clutter bool `json:"clutter"`
	// Cameras lists the daemon's cameras, if it has several.
	Cameras []camera `json:"cameras,omitempty"`
}

type line struct {
	Axis string `json:"axis"`
	At   int    `json:"at"`
}

func (p *Panel) status(*http.Request) (any, error) {
	setup, publisher := p.Station.Setup(), p.Station.Options.Publisher
	s := status{
		Status: p.Station.Status(), Station: publisher.Station(), Broker: "down", BrokerURL: publisher.URL(),
		Program: setup.Name, Programs: p.Station.Library.Programs(), Expect: append([]string{}, setup.Expect...), Triggered: setup.TriggerOnly,
		Size: [2]int{setup.Picture.W, setup.Picture.H}, Regions: [][4]int{}, Drawn: setup.Drawn,
		Classes: append([]string{}, setup.Classes...), Version: p.teacher.Latest(setup.Owner).Number,
		Teaching: p.options.Teaching, Trial: p.options.Trial, History: p.options.History, Clutter: setup.InClutter, Cameras: cameras(p.group),
	}
	if s.Model = setup.Hash; s.BrokerURL == "" {
		s.Broker = "none"
	} else if s.Connected {
		s.Broker = "connected"
	}
	for _, b := range setup.Regions {
		s.Regions = append(s.Regions, [4]int{b.X, b.Y, b.W, b.H})
	}
	if setup.Line.At > 0 {
		s.Line = &line{string(rune(setup.Line.Axis)), setup.Line.At}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Counts = counts{p.counts.Since, maps.Clone(p.counts.Classes), maps.Clone(p.counts.Verdicts)}
	return s, nil
}

func (p *Panel) picture(r *http.Request) (any, error) {
	return map[string]*live.Picture{"picture": p.feed.Next(r.Context(), uint64(number(r.FormValue("seen"))))}, nil
}

func (p *Panel) trigger(r *http.Request) (any, error) {
	asked, err := web.Read[struct{ Expect []string }](r)
	if err != nil {
		return nil, err
	}
	if len(asked.Expect) > maxExpected || slices.Contains(asked.Expect, "") {
		return nil, errors.New("expect must list a class for each object, and at most 100")
	}
	d, err := p.Station.Trigger(asked.Expect)
	return struct {
		Request string            `json:"request"`
		Verdict publish.Verdict   `json:"verdict"`
		Reason  string            `json:"reason"`
		Objects []publish.Tracked `json:"objects"`
	}{d.Request, d.Verdict, d.Reason, append([]publish.Tracked{}, d.Objects...)}, err
}

func (p *Panel) switchProgram(r *http.Request) (any, error) {
	asked, err := web.Read[struct{ Program *string }](r)
	if err != nil {
		return nil, err
	} else if asked.Program == nil {
		return nil, errors.New(`no program is named; send {"program":"NAME"}`)
	}
	return nil, p.Station.Switch(*asked.Program)
}

func (p *Panel) setRegions(r *http.Request) (any, error) {
	asked, err := web.Read[struct {
		Program *string
		Regions [][]int
		Reset   bool
	}](r)
	if err != nil {
		return nil, err
	}
	if (asked.Regions == nil) != asked.Reset || slices.ContainsFunc(asked.Regions, func(b []int) bool { return len(b) != 4 }) {
		return nil, errors.New(`send {"regions":[[X,Y,W,H]]}, or {"reset":true} for those of the settings`)
	}
	var regions []frame.Box
	if !asked.Reset {
		regions = []frame.Box{}
	}
	for _, b := range asked.Regions {
		regions = append(regions, frame.Box{X: b[0], Y: b[1], W: b[2], H: b[3]})
	}
	program := p.Station.Setup().Name
	if asked.Program != nil {
		program = *asked.Program
	}
	if err = p.Station.SetRegions(program, regions); err == nil {
		p.Station.Log.Info("regions were changed from the web interface", "program", program, "regions", asked.Regions, "by", who(r))
	}
	return nil, err
}
