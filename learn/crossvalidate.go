package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/segment"
)

// CrossValidate estimates how a model built from a folder would do on pictures
// that it has not seen. Each round builds a model as FromFolder does from part
// of the folder, and tests it as Evaluate does on the rest.
func CrossValidate(ctx context.Context, dir string, options Options) (*Evaluation, error) {
	objects, err := folder.Scan(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	e := newExaminer()
	classes, err := e.survey(ctx, objects, &options)
	if err != nil {
		return nil, err
	}
	rounds, err := viewRounds(ctx, classes)
	if err != nil {
		return nil, err
	}
	if len(rounds) == 0 {
		for _, u := range e.conclude(&options).Unreadable {
			options.notice("%s", u.Error)
		}
		return nil, fmt.Errorf("%s: no class has two distinct views of an object, so none can be held out; add pictures from other sides, "+
			"or score a model on new pictures with `pack eval MODEL VIEWS`", dir)
	}
	for _, class := range classes {
		e.tally(class[0].Object.Class).Untested = len(class)
	}
	for _, r := range rounds {
		for _, s := range r.heldOut {
			e.tally(s.Object.Class).Untested--
		}
	}

	rounds = append(rounds, strangerRounds(classes)...)
	for i, r := range rounds {
		if err := e.play(ctx, r, options.inRound(i, len(rounds))); err != nil {
			return nil, err
		}
	}
	result := e.conclude(&options)
	reportUntested(result.Classes, &options)
	return result, nil
}

// sample is one picture of the folder.
type sample struct {
	folder.File
	// candidate is nil if the picture shows no object.
	*candidate
}

// survey reads every picture once, and returns them by class. Only compressed
// cutouts are kept, and of a long video only one or two thousand frames.
func (e *examiner) survey(ctx context.Context, objects []folder.Object, options *Options) ([][]sample, error) {
	files := folder.Files(objects)
	found := make([][]sample, len(files))
	err := inParallel(ctx, len(files), options.stage("reading", len(files)), func() func(int) error {
		r := reader{finder: segment.NewFinder(), describer: features.NewDescriber()}
		var packer cutoutPacker
		return func(i int) error {
			read, err := r.read(ctx, files[i], maxCandidates)
			if e.excuse(files[i], err); err == nil && len(read.candidates) == 0 {
				found[i] = []sample{{File: files[i]}}
			}
			for _, c := range read.candidates {
				if c.view.Cutout, err = packer.pack(&c.cutout); err != nil {
					return err
				}
				c.cutout, found[i] = cutout{}, append(found[i], sample{files[i], c})
			}
			return nil
		}
	})
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b sample) int { return folder.CompareNames(a.Object.Class, b.Object.Class) })
	return groupSamples(all, func(s sample) string { return s.Object.Class }), err
}

// play builds a round's model and tests it.
func (e *examiner) play(ctx context.Context, r round, options Options) error {
	chosen := options.teaching()
	for _, object := range samplesByObject(r.shown) {
		candidates := make([]*candidate, len(object))
		for i, s := range object {
			candidates[i] = s.candidate
		}
		for _, c := range mostDistinct(candidates, options.Views) {
			chosen.Views = append(chosen.Views, c.view)
		}
	}
	teaching, err := Gather(ctx, chosen, nil, options)
	if err != nil {
		return err
	}
	db, err := Fit(ctx, teaching, options)
	if err != nil {
		return err
	}
	model, err := infer.NewModel(db.Parameters)
	if err != nil {
		return err
	}

	var questions []question
	for _, pictures := range groupSamples(r.heldOut, func(s sample) string { return s.Path }) {
		q := question{File: pictures[0].File}
		if pictures[0].candidate != nil {
			q.frames = map[string]bool{}
			for _, s := range pictures {
				q.frames[s.view.Name] = true
			}
		}
		questions = append(questions, q)
	}
	return e.examine(ctx, Subject{Model: model, Teaching: teaching}, questions, &options)
}

func reportUntested(classes []ClassTally, options *Options) {
	var names []string
	for _, c := range classes {
		if c.Untested > 0 {
			names = append(names, fmt.Sprintf("%q (%d of %d pictures)", c.Name, c.Untested, c.Untested+c.Pictures))
		}
	}
	if len(names) > 0 {
		options.notice("too few distinct views to test %s; add pictures from other sides, or of other objects of the class", strings.Join(names, ", "))
	}
}
