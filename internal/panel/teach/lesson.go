package teach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"turnsight/internal/panel/versions"
	"turnsight/internal/station"
	"turnsight/learn"
	"turnsight/modelpack"
)

const (
	// steadyLooks at one track come before it is believed, so that a flicker is no view.
	steadyLooks = 3
	// speckRatio is how many times smaller than the largest view something is dust, and not the object.
	speckRatio = 10
	// alikeShare of the views must pass for another class for a warning.
	alikeShare = 0.2
	// longestLesson is when one that was left open stops gathering, so that it does not collect a shift's parts.
	longestLesson = 10 * time.Minute
)

// Phase is where a lesson stands.
type Phase string

// A lesson gathers until it has enough, and then learns at once, so that Save has only to install the result.
const (
	Gathering Phase = "gathering"
	Learning  Phase = "learning"
	Ready     Phase = "ready"
)

// What the camera shows of the object.
const (
	seesNothing int32 = iota
	seesCut
	seesWhole
	seesSeveral
)

// Lesson gathers the views of one class from the camera.
type Lesson struct {
	teacher      *Teacher
	owner, class string
	ctx          context.Context
	end          context.CancelFunc

	// The loop takes the empty look, fills it and hands it back, or else skips the frame.
	empty, filled chan *look
	gathering     atomic.Bool
	sees          atomic.Int32

	mu       sync.Mutex
	views    []view
	numbered int64
	largest  int // area
	looks    map[int]int
	progress progress
	until    time.Time
	attempt  *attempt // nil while gathering
}

type look struct {
	learn.Snapshot
	track int
}

type view struct {
	*modelpack.TaughtView
	number int64
	// passesFor is what the running model calls it.
	passesFor string
}

// attempt is the learning of the views as they stood.
type attempt struct {
	cancel context.CancelFunc
	done   chan struct{}
	draft  *Draft
	err    error
}

// Begin starts a lesson for the running program's model.
func (t *Teacher) Begin(name string) (*Lesson, error) {
	l := &Lesson{teacher: t, owner: t.Station.Setup().Owner, empty: make(chan *look, 1), filled: make(chan *look, 1)}
	db, _, err := t.Current(l.owner)
	if err == nil {
		err = learn.Teachable(db)
	}
	if err == nil {
		l.class, err = t.className(l.owner, name)
	}
	if err != nil {
		return nil, err
	}
	judge, err := learn.NewJudge(db, t.Scale, nil)
	if err != nil {
		return nil, err
	}
	l.numbered = time.Now().UnixMilli() // A browser would show an earlier lesson's picture of the same number.
	l.ctx, l.end = context.WithCancel(context.Background())
	l.empty <- new(look)
	l.Resume()
	if !t.lesson.CompareAndSwap(nil, l) {
		l.end()
		return nil, errors.New("another object is being taught; save or discard that first")
	}
	go l.gather(judge)
	return l, nil
}

// Lesson returns the open lesson, or nil.
func (t *Teacher) Lesson() *Lesson { return t.lesson.Load() }

// Offer is the loop's part of a lesson. It takes the largest whole object inside the regions, and never waits.
func (t *Teacher) Offer(sight *station.Sight) {
	l := t.lesson.Load()
	if l == nil || !l.gathering.Load() {
		return
	}
	sees, largest := seesNothing, 0
	for i := range sight.Objects {
		o := &sight.Objects[i]
		if o.Outside {
			continue
		}
		if sees >= seesWhole {
			if !o.Cut && speckRatio*o.Area >= largest {
				sees = seesSeveral
			}
			continue
		}
		if largest, sees = max(largest, o.Area), seesCut; o.Cut || speckRatio*o.Area < largest {
			continue
		}
		sees = seesWhole
		select {
		case next := <-l.empty:
			region := sight.Region(i)
			next.Take(sight.Frame, &region, sight.Backdrop)
			next.track = o.Track
			l.filled <- next
		default:
		}
	}
	l.sees.Store(sees)
}

func (l *Lesson) gather(judge *learn.Judge) {
	collector := learn.NewCollector()
	for {
		select {
		case <-l.ctx.Done():
			return
		case next := <-l.filled:
			if l.believe(next) {
				// What cannot be described or stored is no view.
				found, _ := collector.Distinct(&next.Snapshot)
				v := view{TaughtView: found}
				if found != nil {
					matches, _ := judge.Match(l.ctx, found)
					v.passesFor = matches[0].Name()
				}
				l.add(v, &next.Snapshot)
			}
			l.empty <- next
		}
	}
}

