package learn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"turnsight/learn/folder"
)

// MaxClusterObjects bounds Cluster, whose time grows with the square of the number of objects.
const MaxClusterObjects = 1000

// These were set on random subsets of the classes and objects of five sets: ETH-80,
// generated families of meshes, and COIL, LEGO and fastener views split into objects.
const (
	// About √n times neighbourShare of two branches' n objects count as an object's neighbours, and at
	// least leastNeighbours. With a fixed number, a large group would fall into pieces of that size.
	neighbourShare, leastNeighbours = 0.5, 2.5
	// mixedShare is how many neighbours must lie across two groups, as a share of what chance gives, for them to be one.
	mixedShare = 0.45
	// kindMargin is how far a divergence must pass the gaps between the objects' own views for them to differ in kind.
	kindMargin = 1.1
	// leastOwnGap stands in for that gap where an object has one view, or only repeats: it is that of two photos of one part.
	leastOwnGap = 2.2
	// tightRatio is how many times the mean cost of the joins within two groups their own join must cost to keep them apart.
	tightRatio = 2.6
)

// Cluster groups objects by the divergence between their views, largest group
// first. It pays no heed to their classes. If count is 0 it finds the number of groups.
func Cluster(ctx context.Context, objects []folder.Object, count int, options Options) ([][]folder.Object, error) {
	switch n := len(objects); {
	case n > MaxClusterObjects:
		return nil, fmt.Errorf("there are %d objects, and %d can be grouped at once; divide them", n, MaxClusterObjects)
	case count > n:
		return nil, fmt.Errorf("%d objects cannot make %d groups; ask for fewer", n, count)
	}
	matrix, err := divergences(ctx, objects, &options)
	if err != nil {
		return nil, err
	}
	var groups [][]folder.Object
	for _, members := range partition(matrix, count) {
		groups = append(groups, pick(objects, members))
	}
	return groups, nil
}

// branch is some objects that have been joined, and the groups that they fall into.
type branch struct {
	members []int
	groups  [][]int
	// cost is the sum over its joins.
	cost float64
}

// joinCost is Ward's for two objects. The root keeps a few odd objects from each taking a group.
func joinCost(divergence float64) float64 { return math.Exp(divergence / 2) }

// partition joins the objects by Ward's method until count branches are left. If
// count is 0 it joins them all, and keeps apart the branches that are distinct.
func partition(divergence [][]float64, count int) (groups [][]int) {
	n := len(divergence)
	branches, costs, alive := make([]branch, n), make([][]float64, n), make([]int, n)
	for i, row := range divergence {
		branches[i], alive[i] = branch{members: []int{i}, groups: [][]int{{i}}}, i
		for _, d := range row {
			costs[i] = append(costs[i], joinCost(d))
		}
	}
	for len(alive) > max(count, 1) {
		a, b := cheapest(costs, alive)
		alive = slices.DeleteFunc(alive, func(i int) bool { return i == b })
		left, right := branches[a], branches[b]
		for _, c := range alive { // Lance and Williams's update.
			na, nb, nc := float64(len(left.members)), float64(len(right.members)), float64(len(branches[c].members))
			if c != a {
				costs[a][c] = ((na+nc)*costs[a][c] + (nb+nc)*costs[b][c] - nc*costs[a][b]) / (na + nb + nc)
				costs[c][a] = costs[a][c]
			}
		}
		joined := branch{slices.Concat(left.members, right.members), slices.Concat(left.groups, right.groups), left.cost + right.cost + costs[a][b]}
		if count > 0 || len(joined.groups) == 2 && !distinct(left, right, costs[a][b], divergence) {
			joined.groups = [][]int{slices.Sorted(slices.Values(joined.members))}
		}
		branches[a] = joined
	}
	for _, i := range alive {
		groups = append(groups, branches[i].groups...)
	}
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	return groups
}

func cheapest(costs [][]float64, alive []int) (a, b int) {
	a, b = alive[0], alive[1]
	for at, i := range alive {
		for _, j := range alive[at+1:] {
			if costs[i][j] < costs[a][b] {
				a, b = i, j
			}
		}
	}
	return a, b
}

// distinct reports whether two branches are kinds of their own: they keep their neighbours to themselves or, as small
// ones cannot show that, are tight or far apart. It looks at no other object, so other kinds do not change its answer.
func distinct(a, b branch, cost float64, divergence [][]float64) bool {
	both := slices.Concat(a.members, b.members)
	var own, across float64
	for _, i := range both {
		own += max(divergence[i][i], leastOwnGap) / float64(len(both))
	}
	for _, i := range a.members {
		for _, j := range b.members {
			across += divergence[i][j] / float64(len(a.members)*len(b.members))
		}
	}
	// Duda and Hart's test. One more join, as of two photos of one part, gives lone objects a spread.
	usualCost := (a.cost + b.cost + joinCost(leastOwnGap)) / float64(len(both)-1)
	return across > own+kindMargin || cost > tightRatio*usualCost || mixing(both, len(a.members), divergence) < mixedShare
}

// mixing returns how often an object's neighbours lie across a split of the members, as a share
// of what chance gives. Ranks, unlike divergences, mean the same among tomatoes as among dogs.
func mixing(members []int, split int, divergence [][]float64) float64 {
	fade := 1 - 1/max(neighbourShare*math.Sqrt(float64(len(members))), leastNeighbours)
	var ties [2][2]float64 // from one side to another
	for at, i := range members {
		row := pick(divergence[i], members)
		others := slices.Sorted(slices.Values(slices.Delete(slices.Clone(row), at, at+1)))
		for other, d := range row {
			if rank, _ := slices.BinarySearch(others, d); other != at {
				ties[oneIf(at < split)][oneIf(other < split)] += math.Pow(fade, float64(rank))
			}
		}
	}
	across := ties[0][1] + ties[1][0]
	ofA, ofB := 2*ties[0][0]+across, 2*ties[1][1]+across
	return across * (ofA + ofB) / (ofA * ofB)
}
