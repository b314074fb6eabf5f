package clutter

import (
	"cmp"
	"math"
	"slices"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// A round searches earlyTrials empty scenes while an aspect is being started, and up to finalTrials after that.
	earlyTrials, finalTrials = 32, 128
	// sceneDecoys is how many each of them gives.
	sceneDecoys = 3
	// mostDecoys bounds the work of fitting a template. The latest are kept.
	mostDecoys = 1200
	// mostGain is the score above chance at which a photo is fully explained.
	mostGain = 3.0
	// luck is how far above chance one empty scene in six scores.
	luck = 0.7
	// widen is how much the proportions of a class's objects are taken to differ.
	widen = 1.15
)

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

func decoysIn(p *picture, found []pom.Guess) (decoys []decoy) {
	for _, g := range found {
		decoys = append(decoys, decoy{p, g.Pose})
	}
	return decoys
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
	turned, symmetric bool
	// settled says that its members are no longer checked for showing one thing.
	settled bool
	// barred lists the photos that were found to show another thing.
	barred []int
	decoys []decoy
	// spare holds those of the unseen scenes, for the last fit alone.
	spare [][]decoy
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
		sum += min(d.above(i)-luck, mostGain)
	}
	return sum
}

// recruit chooses the members. They grow or shrink by steps, so that a few like photos can draw in the rest.
func (d *draft) recruit(pool []int) {
	ranked := slices.DeleteFunc(d.ranked(pool), func(i int) bool { return slices.Contains(d.barred, i) })
	n := min(len(ranked), max(3*len(d.members), 10))
	// Halfway is where a photo is as like the background as like the members.
	least := max(luck, d.above(ranked[min(n, len(d.members))/2])/2)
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

// variants returns the places at which each member is read for the template. Those of a settled aspect
// are also made wider, narrower and, if it is symmetric, mirrored, since objects of one class differ so.
func (d *draft) variants() (lists [][]pom.Place) {
	factors := []float64{1}
	if d.settled {
		factors = append(factors, widen, 1/widen)
	}
	for _, factor := range factors {
		places := slices.Clone(d.window.places)
		for i := range places {
			places[i].Y *= float32(factor)
		}
		lists = append(lists, places)
	}
	return lists
}

// fitTemplate sets the template from the members and the decoys. Each member has so many rows of the separator, one after another.
func (l *Learner) fitTemplate(d *draft) (s *separator, rows int) {
	variants := d.variants()
	if rows = len(variants); d.symmetric {
		rows *= 2
	}
	objects := rows * len(d.members)
	samples := simd.NewMatrix(objects+len(d.decoys), len(d.window.places)*len(simd.Cell{}))
	l.each(samples.Rows, func(w *worker, row int) {
		var cells []simd.Cell
		if row < objects {
			i, variant := d.members[row/rows], row%rows
			if cells = w.checker.Window(&d.photos[i].Pyramid, d.placings[i].Pose, variants[variant%len(variants)]); variant >= len(variants) {
				cells = d.window.mirror(cells)
			}
		} else {
			cells = w.checker.Window(&d.decoys[row-objects].Pyramid, d.decoys[row-objects].Pose, d.window.places)
		}
		copy(samples.Row(row), pom.Floats(cells))
	})
	s = d.window.separate(samples, objects)
	d.template = s.template(0, 0)
	return s, rows
}

// align is one round of learning an aspect: fit it to its members, then find it in each photo of the pool, and in so many empty scenes.
func (l *Learner) align(d *draft, pool []int, chained bool, trials int) {
	separator, rows := l.fitTemplate(d)
	if d.trials > 0 && !d.settled {
		if core := separator.core(d.members); len(core) < len(d.members) {
			d.barred = append(d.barred, slices.DeleteFunc(d.members, func(i int) bool { return slices.Contains(core, i) })...)
			d.members = core
			separator, rows = l.fitTemplate(d)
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
	d.spare = make([][]decoy, len(l.unseen))
	l.each(len(chances), func(w *worker, job int) {
		found := w.place(index, l.unseen[job], nil, sceneDecoys)
		chances[job], d.spare[job] = float64(found[0].Score), decoysIn(l.unseen[job], found)
	})
	l.each(trials, func(w *worker, job int) {
		scene := l.empty[(d.trials+job)%len(l.empty)]
		decoys[job] = decoysIn(scene, w.place(index, scene, nil, sceneDecoys))
	})
	l.each(len(pool), func(w *worker, job int) {
		i, own := pool[job], index
		row := slices.Index(d.members, i)
		if row >= 0 {
			own = index.With(separator.template(row*rows, (row+1)*rows))
		}
		found := w.place(own, d.photos[i], &d.placings[i].Pose, sceneDecoys)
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
	return w.searcher.Refine(index, &p.Pyramid, guesses, pom.Rounds{4 + n, 1 + n, n})
}
