// Package folder reads a folder of views: its objects by their layout, the file of
// edits that corrects them, their hierarchy, and the pictures in each still, video or mesh.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnsight/capture"
	"turnsight/infer"
	"turnsight/internal/mesh"
)

// Object is the pictures of one physical object.
type Object struct {
	Class, Name string
	// Files are stills, or one video or mesh.
	Files []string
	// Source names the object's folder, or else its one file, as NameOf does.
	Source string
	// root is the folder that view names are relative to.
	root string
	// omitted are the frames of its video that the edits leave out.
	omitted []frameSpan
}

// NameOf returns what the edits call one of the object's files: its path within the folder of views.
func (o *Object) NameOf(path string) string { return tidyPath(File{o, path}.name()) }

// omits reports whether the edits leave out a frame of the object's video.
func (o *Object) omits(frame int) bool {
	return slices.ContainsFunc(o.omitted, func(s frameSpan) bool { return s.first <= frame && frame <= s.last })
}

// Notice, unless it is nil, hears of what the user should look into.
type Notice func(text string)

func (n Notice) tell(format string, args ...any) {
	if n != nil {
		n(fmt.Sprintf(format, args...))
	}
}

// maxStale is how many stale names a notice lists.
const maxStale = 10

// LayoutHelp is the way out of an error about a folder's layout.
const LayoutHelp = "put each class's pictures in a folder of its own, as CLASS/*.png, CLASS/OBJECT/*.png, CLASS/turn.mp4 or CLASS/part.stl"

// Background names the folder that holds pictures of none of the classes.
const Background = "background"

// Scan lists the objects in a folder of views, as its EditsFile has changed them.
func Scan(dir string, notice Notice) ([]Object, error) {
	objects, empty, err := ScanScene(dir, notice)
	if len(empty) > 0 {
		notice.tell("the folder %q is for --scene clutter, and was left out; rename it if it is a class", empty[0].Class)
	}
	return objects, err
}

// ScanScene is Scan, and also returns the pictures of the Background.
func ScanScene(dir string, notice Notice) (objects, empty []Object, err error) {
	all, err := ScanUntaught(dir, notice)
	if err != nil {
		return nil, nil, err
	}
	for _, object := range all {
		if strings.EqualFold(object.Class, Background) {
			empty = append(empty, object)
		} else if err := infer.CheckClassName(object.Class); err != nil {
			return nil, nil, fmt.Errorf("%s: %w; rename the folder, or give its objects a class with `pack serve`", object.Files[0], err)
		} else {
			objects = append(objects, object)
		}
	}
	if len(objects) == 0 {
		return nil, nil, fmt.Errorf("%s: has only a %s folder; %s", dir, Background, LayoutHelp)
	}
	return objects, empty, nil
}

// ScanUntaught is Scan for folders whose names will not become classes, and so may be any, such as "unknown".
func ScanUntaught(dir string, notice Notice) ([]Object, error) {
	folder, err := Open(dir, notice)
	if err != nil {
		return nil, err
	}
	if stale := folder.Stale(); len(stale) > 0 {
		if len(stale) > maxStale {
			stale = append(stale[:maxStale], "and more")
		}
		notice.tell("%s names what is not in the folder: %s; correct or remove those lines, which do nothing", folder.editsPath, strings.Join(stale, ", "))
	}
	edited := folder.Edited()
	unassigned := func(o Object) bool { return o.Class == "" }
	objects := slices.DeleteFunc(slices.Clone(edited), unassigned)
	switch loose := slices.IndexFunc(edited, unassigned); {
	case len(edited) == 0 && len(folder.Objects) > 0:
		return nil, fmt.Errorf("%s leaves out every picture; put some back", folder.editsPath)
	case len(objects) == 0:
		return nil, fmt.Errorf("%s: no class folder with pictures in it; %s", dir, LayoutHelp)
	case loose >= 0:
		notice.tell("%s and any other pictures beside it are in no class folder, and were left out", edited[loose].Files[0])
	}
	return objects, nil
}

