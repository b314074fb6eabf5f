package folder

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"turnsight/infer"
	"turnsight/internal/disk"
)

const (
	// hierarchyFile, in a folder of views, has lines such as "vehicle > car > sedan".
	hierarchyFile     = "hierarchy.txt"
	maxHierarchyBytes = 1 << 20
)

// Hierarchy returns the links that were taught before together with those of a folder,
// which prevail. They are checked against the classes that were taught and those of its objects.
func Hierarchy(dir string, objects []Object, before []infer.Link, taught []string) ([]infer.Link, error) {
	entries, err := os.ReadDir(dir)
	at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), hierarchyFile) })
	if at < 0 {
		return before, err
	}
	path := filepath.Join(dir, entries[at].Name())
	links, err := readLinks(path)
	if err != nil {
		return nil, err
	}
	for _, old := range before {
		if !slices.ContainsFunc(links, func(l infer.Link) bool { return l.Child == old.Child }) {
			links = append(links, old)
		}
	}
	classes := slices.Clone(taught)
	for _, object := range objects {
		classes = append(classes, object.Class)
	}
	if links, err = followEdits(links, classes, dir); err != nil {
		return nil, err
	}
	// A parent whose children were all moved away is no fault of the file's.
	orphaned := func(l infer.Link) bool { return slices.Contains(before, l) }
	links = pruneLinks(links, classes, orphaned)
	if _, err := infer.NewTree(links, classes); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.SortFunc(links, func(a, b infer.Link) int {
		return cmp.Or(CompareNames(a.Parent, b.Parent), CompareNames(a.Child, b.Child))
	})
	return slices.Compact(links), nil
}

func readLinks(path string) (links []infer.Link, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()                                    // It was only read.
	text, err := io.ReadAll(io.LimitReader(file, 2*(maxHierarchyBytes+2))) // UTF-16 is up to twice as long.
	if err != nil {
		return nil, err
	}
	if text = disk.Text(text); len(text) > maxHierarchyBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MB", path, maxHierarchyBytes>>20)
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		names := strings.Split(CleanName(line), ">")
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

// LinksTo returns the links that lead to one of the classes.
func LinksTo(links []infer.Link, classes []string) []infer.Link {
	return pruneLinks(links, classes, func(infer.Link) bool { return true })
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
