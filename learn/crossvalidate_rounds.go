package learn

import (
	"context"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/internal/spread"
	"turnsight/learn/folder"
)

const (
	// testRounds is how many parts a class is split into, and how many the classes are to stand in for strangers.
	testRounds = 4
	// guardBand is how far apart, in units of a repeat, a taught view must be from every held-out one.
	guardBand = 1
	// uprightBand holds for views that fit with a turn of under uprightDegrees. On photos it takes in nine in
	// ten of the copies that were compressed again or enlarged, and of the views 10 degrees along a turntable.
	uprightBand, uprightDegrees = 3.6, 5
)

// round is the pictures to teach one model, which all show an object, and those to test it on.
type round struct{ shown, heldOut []sample }

// viewRounds holds out each picture once, if its class can be taught without it.
func viewRounds(ctx context.Context, classes [][]sample) ([]round, error) {
	parts := make([][testRounds]round, len(classes))
	err := spread.Jobs(ctx, len(classes), func(c int) error {
		for part := range testRounds {
			parts[c][part] = holdOut(classes[c], part)
		}
		return nil
	})
	rounds := make([]round, testRounds)
	for _, class := range parts {
		for i, part := range class {
			rounds[i].shown, rounds[i].heldOut = append(rounds[i].shown, part.shown...), append(rounds[i].heldOut, part.heldOut...)
		}
	}
	return slices.DeleteFunc(rounds, round.idle), err
}

// holdOut splits one class: by objects if it has several, and otherwise into
// runs of views, since a view's neighbours on a turntable give it away.
func holdOut(class []sample, part int) (r round) {
	objects := samplesByObject(class)
	for o, object := range objects {
		for v, s := range object {
			if len(objects) > 1 && o%testRounds == part || len(objects) == 1 && v*min(testRounds, len(object))/len(object) == part {
				r.heldOut = append(r.heldOut, s)
			} else {
				r.shown = append(r.shown, s)
			}
		}
	}
	var aligner features.Aligner
	r.shown = slices.DeleteFunc(teachable(r.shown), func(s sample) bool {
		return slices.ContainsFunc(r.heldOut, func(held sample) bool {
			return held.candidate != nil && givesAway(s.sketch, &held.sketch, &aligner)
		})
	})
	if len(r.shown) == 0 {
		// It cannot be tested, but is still there for the others to be confused with.
		return round{shown: teachable(class)}
	}
	return r
}

// givesAway reports whether a view is too like a held-out one to be taught.
func givesAway(view sketch, held *sketch, aligner *features.Aligner) bool {
	view.size = held.size // A copy at another resolution is still a copy.
	apart := view.apart(held, aligner)
	return apart < guardBand || apart < uprightBand && math.Abs(float64(aligner.Align(&view.template, held.stored).Angle)) < uprightDegrees
}

// strangerRounds holds out each whole class once.
func strangerRounds(classes [][]sample) []round {
	rounds := make([]round, testRounds)
	for i := range rounds {
		for c, class := range classes {
			if c%testRounds == i {
				rounds[i].heldOut = append(rounds[i].heldOut, class...)
			} else {
				rounds[i].shown = append(rounds[i].shown, teachable(class)...)
			}
		}
	}
	return slices.DeleteFunc(rounds, round.idle)
}

func (r round) idle() bool { return len(r.shown) == 0 || len(r.heldOut) == 0 }

func teachable(samples []sample) []sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.candidate == nil })
}

func samplesByObject(samples []sample) [][]sample {
	return groupSamples(samples, func(s sample) *folder.Object { return s.Object })
}

// groupSamples splits samples into runs that share a key.
func groupSamples[K comparable](samples []sample, key func(sample) K) (groups [][]sample) {
	for i, s := range samples {
		if i == 0 || key(s) != key(samples[i-1]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}
