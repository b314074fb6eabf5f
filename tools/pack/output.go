package main

import (
	"fmt"
	"os"
	"path/filepath"

	"turnsight/capture"
	"turnsight/internal/mesh"
	"turnsight/modelpack"
)

// produce makes a model and saves it.
func produce(path string, create func(*console) (*modelpack.Database, error)) error {
	if err := checkOutput(path); err != nil { // Found out now, not after minutes of learning.
		return err
	}
	console := new(console)
	db, err := create(console)
	console.clear()
	if err != nil {
		return err
	}
	return save(path, db)
}

// checkOutput says why a model should not be written to path, if there is a reason.
func checkOutput(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: no such folder to write into; make it, or change -o", filepath.Dir(path))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; give -o a file name", path)
	}
	if capture.IsImage(path) || capture.IsVideo(path) || mesh.Is(path) {
		return fmt.Errorf("%s is the name of a picture, video or mesh; give -o a name such as parts.model", path)
	}
	return nil
}

// save writes a model, and says so.
func save(path string, db *modelpack.Database) error {
	if err := checkOutput(path); err != nil { // The folder may have changed while the model was learnt.
		return err
	}
	if err := modelpack.Save(path, db); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s: %d classes, %d kB\n", path, len(db.ClassNames()), (info.Size()+999)/1000)
	return err
}
