package learn

import (
	"context"
	"errors"

	"turnsight/modelpack"
)

// Fit learns a model from the kept views.
func Fit(ctx context.Context, teaching *modelpack.Teaching, options Options) (*modelpack.Database, error) {
	if len(teaching.Views) == 0 {
		return nil, errors.New("there are no views to learn from")
	}
	l, err := prepare(ctx, teaching, &options)
	if err != nil {
		return nil, err
	}
	l.measureTemplates()
	chosen, err := l.choose(ctx, &options)
	if err != nil {
		return nil, err
	}
	final, err := l.draft(ctx, l.views, chosen.recipe)
	if err != nil {
		return nil, err
	}
	record := record{heldOut: chosen.trials}
	if record.retakes, err = final.try(ctx, l.views, chosen.secondLook, asSpares); err != nil {
		return nil, err
	}
	withoutSome, err := l.crossFit(ctx, classFolds(l.views), chosen.recipe, options.stage("trying strangers", folds))
	if err != nil {
		return nil, err
	}
	if record.strangers, err = tryHeldOut(ctx, withoutSome, chosen.secondLook); err != nil {
		return nil, err
	}

	final.Scoring.SecondLook = chosen.secondLook
	final.Scoring.Slope, final.Scoring.Shift = calibrate(record.heldOut, record.retakes)
	l.setThresholds(final, &record, &options)
	l.review(&record, &options)
	return &modelpack.Database{Format: modelpack.Format, Parameters: final.Parameters, Teaching: teaching}, nil
}

// record is how the views fared in cross-validation.
type record struct {
	// heldOut are views that their draft was not shown, retakes are fresh copies
	// of views that it was, and strangers are views of classes that it was not.
	heldOut, retakes, strangers []trial
}
