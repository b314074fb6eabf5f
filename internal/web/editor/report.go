package editor

import (
	"fmt"
	"hash/crc64"

	"turnsight/capture"
	"turnsight/internal/mesh"
	"turnsight/learn/folder"
)

type folderReport struct {
	Name    string         `json:"name"`
	State   string         `json:"state"`
	Classes []string       `json:"classes"`
	Objects []objectReport `json:"objects"`
	Stale   []string       `json:"stale"`
	Notices []string       `json:"notices"`
	Undo    string         `json:"undo"`
	Redo    string         `json:"redo"`
	Output  string         `json:"output"`
}

type objectReport struct {
	Source  string   `json:"source"`
	Class   string   `json:"class"`
	Kind    string   `json:"kind"`
	Files   []string `json:"files"`
	LeftOut []string `json:"left_out"`
}

func (e *Editor) describe(f *folder.Folder, notices []string) folderReport {
	report := folderReport{
		Name: e.name(), State: stateOf(f), Classes: list(f.Classes()), Objects: []objectReport{}, Stale: list(f.Stale()), Notices: notices,
		Undo: latest(e.history.done), Redo: latest(e.history.undone), Output: e.options.Output,
	}
	leftOut := f.LeftOut()
	for _, o := range f.Objects {
		object := objectReport{Source: o.Source, Class: f.ClassOf(&o), Kind: kindOf(o.Files[0]), LeftOut: list(leftOut[o.Source])}
		if !isClass(object.Class) {
			object.Class = ""
		}
		for _, path := range o.Files {
			object.Files = append(object.Files, o.NameOf(path))
		}
		report.Objects = append(report.Objects, object)
	}
	return report
}

// stateOf sums up what a job would read, so that a page can tell when a result is out of date.
func stateOf(f *folder.Folder) string {
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	for _, o := range f.Edited() {
		_, _ = fmt.Fprintln(sum, o) // A hash takes everything.
		for _, path := range o.Files {
			_, _ = fmt.Fprintln(sum, versionOf(path))
		}
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}

func kindOf(path string) string {
	switch {
	case mesh.Is(path):
		return "mesh"
	case capture.IsVideo(path):
		return "video"
	}
	return "stills"
}
