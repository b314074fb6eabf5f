package learn

import (
	"context"
	"fmt"
	"slices"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/mixture"
	"turnsight/modelpack"
	"turnsight/segment"
)

const (
	// maxObjectRounds bounds the models built to leave objects out. A larger class has several out at a time.
	maxObjectRounds = 10
	// FewViews is the size of a reduced view set.
	FewViews = 8
)

// SetEvaluation is how whole view sets were answered. docs/evaluating.md explains the fields.
type SetEvaluation struct {
	Model string `json:"model,omitzero"`
	// Tally counts objects, not pictures.
	Tally
	// FewAccuracy is the accuracy from FewViews of each set, where that was tried.
	FewAccuracy *float64     `json:"accuracy_from_8_views,omitzero"`
	Classes     []ClassTally `json:"classes"`
	Objects     []SetResult  `json:"objects"`
	// Matrix[i][j] is the thesis's divergence from object i to object j.
	Matrix [][]float64 `json:"-"`
}

// SetResult is the answer for one object.
type SetResult struct {
	Class      string  `json:"class"`
	Object     string  `json:"object"`
	Stranger   bool    `json:"stranger"`
	Nearest    string  `json:"nearest"`
	Named      bool    `json:"named"`
	Confidence float64 `json:"confidence"`
	Novelty    float64 `json:"novelty"`
	// The rest is the thesis's table, whatever gave the answer. The ranks are
	// those of the object's own class, from 1, or 0 if it has no other object.
	Components int     `json:"components"`
	RankMin    int     `json:"rank_min"`
	RankMean   int     `json:"rank_mean"`
	RankMedian int     `json:"rank_median"`
	Min        float64 `json:"min"`
	Mean       float64 `json:"mean"`
	Median     float64 `json:"median"`
	Gap        float64 `json:"gap"`

	fewNearest string
}

func (r *SetResult) answer(a infer.Answer) {
	r.Nearest, r.Named, r.Confidence, r.Novelty = a.Nearest, a.Nearest != "" && a.Known(), a.Confidence, a.Novelty
}

// RankSets judges each set by the thesis recipe, against all the others. The
// tuning that is searched for, and the radii, come from the others too.
func RankSets(ctx context.Context, family mixture.Family, thesis *modelpack.Thesis, options Options) (*SetEvaluation, error) {
	l, err := newSetLesson(ctx, family, thesis, &options)
	if err != nil {
		return nil, err
	}
	e := &SetEvaluation{Matrix: l.choose(nobody).matrix}
	for i, set := range l.Sets {
		plan, own := l.choose(i), l.classOf[i]
		r := SetResult{Class: set.Class, Object: set.Object, Stranger: len(l.members[own]) == 1, Components: len(l.fits[plan.tunings[own]][i].Terms)}
		standings := Standings(plan.matrix[i], l.members, i)
		if len(standings) > 0 {
			verdict := infer.Judge(standings)
			r.answer(verdict.Answer(new(l.bareClass(plan, verdict.Class, i))))
			r.Min, r.Mean, r.Median, r.Gap = verdict.Min, verdict.Mean, verdict.Median, verdict.Gap
		}
		if at := slices.IndexFunc(standings, func(s infer.Standing) bool { return s.Class == own }); at >= 0 {
			for j, s := range standings {
				r.RankMin += oneIf(j == at || s.Min < standings[at].Min)
				r.RankMean += oneIf(j == at || s.Mean < standings[at].Mean)
				r.RankMedian += oneIf(j == at || s.Median < standings[at].Median)
			}
		}
		e.Objects = append(e.Objects, r)
	}
	e.count()
	return e, nil
}

