package track_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"turnsight/internal/track"
)

func TestAPartInViewAcrossABlindSpanIsDecidedOnce(t *testing.T) {
	moving := func(class string, c colour, x, y, speed int) func(int) []thing {
		return func(i int) []thing { return one(part(class, c, x+speed*i, y)) }
	}
	standing, riding := moving("nut", red, 100, 100, 0), moving("nut", red, 0, 100, 2) // it gets to 78
	for name, c := range map[string]struct {
		before, after func(int) []thing
		blind         time.Duration
		want          []string
	}{
		"standing":               {standing, standing, time.Hour, []string{"nut"}},
		"an untaught one":        {moving("", red, 100, 100, 0), moving("", red, 100, 100, 0), time.Hour, []string{"?"}},
		"the belt runs on":       {riding, moving("nut", red, 200, 100, 2), 2 * time.Second, []string{"nut"}},
		"the belt was stopped":   {riding, moving("nut", red, 130, 100, 0), time.Minute, []string{"nut"}},
		"the clock went back":    {riding, moving("nut", red, 130, 100, 0), -time.Hour, []string{"nut"}},
		"swapped for a bolt":     {standing, moving("bolt", blue, 100, 100, 0), time.Second, []string{"nut", "bolt"}},
		"swapped for a stranger": {standing, moving("", blue, 100, 100, 0), time.Second, []string{"nut", "?"}},
		"a twin elsewhere":       {standing, moving("nut", red, 200, 100, 0), time.Second, []string{"nut", "nut"}},
		"a twin behind":          {riding, moving("nut", red, 20, 100, 2), time.Second, []string{"nut", "nut"}},
		"a twin in another lane": {riding, moving("nut", red, 140, 160, 2), time.Second, []string{"nut", "nut"}},
		"stopped and started":    {riding, moving("nut", red, 140, 100, 2), time.Minute, []string{"nut"}},
	} {
		for _, cause := range []string{"restart", "outage"} {
			t.Run(cause+"/"+name, func(t *testing.T) {
				f := newFilm(track.Options{})
				f.play(40, c.before)
				if f.keep(f.Flush()); cause == "restart" {
					memory := f.Memory()
					f.Tracker = track.New(track.Options{})
					f.Resume(memory)
				}
				f.picture.Time = f.picture.Time.Add(c.blind)
				f.play(40, c.after)
				if got := f.end(); !slices.Equal(got, c.want) || f.decisions[0].AfterGap || (len(got) > 1 && !f.decisions[1].AfterGap) {
					t.Errorf("decided %q, want %q, and only a second one after a gap: %+v", got, c.want, f.decisions)
				}
			})
		}
	}
}

func TestATraceIsNotKeptForALaterTwin(t *testing.T) {
	f := newFilm(track.Options{})
	f.hold(40, part("nut", red, 100, 100))
	memory, standing := f.Memory(), f.Standing()
	f.Tracker = track.New(track.Options{})
	f.Resume(memory)
	f.hold(40)
	if standing == f.Standing() || len(f.Memory().Traces) > 0 {
		t.Errorf("the part has gone, but these remain: %+v", f.Memory().Traces)
	}
	f.hold(40, part("nut", red, 100, 100))
	if got := f.end(); len(got) != 2 || f.decisions[1].AfterGap {
		t.Errorf("decided %+v", f.decisions)
	}
}

func TestMemoryIsReadAsEachReleaseStoredIt(t *testing.T) {
	const trace = `{"middle":{"X":0.375,"Y":0.359375},"velocity":{"X":0,"Y":0},"size":0.125,"colour":[30,30,200],"class":"nut"}`
	for _, stored := range []string{"[" + trace + "]", `{"traces":[` + trace + `],"cruise":{"X":0.5,"Y":0}}`} {
		var memory track.Memory
		if err := json.Unmarshal([]byte(stored), &memory); err != nil {
			t.Fatal(err)
		}
		f := newFilm(track.Options{})
		f.Resume(memory)
		f.hold(40, part("nut", red, 100, 100), part("bolt", blue, 200, 100))
		if got := f.end(); !slices.Equal(got, []string{"bolt"}) {
			t.Errorf("after %s, decided %q", stored, got)
		}
	}
}
