package folder

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"turnsight/capture"
	"turnsight/infer"
)

// CleanName composes accents, which macOS stores apart, so that a name is the same wherever it was typed.
func CleanName(name string) string { return norm.NFC.String(strings.ToValidUTF8(name, "\uFFFD")) }

// CompareNames is the order of classes, objects and views: that of files in a folder, with no ties.
func CompareNames(a, b string) int { return cmp.Or(capture.CompareNames(a, b), cmp.Compare(a, b)) }

// ClassName returns the class that a typed name stands for: one of known if only its letter case differs.
func ClassName(typed string, known []string) (string, error) {
	name := CleanName(strings.TrimSpace(typed))
	if at := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); at >= 0 && !slices.Contains(known, name) {
		return known[at], nil
	}
	return name, infer.CheckClassName(name)
}

func stem(path string) string {
	return CleanName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}
