// Package versions keeps every model that a station has run, and the log of who changed it and why.
package versions

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"turnsight/internal/disk"
)

const (
	format = 1
	// DefaultBytes holds some 150 models of 50 classes.
	DefaultBytes = 1 << 30
)

// Version is a line of the log.
type Version struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// Owner is the program whose own model this is, or empty for the station's.
	Owner string `json:"program"`
	// Change says what was done, and By from which address.
	Change string `json:"change"`
	By     string `json:"by,omitempty"`
	// Decision is the one in the history that was corrected to Class.
	Decision int64  `json:"decision,omitempty"`
	Class    string `json:"class,omitempty"`
	// Altered is how many stored decisions the preview said that the change would alter.
	Altered *int   `json:"altered,omitempty"`
	Hash    string `json:"model"`
	Classes int    `json:"classes"`
	Bytes   int    `json:"bytes"`
	// Digest names the file. It is empty once that has been deleted to make room.
	Digest string `json:"digest"`
}

type log struct {
	Format   int       `json:"format"`
	Versions []Version `json:"versions"`
}

// Store is safe for concurrent use.
type Store struct {
	dir      string
	maxBytes int

	mu       sync.Mutex
	versions []Version // replaced and never changed
}

// Open reads the log in dir. Once the files pass maxBytes, the oldest go; a program's latest never does.
func Open(dir string, maxBytes int) (*Store, error) {
	s := &Store{dir: dir, maxBytes: maxBytes}
	text, err := os.ReadFile(s.logPath())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, fmt.Errorf("model versions: %w; check the state folder's permissions", err)
	}
	var stored log
	if json.Unmarshal(text, &stored) != nil || stored.Format != format {
		return nil, fmt.Errorf("%s is damaged or from a newer version; move it away to start a new log", s.logPath())
	}
	s.versions = stored.Versions
	return s, nil
}

func (s *Store) logPath() string { return filepath.Join(s.dir, "log.json") }

func (s *Store) path(digest string) string { return filepath.Join(s.dir, digest+".model") }

// Digest returns what a Version of the blob has for one.
func Digest(blob []byte) string { return fmt.Sprintf("%x", sha256.Sum256(blob)) }

// List returns the log, oldest first.
func (s *Store) List() []Version {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.versions)
}

// Latest returns the newest version that match accepts, or the zero Version.
func (s *Store) Latest(match func(Version) bool) Version {
	for _, v := range slices.Backward(s.List()) {
		if match(v) {
			return v
		}
	}
	return Version{}
}

// Read returns a version's model.
func (s *Store) Read(v Version) ([]byte, error) {
	if v.Digest == "" {
		return nil, fmt.Errorf("version %d was deleted to make room", v.Number)
	}
	blob, err := os.ReadFile(s.path(v.Digest))
	if err != nil {
		return nil, fmt.Errorf("version %d is lost: %w", v.Number, err)
	}
	return blob, nil
}

// Add keeps a model. It fills in v's number, time, size and digest.
func (s *Store) Add(v Version, blob []byte) (Version, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v.Number, v.Time, v.Bytes, v.Digest = len(s.versions)+1, time.Now().UTC(), len(blob), Digest(blob)
	next := append(slices.Clone(s.versions), v)
	dropped := s.prune(next)
	text, _ := json.MarshalIndent(log{format, next}, "", " ") // Strings and numbers cannot fail.
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = disk.Replace(s.path(v.Digest), blob, 0o600)
	}
	if err == nil {
		err = disk.Replace(s.logPath(), text, 0o600)
	}
	if err != nil {
		return Version{}, fmt.Errorf("model versions: %w; check the state folder's space and permissions", err)
	}
	s.versions = next
	for _, digest := range dropped {
		_ = os.Remove(s.path(digest)) // One left behind only takes up space.
	}
	return v, nil
}

// prune blanks the digests of the versions that do not fit, and returns them.
func (s *Store) prune(versions []Version) (dropped []string) {
	kept, owners, total := map[string]bool{}, map[string]bool{}, 0
	for _, v := range slices.Backward(versions) {
		if v.Digest != "" && !kept[v.Digest] {
			total += v.Bytes
			kept[v.Digest] = total <= s.maxBytes || !owners[v.Owner]
		}
		owners[v.Owner] = true
	}
	for i, v := range versions {
		if v.Digest != "" && !kept[v.Digest] {
			dropped, versions[i].Digest = append(dropped, v.Digest), ""
		}
	}
	return dropped
}
