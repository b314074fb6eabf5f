package station

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/internal/track"
)

// Program is one job for the station.
type Program struct {
	// Name is empty for the settings that apply while no program is chosen.
	Name string
	// Model is a file. If it is empty the program shares the unnamed one's model.
	Model string
	// Regions are where objects count. Empty means everywhere.
	Regions []frame.Box
	// Expect lists the classes that pass, one for each object that a trigger should find.
	Expect []string
	// TriggerOnly leaves objects undecided unless a trigger asks.
	TriggerOnly bool
	Line        track.Line
}

// scaled returns p for a picture that was from and is now to.
func (p Program) scaled(from, to frame.Box) Program {
	if from == to {
		return p
	}
	x := func(n int) int { return n * to.W / from.W }
	y := func(n int) int { return n * to.H / from.H }
	p.Regions = slices.Clone(p.Regions)
	for i, b := range p.Regions {
		p.Regions[i] = frame.Box{X: x(b.X), Y: y(b.Y), W: x(b.W), H: y(b.H)}
	}
	if p.Line.Axis == 'x' {
		p.Line.At = x(p.Line.At)
	} else {
		p.Line.At = y(p.Line.At)
	}
	return p
}

// use makes the named program the running one, with the present models and picture size.
func (s *Station) use(name string) {
	picture, model := s.frame.Bounds(), s.models.of(name)
	s.program = s.Library.programs[name].scaled(s.firstSize, picture)
	drawing, drawn := s.drawn[name]
	if drawn {
		s.program.Regions = Program{Regions: drawing.Regions}.scaled(drawing.Picture, picture).Regions
	}
	s.setup.Store(&Setup{s.program, picture, drawn, s.Library.Owner(name), model.Hash, model.Classes, model.InClutter})
	if model.Recogniser == nil {
		model.Recogniser, s.program.TriggerOnly = &blank{}, true
	} else if s.untaught() { // What is in view has had no decision.
		s.tracker = track.New(track.Options{})
		if !s.arrived.IsZero() {
			s.tracker.Update(s.frame, nil) // for its clock
		}
	}
	s.tracker.SetOptions(track.Options{Regions: s.program.Regions, Line: s.program.Line, Hold: s.hold(model)})
	s.checkPicture()

	if model.Hash != s.model.Hash {
		s.Log.Info("model in use", "model", model.Hash, "classes", len(model.Classes))
		s.inspector.restart()
	}
	s.model = model
	s.tracker.SetModel(model.Hash)
	s.Publisher.SetModel(model.Hash)
}

func (s *Station) hold(model Model) time.Duration {
	if model.InClutter {
		return cmp.Or(s.Hold, track.ClutterHold)
	}
	return cmp.Or(s.Hold, track.DefaultHold)
}

// untaught reports whether the running program has no model yet.
func (s *Station) untaught() bool {
	_, isBlank := s.model.Recogniser.(*blank)
	return isBlank
}

// switchTo changes the program. What was begun under the old one ends under it.
func (s *Station) switchTo(name string) error {
	if _, ok := s.Library.programs[name]; !ok {
		return s.Library.unknownProgram(name)
	}
	if name != s.program.Name {
		s.sendVerdicts(s.inspector.abandon(reasonProgramChanged))
		s.inspector.forget()
		s.Log.Info("program changed", "program", name)
		s.use(name)
	}
	return nil
}

func (l *Library) unknownProgram(name string) error {
	names := slices.DeleteFunc(l.Programs(), func(name string) bool { return name == "" })
	return fmt.Errorf("there is no program %.80q; the config's programs are %q", name, names)
}

// checkPicture warns of settings that cannot work with the camera's picture.
func (s *Station) checkPicture() {
	bounds := s.frame.Bounds()
	if bounds.Area() == 0 {
		return
	}
	if slices.ContainsFunc(s.program.Regions, func(b frame.Box) bool { return b.Intersect(bounds) != b }) {
		s.advise(fmt.Sprintf("a region reaches outside the %dx%d picture; correct --region", bounds.W, bounds.H))
	}
	if line := s.program.Line; line.At > 0 && !line.Separates(frame.Point{}, frame.Point{X: float64(bounds.W - 1), Y: float64(bounds.H - 1)}) {
		s.advise(fmt.Sprintf("the line lies outside the %dx%d picture, so objects are decided as they leave; correct --line", bounds.W, bounds.H))
	}
	if s.Calibration != nil && !s.Calibration.Fits(bounds.W, bounds.H) {
		s.advise(fmt.Sprintf("the calibration is for a picture of another shape than %dx%d, so decisions have no millimetres; run `edge calibrate` again", bounds.W, bounds.H))
	}
}

// advise logs a standing problem once.
func (s *Station) advise(advice string) {
	if !s.advised[advice] {
		s.advised[advice] = true
		s.Log.Warn(advice)
	}
}
