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
	// root is the folder that view names are relative to.
	root string
}

const layoutHelp = "put each class's pictures in a folder of its own, as CLASS/*.png, CLASS/OBJECT/*.png, CLASS/turn.mp4 or CLASS/part.stl"

// Scan lists the objects in a folder of views.
func Scan(dir string, options Options) ([]Object, error) {
	objects, err := ScanUntaught(dir, options)
	for _, object := range objects {
		if err := infer.CheckClassName(object.Class); err != nil {
			return nil, fmt.Errorf("%s: %w; rename the folder", object.Files[0], err)
		}
	}
	return objects, err
}

// ScanUntaught is Scan for folders whose names will not become classes, and so may be any, such as "unknown".
func ScanUntaught(dir string, options Options) ([]Object, error) {
	top, err := list(dir, &options)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, whole := range top.wholes() {
		objects = append(objects, Object{Class: stem(whole), Name: stem(whole), Files: []string{whole}})
	}
	for _, folder := range top.folders {
		class := cleanName(filepath.Base(folder))
		found, err := scanClass(folder, class, &options)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			options.notice("%s holds no pictures, so it is not a class", folder)
		}
		objects = append(objects, found...)
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s: no class folder with pictures in it; %s", dir, layoutHelp)
	}
	if len(top.stills) > 0 {
		options.notice("%s and any other pictures beside it are in no class folder, and were left out", top.stills[0])
	}
	for i := range objects {
		objects[i].root = dir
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
