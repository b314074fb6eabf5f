// Package learn turns labelled views into a model, and measures how good one is.
//
// Package folder lists the objects to learn. Gather finds each picture's object
// and keeps the distinct views as small cutouts. Fit renders varied copies of them, lets cross-validation
// choose the cues and thresholds, and learns the projection and a Dirichlet
// mixture for each object. Fit sees nothing but the cutouts, which the model
// keeps, so adding a class gives the same model as building all at once.
package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"turnsight/learn/folder"
	"turnsight/mixture"
	"turnsight/modelpack"
)

// Options are the user's choices, and where to report.
type Options struct {
	// Views is the most views kept of each object. Zero keeps those that add something.
	Views int
	// Ignore lists cues to leave out, such as modelpack.IgnoreSize.
	Ignore []string
	// Family is that of the mixtures. Empty means Dirichlet.
	Family mixture.Family
	// Thesis, if set, selects that recipe and holds its settings. Its sets are not used.
	Thesis *modelpack.Thesis
	// Pictures says how a model for clutter takes them: as AsViews, as AsPhotos, or otherwise by their look.
	Pictures string
	// Progress, if set, hears that done of a stage's total steps are finished. It is called from many goroutines.
	Progress func(stage string, done, total int)
	// Notice, if set, hears of what the user should look into.
	Notice func(text string)
}

func (o *Options) notice(format string, args ...any) {
	if o.Notice != nil {
		o.Notice(fmt.Sprintf(format, args...))
	}
}

// FromFolder learns a model from a folder of views.
func FromFolder(ctx context.Context, dir string, options Options) (*modelpack.Database, error) {
	return Add(ctx, options.teaching(), dir, options)
}

// teaching returns the choices as a model stores them, with no views yet.
func (o *Options) teaching() *modelpack.Teaching {
	return &modelpack.Teaching{MaxViews: o.Views, Ignore: slices.Compact(slices.Sorted(slices.Values(o.Ignore))), Family: o.Family, Thesis: o.Thesis}
}

// inRound returns the options for one of several models. What Fit has to say is of a model that the user will never have.
func (o *Options) inRound(round, rounds int) Options {
	quiet := *o
	if quiet.Notice = nil; o.Progress != nil {
		quiet.Progress = func(stage string, done, total int) {
			o.Progress(fmt.Sprintf("round %d of %d: %s", round+1, rounds, stage), done, total)
		}
	}
	return quiet
}

// Add learns a model from what was taught before, under its settings, and a folder of further views.
func Add(ctx context.Context, before *modelpack.Teaching, dir string, options Options) (db *modelpack.Database, err error) {
	objects, err := folder.Scan(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	links, err := folder.Hierarchy(dir, objects, before.Hierarchy, taughtClasses(before)) // Checked now, not after minutes of learning.
	if err != nil {
		return nil, err
	}
	defer func() { setHierarchy(db, links) }()
	if before.Thesis != nil {
		return addSets(ctx, before, objects, options)
	}
	after, err := Gather(ctx, before, objects, options)
	if err != nil {
		return nil, err
	}
	return Fit(ctx, after, options)
}

// Remove learns a model from what was taught before, less one class.
func Remove(ctx context.Context, before *modelpack.Teaching, class string, options Options) (db *modelpack.Database, err error) {
	defer func() { setHierarchy(db, before.Hierarchy) }()
	if before.Thesis != nil {
		return removeSets(ctx, before, class, options)
	}
	after := *before
	after.Views = slices.DeleteFunc(slices.Clone(before.Views), func(v modelpack.TaughtView) bool { return v.Class == folder.CleanName(class) })
	if err := checkRemoval(class, len(before.Views), len(after.Views)); err != nil {
		return nil, err
	}
	return Fit(ctx, &after, options)
}

// checkRemoval goes by how much was taught before and after.
func checkRemoval(class string, before, after int) error {
	switch after {
	case before:
		return fmt.Errorf("the model has no class %q; `pack inspect` lists them", class)
	case 0:
		return errors.New("that is the model's only class, and a model needs one")
	}
	return nil
}
