package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"turnsight/capture"
	"turnsight/internal/station"
)

// Summary says in a few lines what each station would do. It holds no secret.
func (s *Settings) Summary() string {
	var all []string
	for _, camera := range s.Stations() {
		all = append(all, camera.summary())
	}
	return strings.Join(all, "\n")
}

func (s *Settings) summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "station %s\nsource %s, camera delay %v\n", s.Publishing().Station, capture.Redact(s.Source), s.Delay())
	programs := s.Programs()
	slices.SortFunc(programs, func(a, b station.Program) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range programs {
		if p.Model = cmp.Or(p.Model, s.Own.Model); p.Model == "" && (s.HTTP == "" || p.Name == "" && s.Program != "") {
			continue
		}
		p.Model = cmp.Or(p.Model, "taught in the browser")
		fmt.Fprintf(&text, "program %s: model %s", cmp.Or(p.Name, "(none)"), p.Model)
		for _, b := range p.Regions {
			fmt.Fprintf(&text, ", region %d,%d,%d,%d", b.X, b.Y, b.W, b.H)
		}
		if len(p.Expect) > 0 {
			fmt.Fprintf(&text, ", expects %q", p.Expect)
		}
		if p.Line.At > 0 {
			fmt.Fprintf(&text, ", line %c=%d", p.Line.Axis, p.Line.At)
		}
		if p.TriggerOnly {
			text.WriteString(", triggers only")
		}
		if p.Name == s.Program {
			text.WriteString(" (first)")
		}
		text.WriteString("\n")
	}
	return text.String()
}
