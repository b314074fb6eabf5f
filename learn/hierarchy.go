package learn

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"turnsight/infer"
	"turnsight/modelpack"
)

const (
	// hierarchyFile, in a folder of views, has lines such as "vehicle > car > sedan".
	hierarchyFile     = "hierarchy.txt"
	maxHierarchyBytes = 1 << 20
)

// hierarchyAfter returns the links that were taught before together with those of
// a folder, which prevail. It is checked now, and not after minutes of learning.
func hierarchyAfter(before *modelpack.Teaching, dir string, objects []Object) ([]infer.Link, error) {
	entries, err := os.ReadDir(dir)
	at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), hierarchyFile) })
	if at < 0 {
		return before.Hierarchy, err
	}
	path := filepath.Join(dir, entries[at].Name())
	links, err := readLinks(path)
	if err != nil {
		return nil, err
	}
	for _, old := range before.Hierarchy {
		if !slices.ContainsFunc(links, func(l infer.Link) bool { return l.Child == old.Child }) {
			links = append(links, old)
		}
	}
	classes := taughtClasses(before)
	for _, object := range objects {
		classes = append(classes, object.Class)
	}
	if links, err = followEdits(links, classes, dir); err != nil {
		return nil, err
	}
	// A parent whose children were all moved away is no fault of the file's.
	orphaned := func(l infer.Link) bool { return slices.Contains(before.Hierarchy, l) }
	links = pruneLinks(links, classes, orphaned)
	if _, err := infer.NewTree(links, classes); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.SortFunc(links, func(a, b infer.Link) int {
		return cmp.Or(compareNames(a.Parent, b.Parent), compareNames(a.Child, b.Child))
	})
	return slices.Compact(links), nil
}

func readLinks(path string) (links []infer.Link, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxHierarchyBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxHierarchyBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MB", path, maxHierarchyBytes>>20)
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		names := strings.Split(cleanName(line), ">")
		for j := range names {
			names[j] = strings.TrimSpace(names[j])
		}
		if len(names) < 2 || slices.Contains(names, "") {
			return nil, fmt.Errorf("%s:%d: write each line as PARENT > CHILD", path, i+1)
		}
		for j, child := range names[1:] {
			links = append(links, infer.Link{Parent: names[j], Child: child})
		}
	}
	return links, nil
}

func taughtClasses(t *modelpack.Teaching) (classes []string) {
	for i := range t.Views {
		classes = append(classes, t.Views[i].Class)
	}
	if t.Thesis != nil {
		for _, set := range t.Thesis.Sets {
			classes = append(classes, set.Class)
		}
	}
	return slices.Compact(classes)
}

// pruneLinks drops, of the links that may go, those that no longer lead to a class.
func pruneLinks(links []infer.Link, classes []string, mayGo func(infer.Link) bool) []infer.Link {
	for {
		named := map[string]bool{}
		for _, class := range classes {
			named[class] = true
		}
		for _, l := range links {
			named[l.Parent] = true
		}
		kept := slices.DeleteFunc(slices.Clone(links), func(l infer.Link) bool { return !named[l.Child] && mayGo(l) })
		if len(kept) == len(links) {
			return links
		}
		links = kept
	}
}

// setHierarchy gives a model, if one was learnt, the links that lead to its classes.
func setHierarchy(db *modelpack.Database, links []infer.Link) {
	if db != nil {
		if links = pruneLinks(links, taughtClasses(db.Teaching), func(infer.Link) bool { return true }); len(links) == 0 {
			links = nil
		}
		db.Hierarchy, db.Teaching.Hierarchy = links, links
	}
}
