package pom

import (
	"cmp"
	"slices"

	"turnsight/internal/simd"
	"turnsight/internal/spread"
)

const (
	// beam is enough to give a pose, which the template then refines.
	beam = 2
	// proposalBudget is shared among the aspects, each of which gets at least leastProposals.
	proposalBudget, leastProposals = 1000, 3
)

// reaches are the probes of each round of refinement, in cells.
var reaches = [...]float64{0.6, 0.4, 0.25}

// Rounds says how many guesses go through each round of refinement.
type Rounds [len(reaches)]int

// Guess is an aspect in a pose.
type Guess struct {
	Aspect int
	Pose
	// Score is the template's.
	Score float32
}

// Index is a list of aspects, laid out for searching. It is only read once made.
type Index struct {
	aspects []*Aspect
	radii   []float64
	shelves []shelf
}

// shelf is a run of aspects that are matched together.
type shelf struct {
	first, end int
	table      *PartTable
}

func (a *Aspect) breadth() Breadth {
	if len(a.Template.Look) > 0 {
		return Narrow
	}
	return wide
}

// shelfParts is about how many parts go on a shelf: few enough to share the work evenly among cores.
const shelfParts = 8 * blockParts

// NewIndex lays out aspects, which it keeps.
func NewIndex(aspects []*Aspect) *Index {
	x := &Index{aspects: aspects}
	var parts []Part
	first := 0
	for i, a := range aspects {
		x.radii, parts = append(x.radii, a.Template.Radius()), append(parts, a.Parts...)
		if i == len(aspects)-1 || len(parts)+len(aspects[i+1].Parts) > shelfParts || aspects[i+1].breadth() != a.breadth() {
			x.shelves, first, parts = append(x.shelves, shelf{first, i + 1, NewPartTable(parts, a.breadth())}), i+1, parts[:0]
		}
	}
	return x
}

// Aspect returns the aspect of a guess.
func (x *Index) Aspect(i int) *Aspect { return x.aspects[i] }

// With returns an index of one aspect, with another template over the same places.
func (x *Index) With(t Template) *Index {
	aspect := *x.aspects[0]
	aspect.Template = t
	return &Index{[]*Aspect{&aspect}, x.radii, x.shelves}
}

// Searcher finds where aspects fit a scene. One goroutine may call it at a time.
type Searcher struct {
	hands   []*hand
	shelved [][]Guess
	guesses []Guess
}

// hand is the memory of one goroutine.
type hand struct {
	Matcher
	Chain
	*Checker
}

// NewSearcher returns a Searcher that uses so many cores.
func NewSearcher(background *Background, cores int) *Searcher {
	s := &Searcher{}
	for range max(cores, 1) {
		s.hands = append(s.hands, &hand{Chain: Chain{Beam: beam}, Checker: NewChecker(background.Cell)})
	}
	return s
}

// Propose returns the poses in which the aspects' chains match a scene's points, with their templates' scores.
// They are valid until the next call.
func (s *Searcher) Propose(x *Index, scene *Scene, terms simd.Matrix) []Guess {
	each := max(proposalBudget/len(x.aspects), leastProposals)
	s.shelved = lengthened(s.shelved, len(x.shelves))
	spread.Each(s.hands, len(x.shelves), func(h *hand, job int) {
		shelf, guesses, part := x.shelves[job], s.shelved[job][:0], 0
		h.Compare(shelf.table, terms)
		for i := shelf.first; i < shelf.end; i++ {
			a := x.aspects[i]
			h.Run(a.Parts, scene.Points, h.Matches(part, len(a.Parts)), MaxProduct)
			part += len(a.Parts)
			for _, p := range h.Best(min(each, a.breadth().Proposals), x.radii[i]) {
				guesses = append(guesses, Guess{Aspect: i, Pose: p.Pose, Score: h.Score(&a.Template, &scene.Pyramid, p.Pose)})
			}
		}
		s.shelved[job] = guesses
	})
	s.guesses = s.guesses[:0]
	for _, guesses := range s.shelved {
		s.guesses = append(s.guesses, guesses...)
	}
	return s.guesses
}

// Refine moves the most promising guesses to their templates' peaks, in rounds that keep so many each. It returns them, best first.
func (s *Searcher) Refine(x *Index, p *Pyramid, guesses []Guess, keep Rounds) []Guess {
	for round, n := range keep {
		guesses = x.shortlist(guesses, n)
		spread.Each(s.hands, len(guesses), func(h *hand, job int) {
			g := &guesses[job]
			g.Pose, g.Score = h.Refine(&x.aspects[g.Aspect].Template, p, g.Pose, g.Score, x.radii[g.Aspect], reaches[round])
		})
	}
	return x.shortlist(guesses, len(guesses))
}

// shortlist moves up to n of the best guesses to the front, less those that repeat a better one.
func (x *Index) shortlist(guesses []Guess, n int) []Guess {
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Score, a.Score) })
	kept := guesses[:0]
	for i, g := range guesses {
		if len(kept) == n {
			break
		}
		if !slices.ContainsFunc(kept, func(k Guess) bool {
			return k.Aspect == g.Aspect && Apart(k.Pose, g.Pose, x.radii[g.Aspect]) < samePose/2
		}) {
			guesses[i] = guesses[len(kept)] // The rest stay in the list for a later search.
			kept = append(kept, g)
		}
	}
	return kept
}
