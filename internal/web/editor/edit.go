package editor

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"turnsight/internal/web"
	"turnsight/learn/folder"
)

// maxUndo is how many changes can be taken back.
const maxUndo = 100

// change is one step of editing. Exactly one kind is given.
type change struct {
	Assign      map[string]string `json:"assign"`
	Rename      string            `json:"rename"`
	To          string            `json:"to"`
	LeaveOut    []string          `json:"leave_out"`
	PutBack     []string          `json:"put_back"`
	ForgetStale bool              `json:"forget_stale"`
}

func (e *Editor) edit(r *http.Request, f *folder.Folder) error {
	c, err := web.Read[change](r)
	if err != nil {
		return err
	}
	before := f.Edits.Clone()
	what, err := c.apply(f)
	if err != nil || f.Edits.Equal(before) {
		return err
	}
	if err := f.Save(); err != nil {
		return err
	}
	e.history.add(step{what, before}, f.Edits)
	return nil
}

// apply makes the change, and says what it was.
func (c *change) apply(f *folder.Folder) (what string, err error) {
	kinds := []bool{len(c.Assign) > 0, c.Rename != "", len(c.LeaveOut) > 0, len(c.PutBack) > 0, c.ForgetStale}
	switch {
	case len(slices.DeleteFunc(kinds, func(given bool) bool { return !given })) != 1:
		return "", web.Errorf(http.StatusBadRequest, "give one of assign, rename, leave_out, put_back and forget_stale")
	case len(c.Assign) > 0:
		classes := slices.Compact(slices.Sorted(maps.Values(c.Assign)))
		return fmt.Sprintf("assign %s to %s", named(slices.Collect(maps.Keys(c.Assign)), "objects"), named(classes, "classes")), f.Assign(c.Assign)
	case c.Rename != "":
		known := f.Classes()
		name, err := f.Rename(c.Rename, c.To)
		if slices.Contains(known, name) {
			return fmt.Sprintf("merge “%s” into “%s”", c.Rename, name), err
		}
		return fmt.Sprintf("rename “%s” to “%s”", c.Rename, name), err
	case len(c.LeaveOut) > 0:
		return "leave out " + named(c.LeaveOut, "items"), f.LeaveOut(c.LeaveOut)
	case len(c.PutBack) > 0:
		f.PutBack(c.PutBack)
		return "put back " + named(c.PutBack, "items"), nil
	}
	f.ForgetStale()
	return "forget the edits of missing files", nil
}

func named(names []string, plural string) string {
	if len(names) == 1 {
		return "“" + names[0] + "”"
	}
	return fmt.Sprint(len(names), " ", plural)
}

// step is a change, and the edits on its other side.
type step struct {
	what  string
	edits folder.Edits
}

// history is the changes that led to the edits now, and those that were undone.
type history struct {
	done, undone []step
	now          folder.Edits
}

// follow starts afresh if something else has changed the edits, as an undo would wipe that out.
func (h *history) follow(stored folder.Edits) {
	if !stored.Equal(h.now) {
		*h = history{now: stored.Clone()}
	}
}

func (h *history) add(s step, now folder.Edits) {
	*h = history{done: append(h.done[max(len(h.done)+1-maxUndo, 0):], s), now: now}
}

func (h *history) undo(f *folder.Folder) error { return h.move(f, &h.done, &h.undone) }

func (h *history) redo(f *folder.Folder) error { return h.move(f, &h.undone, &h.done) }

func (h *history) move(f *folder.Folder, from, to *[]step) error {
	if len(*from) == 0 {
		return errors.New("there is no such step; they are kept until pack serve ends, or something else changes " + folder.EditsFile)
	}
	s := (*from)[len(*from)-1]
	f.Edits = s.edits
	if err := f.Save(); err != nil {
		return err
	}
	*from, *to, h.now = (*from)[:len(*from)-1], append(*to, step{s.what, h.now}), s.edits
	return nil
}

func latest(steps []step) string {
	if len(steps) == 0 {
		return ""
	}
	return steps[len(steps)-1].what
}
