// Package clutter learns probabilistic object models: from ordinary photos with no boxes, and from turntable views.
//
// A view becomes an aspect by way of copies pasted on clutter, where its pose is known. Photos have no known
// poses, so an aspect starts from a seed, and finding it in the photos alternates with fitting it to them.
package clutter

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
	"turnsight/modelpack"
	"turnsight/pom"
)

const (
	// wantedScenes is how many scenes with no object are wanted. Made-up ones fill the gap, and are always a quarter of that.
	wantedScenes = 100
	// unseenScenes is how many of them nothing is fitted to.
	unseenScenes = 24
	// finestCell is the side, in pixels, of the smallest cells that are kept of a photo once its points are described. It frees three fifths of the memory.
	finestCell = 6.5
	// leastSide is the shortest side of a picture that can be learnt from, in pixels.
	leastSide = 48
)

// Course is all that is to be taught.
type Course struct {
	Lessons []Lesson
	// Background holds photos of none of the classes. It may be empty.
	Background []Picture
}

// Lesson is pictures of one class.
type Lesson struct {
	Class         string
	Photos, Views []Picture
}

// Aspect is one that was learnt, with a picture of it.
type Aspect struct {
	pom.Aspect
	Portrait modelpack.Portrait
}

// picture is one that has been scanned.
type picture struct {
	source Picture
	pom.Scene
	terms simd.Matrix
}

// worker is the memory of one goroutine.
type worker struct {
	scanner  pom.Scanner
	scene    pom.Scene
	terms    simd.Matrix
	matcher  pom.Matcher
	chain    pom.Chain
	checker  *pom.Checker
	searcher *pom.Searcher
	finder   *pom.Finder
}

// Learner learns classes against one background. It uses every core, and one goroutine may call it at a time.
type Learner struct {
	ctx        context.Context
	background *pom.Background
	workers    []*worker
	texture    *texture
	windows    map[[2]int]*window
	// empty and unseen hold scenes with no object. Nothing is fitted to the unseen, so they show what clutter scores.
	empty, unseen []*picture
	// madeUp is 1 if the unseen are not real, and otherwise 0.
	madeUp float32
	// common has a column of terms for each of a sample of their points.
	common simd.Matrix
}

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(7, uint64(stream))) }

// NewLearner studies a course's background. It sets the model's own, unless that has one.
func NewLearner(ctx context.Context, m *pom.Model, course Course) (*Learner, error) {
	l := &Learner{ctx: ctx, background: &m.Background, windows: map[[2]int]*window{}}
	for range runtime.GOMAXPROCS(0) {
		l.workers = append(l.workers, &worker{scanner: pom.Scanner{Detector: m.Detector}})
	}
	var scraps []frame.Frame
	for _, lesson := range course.Lessons {
		for _, p := range lesson.Photos {
			scraps = append(scraps, p.Frame)
		}
	}
	scenes, unseen := l.emptyScenes(usable(course.Background), scraps)
	all := l.scan(scenes)
	var cell simd.Cell
	if l.texture, cell = learnTexture(all, seeded(0)); m.Background.Axes == nil {
		if err := learnAppearance(&m.Background, all, seeded(0)); err != nil {
			return nil, err
		}
		m.Background.Cell = cell
	}
	l.project(all)
	l.unseen, l.empty, l.common = all[:unseen], all[unseen:], sampleTerms(all, seeded(0))
	for _, w := range l.workers {
		w.checker, w.searcher = pom.NewChecker(m.Background.Cell), pom.NewSearcher(&m.Background, 1)
	}
	return l, ctx.Err()
}

