package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/segment"
)

// GreyReader turns pictures into the thesis recipe's views. It serves one goroutine.
type GreyReader struct {
	finder    *segment.Finder
	describer features.GreyDescriber
}

// NewGreyReader returns a GreyReader.
func NewGreyReader() *GreyReader { return &GreyReader{finder: segment.NewFinder()} }

// Read adds the picture's object to a set, if it has one, and returns any doubt about it.
func (r *GreyReader) Read(set *infer.ViewSet, name string, picture frame.Frame) (doubt string) {
	region, doubt := subject(r.finder.Find(picture))
	if region != nil {
		view := infer.GreyView{Name: name}
		r.describer.Describe(&view.Magnitudes, picture, region)
		set.Add(view)
	}
	return doubt
}

// ReadSets describes the views of each object, in the order of their names or frames.
func ReadSets(ctx context.Context, objects []folder.Object, options Options) ([]modelpack.TaughtSet, error) {
	sets, doubts := make([]modelpack.TaughtSet, len(objects)), make([][]string, len(objects))
	err := inParallel(ctx, len(objects), options.stage("reading", len(objects)), func() func(int) error {
		reader := NewGreyReader()
		return func(i int) error {
			var set infer.ViewSet
			for _, f := range folder.Files(objects[i : i+1]) {
				var doubt string
				if err := f.EachOfTurn(ctx, func(name string, picture frame.Frame) error {
					doubt = reader.Read(&set, name, picture)
					return ctx.Err()
				}); err != nil {
					return err
				}
				// A video may end empty, and a flat mesh vanishes from some sides.
				if doubt != "" && (len(set.Views) == 0 || !f.IsVideo() && !f.IsMesh()) {
					doubts[i] = append(doubts[i], f.Path+": "+doubt)
				}
			}
			if len(set.Views) == 0 {
				return fmt.Errorf("%s; no picture of %q can be used", strings.Join(doubts[i][:min(len(doubts[i]), 1)], ""), objects[i].Name)
			}
			sets[i] = modelpack.TaughtSet{Class: objects[i].Class, Object: objects[i].Name, Views: set.Views}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	for _, doubt := range slices.Concat(doubts...) {
		options.notice("%s", doubt)
	}
	return sets, nil
}

// addSets learns a thesis model from what was taught before and more objects.
func addSets(ctx context.Context, before *modelpack.Teaching, objects []folder.Object, options Options) (*modelpack.Database, error) {
	sets, err := ReadSets(ctx, objects, options)
	if err != nil {
		return nil, err
	}
	thesis := *before.Thesis
	thesis.Sets = slices.Clone(thesis.Sets)
	for _, set := range sets {
		i := slices.IndexFunc(thesis.Sets, func(old modelpack.TaughtSet) bool { return old.Class == set.Class && old.Object == set.Object })
		if i < 0 {
			thesis.Sets = append(thesis.Sets, set)
			continue
		}
		// More views of a known object. A view taught twice counts once.
		old := thesis.Sets[i].Views
		thesis.Sets[i].Views = slices.Concat(old, slices.DeleteFunc(set.Views, func(v infer.GreyView) bool {
			return slices.ContainsFunc(old, func(o infer.GreyView) bool { return o.Magnitudes == v.Magnitudes })
		}))
	}
	return FitThesis(ctx, before.Family, &thesis, options)
}

// removeSets learns a thesis model from what was taught before, less one class.
func removeSets(ctx context.Context, before *modelpack.Teaching, class string, options Options) (*modelpack.Database, error) {
	thesis := *before.Thesis
	thesis.Sets = slices.DeleteFunc(slices.Clone(thesis.Sets), func(s modelpack.TaughtSet) bool { return s.Class == folder.CleanName(class) })
	thesis.Classes = slices.DeleteFunc(slices.Clone(thesis.Classes), func(c modelpack.ClassTuning) bool { return c.Class == folder.CleanName(class) })
	if err := checkRemoval(class, len(before.Thesis.Sets), len(thesis.Sets)); err != nil {
		return nil, err
	}
	return FitThesis(ctx, before.Family, &thesis, options)
}
