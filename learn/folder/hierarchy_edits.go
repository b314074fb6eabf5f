package folder

import (
	"cmp"
	"slices"

	"turnsight/infer"
)

// followEdits carries a hierarchy over to the classes that dir's edits leave: a renamed class keeps its
// place, a merged one takes that of the other if it has one, and an emptied one goes. A misspelt name stays, to be refused.
func followEdits(links []infer.Link, classes []string, dir string) ([]infer.Link, error) {
	f, err := Open(dir, nil)
	if err != nil {
		return nil, err
	}
	renamed := func(name string) string {
		if slices.Contains(classes, name) {
			return name
		}
		return cmp.Or(f.Edits.Classes[name], name)
	}
	everClasses := slices.Clone(classes)
	for _, o := range f.Objects {
		everClasses = append(everClasses, o.Class)
	}
	sound := LinksTo(links, everClasses)

	var edited []infer.Link
	mayGo := map[infer.Link]bool{}
	for _, old := range links {
		link := infer.Link{Parent: renamed(old.Parent), Child: renamed(old.Child)}
		places := func(l infer.Link) bool { return l.Child == link.Child && renamed(l.Parent) != l.Child }
		if link != old && link.Parent == link.Child || link.Child != old.Child && slices.ContainsFunc(slices.Concat(links, edited), places) {
			continue
		}
		edited, mayGo[link] = append(edited, link), slices.Contains(sound, old)
	}
	return pruneLinks(edited, classes, func(l infer.Link) bool { return mayGo[l] }), nil
}
