package pom

import (
	"unsafe"

	"turnsight/internal/simd"
)

// Breadth says how widely to look for a part.
type Breadth struct {
	// Candidates is how many of the points that look most like it are tried, and LeastOdds is the least log odds of their appearance.
	Candidates int
	LeastOdds  float32
	// Proposals is the most poses that are checked for its aspect.
	Proposals int
}

// The parts of one particular object are easier to pick out than those of a class of many.
var (
	Narrow = Breadth{4, 2, 8}
	wide   = Breadth{10, 0.5, 300}
)

// Match pairs a part with a point. Odds is the log odds of its appearance.
type Match struct {
	Part, Point int
	Odds        float32
}

const (
	// A block of parts' weights and of their products with a block of points fits a first-level cache.
	blockParts, blockPoints = 48, 64
	signBits                = 1<<63 | 1<<31
)

// PartTable holds many parts' weights, laid out for matching. It is only read once made.
type PartTable struct {
	Breadth
	blocks []simd.Matrix
}

// NewPartTable lays out parts, which keep their order.
func NewPartTable(parts []Part, breadth Breadth) *PartTable {
	t := &PartTable{Breadth: breadth}
	for first := 0; first < len(parts); first += blockParts {
		block := simd.NewMatrix(Terms, simd.RoundUp(min(len(parts)-first, blockParts), simd.Lanes))
		for j := range block.Cols {
			w := [Terms]float32{}
			if first+j < len(parts) {
				w = parts[first+j].Weights()
			}
			w[oneAt] -= t.LeastOdds // The sign of a product then says whether it is a candidate.
			for i, x := range w {
				block.Row(i)[j] = x
			}
		}
		t.blocks = append(t.blocks, block)
	}
	return t
}

type candidate struct {
	margin float32
	point  int32
}

// Matcher finds each part's candidates. It serves one goroutine.
type Matcher struct {
	breadth  Breadth
	best     []candidate
	products [blockPoints * blockParts]float32
	matches  []Match
}

// Compare weighs every point against every part.
func (m *Matcher) Compare(t *PartTable, terms simd.Matrix) {
	m.breadth = t.Breadth
	kept := t.Candidates
	m.best = simd.Sized(m.best, len(t.blocks)*blockParts*kept)
	clear(m.best)
	for b, block := range t.blocks {
		best := m.best[b*blockParts*kept:]
		for first := 0; first < terms.Rows; first += blockPoints {
			rows := min(blockPoints, terms.Rows-first)
			products := simd.Dense(m.products[:], rows, block.Cols)
			simd.Multiply(products, terms.Slice(first, 0, rows, Terms), block)
			for at := 0; at < len(products.Data); at += simd.Lanes {
				if w := (*[4]uint64)(unsafe.Pointer(&products.Data[at])); w[0]&w[1]&w[2]&w[3]&signBits == signBits {
					continue
				}
				point, part := int32(first+at/block.Cols), at%block.Cols
				for lane, margin := range products.Data[at:][:simd.Lanes] {
					list := best[(part+lane)*kept:][:kept]
					if i := len(list) - 1; margin > list[i].margin {
						for ; i > 0 && margin > list[i-1].margin; i-- {
							list[i] = list[i-1]
						}
						list[i] = candidate{margin, point}
					}
				}
			}
		}
	}
}

// Matches returns the candidates of count parts from the table's first, numbered from zero and in order. They are valid until the next call.
func (m *Matcher) Matches(first, count int) []Match {
	m.matches = m.matches[:0]
	kept := m.breadth.Candidates
	for i, c := range m.best[first*kept:][:count*kept] {
		if c.margin > 0 {
			m.matches = append(m.matches, Match{i / kept, int(c.point), c.margin + m.breadth.LeastOdds})
		}
	}
	return m.matches
}