// emptyScenes returns the scenes with no object, and how many at their start are to stay unseen. Those are real if enough can be spared.
func (l *Learner) emptyScenes(real []Picture, scraps []frame.Frame) (scenes []Picture, unseen int) {
	shuffle(real)
	if unseen, l.madeUp = min(len(real)/3, unseenScenes), 0; unseen < unseenScenes/2 {
		unseen, l.madeUp = unseenScenes, 1
	}
	scenes = append(make([]Picture, max(wantedScenes-len(real), wantedScenes/4)), real...)
	l.each(len(scenes)-len(real), func(_ *worker, i int) { scenes[i].Frame = leaves(seeded(i), scraps) })
	if l.madeUp == 0 {
		slices.Reverse(scenes)
	}
	// A photo's mirror image fools a template in new ways.
	for _, p := range scenes[unseen:] {
		if p.Name != "" && len(scenes) < 2*wantedScenes {
			scenes = append(scenes, Picture{Frame: mirror(p.Frame)})
		}
	}
	shuffle(scenes[unseen:])
	return scenes, unseen
}

func mirror(f frame.Frame) frame.Frame {
	out := frame.New(f.Width, f.Height)
	for i := range f.Width * f.Height {
		*out.At(i%f.Width, i/f.Width) = *f.At(f.Width-1-i%f.Width, i/f.Width)
	}
	return out
}

func shuffle(pictures []Picture) {
	seeded(0).Shuffle(len(pictures), func(i, j int) { pictures[i], pictures[j] = pictures[j], pictures[i] })
}

// usable returns a new list without the pictures that are too small.
func usable(pictures []Picture) []Picture {
	return slices.DeleteFunc(slices.Clone(pictures), func(p Picture) bool { return min(p.Width, p.Height) < leastSide })
}

// Learn returns a lesson's aspects, and the least threshold that suits them.
func (l *Learner) Learn(lesson Lesson) (aspects []Aspect, threshold float32, err error) {
	if aspects = l.fromViews(lesson.Views); len(aspects) > 0 {
		threshold = viewThreshold
	}
	if photos := l.scan(usable(lesson.Photos)); len(photos) >= leastMembers {
		l.project(photos)
		defer clear(l.windows) // Each takes over 20 MB.
		found, typical := l.fromPhotos(photos)
		aspects, threshold = append(aspects, found...), max(threshold, photoThreshold+madeUpDoubt*l.madeUp, typicalShare*float32(typical))
	}
	aspects = slices.DeleteFunc(aspects, func(a Aspect) bool { return len(a.Parts) == 0 })
	switch {
	case l.ctx.Err() != nil:
		return nil, 0, l.ctx.Err()
	case len(aspects) == 0 && len(lesson.Photos) > 0:
		return nil, 0, fmt.Errorf("%s: its %d photos show nothing in common; give 20 or more of one side of the object, large in the picture and in different places, "+
			"or take views of it on a plain backdrop", lesson.Class, len(lesson.Photos))
	case len(aspects) == 0:
		return nil, 0, fmt.Errorf("%s: its views have too little detail to be found in clutter; retake them larger", lesson.Class)
	}
	for i := range aspects {
		coarsen(&aspects[i].Aspect)
	}
	return aspects, threshold, nil
}

// coarsen keeps eight bits of each of an aspect's many numbers, which halves a packed model.
func coarsen(a *pom.Aspect) {
	round := func(values []float32) {
		for i, x := range values {
			values[i] = math.Float32frombits((math.Float32bits(x) + 1<<15) &^ (1<<16 - 1))
		}
	}
	round(pom.Floats(a.Template.Weights))
	if len(a.Template.Look) > 0 {
		round(pom.Floats(a.Template.Look))
	}
	for i := range a.Parts {
		round(a.Parts[i].Mean[:])
	}
}

func (l *Learner) each(n int, do func(w *worker, job int)) { spread.Each(l.workers, n, do) }

func (l *Learner) scan(pictures []Picture) []*picture {
	scanned := make([]*picture, len(pictures))
	l.each(len(pictures), func(w *worker, i int) {
		scanned[i] = &picture{source: pictures[i]}
		w.scanner.Scan(&scanned[i].Scene, pictures[i].Frame)
		scanned[i].Coarsen(finestCell)
	})
	return scanned
}

func (l *Learner) project(pictures []*picture) {
	l.each(len(pictures), func(_ *worker, i int) {
		p := pictures[i]
		p.terms, p.Descriptors = l.background.Project(nil, p.Descriptors), simd.Matrix{}
	})
}
