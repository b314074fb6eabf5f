package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"turnsight/capture"
	"turnsight/infer"
	"turnsight/internal/disk"
)

// EditsFile, in a folder of views, holds its Edits.
const EditsFile = "turnsight-edits.yaml"

const (
	editsFormat = 1
	// maxEditsBytes is about 30,000 lines.
	maxEditsBytes = 1 << 20
	editsHeading  = "# Corrections to this folder, which every pack command follows. `pack serve` rewrites this file, and keeps no comments.\n"
)

// Edits correct a folder of views without touching its pictures.
type Edits struct {
	// Classes renames the classes that the layout gives. Two with one new name are merged.
	Classes map[string]string `yaml:"classes,omitempty"`
	// Objects gives a class to an object's Source, whatever Classes says.
	Objects map[string]string `yaml:"objects,omitempty"`
	// LeaveOut lists objects, files, and frames as VIDEO#FIRST-LAST.
	LeaveOut []string `yaml:"leave_out,omitempty"`
}

type editsFile struct {
	Format int `yaml:"format"`
	Edits  `yaml:",inline"`
}

// Clone returns a copy that can be changed.
func (e Edits) Clone() Edits {
	c := Edits{map[string]string{}, map[string]string{}, slices.Clone(e.LeaveOut)}
	maps.Copy(c.Classes, e.Classes)
	maps.Copy(c.Objects, e.Objects)
	return c
}

// Equal reports whether two sets of edits say the same.
func (e Edits) Equal(other Edits) bool {
	return maps.Equal(e.Classes, other.Classes) && maps.Equal(e.Objects, other.Objects) && slices.Equal(e.LeaveOut, other.LeaveOut)
}

// readEdits returns dir's edits, which may be none, and the path that they are kept under.
func readEdits(dir string) (edits Edits, path string, err error) {
	entries, err := os.ReadDir(dir)
	at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), EditsFile) })
	if at < 0 {
		return edits.Clone(), filepath.Join(dir, EditsFile), err
	}
	path = filepath.Join(dir, entries[at].Name())
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxEditsBytes) {
		return edits, path, fmt.Errorf("%s is not a file of at most %d MB; move it away", path, maxEditsBytes>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return edits, path, err
	}
	if edits, err = parseEdits(text); err != nil {
		err = fmt.Errorf("%s: %w; correct the file as docs/editor.md shows, or delete it to drop every edit", path, err)
	}
	return edits, path, err
}

// yamlWords puts the decoder's complaints in the file's own terms.
var yamlWords = strings.NewReplacer("yaml: unmarshal errors:\n  ", "", "yaml: ", "", "\n  ", "; ", "cannot unmarshal", "cannot take",
	"!!str", "the text", "!!seq", "a list", "!!map", "NAME: VALUE", "!!int", "the number",
	"into map[string]string", "for lines of NAME: CLASS", "into []string", "for a list", "into string", "for a name", "into int", "for a number",
	"not found in type folder.editsFile", "is none of format, classes, objects and leave_out", "into folder.editsFile", "for lines of KEY: VALUE")

func parseEdits(text []byte) (edits Edits, err error) {
	var stored editsFile
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&stored); {
	case stored.Format > editsFormat:
		return edits, fmt.Errorf("format %d needs a newer Turnsight, as this one reads format %d", stored.Format, editsFormat)
	case err != nil && !errors.Is(err, io.EOF):
		return edits, errors.New(yamlWords.Replace(err.Error()))
	case stored.Format != editsFormat:
		return edits, fmt.Errorf("it needs the line `format: %d`", editsFormat)
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return edits, errors.New("a line of --- divides it")
	}
	if edits.Classes, err = tidyClasses(stored.Classes, CleanName); err != nil {
		return edits, err
	}
	edits.Objects, err = tidyClasses(stored.Objects, tidyPath)
	edits.leaveOut(stored.LeaveOut)
	return edits, err
}

func tidyClasses(written map[string]string, tidyKey func(string) string) (map[string]string, error) {
	tidy := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		class := CleanName(written[key])
		if err := infer.CheckClassName(class); err != nil {
			return nil, fmt.Errorf("the class of %q: %w", key, err)
		}
		if other, twice := tidy[tidyKey(key)]; twice && other != class {
			return nil, fmt.Errorf("%q is given two classes, %q and %q", key, other, class)
		}
		tidy[tidyKey(key)] = class
	}
	return tidy, nil
}

// tidyPath makes a path the same whichever system it was typed on.
func tidyPath(typed string) string { return path.Clean(strings.ReplaceAll(CleanName(typed), `\`, "/")) }

// leaveOut keeps the list in order, and without repeats.
func (e *Edits) leaveOut(names []string) {
	for _, name := range names {
		e.LeaveOut = append(e.LeaveOut, tidyPath(name))
	}
	slices.SortFunc(e.LeaveOut, CompareNames)
	e.LeaveOut = slices.Compact(e.LeaveOut)
}

// write replaces the file at once, so that no reader sees half of it.
func (e Edits) write(path string) error {
	text, err := yaml.Marshal(editsFile{editsFormat, e})
	if text = append([]byte(editsHeading), text...); len(text) > maxEditsBytes {
		return fmt.Errorf("%s would pass its limit of %d MB; sort some pictures into folders instead", path, maxEditsBytes>>20)
	}
	if err == nil {
		err = disk.Replace(path, text, 0o666)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w; give this user the right to write in the folder, and room on its disk", path, err)
	}
	return nil
}

// frameSpan is a run of a video's frames, both ends included.
type frameSpan struct{ first, last int }

var frameSpanName = regexp.MustCompile(`(?s)^(.+)#(\d{1,9})(?:-(\d{1,9}))?$`)

// splitFrames takes apart a name of the form VIDEO#FRAME or VIDEO#FIRST-LAST.
func splitFrames(name string) (video string, span frameSpan, ok bool) {
	parts := frameSpanName.FindStringSubmatch(name)
	if parts == nil || !capture.IsVideo(parts[1]) {
		return "", span, false
	}
	span.first, _ = strconv.Atoi(parts[2]) // They are digits.
	if span.last = span.first; parts[3] != "" {
		span.last, _ = strconv.Atoi(parts[3])
	}
	return parts[1], frameSpan{min(span.first, span.last), max(span.first, span.last)}, true
}
