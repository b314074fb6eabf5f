package learn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// planted returns the divergences of groups of these sizes, with some noise.
func planted(within, between float64, sizes ...int) (matrix [][]float64) {
	var kinds []int
	for kind, size := range sizes {
		for range size {
			kinds = append(kinds, kind)
		}
	}
	for range kinds {
		matrix = append(matrix, make([]float64, len(kinds)))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range kinds {
		for j := range i {
			if matrix[i][j] = between + 0.05*rng.Float64(); kinds[i] == kinds[j] {
				matrix[i][j] += within - between
			}
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}

func TestOtherKindsDoNotChangeAKindsGroups(t *testing.T) {
	for _, kinds := range []int{1, 2, 8, 40} {
		groups := partition(planted(2.6, 2.8, slices.Repeat([]int{6}, kinds)...), 0)
		if len(groups) != kinds || slices.ContainsFunc(groups, func(g []int) bool { return g[0]/6 != g[len(g)-1]/6 }) {
			t.Errorf("%d kinds of 6: got %v", kinds, groups)
		}
	}
}

func TestPartition(t *testing.T) {
	for name, c := range map[string]struct {
		matrix [][]float64
		count  int
		want   string
	}{
		"close kinds":       {planted(2.6, 2.8, 4, 5), 0, "[[4 5 6 7 8] [0 1 2 3]]"},
		"a lone stranger":   {planted(2, 4, 1, 3), 0, "[[1 2 3] [0]]"},
		"all different":     {planted(2, 4, 1, 1, 1), 0, "[[0] [1] [2]]"},
		"tight pairs":       {planted(1, 3.1, 3, 2), 0, "[[0 1 2] [3 4]]"},
		"one kind":          {planted(2, 4, 4), 0, "[[0 1 2 3]]"},
		"one object":        {planted(2, 4, 1), 0, "[[0]]"},
		"copies":            {[][]float64{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, 0, "[[0 1 2]]"},
		"the number given":  {planted(2, 2.2, 2, 1, 3), 3, "[[3 4 5] [0 1] [2]]"},
		"fewer than it has": {planted(2, 4, 2, 2), 1, "[[0 1 2 3]]"},
	} {
		if got := fmt.Sprint(partition(c.matrix, c.count)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
