package pom

import (
	"cmp"
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
)

const (
	// MaxObjects is the most objects that are found in a frame.
	MaxObjects = 32
	// MaxRivals is how many other classes an object carries.
	MaxRivals = 3
	// OddsPerScore is the log odds that one point of score is worth. It was fitted to pasted objects, and agrees with how clutter's scores fall off.
	OddsPerScore = 2
	// sameObject is the share of the smaller of two objects that the other must cover for them to be one.
	sameObject = 0.6
)

// Object is a class's best fit to one place in a picture.
type Object struct {
	Class, Aspect int
	Pose
	Score float32
	// Rivals are the next best classes there, best first. An unused one has NoScore.
	Rivals [MaxRivals]Rival
}

// Rival is another class's score at an object's place.
type Rival struct {
	Class int
	Score float32
}

// Catalogue is a model laid out for finding. Any number of Finders may share it.
type Catalogue struct {
	*Model
	index *Index
	focus *focus
	// owners gives the class of each of the index's aspects, and its number there.
	owners [][2]int
}

// NewCatalogue prepares a valid model, which it keeps.
func NewCatalogue(m *Model) *Catalogue {
	c := &Catalogue{Model: m}
	var aspects []*Aspect
	for i := range m.Classes {
		for j := range m.Classes[i].Aspects {
			aspects, c.owners = append(aspects, &m.Classes[i].Aspects[j]), append(c.owners, [2]int{i, j})
		}
	}
	c.index, c.focus = NewIndex(aspects), newFocus(&m.Background, aspects)
	return c
}

// Named reports whether an object scores enough to be named.
func (c *Catalogue) Named(o *Object) bool { return o.Score >= c.Classes[o.Class].Threshold }

// Finder finds a catalogue's objects in frames. One goroutine may call it at a time.
type Finder struct {
	*Catalogue
	scanner   Scanner
	scene     Scene
	terms     simd.Matrix
	searcher  *Searcher
	segmenter segmenter
	objects   []Object
}

// NewFinder returns a Finder that uses so many cores.
func NewFinder(c *Catalogue, cores int) *Finder {
	return &Finder{Catalogue: c, scanner: Scanner{Detector: c.Detector, Cores: cores, focus: c.focus}, searcher: NewSearcher(&c.Background, cores)}
}

// Find returns the objects in a frame, best first: those that are named or, if there are none, the best guess.
// They are valid until the next call.
func (f *Finder) Find(picture frame.Frame) []Object {
	f.scanner.Scan(&f.scene, picture)
	f.terms = f.Background.Project(f.terms.Data, f.scene.Descriptors)
	f.objects = f.objects[:0]
	for before := -1; before < 0 || f.crowded(f.objects[before:]); {
		if before = len(f.objects); before > 0 {
			f.dropPoints()
		}
		open := f.searcher.Propose(f.index, &f.scene, f.terms)
		// An object's many guesses crowd out those of weaker ones, so the search goes on without them.
		for f.choose(open) {
			open = slices.DeleteFunc(open, func(g Guess) bool { return g.Score < hopeless || f.holder(&g) != nil })
		}
	}
	slices.SortStableFunc(f.objects, func(a, b Object) int { return cmp.Compare(b.Score, a.Score) })
	return f.objects
}

// crowded reports whether objects of one class may have taken all its parts' candidates, and hidden more of it.
func (f *Finder) crowded(objects []Object) bool {
	for i := range objects {
		if slices.ContainsFunc(objects[:i], func(o Object) bool { return o.Class == objects[i].Class }) {
			return len(f.objects) < MaxObjects
		}
	}
	return false
}

// dropPoints removes the points that lie on the objects found so far.
func (f *Finder) dropPoints() {
	kept := 0
	for i, point := range f.scene.Points {
		if !slices.ContainsFunc(f.objects, func(o Object) bool { return f.AspectOf(&o).Holds(o.Inverse().Place(point.At)) }) {
			f.scene.Points[kept] = point
			copy(f.terms.Row(kept), f.terms.Row(i))
			kept++
		}
	}
	f.scene.Points, f.terms.Rows = f.scene.Points[:kept], kept
}

