package segment

import (
	"turnsight/frame"
	"turnsight/internal/simd"
)

// minPieceArea is the size, in pixels, below which a piece is not even a fragment of an object.
const minPieceArea = 6

// labeller splits a bitmap into its connected pieces.
type labeller struct {
	runs, sorted []frame.Run
	// parent links each run to an earlier one of the same piece, or to itself.
	parent []int32
	tally  []pieceTally
	pieces []frame.Region
}

type pieceTally struct{ runs, area, next int32 }

// label returns the pieces of mask, which covers picture, in the frame's coordinates.
func (l *labeller) label(mask *bitmap, picture frame.Box) []frame.Region {
	l.runs, l.parent = l.runs[:0], l.parent[:0]
	above := 0
	for y := range mask.height {
		start := len(l.runs)
		l.runs = frame.AppendRuns(l.runs, mask.row(y), int32(picture.X), int32(picture.Y+y))
		for i := start; i < len(l.runs); i++ {
			l.parent = append(l.parent, int32(i))
			for above < start && l.runs[above].X1 < l.runs[i].X0 {
				above++
			}
			for j := above; j < start && l.runs[j].X0 <= l.runs[i].X1; j++ {
				a, b := l.root(int32(i)), l.root(int32(j))
				l.parent[max(a, b)] = min(a, b)
			}
		}
		above = start
	}
	return l.gather()
}

func (l *labeller) root(i int32) int32 {
	for l.parent[i] != i {
		l.parent[i] = l.parent[l.parent[i]]
		i = l.parent[i]
	}
	return i
}

// gather sorts the runs by piece.
func (l *labeller) gather() []frame.Region {
	l.tally, l.sorted = simd.Sized(l.tally, len(l.runs)), simd.Sized(l.sorted, len(l.runs))
	clear(l.tally)
	for i, r := range l.runs {
		l.parent[i] = l.parent[l.parent[i]] // Earlier runs already point at their roots.
		t := &l.tally[l.parent[i]]
		t.runs, t.area = t.runs+1, t.area+r.X1-r.X0
	}
	var used int32
	for i, r := range l.runs {
		t := &l.tally[l.parent[i]]
		if l.parent[i] == int32(i) {
			t.next, used = used, used+t.runs
		}
		l.sorted[t.next] = r
		t.next++
	}
	l.pieces = l.pieces[:0]
	for _, t := range l.tally {
		if t.area >= minPieceArea {
			l.pieces = append(l.pieces, frame.NewRegion(l.sorted[t.next-t.runs:t.next]))
		}
	}
	return l.pieces
}
