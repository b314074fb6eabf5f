package learn

import (
	"slices"

	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/modelpack"
)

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

// setHierarchy gives a model, if one was learnt, the links that lead to its classes.
func setHierarchy(db *modelpack.Database, links []infer.Link) {
	if db != nil {
		if links = folder.LinksTo(links, taughtClasses(db.Teaching)); len(links) == 0 {
			links = nil
		}
		db.Hierarchy, db.Teaching.Hierarchy = links, links
	}
}
