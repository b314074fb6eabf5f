package station

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"turnsight/frame"
	"turnsight/internal/disk"
)

const recordVersion = 1

// record is what commands have changed.
type record struct {
	Version int `json:"version"`
	// Program was chosen while the settings named InPlaceOf.
	Program   string          `json:"program,omitempty"`
	InPlaceOf string          `json:"in_place_of,omitempty"`
	Pushed    map[string]push `json:"pushed"`
	// Drawn is replaced and never changed, so the loop may keep it.
	Drawn map[string]drawing `json:"drawn,omitempty"`
}

// drawing is the regions that were drawn on a picture of some size, while the settings had others.
type drawing struct {
	Regions   []frame.Box `json:"regions"`
	Picture   frame.Box   `json:"picture"`
	InPlaceOf []frame.Box `json:"in_place_of"`
}

// push is the last model that was installed for a program.
type push struct {
	Serial uint64 `json:"serial"`
	// Digest names the stored model, and is empty once a file has superseded it.
	Digest string `json:"digest,omitempty"`
	// InPlaceOf is the hash of the program's file at the time.
	InPlaceOf string `json:"in_place_of,omitempty"`
	// Taught says that the model was made on the station. Serial is still that of the last signed one.
	Taught bool `json:"taught,omitempty"`
}

func (r record) clone() record {
	pushed, drawn := map[string]push{}, map[string]drawing{}
	maps.Copy(pushed, r.Pushed)
	maps.Copy(drawn, r.Drawn)
	r.Pushed, r.Drawn = pushed, drawn
	return r
}

func (r record) equal(other record) bool {
	return r.Program == other.Program && r.InPlaceOf == other.InPlaceOf && maps.Equal(r.Pushed, other.Pushed) &&
		maps.EqualFunc(r.Drawn, other.Drawn, func(a, b drawing) bool { return reflect.DeepEqual(a, b) })
}

// shelf is a station's folder under the state folder.
type shelf struct{ stateDir, station string }

func (s shelf) dir() string { return filepath.Join(s.stateDir, url.PathEscape(s.station)+".models") }

func (s shelf) recordPath() string { return filepath.Join(s.dir(), "record.json") }

func (s shelf) modelPath(digest string) string { return filepath.Join(s.dir(), digest+".model") }

// read refuses a damaged record, because to start afresh would let old models be replayed.
func (s shelf) read() (record, error) {
	r := record{Version: recordVersion}
	if s.stateDir == "" {
		return r, nil
	}
	text, err := os.ReadFile(s.recordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return r, fmt.Errorf("state folder: %w; give --state a folder that this user can write", err)
	}
	if json.Unmarshal(text, &r) != nil || r.Version != recordVersion {
		return r, fmt.Errorf("%s is damaged or from a newer version; delete it to forget the pushed models and the chosen program", s.recordPath())
	}
	return r, nil
}

func (s shelf) write(r record) error {
	text, _ := json.Marshal(r) // strings and numbers cannot fail
	return s.store(s.recordPath(), text)
}

func (s shelf) writeModel(digest string, blob []byte) error {
	return s.store(s.modelPath(digest), blob)
}

// store returns once a power cut can no longer undo the write.
func (s shelf) store(path string, data []byte) error {
	if s.stateDir == "" {
		return errors.New("there is no state folder; set --state")
	}
	err := os.MkdirAll(s.dir(), 0o700)
	if err == nil {
		err = disk.Replace(path, data, 0o600)
	}
	var dir *os.File
	if err == nil {
		dir, err = os.Open(s.dir())
	}
	if err == nil {
		err = errors.Join(dir.Sync(), dir.Close())
	}
	if err != nil {
		return fmt.Errorf("state folder: %w; check its space and permissions", err)
	}
	return nil
}

// tidy removes the models that r does not name. One left behind only takes up space.
func (s shelf) tidy(r record) {
	entries, _ := os.ReadDir(s.dir())
	for _, entry := range entries {
		path := filepath.Join(s.dir(), entry.Name())
		named := func(p push) bool { return s.modelPath(p.Digest) == path }
		if path != s.recordPath() && !slices.ContainsFunc(slices.Collect(maps.Values(r.Pushed)), named) {
			_ = os.Remove(path)
		}
	}
}
