package learn

import (
	"context"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/modelpack"
)

// secondLooks are the shares that the templates may have in a score.
var secondLooks = []float32{0.1, 0.3, 0.5}

// changes are tried on the best recipe so far, one after another.
var changes = []func(recipe) recipe{
	func(r recipe) recipe { return r.less(features.Colour) },
	func(r recipe) recipe { return r.less(features.Size) },
	func(r recipe) recipe { r.viewWeight = 1; return r },
	func(r recipe) recipe { r.shrinkage = 0.1; return r },
	func(r recipe) recipe { r.shrinkage = 0.5; return r },
}

// usual returns what served best on the development splits of lessons like this one.
func (l *lesson) usual() choice {
	// mixedShare is the share of classes in mixed colours from which colour is taken to mean nothing.
	const mixedShare = 0.8
	c := choice{recipe: recipe{shrinkage: 0.25, viewWeight: 0.5}, secondLook: secondLooks[0]}
	classes := byClass(l.views)
	if len(byObject(l.views)) >= 2*len(classes) {
		// A class of several objects is a kind of thing, best judged against views from the same side.
		c.viewWeight, c.secondLook = 1, 0.5
	}
	mixed := len(slices.DeleteFunc(slices.Clone(classes), oneColoured))
	if l.ignores(modelpack.IgnoreColour) || float64(mixed) >= mixedShare*float64(len(classes)) && len(classes) > 1 {
		c.recipe = c.less(features.Colour)
	}
	if l.byOutline() {
		// Only the templates are left to tell parts that differ inside their outlines.
		c.recipe, c.secondLook = c.less(features.Shading).less(features.Colour), 0.5
	}
	if l.geometry.Framing == infer.Free {
		c.recipe = c.less(features.Size)
	}
	return c
}

func (r recipe) less(cue features.Cue) recipe {
	if !slices.Contains(r.without, cue) {
		r.without = append(slices.Clone(r.without), cue)
	}
	return r
}

func (r recipe) equal(other recipe) bool {
	return slices.Equal(r.without, other.without) && r.shrinkage == other.shrinkage && r.viewWeight == other.viewWeight
}

// choice is a way to learn, and how it did on held-out views.
type choice struct {
	recipe
	secondLook float32
	trials     []trial
}

// choose starts from the usual settings, and takes a change only if it clearly does better.
func (l *lesson) choose(ctx context.Context, options *Options) (choice, error) {
	progress := options.stage("cross-validating", folds*(1+len(changes)))
	classes := byClass(l.views)
	if len(classes) <= maxCompared {
		return l.compare(ctx, l.usual(), progress)
	}
	sample := *l
	sample.views = nil
	for i := range maxCompared {
		sample.views = append(sample.views, classes[i*len(classes)/maxCompared]...)
	}
	best, err := sample.compare(ctx, l.usual(), progress)
	if err != nil {
		return best, err
	}
	return l.assess(ctx, best, options.stage("cross-validating every class", folds))
}

// maxCompared is the most classes that recipes are compared on. Trying every view
// against every class for every recipe would grow with the square of their number.
const maxCompared = 512

func (l *lesson) compare(ctx context.Context, usual choice, progress *stage) (choice, error) {
	best, err := l.assess(ctx, usual, progress)
	for _, change := range changes {
		if err != nil || mistakes(best.trials) < leastGain {
			break
		}
		if changed := change(best.recipe); !changed.equal(best.recipe) {
			var other choice
			if other, err = l.assess(ctx, choice{recipe: changed, secondLook: best.secondLook}, progress); err == nil && beats(other.trials, best.trials) {
				best = other
			}
		}
	}
	return best, err
}

// assess cross-validates a choice, and gives it a better share for the second look if there is one.
func (l *lesson) assess(ctx context.Context, best choice, progress *stage) (choice, error) {
	fitted, err := l.crossFit(ctx, viewFolds(l.views, folds), best.recipe, progress)
	if err == nil {
		best.trials, err = tryHeldOut(ctx, fitted, best.secondLook)
	}
	for _, secondLook := range secondLooks {
		if err == nil && secondLook != best.secondLook {
			other := choice{recipe: best.recipe, secondLook: secondLook}
			if other.trials, err = tryHeldOut(ctx, fitted, secondLook); err == nil && beats(other.trials, best.trials) {
				best = other
			}
		}
	}
	return best, err
}

const (
	// leastGain is the fewest mistakes that a change must mend.
	leastGain = 3
	// leastErrors is the gain that it needs in standard errors.
	leastErrors = 1.7
)

// beats compares two runs on the same views, by a sign test in which the views
// of an object that was held out whole count together, as they fail together.
func beats(challenger, holder []trial) bool {
	var gain, variance, own float64
	for i := range holder {
		if challenger[i].right() {
			own++
		}
		if holder[i].right() {
			own--
		}
		if view := holder[i].view; i+1 == len(holder) || !view.hasSiblings || holder[i+1].view.object != view.object {
			gain, variance, own = gain+own, variance+own*own, 0
		}
	}
	return gain >= max(leastGain, leastErrors*math.Sqrt(variance))
}

func mistakes(trials []trial) (n int) {
	for i := range trials {
		if !trials[i].right() {
			n++
		}
	}
	return n
}