// EvaluateSets answers each object of a folder from all its views. With no subject, the
// object is left out of a model of the rest, and is a stranger if its class has no other.
func EvaluateSets(ctx context.Context, subject *Subject, dir string, options Options) (*SetEvaluation, error) {
	scan := folder.Scan
	if subject != nil {
		scan = folder.ScanUntaught
	}
	objects, err := scan(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(objects, func(a, b folder.Object) int { return compareObjects(a.Class, a.Name, b.Class, b.Name) })
	if subject == nil && len(slices.CompactFunc(slices.Clone(objects), func(a, b folder.Object) bool { return a.Class == b.Class })) == len(objects) {
		return nil, fmt.Errorf("%s: no class has two objects, so none can be left out; lay it out as CLASS/OBJECT/*.png, "+
			"or score a model on new views with `pack eval MODEL VIEWS --sets`", dir)
	}
	thesis := modelpack.Thesis{Divergence: infer.Published}
	if options.Thesis != nil {
		thesis = *options.Thesis
	}
	if thesis.Sets, err = ReadSets(ctx, objects, options); err != nil {
		return nil, err
	}
	e, err := RankSets(ctx, options.Family, &thesis, options)
	switch {
	case err != nil:
		return nil, err
	case subject != nil:
		e.Model = subject.Model.Hash
		err = e.ask(ctx, subject, objects, func(int) bool { return true }, &options)
	case options.Thesis == nil:
		err = e.playRounds(ctx, objects, options)
	default:
		return e, nil
	}
	if err != nil {
		return nil, err
	}
	if e.count(); e.Pictures > 0 {
		right := 0
		for _, r := range e.Objects {
			right += oneIf(r.fewNearest == r.Class)
		}
		e.FewAccuracy = new(float64(right) / float64(e.Pictures))
	}
	return e, nil
}

// playRounds answers by the default recipe. Each round leaves out one object of every class.
func (e *SetEvaluation) playRounds(ctx context.Context, objects []folder.Object, options Options) error {
	options.Notice = nil // The pictures were reported on, and the models are not the user's.
	all, err := Gather(ctx, options.teaching(), objects, options)
	if err != nil {
		return err
	}
	sizes, rounds := map[string]int{}, 0
	for _, object := range objects {
		sizes[object.Class]++
		rounds = min(max(rounds, sizes[object.Class]), maxObjectRounds)
	}
	for round := range rounds {
		leftOut, gone := func(i int) bool { return i%rounds == round }, map[[2]string]bool{}
		for i, object := range objects {
			if leftOut(i) {
				gone[[2]string{object.Class, object.Name}] = true
			}
		}
		rest := *all
		rest.Views = slices.DeleteFunc(slices.Clone(all.Views), func(v modelpack.TaughtView) bool { return gone[[2]string{v.Class, v.Object}] })
		inRound := options.inRound(round, rounds)
		db, err := Fit(ctx, &rest, inRound)
		if err != nil {
			return err
		}
		model, err := infer.NewModel(db.Parameters)
		if err != nil {
			return err
		}
		if err := e.ask(ctx, &Subject{Model: model}, objects, leftOut, &inRound); err != nil {
			return err
		}
	}
	return nil
}

// ask has a model answer some of the objects, as a station would.
func (e *SetEvaluation) ask(ctx context.Context, s *Subject, objects []folder.Object, wanted func(int) bool, options *Options) error {
	classes := s.Model.ClassNames()
	return inParallel(ctx, len(objects), options.stage("recognising", len(objects)), func() func(int) error {
		finder, recogniser := segment.NewFinder(), infer.NewRecogniser(s.Model, s.Options)
		return func(i int) error {
			if !wanted(i) {
				return nil
			}
			var sightings []infer.Sighting
			for _, f := range folder.Files(objects[i : i+1]) {
				if err := f.EachOfTurn(ctx, func(_ string, picture frame.Frame) error {
					if regions := recogniser.Find(picture, finder); len(regions) > 0 {
						sightings = append(sightings, recogniser.Recognise(picture, regions[segment.Subject(regions):][:1])...)
					}
					return nil
				}); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(sightings, func(s infer.Sighting) bool { return !s.Cut }) {
				sightings = slices.DeleteFunc(sightings, func(s infer.Sighting) bool { return s.Cut })
			}
			r := &e.Objects[i]
			r.answer(answerFrom(sightings, len(sightings)))
			r.Stranger, r.fewNearest = !slices.Contains(classes, r.Class), answerFrom(sightings, FewViews).Nearest
			return nil
		}
	})
}

// answerFrom adds up n of the sightings, evenly spaced.
func answerFrom(sightings []infer.Sighting, n int) infer.Answer {
	if n = min(n, len(sightings)); n == 0 {
		return infer.Answer{}
	}
	var evidence infer.Evidence
	for i := range n {
		s := sightings[(2*i+1)*len(sightings)/(2*n)]
		s.Answer = s.Alone()
		evidence.Add(&s)
	}
	return evidence.Answer()
}

// count sets the tallies from the objects.
func (e *SetEvaluation) count() {
	e.Tally, e.Classes = Tally{}, nil
	for i, r := range e.Objects {
		if i == 0 || r.Class != e.Objects[i-1].Class {
			e.Classes = append(e.Classes, ClassTally{Name: r.Class})
		}
		right := r.Nearest == r.Class
		one := Tally{Pictures: 1, NearestRight: oneIf(right), NamedRight: oneIf(r.Named && right), NamedWrong: oneIf(r.Named && !right), Unknown: oneIf(!r.Named)}
		if r.Stranger {
			one = Tally{Strangers: 1, StrangersLetIn: oneIf(r.Named)}
		}
		e.add(one)
		e.Classes[len(e.Classes)-1].add(one)
	}
}