// AspectOf returns an object's aspect.
func (c *Catalogue) AspectOf(o *Object) *Aspect { return &c.Classes[o.Class].Aspects[o.Aspect] }

// choose refines the open guesses and takes the objects among them. It reports whether it named any.
func (f *Finder) choose(open []Guess) (named bool) {
	for _, g := range f.searcher.Refine(f.index, &f.scene.Pyramid, open, Rounds{48, 20, 10}) {
		owner := f.owners[g.Aspect]
		o := Object{Class: owner[0], Aspect: owner[1], Pose: g.Pose, Score: g.Score}
		for i := range o.Rivals {
			o.Rivals[i].Score = NoScore
		}
		if holder := f.holder(&g); holder != nil {
			holder.addRival(Rival{o.Class, o.Score})
		} else if f.Named(&o) && len(f.objects) < MaxObjects {
			f.objects = append(slices.DeleteFunc(f.objects, func(o Object) bool { return !f.Named(&o) }), o)
			named = true
		} else if len(f.objects) == 0 && o.Score > leastGuess {
			f.objects = append(f.objects, o)
		}
	}
	return named
}

const (
	// leastGuess is the score below which a guess is not worth reporting: five empty scenes in six have better.
	leastGuess = -0.5
	// hopeless is the score from which refinement hardly ever brings a guess to be named.
	hopeless = -1
)

func (o *Object) addRival(r Rival) {
	if r.Class == o.Class || slices.ContainsFunc(o.Rivals[:], func(known Rival) bool { return known.Score > NoScore && known.Class == r.Class }) {
		return
	}
	for i := range o.Rivals {
		if r.Score > o.Rivals[i].Score {
			o.Rivals[i], r = r, o.Rivals[i]
		}
	}
}

// holder returns the object that a guess is another reading of, if there is one.
func (f *Finder) holder(g *Guess) *Object {
	for i := range f.objects {
		o := &f.objects[i]
		small, large := placed{f.index.aspects[g.Aspect], g.Pose}, placed{f.AspectOf(o), o.Pose}
		if small.area() > large.area() {
			small, large = large, small
		}
		// Two readings of one class are seldom two objects if they share much at all.
		shared, twin := large.covers(small), f.owners[g.Aspect][0] == o.Class
		if shared > sameObject || twin && (shared > sameObject/3 || small.holdsMiddle(large)) {
			return o
		}
	}
	return nil
}

type placed struct {
	*Aspect
	pose Pose
}

func (p placed) area() float64 { return Power(p.pose.Axis) * float64(len(p.Template.Places)) }

func (p placed) holdsMiddle(other placed) bool { return p.Holds(p.pose.Inverse().Place(other.pose.At)) }

// covers returns about what share of another aspect lies within p's outline.
func (p placed) covers(other placed) float64 {
	const samples = 12
	into, inside := p.pose.Inverse().Then(other.pose), 0.0
	for i := range samples {
		// Corners drawn toward the middle, by turns a little and a lot.
		corner := other.Outline[i*len(other.Outline)/samples].Complex()
		if p.Holds(into.Place(times(corner, 0.25+0.25*float64(i%3)))) {
			inside++
		}
	}
	return inside / samples
}

// Holds reports whether a place lies within the aspect's outline.
func (a *Aspect) Holds(u complex128) bool {
	from := a.Outline[len(a.Outline)-1].Complex()
	for _, corner := range a.Outline {
		side, to := corner.Complex()-from, u-from
		if real(side)*imag(to) < imag(side)*real(to) {
			return false
		}
		from = corner.Complex()
	}
	return true
}

// depth returns how far within the aspect's outline a place lies. It is negative outside.
func (a *Aspect) depth(u complex128) float64 {
	depth, from := math.Inf(1), a.Outline[len(a.Outline)-1].Complex()
	for _, corner := range a.Outline {
		side, to := corner.Complex()-from, u-from
		if d := (real(side)*imag(to) - imag(side)*real(to)) / math.Sqrt(Power(side)); d < depth {
			depth = d
		}
		from = corner.Complex()
	}
	return depth
}
