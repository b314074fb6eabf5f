package teach

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"turnsight/internal/panel/history"
	"turnsight/internal/panel/versions"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
)

// Draft is a model that is ready to run, and what it would change.
type Draft struct {
	ID     string `json:"id"`
	Change string `json:"change"`
	// Warnings are what the user should know first.
	Warnings []string `json:"warnings"`
	// Checked is how many stored decisions were tried again.
	Checked int          `json:"checked"`
	Altered []Alteration `json:"altered"`

	version versions.Version
	after   string // the hash of the model that it follows
	db      *modelpack.Database
	blob    []byte
}

// Alteration is a stored decision whose picture a draft names otherwise than the running model.
type Alteration struct {
	Decision int64  `json:"decision"`
	From     string `json:"from"`
	To       string `json:"to"`
}

// maker makes a model from the running one, which may be nil.
type maker func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error)

// learn makes a draft. Of what learning has to say, it passes on what concerns v's class.
func (t *Teacher) learn(ctx context.Context, v versions.Version, create maker) (*Draft, error) {
	done, err := t.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	before, after, err := t.Current(v.Owner)
	if err != nil {
		return nil, err
	}
	d := &Draft{ID: rand.Text(), Change: v.Change, Warnings: []string{}, Altered: []Alteration{}, version: v, after: after}
	var mu sync.Mutex
	d.db, err = create(before, learn.Options{Notice: func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if v.Class != "" && strings.Contains(text, strconv.Quote(v.Class)) {
			d.Warnings = append(d.Warnings, text)
		}
	}})
	if err == nil {
		d.blob, err = modelpack.Encode(d.db)
	}
	return d, err
}

// className is folder.ClassName among an owner's classes.
func (t *Teacher) className(owner, typed string) (string, error) {
	return folder.ClassName(typed, t.Running(owner).Classes)
}

// Correct drafts a model to which a stored decision's picture is a view of class, which may be new.
func (t *Teacher) Correct(ctx context.Context, e *history.Entry, class string) (*Draft, error) {
	owner := t.Owner(e.Program)
	class, err := t.className(owner, class)
	if err != nil {
		return nil, err
	}
	if e.Cutout == nil {
		return nil, errors.New("this decision has no picture of a whole object to learn from; choose another, or show the object on the Teach page")
	}
	v := versions.Version{Owner: owner, Decision: e.ID, Class: class, Change: fmt.Sprintf("Corrected “%s” to “%s”", e.Class, class)}
	if e.Class == class {
		v.Change = fmt.Sprintf("Added a decision's picture to “%s”", class)
	}
	d, err := t.learn(ctx, v, func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error) {
		return learn.AddViews(ctx, before, class, []*modelpack.TaughtView{e.Cutout}, t.Scale, options)
	})
	if err != nil {
		return nil, err
	}
	matches, err := t.match(ctx, d.db, e.Cutout)
	if err != nil {
		return nil, err
	}
	if got := matches[0].Name(); got != class {
		d.Warnings = append(d.Warnings, fmt.Sprintf("this picture would still be taken for “%s”; if that class was taught from such a part, remove it and teach it again", got))
	}
	return t.preview(ctx, d)
}

// Remove drafts the running model without one class.
func (t *Teacher) Remove(ctx context.Context, class string) (*Draft, error) {
	v := versions.Version{Owner: t.Station.Setup().Owner, Change: fmt.Sprintf("Removed “%s”", class)}
	d, err := t.learn(ctx, v, func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error) {
		if before == nil {
			return nil, errors.New("nothing has been taught yet")
		} else if err := learn.Teachable(before); err != nil {
			return nil, err
		}
		return learn.Remove(ctx, before.Teaching, class, options)
	})
	if err != nil {
		return nil, err
	}
	return t.preview(ctx, d)
}

// Restore drafts an old version's model, byte for byte, as a new version.
func (t *Teacher) Restore(ctx context.Context, old versions.Version) (*Draft, error) {
	v := versions.Version{Owner: old.Owner, Change: fmt.Sprintf("Restored version %d", old.Number)}
	d := &Draft{ID: rand.Text(), Change: v.Change, Warnings: []string{}, Altered: []Alteration{}, version: v, after: t.Running(v.Owner).Hash}
	var err error
	if d.blob, err = t.Versions.Read(old); err != nil {
		return nil, err
	}
	if d.db, err = modelpack.DecodeDatabase(d.blob); err != nil {
		return nil, fmt.Errorf("version %d: %w", old.Number, err)
	}
	kept := d.db.ClassNames()
	for _, link := range d.db.Hierarchy {
		kept = append(kept, link.Parent)
	}
	if lost := slices.DeleteFunc(slices.Clone(t.Running(v.Owner).Classes), func(class string) bool { return slices.Contains(kept, class) }); len(lost) > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("version %d does not know “%s”", old.Number, strings.Join(lost, "”, “")))
	}
	return t.preview(ctx, d)
}

// preview tries the stored decisions' pictures on both models, and holds the draft for Apply.
func (t *Teacher) preview(ctx context.Context, d *Draft) (*Draft, error) {
	before, _, err := t.Current(d.version.Owner)
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(t.History.List(history.Filter{}), func(e *history.Entry) bool {
		return e.Cutout == nil || t.Owner(e.Program) != d.version.Owner || !learn.Judgeable(d.db) || (before != nil && !learn.Judgeable(before))
	})
	views := make([]*modelpack.TaughtView, len(entries))
	for i, e := range entries {
		views[i] = e.Cutout
	}
	now, nowErr := t.match(ctx, before, views...)
	then, thenErr := t.match(ctx, d.db, views...)
	if err := errors.Join(nowErr, thenErr); err != nil {
		return nil, err
	}
	for i, e := range entries {
		from, to := now[i].Name(), then[i].Name()
		// A decision rests on many views and its picture is one, so the two may differ under any model.
		if from != to || e.ID == d.version.Decision {
			if e.Model == d.after {
				from = e.Class
			}
			if from != to {
				d.Altered = append(d.Altered, Alteration{e.ID, from, to})
			}
		}
	}
	d.Checked, d.version.Altered = len(entries), new(len(d.Altered))
	t.draft.Store(d)
	return d, nil
}

func (t *Teacher) match(ctx context.Context, db *modelpack.Database, views ...*modelpack.TaughtView) ([]learn.Match, error) {
	judge, err := learn.NewJudge(db, t.Scale, nil)
	if err != nil {
		return nil, err
	}
	return judge.Match(ctx, views...)
}

// Apply makes the draft that was last previewed the running model. by says who asks.
func (t *Teacher) Apply(id, by string) (versions.Version, error) {
	d := t.draft.Load()
	if d == nil || d.ID != id || !t.draft.CompareAndSwap(d, nil) {
		return versions.Version{}, errors.New("that preview has been applied or replaced by another; make the change again")
	}
	return t.apply(d, by)
}