func (l *Lesson) believe(next *look) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil || speckRatio*next.Region.Area < l.largest {
		return false
	}
	if time.Now().After(l.until) {
		l.finish()
		return false
	}
	if l.looks[next.track]++; l.looks[next.track] == steadyLooks {
		l.progress.passes++
	}
	return l.looks[next.track] >= steadyLooks && l.progress.wants(next.Picture.Time)
}

func (l *Lesson) add(v view, from *learn.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.attempt != nil {
		return
	}
	if l.progress.look(from.Picture.Time, v.TaughtView != nil); v.TaughtView != nil {
		l.numbered++
		v.number, l.largest = l.numbered, max(l.largest, from.Region.Area)
		l.views = append(l.views, v)
	}
	if l.progress.share() == 1 && len(l.views) > 0 {
		l.finish()
	}
}

// finish stops gathering, and learns the views as they stand. The caller holds mu.
func (l *Lesson) finish() {
	l.gathering.Store(false)
	if l.attempt != nil {
		l.attempt.cancel()
	}
	ctx, cancel := context.WithCancel(l.ctx)
	a, t := &attempt{cancel: cancel, done: make(chan struct{})}, l.teacher
	l.attempt = a
	views := make([]*modelpack.TaughtView, len(l.views))
	for i, v := range l.views {
		views[i] = v.TaughtView
	}
	v := versions.Version{Owner: l.owner, Class: l.class, Change: fmt.Sprintf("Taught “%s” from %d views", l.class, len(views))}
	if len(views) == 1 {
		v.Change = fmt.Sprintf("Taught “%s” from one view", l.class)
	}
	go func() {
		defer close(a.done)
		if a.err = errNoViews; len(views) > 0 {
			a.draft, a.err = t.learn(ctx, v, func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error) {
				return learn.AddViews(ctx, before, l.class, views, t.Scale, options)
			})
		}
	}()
}

var errNoViews = errors.New("no view has been gathered; show the camera the whole object on a plain backdrop")

// Resume gathers more views, until there are enough once more.
func (l *Lesson) Resume() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.resume()
}

func (l *Lesson) resume() {
	if l.attempt != nil {
		l.attempt.cancel()
	}
	l.attempt, l.progress, l.looks, l.until = nil, progress{}, map[int]int{}, time.Now().Add(longestLesson)
	if l.gathering.Store(true); len(l.views) >= learn.MaxCollected {
		l.finish()
	}
}

// Drop leaves a view out. It is not gathered again.
func (l *Lesson) Drop(number int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := len(l.views)
	switch l.views = slices.DeleteFunc(l.views, func(v view) bool { return v.number == number }); {
	case len(l.views) == before:
	case len(l.views) == 0:
		l.largest = 0
		l.resume()
	case l.attempt != nil:
		l.finish()
	}
}

// Picture returns a view's JPEG, or nil.
func (l *Lesson) Picture(number int64) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at := slices.IndexFunc(l.views, func(v view) bool { return v.number == number }); at >= 0 {
		return l.views[at].Cutout.JPEG
	}
	return nil
}

// Discard ends the lesson.
func (l *Lesson) Discard() {
	l.teacher.lesson.CompareAndSwap(l, nil)
	l.end()
}

// Save ends the lesson, and returns once the station runs a model that has its views. by says who asks.
func (l *Lesson) Save(by string) (versions.Version, []string, error) {
	for {
		l.mu.Lock()
		if len(l.views) == 0 {
			l.mu.Unlock()
			return versions.Version{}, nil, errNoViews
		}
		if l.attempt == nil || l.stale() {
			l.finish()
		}
		a := l.attempt
		l.mu.Unlock()
		if <-a.done; l.ctx.Err() != nil || errors.Is(a.err, context.Canceled) {
			return versions.Version{}, nil, errors.New("the lesson was changed or closed while it was being saved")
		} else if a.err != nil {
			return versions.Version{}, nil, a.err
		}
		if a.draft.after == l.teacher.Running(l.owner).Hash {
			warnings := l.State().Warnings
			v, err := l.teacher.apply(a.draft, by)
			if l.teacher.Running(l.owner).Hash != a.draft.after || err == nil {
				l.Discard()
			}
			return v, warnings, err
		}
	}
}

// stale reports whether the attempt has failed, or the model has changed since. The caller holds mu.
func (l *Lesson) stale() bool {
	select {
	case <-l.attempt.done:
		return l.attempt.err != nil || l.attempt.draft.after != l.teacher.Running(l.owner).Hash
	default:
		return false
	}
}
