package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
)

const (
	// suffix holds the format's version. A file is a run of CBOR entries, and is named by the first one's ID.
	suffix = ".v1.cbor"
	// fileBytes is when a file is full. It is the most that the folder holds beyond the entries that are kept.
	fileBytes = 1 << 20
	// writeRate, in bytes a second, is 350 MB a day: a 32 GB card is written over four times a year.
	writeRate = 4 << 10
	// burstBytes may be written at once after a quiet time: some 500 decisions.
	burstBytes = 4 << 20
)

// journal appends to the newest of a folder's files, and deletes whole old ones. It never rewrites.
type journal struct {
	dir     string
	files   []file // oldest first
	room    int    // in the newest. One from an earlier run has none, as its end may be torn.
	savedID int64
	// paidAt is when the writes so far will have been earned at writeRate.
	paidAt time.Time
}

type file struct {
	name   string
	lastID int64
}

// Open reads the history in dir, and keeps the latest limit entries. It passes over what is damaged, and writes nothing.
func Open(dir string, limit int) (*History, error) {
	h := &History{limit: limit, journal: &journal{dir: dir}}
	listing, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("history: %w; check the state folder's permissions", err)
	}
	for _, item := range listing {
		if !strings.HasSuffix(item.Name(), suffix) {
			continue
		}
		rest, _ := os.ReadFile(filepath.Join(dir, item.Name())) // Lost pictures must not stop a line.
		for len(rest) > 0 {
			e := new(Entry)
			if rest, err = cbor.UnmarshalFirst(rest, e); err != nil || e.ID <= h.lastID {
				break
			}
			h.lastID = e.ID
			h.keep(e)
		}
		h.journal.files = append(h.journal.files, file{item.Name(), h.lastID})
	}
	h.journal.savedID = h.lastID
	return h, nil
}

// Save is Flush, unless too much has been written lately. On a fast line it
// thus writes the latest entries now and then, and those in between never.
func (h *History) Save(now time.Time) error {
	j := h.journal
	if j.paidAt.Sub(now) > burstBytes/writeRate*time.Second {
		return nil
	}
	written, err := j.write(h.List(Filter{}))
	if j.paidAt.Before(now) {
		j.paidAt = now
	}
	j.paidAt = j.paidAt.Add(time.Duration(written) * time.Second / writeRate)
	return err
}

// Flush writes the entries that the disk lacks. Only one goroutine may call it and Save.
func (h *History) Flush() error {
	_, err := h.journal.write(h.List(Filter{}))
	return err
}

// write takes all that is kept, newest first.
func (j *journal) write(entries []*Entry) (written int, err error) {
	for len(j.files) > 0 && (len(entries) == 0 || j.files[0].lastID < entries[len(entries)-1].ID) {
		_ = os.Remove(filepath.Join(j.dir, j.files[0].name)) // The next run tries again.
		if j.files = j.files[1:]; len(j.files) == 0 {
			j.room = 0
		}
	}
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e.ID <= j.savedID })
	slices.Reverse(entries)
	mode, _ := cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.UserBufferEncMode() // The options are sound.
	for len(entries) > 0 {
		if j.room <= 0 {
			j.files, j.room = append(j.files, file{name: fmt.Sprintf("%016d%s", entries[0].ID, suffix)}), fileBytes
		}
		var batch bytes.Buffer
		newest := &j.files[len(j.files)-1]
		for ; len(entries) > 0 && batch.Len() < j.room; entries = entries[1:] {
			_ = mode.MarshalToBuffer(entries[0], &batch) // An Entry holds nothing that CBOR cannot.
			newest.lastID = entries[0].ID
		}
		written, j.room, j.savedID = written+batch.Len(), j.room-batch.Len(), newest.lastID
		if err := j.append(newest.name, batch.Bytes()); err != nil {
			j.room = 0
			return written, fmt.Errorf("history: %w; check the state folder's space and permissions", err)
		}
	}
	return written, nil
}

// append does not sync: the kernel gathers the writes, and a power cut loses only pictures.
func (j *journal) append(name string, data []byte) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(filepath.Join(j.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return errors.Join(err, out.Close())
}
