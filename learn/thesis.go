package learn

import (
	"context"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/mixture"
	"turnsight/modelpack"
)

const (
	// A class's radius is setFactor times the divergence within which setQuantile of its objects have a sibling.
	setFactor, setQuantile = 2, 0.8
	// leastSetRadius, in nats, is about what other light does to a set of the same object.
	leastSetRadius = 1
	// leastViewRadius is the same for the magnitudes of one view.
	leastViewRadius = 0.03
	// gapSamples is about how many of a class's views its view radius is measured on.
	gapSamples = 200
	// mostSetViews is the most distinct views that a set is asked for, however finely its class was taught.
	mostSetViews = 24
	// tieMargin is the best of 0.1, 0.25, 0.5 and 1 on ETH-80 and the generated meshes together.
	tieMargin = 0.5
)

// FitThesis learns a model of the thesis recipe: a mixture for each view set.
func FitThesis(ctx context.Context, family mixture.Family, thesis *modelpack.Thesis, options Options) (*modelpack.Database, error) {
	l, err := newSetLesson(ctx, family, thesis, &options)
	if err != nil {
		return nil, err
	}
	db := &modelpack.Database{
		Format:     modelpack.Format,
		Parameters: infer.Parameters{Descriptor: features.GreyRecipe, Family: family, Divergence: l.Divergence, Geometry: infer.Geometry{Framing: infer.Free}},
		Teaching:   &modelpack.Teaching{Family: family, Thesis: l.Thesis},
	}
	plan := l.choose(nobody)
	for c, members := range l.members {
		class := l.bareClass(plan, c, nobody)
		class.Set = new(l.setRule(members, plan.tunings[c]))
		for _, i := range members {
			class.Objects = append(class.Objects, mixtureObject(&l.Sets[i], l.fits[plan.tunings[c]][i].Fitted))
		}
		db.Classes = append(db.Classes, class)
	}
	return db, nil
}

// bareClass returns a class's name and radius, as if one object had not been taught.
func (l *setLesson) bareClass(plan *setPlan, c, leftOut int) infer.Class {
	members := slices.DeleteFunc(slices.Clone(l.members[c]), func(i int) bool { return i == leftOut })
	var nearest []float32
	for _, i := range members {
		divergence := l.fits[plan.tunings[c]][i].halves
		if len(members) > 1 {
			divergence = Standings(plan.matrix[i], [][]int{members}, i)[0].Min
		}
		nearest = append(nearest, float32(divergence))
	}
	return infer.Class{Name: l.className(c), Radius: min(max(setFactor*quantile(nearest, setQuantile), leastSetRadius), largestRadius)}
}

func (l *setLesson) setRule(members []int, tuning infer.Tuning) infer.SetRule {
	var distinct []float32
	gaps := []float32{0}
	for _, i := range members {
		views := l.Sets[i].Views
		distinct = append(distinct, float32(infer.CountDistinct(views)))
		for v := 0; v < len(views) && len(views)*len(members) > 1; v += 1 + len(views)*len(members)/gapSamples {
			gap := float32(largestRadius)
			for _, j := range members {
				for w := range l.Sets[j].Views {
					// A new object of the class is as far as a sibling, and a new view of a lone one as far as a neighbour.
					if j != i || len(members) == 1 && w != v {
						gap = min(gap, views[v].Magnitudes.Distance(&l.Sets[j].Views[w].Magnitudes))
					}
				}
			}
			gaps = append(gaps, gap)
		}
	}
	return infer.SetRule{
		Tuning: tuning, Views: min(int(quantile(distinct, 0.5)+1)/2, mostSetViews), ViewRadius: max(quantile(gaps, setQuantile), leastViewRadius),
		TieMargin: tieMargin,
	}
}

func mixtureObject(set *modelpack.TaughtSet, fitted mixture.Fitted) infer.Object {
	object := infer.Object{Name: set.Object}
	for _, term := range fitted.Terms {
		object.Aspects = append(object.Aspects, aspectOf(term))
	}
	for v, a := range fitted.Assignment {
		object.Aspects[a].Views = append(object.Aspects[a].Views, infer.View{Name: set.Views[v].Name, Symmetry: 1, Magnitudes: &set.Views[v].Magnitudes})
	}
	return object
}
