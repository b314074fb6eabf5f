package folder

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"turnsight/infer"
	"turnsight/internal/mesh/meshtest"
)

// editedFolder makes empty files, which is all that Scan needs.
func editedFolder(t testing.TB, edits string) string {
	dir := t.TempDir()
	for _, name := range []string{"café/1.png", "café/2.png", "cup/1/a.jpg", "cup/2/a.jpg", "mug/1/a.jpg", "007/turn.mp4", "part/a.stl", "loose.png"} {
		meshtest.Write(t, dir, name, "")
	}
	meshtest.Write(t, dir, EditsFile, edits)
	return dir
}

func scanned(dir string) (lines, notices string, err error) {
	objects, err := Scan(dir, func(text string) { notices += text + "\n" })
	for _, o := range objects {
		lines += fmt.Sprintf("%s: %s, %d files, %v\n", o.Class, o.Name, len(o.Files), o.omitted)
	}
	return lines, notices, err
}

func TestEditsAsPeopleSaveThem(t *testing.T) {
	const clean = `format: 1
classes:
  007: no
  mug: cup
  café: coffee
objects:
  cup/2: bowl
  loose.png: bowl
leave_out:
  - café/2.png
  - part/a.stl
  - 007/turn.mp4#3-5
  - 007/turn.mp4#9
`
	const want = `no: 007/turn.mp4, 1 files, [{3 5} {9 9}]
coffee: café, 1 files, []
cup: 1, 1 files, []
bowl: cup/2, 1 files, []
cup: mug/1, 1 files, []
bowl: loose.png, 1 files, []
`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": wide,
		"backslashes": strings.ReplaceAll(clean, "/", `\`), "accents apart": strings.ReplaceAll(clean, "é", "e\u0301"),
		"loose paths": "---\n# mine\n" + strings.NewReplacer("cup/2:", "./cup/2/:", "#3-5", "#5-3").Replace(clean),
	} {
		if got, notices, err := scanned(editedFolder(t, text)); got != want || notices != "" || err != nil {
			t.Errorf("%s gives\n%s%s%v", name, got, notices, err)
		}
	}

	dir := editedFolder(t, clean+"  - cup/3\n")
	if err := os.Rename(filepath.Join(dir, EditsFile), filepath.Join(dir, strings.ToUpper(EditsFile))); err != nil {
		t.Fatal(err)
	}
	if got, notices, _ := scanned(dir); got != want || !strings.Contains(notices, "not in the folder: cup/3;") {
		t.Errorf("a stale name, in a file named in capitals, gives\n%s%s", got, notices)
	}
	if _, notices, err := scanned(editedFolder(t, "format: 1\nclasses:\n")); err != nil || !strings.Contains(notices, "loose.png and any other") {
		t.Errorf("a file with no edits gives %s%v", notices, err)
	}
}

func TestFaultyEditsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                  "needs the line `format: 1`",
		"classes: {mug: cup}":                               "needs the line `format: 1`",
		"format: 2\ntags: []":                               "needs a newer Turnsight",
		"format: 1\nleaveout: [a]":                          "line 2: field leaveout is none of format, classes",
		"format: 1\nleave_out: cup/1":                       "line 2: cannot take the text `cup/1` for a list",
		"format: 1\nclasses:\n  - mug":                      "line 3: cannot take a list for lines of NAME: CLASS",
		"format: 1\nclasses:\n\tmug: cup":                   "line 3",
		"format: 1\nclasses:\n  mug: cup\n  mug: jug":       `line 4: mapping key "mug" already defined`,
		"format: 1\nobjects:\n  cup/1: a\n  cup\\1: b":      "is given two classes",
		"format: 1\nclasses:\n  mug:":                       `the class of "mug": a class name needs`,
		"format: 1\nclasses:\n  mug: Unknown":               "is kept for objects that were not taught",
		"format: 1\n---\nleave_out: [cup/1]":                "--- divides it",
		"format: 1\nclasses: {mug: caf\xe9}":                "UTF-8",
		"format: 1\n#" + strings.Repeat("x", maxEditsBytes): "at most 1 MB",
		"format: 1\nleave_out: [café, cup/1, cup/2, mug/1/a.jpg, 007/turn.mp4, part/a.stl, loose.png]": "leaves out every picture",
	} {
		if _, _, err := scanned(editedFolder(t, text)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), EditsFile) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

// Whatever is done, and whatever the names, the stored edits give each object the class that a plain table of them does.
func TestEditsFollowAPlainTable(t *testing.T) {
	dir := editedFolder(t, "")
	names := rapid.OneOf(rapid.SampledFrom([]string{"cup", "mug", "007", "<<", "null", "~", "a: b", "#x", "- y", "*z", "1e3"}), rapid.StringN(1, 6, -1))
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		must(os.RemoveAll(filepath.Join(dir, EditsFile)))
		f, err := Open(dir, nil)
		must(err)
		want := map[string]string{}
		for _, o := range f.Objects {
			want[o.Source] = o.Class
		}
		for range 6 {
			source, name := rapid.SampledFrom(slices.Sorted(maps.Keys(want))).Draw(t, "object"), names.Draw(t, "name")
			name, err := ClassName(name, f.Classes())
			if old := want[source]; err != nil {
				continue
			} else if old != "" && rapid.Bool().Draw(t, "rename") {
				_, err = f.Rename(old, name)
				for source, class := range want {
					if class == old {
						want[source] = name
					}
				}
			} else {
				err, want[source] = f.Assign(map[string]string{source: name}), name
			}
			must(err)
		}
		must(f.Save())
		f, err = Open(dir, nil)
		must(err)
		got, named := map[string]string{}, map[[2]string]bool{}
		for _, o := range f.Edited() {
			got[o.Source], named[[2]string{o.Class, o.Name}] = o.Class, true
		}
		if !maps.Equal(got, want) || len(named) != len(want) {
			t.Fatalf("got %q with the names %v, want %q", got, named, want)
		}
	})
}

func FuzzEdits(f *testing.F) {
	f.Add([]byte("format: 1\nclasses: {a: &b c}\nobjects: {d/e: *b}\nleave_out: [f.mp4#1-2]\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		edits, err := parseEdits(text)
		if err != nil {
			return
		}
		for _, class := range slices.Concat(slices.Collect(maps.Values(edits.Classes)), slices.Collect(maps.Values(edits.Objects))) {
			if err := infer.CheckClassName(class); err != nil {
				t.Error(err)
			}
		}
		dir := t.TempDir()
		if err := edits.write(filepath.Join(dir, EditsFile)); err != nil {
			t.Fatal(err)
		}
		if again, _, err := readEdits(dir); err != nil || !again.Equal(edits) {
			t.Errorf("%q comes back as %q, %v", edits, again, err)
		}
	})
}

func TestAHierarchyFollowsTheEdits(t *testing.T) {
	links := []infer.Link{{Parent: "ware", Child: "cup"}, {Parent: "ware", Child: "tall"}, {Parent: "tall", Child: "mug"}, {Parent: "ware", Child: "typo"}}
	for edits, want := range map[string]string{
		"":                    "ware>cup ware>tall tall>mug ware>typo",
		"classes: {mug: jug}": "ware>cup ware>tall tall>jug ware>typo",
		"classes: {mug: cup}": "ware>cup ware>typo",
		"leave_out: [mug/1]":  "ware>cup ware>typo",
	} {
		dir := editedFolder(t, "format: 1\n"+edits)
		objects, _ := Scan(dir, nil)
		var classes []string
		for _, o := range objects {
			classes = append(classes, o.Class)
		}
		got, err := followEdits(links, classes, dir)
		var pairs []string
		for _, l := range got {
			pairs = append(pairs, l.Parent+">"+l.Child)
		}
		if text := strings.Join(pairs, " "); text != want || err != nil {
			t.Errorf("%q gives %s, %v", edits, text, err)
		}
	}
}
