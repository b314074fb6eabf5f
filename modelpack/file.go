package modelpack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"turnsight/infer"
	"turnsight/internal/disk"
)

// IsJSON reports whether a path names the database form.
func IsJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// Load reads a blob, ready to run.
func Load(path string) (*infer.Model, error) {
	if IsJSON(path) {
		return nil, fmt.Errorf("%s: this is a database; make a model of it with `pack build %[1]s -o MODEL`", path)
	}
	return read(path, MaxBlobBytes, Decode)
}

// Open reads all of a model, in the form that its name implies.
func Open(path string) (*Database, error) {
	if IsJSON(path) {
		return read(path, MaxDatabaseBytes, DecodeJSON)
	}
	return read(path, MaxBlobBytes, DecodeDatabase)
}

// OpenBoth returns all of a model, and the same ready to run. A database gets the hash that its blob would have.
func OpenBoth(path string) (*Database, *infer.Model, error) {
	db, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	if !IsJSON(path) {
		model, err := Load(path)
		return db, model, err
	}
	stripped := *db
	stripped.Teaching = nil
	blob, err := Encode(&stripped)
	if err != nil {
		return nil, nil, err
	}
	model, err := Decode(blob)
	return db, model, err
}

func read[T any](path string, limit int64, decode func([]byte) (*T, error)) (*T, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such model; check the path, or make one with `pack build VIEWS -o %[1]s`", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a model file; make one with `pack build VIEWS -o MODEL`", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: too large for a model, at %d MB; the limit is %d MB", path, info.Size()>>20, limit>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return decoded, nil
}

// Save writes db in the form that the name implies. The file is replaced in one
// step, so a reader or a power cut meets the old model or the new.
func Save(path string, db *Database) error {
	encode := Encode
	if IsJSON(path) {
		encode = EncodeJSON
	}
	data, err := encode(db)
	if err == nil {
		err = disk.Replace(path, data, 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
