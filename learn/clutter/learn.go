// Package clutter learns probabilistic object models: from ordinary photos with no boxes, and from turntable views.
package clutter

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
	"turnsight/pom"
)

// Picture is a photo, or a view whose Alpha is the object's mask.
type Picture struct {
	Name string
	frame.Frame
}

// Lesson is what one class is taught from.
type Lesson struct {
	Class  string
	Photos []Picture
	Views  []Picture
}

// picture is one that has been scanned.
type picture struct {
	name   string
	source frame.Frame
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

type learner struct {
	ctx     context.Context
	model   *pom.Model
	workers []*worker
	texture *texture
	// empty and unseen hold scenes with no object. Nothing is fitted to the unseen, so they show what clutter scores.
	empty, unseen []*picture
	windows       map[[2]int]*window
	// common has a column of terms for each of a sample of their points.
	common simd.Matrix
}

var (
	MadeUpScenes = 100
	PhotoPixels  = 70_000
	Log          = func(string, ...any) {}
)

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(7, uint64(stream))) }

// Learn makes a model.
func Learn(ctx context.Context, lessons []Lesson, background []Picture, detector pom.Detector) (*pom.Model, error) {
	l := &learner{ctx: ctx, model: &pom.Model{Detector: detector}, windows: map[[2]int]*window{}}
	for range runtime.GOMAXPROCS(0) {
		l.workers = append(l.workers, &worker{scanner: pom.Scanner{Detector: detector, MaxPixels: PhotoPixels}})
	}
	var scraps []frame.Frame
	for _, lesson := range lessons {
		for _, p := range lesson.Photos {
			scraps = append(scraps, p.Frame)
		}
	}
	madeUp := make([]Picture, max(MadeUpScenes-len(background), MadeUpScenes/4))
	l.each(len(madeUp), func(_ *worker, i int) { madeUp[i].Frame = leaves(seeded(i), scraps) })
	background = slices.Concat(background, madeUp)
	seeded(0).Shuffle(len(background), func(i, j int) { background[i], background[j] = background[j], background[i] })
	l.empty = l.scan(background)
	if err := learnAppearance(&l.model.Background, l.empty, seeded(0)); err != nil {
		return nil, err
	}
	l.texture = learnTexture(&l.model.Background, l.empty, seeded(0))
	l.project(l.empty)
	l.unseen, l.empty = l.empty[:24], l.empty[24:]
	for _, w := range l.workers {
		w.checker, w.searcher = pom.NewChecker(l.model.Background.Cell), pom.NewSearcher(&l.model.Background, 1)
	}
	l.common = simd.NewMatrix(pom.Terms, commonSamples)
	for i, rng := 0, seeded(0); i < commonSamples; {
		if terms := l.empty[rng.IntN(len(l.empty))].terms; terms.Rows > 0 {
			for j, x := range terms.Row(rng.IntN(terms.Rows)) {
				l.common.Row(j)[i] = x
			}
			i++
		}
	}
	Log("background")
	for _, lesson := range lessons {
		class := pom.Class{Name: lesson.Class, Threshold: LeastThreshold}
		if len(lesson.Photos) > 0 {
			photos := l.scan(lesson.Photos)
			l.project(photos)
			var typical float64
			class.Aspects, typical = l.fromPhotos(photos)
			class.Threshold = max(class.Threshold, TypicalShare*float32(typical))
		}
		class.Aspects = append(class.Aspects, l.fromViews(lesson.Views)...)
		l.model.Classes = append(l.model.Classes, class)
	}
	l.calibrate()
	return l.model, ctx.Err()
}

func (l *learner) each(n int, do func(w *worker, job int)) { spread.Each(l.workers, n, do) }

func (l *learner) scan(pictures []Picture) []*picture {
	scanned := make([]*picture, len(pictures))
	l.each(len(pictures), func(w *worker, i int) {
		scanned[i] = &picture{name: pictures[i].Name, source: pictures[i].Frame}
		w.scanner.Scan(&scanned[i].Scene, pictures[i].Frame)
	})
	return scanned
}

func (l *learner) project(pictures []*picture) {
	l.each(len(pictures), func(_ *worker, i int) {
		p := pictures[i]
		p.terms, p.Descriptors = l.model.Background.Project(nil, p.Descriptors), simd.Matrix{}
	})
}