// findObjects goes by the layout alone. A still that is in no folder is an object with no class.
func findObjects(dir string, notice Notice) (objects []Object, err error) {
	top, err := list(dir, notice)
	if err != nil {
		return nil, err
	}
	for _, whole := range top.wholes() {
		objects = append(objects, Object{Class: stem(whole), Name: stem(whole), Files: []string{whole}})
	}
	for _, folder := range top.folders {
		found, err := scanClass(folder, CleanName(filepath.Base(folder)), notice)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			notice.tell("%s holds no pictures, so it is not a class", folder)
		}
		objects = append(objects, found...)
	}
	for _, still := range top.stills {
		objects = append(objects, Object{Name: stem(still), Files: []string{still}})
	}
	for i := range objects {
		o := &objects[i]
		o.root = dir
		if o.Source = o.NameOf(o.Files[0]); o.Class != "" && capture.IsImage(o.Source) {
			o.Source = o.NameOf(filepath.Dir(o.Files[0]))
		}
	}
	return objects, nil
}

func scanClass(folder, class string, notice Notice) ([]Object, error) {
	inside, err := list(folder, notice)
	if err != nil {
		return nil, err
	}
	var objects []Object
	add := func(l listing, name, prefix string) {
		if len(l.stills) > 0 {
			objects = append(objects, Object{Class: class, Name: name, Files: l.stills})
		}
		for _, whole := range l.wholes() {
			objects = append(objects, Object{Class: class, Name: prefix + stem(whole), Files: []string{whole}})
		}
	}
	add(inside, class, "")
	for _, sub := range inside.folders {
		l, err := list(sub, notice)
		if err != nil {
			return nil, err
		}
		if len(l.folders) > 0 && len(l.stills)+len(l.wholes()) == 0 {
			return nil, fmt.Errorf("%s: folders go too deep; %s", l.folders[0], LayoutHelp)
		}
		name := CleanName(filepath.Base(sub))
		add(l, name, name+"/")
	}
	return objects, nil
}

type listing struct{ folders, stills, videos, meshes []string }

// wholes are the files that each hold a whole object.
func (l *listing) wholes() []string { return slices.Concat(l.videos, l.meshes) }

func list(dir string, notice Notice) (l listing, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return l, fmt.Errorf("%s: no such folder; check the path", dir)
	} else if err != nil {
		return l, fmt.Errorf("%w; %s", err, LayoutHelp)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return capture.CompareNames(a.Name(), b.Name()) })
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case capture.Ignored(entry.Name()):
		case err == nil && info.IsDir():
			l.folders = append(l.folders, path)
		case capture.IsImage(path):
			l.stills = append(l.stills, path)
		case capture.IsVideo(path):
			l.videos = append(l.videos, path)
		case mesh.Is(path):
			l.meshes = append(l.meshes, path)
		}
	}
	l.dropTextures(notice)
	return l, nil
}

// dropTextures takes out of a listing the pictures that belong to its meshes. That is
// all of those beside them, as a texture whose material file is lost cannot be told from a photo.
func (l *listing) dropTextures(notice Notice) {
	if len(l.meshes) == 0 || len(l.stills)+len(l.folders) == 0 {
		return
	}
	var textures []string
	for _, path := range l.meshes {
		textures = append(textures, mesh.Images(path)...)
	}
	if i := slices.IndexFunc(l.stills, func(still string) bool { return !slices.Contains(textures, still) }); i >= 0 {
		notice.tell("%s and any other pictures beside a mesh are not views; to teach photos too, give them a folder inside their class's", l.stills[i])
	}
	l.stills, l.folders = nil, slices.DeleteFunc(l.folders, func(folder string) bool {
		return strings.EqualFold(filepath.Base(folder), "textures") ||
			slices.ContainsFunc(textures, func(texture string) bool { return strings.HasPrefix(texture, folder+string(filepath.Separator)) })
	})
}
