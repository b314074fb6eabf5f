package learn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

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
func (o *Object) NameOf(path string) string { return tidyPath(file{o, path}.name()) }

// omits reports whether the edits leave out a frame of the object's video.
func (o *Object) omits(frame int) bool {
	return slices.ContainsFunc(o.omitted, func(s frameSpan) bool { return s.first <= frame && frame <= s.last })
}

const layoutHelp = "put each class's pictures in a folder of its own, as CLASS/*.png, CLASS/OBJECT/*.png, CLASS/turn.mp4 or CLASS/part.stl"

// Scan lists the objects in a folder of views, as its EditsFile has changed them.
func Scan(dir string, options Options) ([]Object, error) {
	objects, err := ScanUntaught(dir, options)
	for _, object := range objects {
		if err := infer.CheckClassName(object.Class); err != nil {
			return nil, fmt.Errorf("%s: %w; rename the folder, or give its objects a class with `pack serve`", object.Files[0], err)
		}
	}
	return objects, err
}

// ScanUntaught is Scan for folders whose names will not become classes, and so may be any, such as "unknown".
func ScanUntaught(dir string, options Options) ([]Object, error) {
	folder, err := OpenFolder(dir, options)
	if err != nil {
		return nil, err
	}
	if stale := folder.Stale(); len(stale) > 0 {
		if len(stale) > maxListed {
			stale = append(stale[:maxListed], "and more")
		}
		options.notice("%s names what is not in the folder: %s; correct or remove those lines, which do nothing", folder.editsPath, strings.Join(stale, ", "))
	}
	edited := folder.Edited()
	unassigned := func(o Object) bool { return o.Class == "" }
	objects := slices.DeleteFunc(slices.Clone(edited), unassigned)
	switch loose := slices.IndexFunc(edited, unassigned); {
	case len(edited) == 0 && len(folder.Objects) > 0:
		return nil, fmt.Errorf("%s leaves out every picture; put some back", folder.editsPath)
	case len(objects) == 0:
		return nil, fmt.Errorf("%s: no class folder with pictures in it; %s", dir, layoutHelp)
	case loose >= 0:
		options.notice("%s and any other pictures beside it are in no class folder, and were left out", edited[loose].Files[0])
	}
	return objects, nil
}

// findObjects goes by the layout alone. A still that is in no folder is an object with no class.
func findObjects(dir string, options *Options) (objects []Object, err error) {
	top, err := list(dir, options)
	if err != nil {
		return nil, err
	}
	for _, whole := range top.wholes() {
		objects = append(objects, Object{Class: stem(whole), Name: stem(whole), Files: []string{whole}})
	}
	for _, folder := range top.folders {
		found, err := scanClass(folder, cleanName(filepath.Base(folder)), options)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			options.notice("%s holds no pictures, so it is not a class", folder)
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

func scanClass(folder, class string, options *Options) ([]Object, error) {
	inside, err := list(folder, options)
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
		l, err := list(sub, options)
		if err != nil {
			return nil, err
		}
		if len(l.folders) > 0 && len(l.stills)+len(l.wholes()) == 0 {
			return nil, fmt.Errorf("%s: folders go too deep; %s", l.folders[0], layoutHelp)
		}
		name := cleanName(filepath.Base(sub))
		add(l, name, name+"/")
	}
	return objects, nil
}

type listing struct{ folders, stills, videos, meshes []string }

// wholes are the files that each hold a whole object.
func (l *listing) wholes() []string { return slices.Concat(l.videos, l.meshes) }

func list(dir string, options *Options) (l listing, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return l, fmt.Errorf("%s: no such folder; check the path", dir)
	} else if err != nil {
		return l, fmt.Errorf("%w; %s", err, layoutHelp)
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
	l.dropTextures(options)
	return l, nil
}

// cleanName composes accents, which macOS stores apart, so that a name is the same wherever it was typed.
func cleanName(name string) string { return norm.NFC.String(strings.ToValidUTF8(name, "\uFFFD")) }

func stem(path string) string {
	return cleanName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}
