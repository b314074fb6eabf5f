package learn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"turnsight/infer"
	"turnsight/modelpack"
)

// Teachable says why AddViews cannot add to a model, if there is a reason. No model is teachable.
func Teachable(db *modelpack.Database) error {
	switch {
	case db == nil:
		return nil
	case db.Teaching == nil:
		return errors.New("the model holds no taught views to learn from; build it again without --strip")
	case len(db.Teaching.Views) == 0 || !Judgeable(db):
		return errors.New("a model of this kind is not learnt from single views; teach it with `pack add`")
	}
	return nil
}

// AddViews learns a model from db, which may be nil, and a Collector's views of
// one class. A view that was taught before moves to that class. scale is that of infer.Options.
func AddViews(ctx context.Context, db *modelpack.Database, class string, views []*modelpack.TaughtView, scale float64, options Options) (*modelpack.Database, error) {
	if err := Teachable(db); err != nil {
		return nil, err
	}
	teaching, geometry := options.teaching(), infer.Geometry{}
	if db != nil {
		teaching, geometry = new(*db.Teaching), db.Geometry
	}
	if slices.ContainsFunc(teaching.Hierarchy, func(l infer.Link) bool { return l.Parent == class }) {
		return nil, fmt.Errorf("%q is a group of classes; name one of them, or a new one", class)
	}
	teaching.Views = slices.DeleteFunc(slices.Clone(teaching.Views), func(old modelpack.TaughtView) bool {
		return slices.ContainsFunc(views, func(v *modelpack.TaughtView) bool { return bytes.Equal(v.Cutout.JPEG, old.Cutout.JPEG) })
	})
	object, taken := objectToJoin(teaching, class), map[string]bool{}
	for i := range teaching.Views {
		taken[teaching.Views[i].Name] = true
	}
	number := 0
	for _, given := range views {
		view := *given
		view.Class, view.Object, view.Face = class, object, len(views) <= maxFaces
		for view.Name == "" || taken[view.Name] {
			number++
			view.Name = fmt.Sprintf("%s/live-%d", class, number)
		}
		if scale != 0 && geometry.Framing == infer.Fixed { // A view's scale is read from its picture's size.
			view.Width, view.Height = int(math.Round(scale*float64(geometry.Width))), int(math.Round(scale*float64(geometry.Height)))
		}
		teaching.Views = append(teaching.Views, view)
	}
	teaching, err := Gather(ctx, teaching, nil, options) // for its order
	if err != nil {
		return nil, err
	}
	after, err := Fit(ctx, teaching, options)
	if err != nil {
		return nil, err
	}
	if scale != 0 && scale != 1 && after.Geometry.Framing != infer.Free && (geometry.Framing != infer.Fixed || after.Geometry != geometry) {
		return nil, fmt.Errorf("the new model would not suit --scale %g; teach every object with this camera, and leave --scale out", scale)
	}
	setHierarchy(after, teaching.Hierarchy)
	return after, nil
}

// objectToJoin names the object that further views of a class belong to: its only one, or else one named as the class.
func objectToJoin(teaching *modelpack.Teaching, class string) string {
	var objects []string
	for i := range teaching.Views {
		if teaching.Views[i].Class == class {
			objects = append(objects, teaching.Views[i].Object)
		}
	}
	if objects = slices.Compact(objects); len(objects) == 1 {
		return objects[0]
	}
	return class
}
