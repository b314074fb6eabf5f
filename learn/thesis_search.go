package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"turnsight/infer"
	"turnsight/internal/spread"
	"turnsight/learn/folder"
	"turnsight/mixture"
	"turnsight/modelpack"
)

// The tunables' values that are searched. The first of each is kept unless another clearly does better.
var (
	searchedComponents = []int{1, 2, 4, 8}
	searchedThresholds = []float32{1.25, 1, 1.6}
	searchedDegrees    = []int{infer.FullTurn, 180, 90}
)

// nobody stands for no object being left out.
const nobody = -1

// setLesson is the view sets of the thesis recipe, fitted under every tuning that may be chosen.
type setLesson struct {
	*modelpack.Thesis
	family mixture.Family
	// members lists each class's objects, and classOf is its inverse.
	members [][]int
	classOf []int
	plans   []*setPlan
	fits    map[infer.Tuning][]setFit
}

// setFit is one object under one tuning.
type setFit struct {
	mixture.Fitted
	density *mixture.Density
	// halves is the divergence between the odd and the even views. It stands in for a sibling.
	halves float64
}

// setPlan is a tuning for each class, and how it does.
type setPlan struct {
	tunings []infer.Tuning
	// matrix[i][j] is the divergence between objects i and j under the tuning of j's class.
	matrix [][]float64
	// right says of each object whether the others give it its own class.
	right []bool
}

func newSetLesson(ctx context.Context, family mixture.Family, thesis *modelpack.Thesis, options *Options) (*setLesson, error) {
	if len(thesis.Sets) == 0 {
		return nil, errors.New("there are no views to learn from")
	}
	sorted := *thesis
	sorted.Sets = slices.SortedStableFunc(slices.Values(thesis.Sets), func(a, b modelpack.TaughtSet) int {
		return compareObjects(a.Class, a.Object, b.Class, b.Object)
	})
	l := &setLesson{Thesis: &sorted, family: cmp.Or(family, mixture.Dirichlet), fits: map[infer.Tuning][]setFit{}}
	for i, set := range l.Sets {
		if i == 0 || set.Class != l.Sets[i-1].Class {
			l.members = append(l.members, nil)
		}
		c := len(l.members) - 1
		l.members[c], l.classOf = append(l.members[c], i), append(l.classOf, c)
	}
	for _, own := range l.Classes {
		if !slices.ContainsFunc(l.Sets, func(s modelpack.TaughtSet) bool { return s.Class == own.Class }) {
			return nil, fmt.Errorf("a tunable is set for %q, and there is no such class; spell it as its folder is", own.Class)
		}
	}
	l.listPlans()
	progress := options.stage("fitting", len(l.plans))
	for _, plan := range l.plans {
		if err := l.try(ctx, plan); err != nil {
			return nil, err
		}
		progress.step()
	}
	return l, nil
}

func compareObjects(class, name, otherClass, otherName string) int {
	return cmp.Or(folder.CompareNames(class, otherClass), folder.CompareNames(name, otherName))
}

func (l *setLesson) className(c int) string { return l.Sets[l.members[c][0]].Class }

func (l *setLesson) listPlans() {
	thresholds, degrees := searchedThresholds, searchedDegrees
	if !l.Search {
		thresholds, degrees = thresholds[:1], degrees[:1]
	}
	for _, threshold := range thresholds {
		for _, kept := range degrees {
			for _, components := range searchedComponents {
				plan := new(setPlan)
				for c := range l.members {
					plan.tunings = append(plan.tunings, l.TuningOf(l.className(c), infer.Tuning{Components: components, Threshold: threshold, Degrees: kept}))
				}
				if !slices.ContainsFunc(l.plans, func(p *setPlan) bool { return slices.Equal(p.tunings, plan.tunings) }) {
					l.plans = append(l.plans, plan)
				}
			}
		}
	}
}

// try fills in a plan's results.
func (l *setLesson) try(ctx context.Context, plan *setPlan) error {
	n, divergence, byClass := len(l.Sets), l.Divergence.Func(), make([][]setFit, len(l.members))
	for c, tuning := range plan.tunings {
		if l.fits[tuning] == nil {
			fits := make([]setFit, n)
			if err := spread.Jobs(ctx, n, func(i int) (err error) {
				fits[i], err = l.fit(i, tuning)
				return err
			}); err != nil {
				return err
			}
			l.fits[tuning] = fits
		}
		byClass[c] = l.fits[tuning]
	}
	plan.matrix, plan.right = make([][]float64, n), make([]bool, n)
	return spread.Jobs(ctx, n, func(i int) error {
		plan.matrix[i] = make([]float64, n)
		for j, c := range l.classOf {
			plan.matrix[i][j] = divergence(byClass[c][i].density, byClass[c][j].density)
		}
		standings, own := Standings(plan.matrix[i], l.members, i), l.classOf[i]
		if len(l.members[own]) == 1 {
			standings = append(standings, infer.StandingOf(own, tieMargin, []float64{byClass[own][i].halves}))
		}
		plan.right[i] = infer.Judge(standings).Class == own
		return nil
	})
}

func (l *setLesson) fit(object int, tuning infer.Tuning) (setFit, error) {
	fitViews := func(views []infer.GreyView) (f setFit, err error) {
		if f.Fitted, err = tuning.Fit(l.family, views); err == nil {
			f.density, err = l.family.Prepare(f.Terms)
		}
		return f, err
	}
	views := l.Sets[object].Views
	whole, err := fitViews(views)
	// With two siblings, one is left whoever is left out.
	if err != nil || len(views) < 2 || len(l.members[l.classOf[object]]) > 2 {
		return whole, err
	}
	var halves [2][]infer.GreyView
	for i, view := range views {
		halves[i%2] = append(halves[i%2], view)
	}
	even, evenErr := fitViews(halves[0])
	odd, oddErr := fitViews(halves[1])
	if err = cmp.Or(evenErr, oddErr); err == nil {
		whole.halves = l.Divergence.Func()(even.density, odd.density)
	}
	return whole, err
}

// choose returns the best plan by the results of all objects but one.
func (l *setLesson) choose(leftOut int) *setPlan {
	score := func(p *setPlan) (right int) {
		for i := range p.right {
			right += oneIf(p.right[i] && i != leftOut)
		}
		return right
	}
	best := slices.MaxFunc(l.plans, func(a, b *setPlan) int { return score(a) - score(b) })
	if score(best) < score(l.plans[0])+leastGain {
		return l.plans[0]
	}
	return best
}

// Standings groups one object's divergences by the classes' members, less one
// of them. A class that has no other member gets no standing.
func Standings(divergences []float64, members [][]int, leftOut int) (standings []infer.Standing) {
	var own []float64
	for c := range members {
		own = own[:0]
		for _, j := range members[c] {
			if j != leftOut {
				own = append(own, divergences[j])
			}
		}
		if len(own) > 0 {
			standings = append(standings, infer.StandingOf(c, tieMargin, own))
		}
	}
	return standings
}
