package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/segment"
)

// Subject is a model under test.
type Subject struct {
	Model *infer.Model
	// Teaching, if set, lets a mistake show the taught view that misled.
	Teaching *modelpack.Teaching
	infer.Options
}

// Evaluate scores a model on every picture in a folder of views, by the largest
// object in each. Classes that the model lacks are strangers. A file that cannot
// be read is listed in the result, and is no error.
func Evaluate(ctx context.Context, s Subject, dir string, options Options) (*Evaluation, error) {
	objects, err := folder.ScanUntaught(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	var questions []question
	for _, f := range folder.Files(objects) {
		questions = append(questions, question{File: f})
	}
	e := newExaminer()
	if err := e.examine(ctx, s, questions, &options); err != nil {
		return nil, err
	}
	result := e.conclude(&options)
	result.Model = s.Model.Hash
	if result.Pictures == 0 && result.Strangers > 0 {
		options.notice("no folder in %s is named after a class of the model, so all are strangers; `pack inspect` lists the classes", dir)
	}
	return result, nil
}

// question is a file to be recognised.
type question struct {
	folder.File
	// frames, if set, names the only pictures that count.
	frames map[string]bool
}

// examiner adds up answers from any number of goroutines and models. It keeps
// one number of each picture, and its result does not depend on their order.
type examiner struct {
	mutex      sync.Mutex
	classes    map[string]*Tally
	confusions map[pairing]Confusion
	// taught and strangers hold each picture's least threshold for a name.
	taught, strangers []float64
	mistakes          []Mistake
	reasons           map[infer.Reason]int
	unreadable        map[string]error
}

type pairing struct {
	class, nearest string
	stranger       bool
}

func newExaminer() *examiner {
	return &examiner{
		classes: map[string]*Tally{}, confusions: map[pairing]Confusion{},
		reasons: map[infer.Reason]int{}, unreadable: map[string]error{},
	}
}

func (e *examiner) examine(ctx context.Context, s Subject, questions []question, options *Options) error {
	classes := slices.Sorted(slices.Values(s.Model.ClassNames()))
	return inParallel(ctx, len(questions), options.stage("recognising", len(questions)), func() func(int) error {
		finder, recogniser := segment.NewFinder(), infer.NewRecogniser(s.Model, s.Options)
		return func(i int) error {
			q := &questions[i]
			_, taught := slices.BinarySearch(classes, q.Object.Class)
			e.excuse(q.File, q.Each(ctx, func(name string, picture frame.Frame) error {
				if q.frames != nil && !q.frames[name] {
					return nil
				}
				a := attempt{name: name, class: q.Object.Class, stranger: !taught, picture: picture}
				if regions := recogniser.Find(picture, finder); len(regions) > 0 {
					sighting := &recogniser.Recognise(picture, regions[:1])[0]
					a.Answer, a.view, a.region = sighting.Alone(), sighting.View, &regions[0]
				}
				e.count(&a)
				return e.keepIfWorst(&a, s.Teaching)
			}))
			return nil
		}
	})
}

// attempt is what a model made of one picture.
type attempt struct {
	infer.Answer
	name, class, view string
	stranger          bool
	picture           frame.Frame
	// region is nil if no object was found.
	region *frame.Region
}

func (a *attempt) named() bool { return a.region != nil && a.Known() }

// excuse records that a file could not be read, if err is set.
func (e *examiner) excuse(f folder.File, err error) {
	if err != nil {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.unreadable[f.Path] = err
	}
}

func (e *examiner) tally(class string) *Tally {
	if e.classes[class] == nil {
		e.classes[class] = new(Tally)
	}
	return e.classes[class]
}

func (e *examiner) count(a *attempt) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.tally(a.class).add(a.tally())
	threshold := never
	if a.region != nil {
		key := pairing{a.class, a.Nearest, a.stranger}
		c := e.confusions[key]
		e.confusions[key] = Confusion{a.class, a.Nearest, a.stranger, c.Pictures + 1, c.Named + oneIf(a.named())}
		if e.reasons[a.Reason]++; a.Reason == "" {
			threshold = a.Novelty
		}
	}
	if a.stranger {
		e.strangers = append(e.strangers, threshold)
	} else {
		e.taught = append(e.taught, threshold)
	}
}

func (a *attempt) tally() Tally {
	if a.stranger {
		return Tally{Strangers: 1, StrangersLetIn: oneIf(a.named())}
	}
	found, right := a.region != nil, a.Nearest == a.class
	return Tally{
		Pictures: 1, NearestRight: oneIf(right), NamedRight: oneIf(a.named() && right), NamedWrong: oneIf(a.named() && !right),
		Unknown: oneIf(found && !a.named()), NoObject: oneIf(!found),
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (e *examiner) conclude(options *Options) *Evaluation {
	result := &Evaluation{Curve: curveOf(e.taught, e.strangers), Mistakes: e.mistakes}
	for _, name := range slices.SortedFunc(maps.Keys(e.classes), folder.CompareNames) {
		result.Classes = append(result.Classes, ClassTally{name, *e.classes[name]})
		result.add(*e.classes[name])
	}
	result.Confusions = slices.SortedFunc(maps.Values(e.confusions), func(a, b Confusion) int {
		return cmp.Or(oneIf(a.Stranger)-oneIf(b.Stranger), folder.CompareNames(a.Class, b.Class), folder.CompareNames(a.Nearest, b.Nearest))
	})
	for _, path := range slices.SortedFunc(maps.Keys(e.unreadable), folder.CompareNames) {
		result.Unreadable = append(result.Unreadable, Unreadable{path, e.unreadable[path].Error()})
	}
	for _, reason := range slices.Sorted(maps.Keys(e.reasons)) {
		if advice := reason.Advice(); advice != "" {
			options.notice("in %d of the pictures: %s", e.reasons[reason], advice)
		}
	}
	return result
}
