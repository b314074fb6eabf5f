package learn

import (
	"math"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/internal/simd"
	"turnsight/learn/linear"
)

const (
	// deviationFloor is added to each value's deviation, as a share of the median one,
	// so that a histogram bin that the views leave empty is not blown up.
	deviationFloor = 0.1
	// maxSpreadViews is the most views that the directions within classes are found from.
	maxSpreadViews = 768
)

// recipe is what cross-validation chooses about the projection.
type recipe struct {
	without []features.Cue
	// shrinkage is how far the covariance is drawn toward the identity.
	shrinkage float32
	// viewWeight scales the directions that tell views apart, against those that tell classes apart.
	viewWeight float32
}

// drops reports whether a descriptor's value belongs to a cue that is left out.
func (r recipe) drops(value int) bool {
	return slices.ContainsFunc(r.without, func(cue features.Cue) bool {
		from, to := cue.Span()
		return from <= value && value < to
	})
}

// project finds the directions, as rows, along which the views' classes differ
// most against their own spread. The directions left over go to what differs
// between views, and to how strangers might differ.
func (l *lesson) project(views []*taught, r recipe) (simd.Matrix, error) {
	classes := byClass(views)
	centre := make([]float32, features.Length)
	between, within := simd.NewMatrix(len(classes), features.Length), simd.NewMatrix(len(views), features.Length)
	row := 0
	for c, class := range classes {
		copy(between.Row(c), meanOf(class))
		linear.AddScaled(centre, between.Row(c), 1/float32(len(classes)))
		for _, view := range class {
			copy(within.Row(row), view.mean)
			linear.AddScaled(within.Row(row), between.Row(c), -1)
			row++
		}
	}
	for c := range classes {
		linear.AddScaled(between.Row(c), centre, -1)
	}
	whiten, err := l.whitening(within, r)
	if err != nil {
		return whiten, err
	}

	directions := simd.NewMatrix(infer.MaxDimensions, features.Length)
	count := 0
	if len(classes) > 1 {
		apart, err := linear.Principal(linear.TimesUpper(between, whiten), min(len(classes)-1, infer.MaxDimensions))
		if err != nil {
			return apart, err
		}
		linear.Paste(directions, apart, 1)
		count = apart.Rows
	}
	if count < infer.MaxDimensions {
		spread := linear.TimesUpper(l.spreadOf(within), whiten)
		linear.Paste(spread, linear.Product(linear.Product(spread, directions.T()), directions), -1)
		for i := range spread.Rows {
			row := spread.Row(i)
			linear.AddScaled(row, row, 1/float32(math.Sqrt(float64(linear.Dot(row, row))+1e-6))-1)
		}
		others, err := linear.Principal(spread, infer.MaxDimensions-count)
		if err != nil {
			return others, err
		}
		linear.Paste(directions.Slice(count, 0, others.Rows, features.Length), others, r.viewWeight)
		count += others.Rows
	}
	return linear.Dense(linear.TriangleTimes(whiten, true, linear.Dense(directions.T())).T()).Slice(0, 0, count, features.Length), nil
}

// whitening returns the matrix that gives descriptors, as rows, about unit covariance within a class.
func (l *lesson) whitening(within simd.Matrix, r recipe) (simd.Matrix, error) {
	const n = features.Length
	covariance := simd.Dense(slices.Clone(l.jitter.Data), n, n)
	linear.AddScatter(covariance, within, 1/float32(within.Rows))

	var deviations, scales [n]float32
	var used []float32
	for _, cue := range []features.Cue{features.Form, features.Colour, features.Size} {
		for i, to := cue.Span(); i < to; i++ {
			if r.drops(i) {
				continue
			}
			deviations[i] = float32(math.Sqrt(float64(covariance.Row(i)[i]))) + 1e-6
			used = append(used, deviations[i])
		}
	}
	floor := deviationFloor * quantile(used, 0.5)
	var variance float32
	for i, deviation := range deviations {
		if deviation > 0 {
			scales[i] = 1 / (deviation + floor)
			variance += deviation * deviation * scales[i] * scales[i] / float32(len(used))
		}
	}
	for i := range n {
		row := covariance.Row(i)
		for j := i; j < n; j++ {
			row[j] *= (1 - r.shrinkage) * scales[i] * scales[j]
		}
		row[i] += r.shrinkage * variance
	}
	whiten := simd.NewMatrix(n, n)
	err := linear.Whitener(whiten, covariance)
	for i, scale := range scales {
		row := whiten.Row(i)
		for j := i; j < n; j++ {
			row[j] *= scale
		}
	}
	return whiten, err
}

// spreadOf returns an even sample of the rows of within, and the made-up strangers.
func (l *lesson) spreadOf(within simd.Matrix) simd.Matrix {
	n := min(within.Rows, maxSpreadViews)
	spread := simd.NewMatrix(n+l.strangers.Rows, features.Length)
	for i := range n {
		copy(spread.Row(i), within.Row(i*within.Rows/n))
	}
	copy(spread.Data[n*features.Length:], l.strangers.Data)
	return spread
}

// quantile returns the value that a share p of values, which must not be empty, lie below.
func quantile(values []float32, p float64) float32 {
	sorted := slices.Sorted(slices.Values(values))
	at := p * float64(len(sorted)-1)
	below, above := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return below + (above-below)*float32(at-math.Floor(at))
}
