package clutter

import (
	"slices"

	"turnsight/pom"
)

const (
	// A class's threshold starts above what one cluttered scene in a hundred scores: at viewThreshold for a turntable's views, and for photos at
	// photoThreshold, plus madeUpDoubt if chance was measured on made-up scenes, which fool a template less than real ones.
	viewThreshold, photoThreshold, madeUpDoubt = 3, 2.4, 3.5
	// headroom is how far a threshold lies above the best that an empty scene scored.
	headroom = 0.7
	// typicalShare is the share of its photos' usual score that a class asks for, if that is more.
	typicalShare = 0.35
)

// Calibrate raises the threshold of each of a model's classes above what it scores in the empty scenes.
func (l *Learner) Calibrate(m *pom.Model) {
	catalogue := pom.NewCatalogue(m)
	for _, w := range l.workers {
		w.finder = pom.NewFinder(catalogue, 1)
	}
	scenes := slices.Concat(l.unseen, l.empty)
	found := make([][]pom.Object, len(scenes))
	l.each(len(scenes), func(w *worker, i int) {
		found[i] = slices.Clone(w.finder.Find(scenes[i].source.Frame))
	})
	for _, o := range slices.Concat(found...) {
		for _, r := range append(o.Rivals[:], pom.Rival{Class: o.Class, Score: o.Score}) {
			class := &m.Classes[r.Class]
			class.Threshold = max(class.Threshold, r.Score+headroom)
		}
	}
}
