package teach

import (
	"context"
	"slices"

	"turnsight/internal/panel/history"
	"turnsight/internal/panel/versions"
	"turnsight/learn"
	"turnsight/modelpack"
)

// Why is what a decision's picture was compared with.
type Why struct {
	// Version is that of the model which decided, or 0 if it is no longer kept.
	Version  int        `json:"version"`
	Nearest  *Candidate `json:"nearest"`
	RunnerUp *Candidate `json:"runner_up"`
}

// Candidate is a class and its nearest taught view.
type Candidate struct {
	Class string `json:"class"`
	View  string `json:"view"`
	// Novelty is that of the stored picture against this class alone, or 0 if it is not known.
	Novelty float64 `json:"novelty"`
	// JPEG is missing if the model holds no pictures.
	JPEG []byte `json:"jpeg"`
}

// Explain asks the model that made a decision about its picture.
func (t *Teacher) Explain(ctx context.Context, e *history.Entry) (why Why, err error) {
	if e.Nearest == "" {
		return why, nil
	}
	why.Nearest = &Candidate{Class: e.Nearest, View: e.View}
	v := t.Versions.Latest(func(v versions.Version) bool { return v.Hash == e.Model && v.Digest != "" && !v.Time.After(e.Time) })
	if v.Number == 0 { // A decision can come before its model's line in the log.
		v = t.Versions.Latest(func(v versions.Version) bool { return v.Hash == e.Model && v.Digest != "" })
	}
	if why.Version = v.Number; v.Number == 0 {
		return why, nil
	}
	db, err := t.open(v)
	if err != nil {
		return why, err
	}
	why.Nearest.JPEG = Picture(db, e.Nearest, e.View)
	best := func(nearest bool) (*Candidate, error) {
		judge, err := learn.NewJudge(db, t.Scale, func(class string) bool { return (class == e.Nearest) == nearest })
		if err != nil || e.Cutout == nil {
			return nil, err
		}
		matches, err := judge.Match(ctx, e.Cutout)
		if m := matches[0]; err == nil && m.Class != "" {
			return &Candidate{m.Class, m.View, m.Novelty, Picture(db, m.Class, m.View)}, nil
		}
		return nil, err
	}
	nearest, err := best(true)
	if err != nil || nearest == nil {
		return why, err
	}
	why.Nearest = nearest
	why.RunnerUp, err = best(false)
	return why, err
}

// Picture returns the JPEG of a class's view, or of its first if view is empty. It is nil if db holds none.
func Picture(db *modelpack.Database, class, view string) []byte {
	if db == nil || db.Teaching == nil {
		return nil
	}
	if db.InClutter() {
		return portrait(db, class, view)
	}
	views := db.Teaching.Views
	if at := slices.IndexFunc(views, func(v modelpack.TaughtView) bool { return v.Class == class && (view == "" || v.Name == view) }); at >= 0 {
		return views[at].Cutout.JPEG
	}
	return nil
}

// portrait is Picture for a model for clutter, which keeps one for each aspect, in order.
func portrait(db *modelpack.Database, class, view string) []byte {
	portraits := db.Teaching.Portraits
	for _, c := range db.Clutter.Classes {
		for i, aspect := range c.Aspects {
			if c.Name == class && (view == "" || aspect.Views[0] == view) {
				return portraits[i].JPEG
			}
		}
		portraits = portraits[len(c.Aspects):]
	}
	return nil
}
