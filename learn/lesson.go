package learn

import (
	"context"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"slices"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
	"turnsight/learn/linear"
	"turnsight/modelpack"
)

const (
	// copyBudget is about how many copies are rendered in all: ten for each value of a descriptor.
	copyBudget = 8000
	// minCopies and maxCopies bound those of one view.
	minCopies, maxCopies = 5, 160
	// spareCopies of each view are never learnt from. They show how a fresh take of it scores.
	spareCopies = 2
	// minSpares is the fewest in all.
	minSpares = 64
	// madeUpStrangers is the number of views altered past recognition.
	madeUpStrangers = 96
)

// lesson is the taught views, described.
type lesson struct {
	teaching *modelpack.Teaching
	geometry infer.Geometry
	classes  []string
	views    []*taught
	// stretch is how far copies are stretched, as a log.
	stretch float64
	// jitter is the upper triangle of the covariance of copies about their view's mean.
	jitter simd.Matrix
	// strangers has a row for each made-up stranger: how it differs from its view.
	strangers simd.Matrix
	// templateNoise is the median template distance between two takes of a view.
	templateNoise float32
	// handed says of each class whether its mirror image is another thing.
	handed []bool
}

// taught is one view of a lesson.
type taught struct {
	*modelpack.TaughtView
	// class and object count from zero across the lesson.
	class, object int
	// hasSiblings says that the class has other objects.
	hasSiblings bool
	// plain describes the cutout as it is.
	plain    features.Descriptor
	template features.Stored
	mean     []float32
	// copies has a row for each copy: how it differs from mean.
	copies simd.Matrix
	spares []features.Descriptor
}

func (l *lesson) ignores(cue string) bool { return slices.Contains(l.teaching.Ignore, cue) }

// prepare renders and describes the copies of every view, which must be in order of class and object.
func prepare(ctx context.Context, teaching *modelpack.Teaching, options *Options) (*lesson, error) {
	l := &lesson{teaching: teaching, strangers: simd.NewMatrix(madeUpStrangers, features.Length)}
	l.geometry = geometryOf(teaching.Views, l.ignores(modelpack.IgnoreSize), options)
	objects := 0
	for i := range teaching.Views {
		view := &teaching.Views[i]
		if i == 0 || view.Class != teaching.Views[i-1].Class {
			l.classes = append(l.classes, view.Class)
			objects++
		} else if view.Object != teaching.Views[i-1].Object {
			objects++
		}
		l.views = append(l.views, &taught{TaughtView: view, class: len(l.classes) - 1, object: objects - 1})
	}

	for _, class := range byClass(l.views) {
		for _, view := range class {
			view.hasSiblings = class[0].object != class[len(class)-1].object
		}
	}

	l.stretch = stretchFor(byObject(l.views))
	count := min(max(copyBudget/len(l.views), minCopies), maxCopies)
	all := simd.NewMatrix(count*len(l.views), features.Length)
	if err := inParallel(ctx, len(l.views), options.stage("varying", len(l.views)), func() func(int) error {
		s := newStudio()
		return func(i int) error {
			l.views[i].copies = all.Slice(i*count, 0, count, features.Length)
			if err := l.describe(s, i); err != nil {
				return fmt.Errorf("the kept view %s is damaged (%w); teach its class again", l.views[i].Name, err)
			}
			return nil
		}
	}); err != nil {
		return nil, err
	}

	// A fixed number of shares, summed in order, gives the same bits on any number of cores.
	var shares [4]simd.Matrix
	err := spread.Jobs(ctx, len(shares), func(i int) error {
		from, to := i*all.Rows/len(shares), (i+1)*all.Rows/len(shares)
		shares[i] = simd.NewMatrix(features.Length, features.Length)
		linear.AddScatter(shares[i], all.Slice(from, 0, to-from, all.Cols), 1/float32(all.Rows-len(l.views)))
		return nil
	})
	for _, share := range shares[1:] {
		linear.Paste(shares[0], share, 1)
	}
	l.jitter = shares[0]
	return l, err
}

var seedTable = crc64.MakeTable(crc64.ECMA)

func (l *lesson) describe(s *studio, index int) error {
	view := l.views[index]
	scale := 1 / scaleOf(l.geometry, view.TaughtView)
	if err := s.open(&view.Cutout, &view.plain, scale); err != nil {
		return err
	}
	restore := func(d *features.Descriptor) {
		for i, steps := range view.Loss.Values {
			d.Values[i] += view.Loss.Unit * float32(steps)
		}
	}
	restore(&view.plain)
	view.template = view.plain.Template.Store()

	// Seeded by the picture, so that a view's copies do not depend on what else is taught.
	roll := dice{rand.New(rand.NewPCG(crc64.Checksum(view.Cutout.JPEG, seedTable), 0))}
	var copied features.Descriptor
	take := func(v variation) *features.Descriptor {
		if !s.describe(&copied, v, scale) {
			copied = view.plain
		} else if roll.IntN(2) == 0 { // The camera may be as crisp as the source, or not.
			restore(&copied)
		}
		return &copied
	}
	for range max(spareCopies, minSpares/len(l.views)) {
		view.spares = append(view.spares, *take(roll.sameObject(l.stretch)))
	}
	view.mean = make([]float32, features.Length)
	copy(view.copies.Row(0), view.plain.Values[:])
	for i := range view.copies.Rows {
		if i > 0 {
			copy(view.copies.Row(i), take(roll.sameObject(l.stretch)).Values[:])
		}
		linear.AddScaled(view.mean, view.copies.Row(i), 1/float32(view.copies.Rows))
	}
	for i := range view.copies.Rows {
		linear.AddScaled(view.copies.Row(i), view.mean, -1)
	}
	for i := index * madeUpStrangers / len(l.views); i < (index+1)*madeUpStrangers/len(l.views); i++ {
		copy(l.strangers.Row(i), take(roll.otherObject()).Values[:])
		linear.AddScaled(l.strangers.Row(i), view.mean, -1)
	}
	return nil
}

// runs splits views into runs that share a key.
func runs(views []*taught, key func(*taught) int) (out [][]*taught) {
	start := 0
	for i := range views {
		if i+1 == len(views) || key(views[i+1]) != key(views[i]) {
			out, start = append(out, views[start:i+1]), i+1
		}
	}
	return out
}

func byClass(views []*taught) [][]*taught { return runs(views, func(v *taught) int { return v.class }) }
func byObject(views []*taught) [][]*taught {
	return runs(views, func(v *taught) int { return v.object })
}

func meanOf(views []*taught) []float32 {
	mean := make([]float32, features.Length)
	for _, view := range views {
		linear.AddScaled(mean, view.mean, 1/float32(len(views)))
	}
	return mean
}
