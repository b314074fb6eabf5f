package clutter

import (
	"slices"

	"turnsight/pom"
)

const (
	// leastThreshold is above what one cluttered scene in a hundred scores. A class that is taught from
	// photos adds madeUpDoubt for the empty scenes that were made up, since they fool its template less than real ones.
	leastThreshold, madeUpDoubt = 3, 0.6
	// headroom is how far a threshold lies above the best that an empty scene scored.
	headroom = 0.7
	// typicalShare is the share of its photos' usual score that a class asks for, if that is more.
	typicalShare = 0.42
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
