package clutter

import (
	"slices"

	"turnsight/pom"
)

var (
	// LeastThreshold is above what one cluttered scene in a hundred scores. MadeUpDoubt is added
	// when the only empty scenes were made up, since they fool a template less than real ones.
	LeastThreshold, MadeUpDoubt = float32(3), float32(0.6)
	// Headroom is how far a threshold lies above the best that an empty scene scored.
	Headroom = float32(0.7)
	// TypicalShare is the share of its photos' usual score that a class asks for, if that is more.
	TypicalShare = float32(0.42)
)

// calibrate raises each class's threshold above what it scores in the empty scenes.
func (l *learner) calibrate() {
	catalogue := pom.NewCatalogue(l.model)
	scenes := slices.Concat(l.unseen, l.empty)
	found := make([][]pom.Object, len(scenes))
	l.each(len(scenes), func(w *worker, i int) {
		if w.finder == nil {
			w.finder = pom.NewFinder(catalogue, 1)
		}
		found[i] = slices.Clone(w.finder.Find(scenes[i].source))
	})
	for _, o := range slices.Concat(found...) {
		for _, r := range append(o.Rivals[:], pom.Rival{Class: o.Class, Score: o.Score}) {
			class := &l.model.Classes[r.Class]
			class.Threshold = max(class.Threshold, r.Score+Headroom)
		}
	}
}
