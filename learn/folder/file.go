package folder

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/mesh"
	"turnsight/internal/render"
)

// File is one still, video or mesh of an object.
type File struct {
	Object *Object
	Path   string
}

// Files lists the files of all the objects, in order.
func Files(objects []Object) (files []File) {
	for i := range objects {
		for _, path := range objects[i].Files {
			files = append(files, File{&objects[i], path})
		}
	}
	return files
}

// IsVideo reports whether the file is a video.
func (f File) IsVideo() bool { return !capture.IsImage(f.Path) && !f.IsMesh() }

// name does not depend on where the folder is.
func (f File) name() string {
	name, _ := filepath.Rel(f.Object.root, f.Path) // Scan made the path from the root.
	return CleanName(filepath.ToSlash(name))
}

// Each passes on the file's pictures, and their names.
func (f File) Each(ctx context.Context, do func(name string, picture frame.Frame) error) error {
	name := f.name()
	if f.IsMesh() {
		_, err := f.EachRendered(ctx, func(name string, picture frame.Frame, _ bool) error { return do(name, picture) })
		return err
	}
	if !f.IsVideo() {
		picture, err := capture.ReadImage(f.Path)
		if err != nil {
			return err
		}
		return do(name, picture)
	}
	return capture.EachFrame(ctx, f.Path, func(picture frame.Frame) error {
		if f.Object.omits(picture.Index) {
			return nil
		}
		return do(fmt.Sprintf("%s#%d", name, picture.Index), picture)
	})
}

// IsMesh reports whether the file is a mesh.
func (f File) IsMesh() bool { return mesh.Is(f.Path) }

// EachRendered passes on the views that teach a mesh, and returns what was missing from it.
func (f File) EachRendered(ctx context.Context, do func(name string, picture frame.Frame, painted bool) error) (doubt string, err error) {
	m, err := mesh.Load(f.Path)
	if err != nil {
		return "", err
	}
	camera := render.NewCamera(render.NewPart(m))
	for i, shot := range render.Lesson(m) {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if err := do(fmt.Sprintf("%s#%d", f.name(), i), camera.Take(shot), shot.Paint != nil); err != nil {
			return "", err
		}
	}
	return strings.Join(m.Warnings, "; "), nil
}

// The thesis's turntable, on which a mesh is drawn. `pack render` has the same defaults.
const turnViews, turnElevation, turnWidth, turnHeight = 72, 25, 320, 240

// EachOfTurn is Each, but shows a mesh as one turn, not from all sides.
func (f File) EachOfTurn(ctx context.Context, do func(name string, picture frame.Frame) error) error {
	if !f.IsMesh() {
		return f.Each(ctx, do)
	}
	m, err := mesh.Load(f.Path)
	if err != nil {
		return err
	}
	camera := render.NewCamera(render.NewPart(m))
	for i := 0; i < turnViews && err == nil; i++ {
		shot := render.Turntable(m.Up, float64(i)*infer.FullTurn/turnViews, turnElevation, turnWidth, turnHeight)
		err = cmp.Or(ctx.Err(), do(fmt.Sprintf("%s#%d", f.name(), i), camera.Take(shot)))
	}
	return err
}
