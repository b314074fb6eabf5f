package clutter

import (
	"cmp"
	"math"
	"slices"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// earlyTrials is how many empty scenes a round searches while an aspect is being started.
	earlyTrials = 32
	// mostDecoys bounds the work of fitting a template. The latest are kept.
	mostDecoys = 900
	// mostGain is the score above chance at which a photo is fully explained.
	mostGain = 3.0
)

var Decoys = 3
var OwnDecoys = 1

// placing is where an aspect fits a photo best.
type placing struct {
	pom.Pose
	score float64
}

// decoy is a place that was mistaken for the object.
type decoy struct {
	*picture
	pom.Pose
}

// draft is an aspect that is being learnt from photos.
type draft struct {
	photos []*picture
	window *window
	// half is half the width and the height of the object, in cells.
	half     complex128
	template pom.Template
	// placings has an entry for each photo, and members lists those that show the aspect.
	placings []placing
	members  []int
	// turned says that the members are not all upright.
	turned bool
	// settled says that its members are no longer checked for showing one thing.
	settled bool
	// barred lists the photos that were found to show another thing.
	barred []int
	decoys []decoy
	// chance is the middle one of the best scores in empty scenes that gave no decoys.
	chance float64
	trials int
}

func (d *draft) above(photo int) float64 { return d.placings[photo].score - d.chance }

// ranked returns some photos, best first.
func (d *draft) ranked(photos []int) []int {
	return slices.SortedStableFunc(slices.Values(photos), func(a, b int) int { return cmp.Compare(d.above(b), d.above(a)) })
}

// lead returns how far above chance the middle member scores.
func (d *draft) lead() float64 { return d.above(d.members[len(d.members)/2]) }

// gain is what the aspect adds to the model's score, against a model in which its members are all background.
func (d *draft) gain() (sum float64) {
	for _, i := range d.members {
		sum += min(d.above(i)-Luck, mostGain)
	}
	return sum
}

// Luck is how far above chance one empty scene in six scores.
var Luck = 0.7

// recruit chooses the members. They grow or shrink by steps, so that a few like photos can draw in the rest.
func (d *draft) recruit(pool []int) {
	ranked := slices.DeleteFunc(d.ranked(pool), func(i int) bool { return slices.Contains(d.barred, i) })
	n := min(len(ranked), max(3*len(d.members), 10))
	// Halfway is where a photo is as like the background as like the members.
	least := max(Luck, d.above(ranked[min(n, len(d.members))/2])/2)
	for n > max(leastMembers, len(d.members)/2) && d.above(ranked[n-1]) < least {
		n--
	}
	d.members = ranked[:n]
}

func (d *draft) holds(u complex128) bool {
	return math.Abs(real(u)) < real(d.half) && math.Abs(imag(u)) < imag(d.half)
}

func (d *draft) examples() (examples []example) {
	for _, i := range d.members {
		examples = append(examples, newExample(d.photos[i].Points, d.photos[i].terms, d.placings[i].Pose, d.holds))
	}
	return examples
}

// fitTemplate sets the template from the members and the decoys.
func (l *Learner) fitTemplate(d *draft) *separator {
	samples := simd.NewMatrix(len(d.members)+len(d.decoys), len(d.window.places)*len(simd.Cell{}))
	l.each(samples.Rows, func(w *worker, row int) {
		var from decoy
		if row < len(d.members) {
			from = decoy{d.photos[d.members[row]], d.placings[d.members[row]].Pose}
		} else {
			from = d.decoys[row-len(d.members)]
		}
		copy(samples.Row(row), pom.Floats(w.checker.Window(&from.Pyramid, from.Pose, d.window.places)))
	})
	s := d.window.separate(samples, len(d.members))
	d.template = s.template(-1)
	return s
}

// align is one round of learning an aspect: fit it to its members, then find it in each photo of the pool, and in so many empty scenes.
func (l *Learner) align(d *draft, pool []int, chained bool, trials int) {
	separator := l.fitTemplate(d)
	if d.trials > 0 && !d.settled {
		if core := separator.core(d.members); len(core) < len(d.members) {
			d.barred = append(d.barred, slices.DeleteFunc(d.members, func(i int) bool { return slices.Contains(core, i) })...)
			d.members = core
			separator = l.fitTemplate(d)
		}
	}
	aspect := pom.Aspect{Template: d.template}
	if chained {
		rough := general
		rough.seeds /= 4
		aspect.Parts = l.grow(l.workers[0], d.examples(), &rough, 0, seeded(0))
	}
	index := pom.NewIndex([]*pom.Aspect{&aspect})
	chances, decoys := make([]float64, len(l.unseen)), make([][]decoy, trials+len(pool))
	l.each(len(chances), func(w *worker, job int) { chances[job] = float64(w.place(index, l.unseen[job], nil, 1)[0].Score) })
	l.each(trials, func(w *worker, job int) {
		scene := l.empty[(d.trials+job)%len(l.empty)]
		for _, g := range w.place(index, scene, nil, Decoys) {
			decoys[job] = append(decoys[job], decoy{scene, g.Pose})
		}
	})
	l.each(len(pool), func(w *worker, job int) {
		i, own := pool[job], index
		row := slices.Index(d.members, i)
		if row >= 0 {
			own = index.With(separator.template(row))
		}
		found := w.place(own, d.photos[i], &d.placings[i].Pose, 1+2*OwnDecoys)
		d.placings[i] = placing{found[0].Pose, float64(found[0].Score)}
		// Much smaller places in a photo that shows the object are clutter, or pieces of it.
		if at := slices.IndexFunc(found, func(g pom.Guess) bool { return g.Size() < found[0].Size()/2 }); row >= 0 && at > 0 {
			decoys[trials+job] = []decoy{{d.photos[i], found[at].Pose}}
		}
	})
	d.trials += trials
	d.decoys = append(d.decoys, slices.Concat(decoys...)...)
	d.decoys = d.decoys[max(len(d.decoys)-mostDecoys, 0):]
	slices.Sort(chances)
	d.chance = chances[len(chances)/2]
}

// place returns up to n of an aspect's best poses in a picture: from its chain, near where it was, and among large upright ones.
func (w *worker) place(index *pom.Index, p *picture, was *pom.Pose, n int) []pom.Guess {
	t := &index.Aspect(0).Template
	guesses := w.searcher.Propose(index, &p.Scene, p.terms)
	try := func(pose pom.Pose) {
		guesses = append(guesses, pom.Guess{Pose: pose, Score: w.checker.Score(t, &p.Pyramid, pose)})
	}
	if was != nil && was.Axis != 0 {
		try(*was)
	}
	corner := t.Places[len(t.Places)-1].Complex()
	width, height := float64(p.Width), float64(p.Height)
	// The window may overhang the picture a little. Its steps are within a refinement's reach.
	const overhang, smallest, zoom, stride, mostSteps = 1.3, 2.6, 1.25, 1.3, 24
	largest := overhang * min(width/real(corner), height/imag(corner)) / 2
	for size := largest; size > largest/smallest; size /= zoom {
		step := stride * size
		steps := func(room, half float64) int { return min(int(max(room-2*half*size/overhang, 0)/step)+1, mostSteps) }
		for _, u := range lattice(steps(width, real(corner)), steps(height, imag(corner))) {
			try(pom.Pose{At: complex(width/2+step*float64(u.X), height/2+step*float64(u.Y)), Axis: complex(size, 0)})
		}
	}
	return w.searcher.Refine(index, &p.Pyramid, guesses, []int{4 + n, 1 + n, n})
}
