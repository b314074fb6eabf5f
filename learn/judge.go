package learn

import (
	"context"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/internal/spread"
	"turnsight/modelpack"
)

// Match is how a model takes one view.
type Match struct {
	// Class is the nearest, and View names its nearest taught view.
	Class, View string
	Novelty     float64
}

// Name returns the class, or "unknown" if the view is too strange or there is no model.
func (m Match) Name() string {
	if m.Class == "" || m.Novelty > 1 {
		return infer.Unknown
	}
	return m.Class
}

// Judgeable reports whether a Judge can use a model: whether it names an object by one outlined view.
func Judgeable(db *modelpack.Database) bool { return db != nil && len(db.Projection.Directions) > 0 }

// Judge asks a model about a Collector's views, whose frames are gone.
type Judge struct {
	model *infer.Model // nil if it knows nothing
	scale float64
}

// NewJudge returns a Judge for db's classes, or for those that only accepts. If db
// is not Judgeable, every view is unknown. scale is that of infer.Options.
func NewJudge(db *modelpack.Database, scale float64, only func(class string) bool) (*Judge, error) {
	if !Judgeable(db) {
		return &Judge{}, nil
	}
	parameters := db.Parameters
	if only != nil {
		parameters.Hierarchy = nil
		parameters.Classes = slices.DeleteFunc(slices.Clone(db.Classes), func(c infer.Class) bool { return !only(c.Name) })
	}
	if len(parameters.Classes) == 0 {
		return &Judge{}, nil
	}
	model, err := infer.NewModel(parameters)
	return &Judge{model, scale}, err
}

// Match returns a match for each view.
func (j *Judge) Match(ctx context.Context, views ...*modelpack.TaughtView) ([]Match, error) {
	matches := make([]Match, len(views))
	if j.model == nil {
		return matches, nil
	}
	return matches, spread.JobsWith(ctx, len(views), func() func(int) error {
		s, scorer := newStudio(), infer.NewScorer(j.model)
		var d features.Descriptor
		return func(i int) error {
			view, scale := views[i], j.scale
			if scale == 0 {
				scale = scaleOf(j.model.Geometry, view)
			}
			if err := s.open(&view.Cutout, &d, 1/scale); err != nil {
				return err
			}
			for n, steps := range view.Loss.Values {
				d.Values[n] += view.Loss.Unit * float32(steps)
			}
			found := scorer.Score(&d)
			matches[i] = Match{j.model.Classes[found.Class].Name, found.View.Name, j.model.Novelty(&found, &d)}
			return nil
		}
	})
}
