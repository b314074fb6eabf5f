package learn

import (
	"context"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
	"turnsight/learn/folder"
	"turnsight/learn/linear"
	"turnsight/modelpack"
)

// describeKept returns the descriptor of each kept view, with sizes in source pixels.
func describeKept(ctx context.Context, views []modelpack.TaughtView) ([]features.Descriptor, error) {
	descriptors := make([]features.Descriptor, len(views))
	return descriptors, spread.JobsWith(ctx, len(views), func() func(int) error {
		s := newStudio()
		return func(i int) error {
			if err := s.show(&views[i]); err != nil {
				return err
			}
			s.describe(&descriptors[i], variation{}, 1)
			return nil
		}
	})
}

// comparand is an object's views, laid out for comparing.
type comparand struct {
	descriptors []features.Descriptor
	templates   []features.Stored
	// rows and columns hold the same values, for either side of a product.
	rows, columns simd.Matrix
	norms         []float32
}

func newComparand(descriptors []features.Descriptor, ignore []string) *comparand {
	n := len(descriptors)
	s := &comparand{descriptors: descriptors, rows: simd.NewMatrix(n, features.Length)}
	for i := range descriptors {
		row := s.rows.Row(i)
		copy(row, descriptors[i].Values[:])
		for name, cue := range map[string]features.Cue{modelpack.IgnoreColour: features.Colour, modelpack.IgnoreSize: features.Size} {
			if from, to := cue.Span(); slices.Contains(ignore, name) {
				clear(row[from:to])
			}
		}
		s.templates, s.norms = append(s.templates, descriptors[i].Template.Store()), append(s.norms, linear.Dot(row, row))
	}
	s.columns = linear.Paste(simd.NewMatrix(features.Length, simd.RoundUp(n, simd.Lanes)), s.rows.T(), 1)
	return s
}

// The template and squared descriptor distances between two takes of one view. They are added
// to every distance, as less means nothing. Cluster's margins are measured in their terms.
const takeEdges, takeValues = 0.01, 0.2

// divergence is the mean log distance from each view to the nearest of the other
// set, taken both ways: the term of the nearest-neighbour estimate of KL
// divergence that depends on both sets. Of a set and itself it is the gap between
// its own views. It is 0 for two takes of one view.
//
// A distance is the geometric mean of the templates', taken twice, and the
// descriptors'. The templates hold the shape, which says more of an object's kind than its colour.
func (s *comparand) divergence(other *comparand, aligner *features.Aligner) float64 {
	if s == other && s.rows.Rows == 1 {
		return 0
	}
	products := linear.Product(s.rows, other.columns)
	there, back := slices.Repeat([]float32{math.MaxFloat32}, s.rows.Rows), slices.Repeat([]float32{math.MaxFloat32}, other.rows.Rows)
	for i := range there {
		for j := range back {
			if s == other && i == j {
				continue
			}
			// A mirrored view stands in for a far side that was perhaps never shown.
			match := aligner.Align(&s.descriptors[i].Template, other.templates[j])
			edges := 1 + max(min(match.Distance, match.Mirrored), 0)/takeEdges
			cubed := edges * edges * (1 + max(s.norms[i]+other.norms[j]-2*products.Row(i)[j], 0)/takeValues)
			there[i], back[j] = min(there[i], cubed), min(back[j], cubed)
		}
	}
	var sum float64
	for _, nearest := range [][]float32{there, back} {
		for _, cubed := range nearest {
			sum += math.Log(float64(cubed)) / 3 / float64(len(nearest))
		}
	}
	return sum / 2
}

// divergences compares every object with every other, and with itself.
func divergences(ctx context.Context, objects []folder.Object, options *Options) ([][]float64, error) {
	// clusterViews is the most views of an object that are compared. The time grows with its square.
	const clusterViews = 48
	sets := make([]*comparand, len(objects))
	progress := options.stage("reading", len(folder.Files(objects)))
	for i := range objects {
		views, err := gatherBatch(ctx, objects[i:i+1], clusterViews, progress)
		if err != nil {
			return nil, err
		}
		descriptors, err := describeKept(ctx, views)
		if err != nil {
			return nil, err
		}
		sets[i] = newComparand(descriptors, options.Ignore)
	}
	matrix := make([][]float64, len(sets))
	for i := range matrix {
		matrix[i] = make([]float64, len(sets))
	}
	return matrix, inParallel(ctx, len(sets), options.stage("comparing", len(sets)), func() func(int) error {
		var aligner features.Aligner
		return func(i int) error {
			for j := i; j < len(sets); j++ {
				d := sets[i].divergence(sets[j], &aligner)
				matrix[i][j], matrix[j][i] = d, d
			}
			return nil
		}
	})
}
