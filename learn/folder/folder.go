package folder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"turnsight/infer"
)

// Folder is a folder of views and its edits. Its methods change only the edits, and only Save stores them.
type Folder struct {
	// Objects are as the layout gives them, before any edit. There may be none.
	Objects []Object
	Edits   Edits

	editsPath string
	// bySource and byFile find an object by what the edits call it or one of its files.
	bySource, byFile map[string]*Object
}

// Open lists a folder of views and reads its edits.
func Open(dir string, notice Notice) (f *Folder, err error) {
	f = &Folder{bySource: map[string]*Object{}, byFile: map[string]*Object{}}
	if f.Objects, err = findObjects(dir, notice); err != nil {
		return nil, err
	}
	if f.Edits, f.editsPath, err = readEdits(dir); err != nil {
		return nil, err
	}
	for _, found := range Files(f.Objects) {
		f.bySource[found.Object.Source], f.byFile[found.Object.NameOf(found.Path)] = found.Object, found.Object
	}
	return f, nil
}

// Save writes the edits to the folder's EditsFile.
func (f *Folder) Save() error { return f.Edits.write(f.editsPath) }

// Locate returns the path of the file that the edits call name, and its object. That is nil if there is no such file.
func (f *Folder) Locate(name string) (o *Object, path string) {
	if o = f.byFile[name]; o != nil {
		path = o.Files[slices.IndexFunc(o.Files, func(path string) bool { return o.NameOf(path) == name })]
	}
	return o, path
}

// ClassOf returns the class of one of Objects after the edits.
func (f *Folder) ClassOf(o *Object) string {
	return cmp.Or(f.Edits.Objects[o.Source], f.Edits.Classes[o.Class], o.Class)
}

// owner returns the object that a line of LeaveOut is about, or nil.
func (f *Folder) owner(name string) *Object {
	video, _, _ := splitFrames(name)
	return cmp.Or(f.bySource[name], f.byFile[name], f.byFile[video])
}

// LeftOut returns the lines of LeaveOut by the Source of the object that each is about.
func (f *Folder) LeftOut() map[string][]string {
	lines := map[string][]string{}
	for _, name := range f.Edits.LeaveOut {
		if o := f.owner(name); o != nil {
			lines[o.Source] = append(lines[o.Source], name)
		}
	}
	return lines
}

// Edited returns the objects as the edits make them.
func (f *Folder) Edited() (objects []Object) {
	leftOut, taken := f.LeftOut(), map[[2]string]bool{}
	for _, o := range f.Objects {
		if f.ClassOf(&o) == o.Class {
			taken[[2]string{o.Class, o.Name}] = true
		}
	}
	for _, o := range f.Objects {
		lines := leftOut[o.Source]
		o.Files = slices.DeleteFunc(slices.Clone(o.Files), func(path string) bool { return len(lines) > 0 && slices.Contains(lines, o.NameOf(path)) })
		if len(o.Files) == 0 || slices.Contains(lines, o.Source) {
			continue
		}
		for _, line := range lines {
			if _, span, ok := splitFrames(line); ok {
				o.omitted = append(o.omitted, span)
			}
		}
		if class := f.ClassOf(&o); class != o.Class {
			// Objects of one name in one class would be learnt as one.
			o.Class, o.Name = class, o.Source
			for n := 2; taken[[2]string{class, o.Name}]; n++ {
				o.Name = fmt.Sprintf("%s (%d)", o.Source, n)
			}
			taken[[2]string{class, o.Name}] = true
		}
		objects = append(objects, o)
	}
	return objects
}

// Stale lists the names in the edits that stand for nothing in the folder.
func (f *Folder) Stale() []string {
	_, stale := f.sift()
	return stale
}

// ForgetStale drops the edits that Stale lists.
func (f *Folder) ForgetStale() { f.Edits, _ = f.sift() }

func (f *Folder) sift() (live Edits, stale []string) {
	isStale := func(name string, found bool) bool {
		if !found {
			stale = append(stale, name)
		}
		return !found
	}
	live = f.Edits.Clone()
	maps.DeleteFunc(live.Classes, func(class, _ string) bool {
		return isStale(class, slices.ContainsFunc(f.Objects, func(o Object) bool { return o.Class == class }))
	})
	maps.DeleteFunc(live.Objects, func(source, _ string) bool { return isStale(source, f.bySource[source] != nil) })
	live.LeaveOut = slices.DeleteFunc(live.LeaveOut, func(name string) bool { return isStale(name, f.owner(name) != nil) })
	slices.SortFunc(stale, CompareNames)
	return live, slices.Compact(stale)
}

// Classes lists, in order, the classes after the edits. "" and "unknown" are none.
func (f *Folder) Classes() []string {
	classes := map[string]bool{}
	for i := range f.Objects {
		if class := f.ClassOf(&f.Objects[i]); infer.CheckClassName(class) == nil {
			classes[class] = true
		}
	}
	return slices.SortedFunc(maps.Keys(classes), CompareNames)
}

// typedClass is ClassName, but also takes a folder's name that has a space at an end.
func typedClass(typed string, known []string) (string, error) {
	if slices.Contains(known, typed) {
		return typed, nil
	}
	return ClassName(typed, known)
}

// Assign gives objects, by their Source, the classes that were typed for them.
func (f *Folder) Assign(classes map[string]string) error {
	known := f.Classes()
	for _, source := range slices.Sorted(maps.Keys(classes)) {
		o := f.bySource[source]
		if o == nil {
			return errGone(source)
		}
		class, err := typedClass(classes[source], known)
		if err != nil {
			return err
		}
		if delete(f.Edits.Objects, source); f.ClassOf(o) != class {
			f.Edits.Objects[source] = class
		}
		if !slices.Contains(known, class) {
			known = append(known, class)
		}
	}
	return nil
}

// Rename renames a class, or merges it into the one that has the typed name, and returns that name.
func (f *Folder) Rename(class, typed string) (string, error) {
	known := f.Classes()
	at := slices.Index(known, class)
	if at < 0 {
		return "", errGone(class)
	}
	name, err := typedClass(typed, slices.Delete(known, at, at+1))
	if err != nil {
		return "", err
	}
	for _, o := range f.Objects {
		if cmp.Or(f.Edits.Classes[o.Class], o.Class) == class {
			f.Edits.Classes[o.Class] = name
		}
		if f.Edits.Objects[o.Source] == class {
			f.Edits.Objects[o.Source] = name
		}
	}
	maps.DeleteFunc(f.Edits.Classes, func(from, to string) bool { return from == to })
	return name, nil
}

// LeaveOut leaves out objects, files, and frames of videos.
func (f *Folder) LeaveOut(names []string) error {
	for _, name := range names {
		if f.owner(name) == nil {
			return errGone(name)
		}
	}
	f.Edits.leaveOut(names)
	return nil
}

// PutBack takes lines out of LeaveOut.
func (f *Folder) PutBack(names []string) {
	f.Edits.LeaveOut = slices.DeleteFunc(f.Edits.LeaveOut, func(name string) bool { return slices.Contains(names, name) })
}

func errGone(name string) error {
	return fmt.Errorf("%.200q is not in the folder; look again, as it may have been changed meanwhile", name)
}
