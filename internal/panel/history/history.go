// Package history keeps a station's latest decisions and their pictures. They
// are served from memory, and written behind to a bounded journal at a bounded rate.
package history

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"turnsight/infer"
	"turnsight/modelpack"
)

// Entry is one decision. It does not change once it has been added.
type Entry struct {
	// ID grows with each entry.
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	// Class is "unknown" for a stranger, and empty if there was no object.
	Class      string  `json:"class"`
	Nearest    string  `json:"nearest"`
	Confidence float64 `json:"confidence"`
	Novelty    float64 `json:"novelty"`
	Verdict    string  `json:"verdict"`
	Reason     string  `json:"reason"`
	Request    string  `json:"request"`
	Program    string  `json:"program"`
	Model      string  `json:"model"`
	Track      int     `json:"track"`
	Views      int     `json:"views"`
	// View names the nearest taught view.
	View string `json:"view"`

	// Crop is a JPEG of the object, and Scene one of all that a trigger saw. Either may be missing.
	Crop  []byte `json:"-" cbor:"crop"`
	Scene []byte `json:"-" cbor:"scene"`
	// Cutout is the object in the form in which it can be taught. It is nil unless the object was whole and outlined.
	Cutout *modelpack.TaughtView `json:"-" cbor:"cutout"`
}

// Filter chooses entries. Empty fields choose all.
type Filter struct {
	// Class may be "unknown".
	Class, Verdict string
}

// History is safe for concurrent use.
type History struct {
	limit int

	mu      sync.Mutex
	entries []*Entry // oldest first
	lastID  int64

	journal *journal
}

// Add gives e its ID and keeps it, in place of the oldest if the history is full.
func (h *History) Add(e *Entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// The clock keeps an ID that was lost in a power cut from being given again.
	h.lastID = max(h.lastID+1, e.Time.UnixMilli())
	e.ID = h.lastID
	h.keep(e)
}

func (h *History) keep(e *Entry) {
	if h.entries = append(h.entries, e); len(h.entries) > h.limit {
		h.entries[0] = nil
		h.entries = h.entries[1:]
	}
}

// List returns the entries that pass, newest first.
func (h *History) List(f Filter) []*Entry {
	h.mu.Lock()
	entries := slices.Clone(h.entries)
	h.mu.Unlock()
	slices.Reverse(entries)
	return slices.DeleteFunc(entries, func(e *Entry) bool {
		return e.Class != cmp.Or(f.Class, e.Class) || e.Verdict != cmp.Or(f.Verdict, e.Verdict)
	})
}

// Get returns an entry, or nil.
func (h *History) Get(id int64) *Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	if at, found := slices.BinarySearchFunc(h.entries, id, func(e *Entry, id int64) int { return cmp.Compare(e.ID, id) }); found {
		return h.entries[at]
	}
	return nil
}

// Classes lists the classes that have entries, but for "unknown".
func (h *History) Classes() []string {
	classes := []string{}
	for _, e := range h.List(Filter{}) {
		if e.Class != "" && e.Class != infer.Unknown {
			classes = append(classes, e.Class)
		}
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}
