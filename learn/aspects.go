package learn

import (
	"context"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
	"turnsight/learn/linear"
)

const (
	// maxSharpness is the softmax's gain unless views lie so far out that it would bend distances.
	maxSharpness = 0.05
	// maxLogRatio is the most that a taught view's coordinate may come to inside the softmax.
	maxLogRatio = 0.25
	// mixtureCopies is how many copies of each view the mixtures are learnt from.
	mixtureCopies = 5
	// spreadShare is the weight of the gap between views, against the noise of
	// copies, in the prior on an aspect's spread. Copies alone understate it. With
	// more, aspects merge so many views that they fall behind nearest-neighbour matching.
	spreadShare = 0.25
	// priorWeight is how many points that prior counts for. Deviances are compared across aspects, so they must be alike.
	priorWeight = 1000
)

// draft is a model whose thresholds are not yet set.
type draft struct {
	infer.Parameters
	// classes holds the lesson's index of each class.
	classes []int
	// variance is the prior spread of an aspect, per direction: a deviance times it is comparable between drafts.
	variance float32
}

// draft learns the projection and the mixtures from some of the views.
func (l *lesson) draft(ctx context.Context, views []*taught, r recipe) (*draft, error) {
	directions, err := l.project(views, r)
	if err != nil {
		return nil, err
	}
	d := &draft{Parameters: infer.Parameters{
		Descriptor: features.Recipe, Family: l.teaching.Family, Geometry: l.geometry, Projection: infer.Projection{Mean: meanOf(views)},
	}}
	for i := range directions.Rows {
		d.Projection.Directions = append(d.Projection.Directions, slices.Clone(directions.Row(i)))
	}
	objects := byObject(views)
	clouds := projectCopies(objects, directions, d.Projection.Mean)
	noise, gap, reach := measureClouds(clouds)
	d.variance = float32(math.Pow(noise, 1-spreadShare) * math.Pow(max(gap, noise), spreadShare))
	d.Projection.Sharpness = float32(min(maxSharpness, maxLogRatio/reach))
	d.Scoring = infer.Scoring{Noise: float32(noise) / d.variance, TemplateNoise: l.templateNoise, Slope: 1}

	learnt := make([]infer.Object, len(objects))
	if err := spread.Jobs(ctx, len(objects), func(i int) (err error) {
		learnt[i], err = d.learnObject(objects[i], clouds[i])
		return err
	}); err != nil {
		return nil, err
	}
	for _, own := range byClass(views) {
		class, n := l.describeClass(own, r), len(byObject(own))
		class.Objects, learnt = learnt[:n:n], learnt[n:]
		d.Classes, d.classes = append(d.Classes, class), append(d.classes, own[0].class)
	}
	return d, nil
}

// cloud is an object's views in the projection.
type cloud struct {
	centres simd.Matrix
	// offsets has mixtureCopies rows for each view, which add up to zero.
	offsets simd.Matrix
}

func projectCopies(objects [][]*taught, directions simd.Matrix, mean []float32) []cloud {
	columns := simd.NewMatrix(features.Length, infer.MaxDimensions)
	linear.Paste(columns, directions.T(), 1)
	clouds := make([]cloud, len(objects))
	for o, views := range objects {
		centres, offsets := simd.NewMatrix(len(views), features.Length), simd.NewMatrix(len(views)*mixtureCopies, infer.MaxDimensions)
		for i, view := range views {
			copy(centres.Row(i), view.mean)
			linear.AddScaled(centres.Row(i), mean, -1)
			own := offsets.Slice(i*mixtureCopies, 0, mixtureCopies, infer.MaxDimensions)
			simd.Multiply(own, view.copies.Slice(0, 0, mixtureCopies, features.Length), columns)
			var drift [infer.MaxDimensions]float32
			for j := range mixtureCopies {
				linear.AddScaled(drift[:], own.Row(j), 1/float32(mixtureCopies))
			}
			for j := range mixtureCopies {
				linear.AddScaled(own.Row(j), drift[:], -1)
			}
		}
		clouds[o] = cloud{linear.Product(centres, columns).Slice(0, 0, len(views), directions.Rows), offsets.Slice(0, 0, offsets.Rows, directions.Rows)}
	}
	return clouds
}

// measureClouds returns, per direction, the variance of copies about their view
// and the median squared gap from a held-out view to the nearest other of its
// object; and the largest coordinate.
func measureClouds(clouds []cloud) (noise, gap, reach float64) {
	var gaps []float32
	views := 0
	for _, c := range clouds {
		views += c.centres.Rows
		for i := range c.offsets.Rows {
			noise += float64(linear.Dot(c.offsets.Row(i), c.offsets.Row(i)))
		}
		for i := range c.centres.Rows {
			centre, nearest := c.centres.Row(i), float32(math.Inf(1))
			reach = max(reach, float64(slices.Max(centre)), -float64(slices.Min(centre)))
			for j := range c.centres.Rows {
				if j != i {
					nearest = min(nearest, linear.SquaredDistance(centre, c.centres.Row(j)))
				}
			}
			if c.centres.Rows > 1 {
				gaps = append(gaps, nearest)
			}
		}
	}
	dimensions := float64(clouds[0].centres.Cols)
	if len(gaps) > 0 {
		gap = float64(quantile(gaps, 0.5)) / dimensions
	}
	// The floors keep a flat or a lone object from asking for an endless concentration.
	noise = max(noise/float64(views*(mixtureCopies-1))/dimensions, 1e-3)
	return noise, gap, min(max(reach, 1), 1000*math.Sqrt(noise))
}

// learnObject fits a mixture to an object's copies, and files each view under the aspect that took most of its copies.
func (d *draft) learnObject(views []*taught, c cloud) (infer.Object, error) {
	points, groups := make([][]float64, c.offsets.Rows), make([]int, c.offsets.Rows)
	for i := range points {
		groups[i], points[i] = i/mixtureCopies, make([]float64, c.centres.Cols, c.centres.Cols+1)
		for j, centre := range c.centres.Row(groups[i]) {
			points[i][j] = float64(centre + c.offsets.Row(i)[j])
		}
	}
	fit, err := d.fitAspects(points, groups)
	if err != nil {
		return infer.Object{}, err
	}

	votes := make([][]int, len(fit.Terms)) // by aspect and view
	for a := range votes {
		votes[a] = make([]int, len(views))
	}
	for i, a := range fit.Assignment {
		votes[a][groups[i]]++
	}
	object := infer.Object{Name: views[0].Object}
	for a, term := range fit.Terms {
		aspect := aspectOf(term)
		favourite := slices.Index(votes[a], slices.Max(votes[a]))
		for v, view := range views {
			if v == favourite || !slices.ContainsFunc(votes, func(other []int) bool { return other[v] > votes[a][v] }) {
				aspect.Views = append(aspect.Views, infer.View{Name: view.Name, Symmetry: view.plain.Template.Symmetry(), Size: view.plain.Size, Template: view.template})
			}
		}
		object.Aspects = append(object.Aspects, aspect)
	}
	return object, nil
}
