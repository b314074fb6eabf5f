package learn

import (
	"context"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/internal/spread"
)

// folds is the number of parts that cross-validation splits the views into.
const folds = 4

// fold is a draft and the views that it was not shown.
type fold struct {
	*draft
	heldOut []*taught
}

// viewFolds deals the views into folds: whole objects where a class has several,
// as a new object of the class is what must be recognised, and single views
// otherwise. A class's only view gets -1, and is never held out.
func viewFolds(views []*taught, folds int) []int {
	var dealt []int
	for c, class := range byClass(views) {
		objects := byObject(class)
		for o, object := range objects {
			for v := range object {
				switch {
				case len(objects) > 1:
					dealt = append(dealt, (o+c)%folds)
				case len(object) > 1:
					// The skip keeps a view and its opposite, which often look alike, out of one fold.
					dealt = append(dealt, (v+v/folds*2+c)%folds)
				default:
					dealt = append(dealt, -1)
				}
			}
		}
	}
	return dealt
}

// classFolds deals whole classes into folds, to stand in for strangers.
func classFolds(views []*taught) []int {
	dealt := make([]int, len(views))
	for i, view := range views {
		dealt[i] = view.class % folds
	}
	return dealt
}

// split returns the views outside a fold, and those in it.
func split(views []*taught, dealt []int, fold int) (shown, heldOut []*taught) {
	for i, view := range views {
		if dealt[i] == fold {
			heldOut = append(heldOut, view)
		} else {
			shown = append(shown, view)
		}
	}
	return shown, heldOut
}

// crossFit makes a draft for each fold that has views on both sides.
func (l *lesson) crossFit(ctx context.Context, dealt []int, r recipe, progress *stage) ([]fold, error) {
	out := make([]fold, folds)
	err := inParallel(ctx, folds, progress, stateless(func(i int) (err error) {
		if shown, heldOut := split(l.views, dealt, i); len(shown) > 0 && len(heldOut) > 0 {
			out[i].heldOut = heldOut
			out[i].draft, err = l.draft(ctx, shown, r)
		}
		return err
	}))
	return slices.DeleteFunc(out, func(f fold) bool { return f.draft == nil }), err
}

// trial is how a view, or a spare copy of it, fared against a draft. Its classes are the lesson's.
type trial struct {
	infer.Finding
	view *taught
	// distance is the deviance times the draft's variance.
	distance float32
	// barred says that a trait or handedness rules the class out, whatever the distance.
	barred bool
}

// strangeness is the distance that a radius must stay under to keep the view out.
func (t *trial) strangeness() float32 {
	if t.barred {
		return largestRadius
	}
	return t.distance
}

func (t *trial) right() bool { return t.Class == t.view.class }

// try scores the descriptors that takes gives for each view, on every core.
func (d *draft) try(ctx context.Context, views []*taught, secondLook float32, takes func(*taught) []features.Descriptor) ([]trial, error) {
	parameters := d.Parameters
	parameters.Scoring.SecondLook = secondLook
	model, err := infer.NewModel(parameters)
	if err != nil {
		return nil, err
	}
	trials := make([][]trial, len(views))
	err = spread.JobsWith(ctx, len(views), func() func(int) error {
		scorer := infer.NewScorer(model)
		return func(v int) error {
			descriptors := takes(views[v])
			for i := range descriptors {
				found := scorer.Score(&descriptors[i])
				barred := model.Novelty(&found, &descriptors[i]) > 1
				if found.Class = d.classes[found.Class]; found.RunnerUp >= 0 {
					found.RunnerUp = d.classes[found.RunnerUp]
				}
				trials[v] = append(trials[v], trial{found, views[v], found.Deviance * d.variance, barred})
			}
			return nil
		}
	})
	return slices.Concat(trials...), err
}

func asTaught(view *taught) []features.Descriptor { return []features.Descriptor{view.plain} }
func asSpares(view *taught) []features.Descriptor { return view.spares }

// tryHeldOut scores every fold's held-out views.
func tryHeldOut(ctx context.Context, fitted []fold, secondLook float32) ([]trial, error) {
	trials := make([][]trial, len(fitted))
	err := spread.Jobs(ctx, len(fitted), func(i int) (err error) {
		trials[i], err = fitted[i].try(ctx, fitted[i].heldOut, secondLook, asTaught)
		return err
	})
	return slices.Concat(trials...), err
}
