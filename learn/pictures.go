package learn

import (
	"context"
	"fmt"
	"path/filepath"

	"turnsight/capture"
	"turnsight/frame"
)

// file is one still, video or mesh of an object.
type file struct {
	object *Object
	path   string
}

func filesOf(objects []Object) (files []file) {
	for i := range objects {
		for _, path := range objects[i].Files {
			files = append(files, file{&objects[i], path})
		}
	}
	return files
}

func (f file) isVideo() bool { return !capture.IsImage(f.path) && !f.isMesh() }

// name does not depend on where the folder is.
func (f file) name() string {
	name, _ := filepath.Rel(f.object.root, f.path) // Scan made the path from the root.
	return cleanName(filepath.ToSlash(name))
}

// each passes on the file's pictures, and their names.
func (f file) each(ctx context.Context, do func(name string, picture frame.Frame) error) error {
	name := f.name()
	if f.isMesh() {
		_, err := f.eachRendered(ctx, func(name string, picture frame.Frame, _ bool) error { return do(name, picture) })
		return err
	}
	if !f.isVideo() {
		picture, err := capture.ReadImage(f.path)
		if err != nil {
			return err
		}
		return do(name, picture)
	}
	return capture.EachFrame(ctx, f.path, func(picture frame.Frame) error {
		if f.object.omits(picture.Index) {
			return nil
		}
		return do(fmt.Sprintf("%s#%d", name, picture.Index), picture)
	})
}
