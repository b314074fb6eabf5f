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
	// tally counts each piece's runs, and then marks where they end in sorted.
	tally  []int32
	pieces []frame.Region
}

// label returns the pieces of mask, which covers picture, in the frame's coordinates.
func (l *labeller) label(mask *bitmap, picture frame.Box) []frame.Region {
	l.runs, l.parent = l.runs[:0], l.parent[:0]
	above := 0
	for y := range mask.height {
		start := len(l.runs)
		l.runs = frame.AppendRuns(l.runs, mask.row(y), int32(picture.X), int32(picture.Y+y))
		for i, run := range l.runs[start:] {
			for above < start && l.runs[above].X1 < run.X0 {
				above++
			}
			// Most runs touch one above, and take its parent with no search for a root.
			parent, j := int32(start+i), above
			if j < start && l.runs[j].X0 <= run.X1 {
				parent = l.parent[j]
				for j++; j < start && l.runs[j].X0 <= run.X1; j++ {
					a, b := l.root(parent), l.root(int32(j))
					l.parent[max(a, b)] = min(a, b)
				}
			}
			l.parent = append(l.parent, parent)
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
	l.sorted, l.tally = simd.Sized(l.sorted, len(l.runs)), l.tally[:0]
	// Each parent becomes the number of its piece. Earlier runs' already have.
	for i, parent := range l.parent {
		piece := l.parent[parent]
		if parent == int32(i) {
			piece, l.tally = int32(len(l.tally)), append(l.tally, 0)
		}
		l.parent[i] = piece
		l.tally[piece]++
	}
	sorted := l.runs
	if len(l.tally) > 1 {
		var used int32
		for piece, runs := range l.tally {
			l.tally[piece], used = used, used+runs
		}
		for i, piece := range l.parent {
			l.sorted[l.tally[piece]] = l.runs[i]
			l.tally[piece]++
		}
		sorted = l.sorted
	}
	l.pieces = l.pieces[:0]
	var start int32
	for _, end := range l.tally {
		if piece := frame.NewRegion(sorted[start:end]); piece.Area >= minPieceArea {
			l.pieces = append(l.pieces, piece)
		}
		start = end
	}
	return l.pieces
}
