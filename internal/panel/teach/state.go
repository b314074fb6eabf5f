package teach

import (
	"fmt"
	"maps"
	"slices"

	"turnsight/infer"
)

// State is a lesson as the page shows it.
type State struct {
	Class string `json:"class"`
	Phase Phase  `json:"phase"`
	// Sees is "nothing", "cut", "whole" or "several".
	Sees string `json:"sees"`
	// Progress runs from 0 to 1, at which there is enough.
	Progress float64 `json:"progress"`
	// Views are their numbers.
	Views    []int64  `json:"views"`
	Warnings []string `json:"warnings"`
	Error    string   `json:"error,omitempty"`
}

// State returns where the lesson stands.
func (l *Lesson) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := State{
		Class: l.class, Phase: Gathering, Sees: [...]string{seesNothing: "nothing", seesCut: "cut", seesWhole: "whole", seesSeveral: "several"}[l.sees.Load()],
		Progress: l.progress.share(), Views: []int64{}, Warnings: []string{},
	}
	alike := map[string]int{}
	for _, v := range l.views {
		s.Views = append(s.Views, v.number)
		alike[v.passesFor]++
	}
	for _, class := range slices.Sorted(maps.Keys(alike)) {
		if class != infer.Unknown && class != l.class && float64(alike[class]) >= alikeShare*float64(len(l.views)) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("this looks like “%s”: %d%% of its views pass for that, so the two may be confused", class, 100*alike[class]/len(l.views)))
		}
	}
	if a := l.attempt; a != nil {
		s.Phase, s.Progress = Learning, 1
		select {
		case <-a.done:
			if s.Phase = Ready; a.err != nil {
				s.Error = a.err.Error()
			} else {
				s.Warnings = append(s.Warnings, a.draft.Warnings...)
			}
		default:
		}
	}
	return s
}
