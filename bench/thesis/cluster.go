package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"turnsight/learn"
	"turnsight/learn/folder"
)

// cluster groups objects without their classes, in ETH-80, in parts of it and in other sets.
func (x *experiments) cluster(ctx context.Context) error {
	heading("Grouping", "Objects", "Classes", "Groups found", "Purity")
	for _, c := range []struct {
		name, folder string
		// choose returns what is grouped of the folder's i-th object.
		choose func(i int, o folder.Object) []folder.Object
	}{
		{"ETH-80", "eth-80", ofClasses()},
		{"its cows, dogs and horses", "eth-80", ofClasses("cow", "dog", "horse")},
		{"its apples and tomatoes", "eth-80", ofClasses("apple", "tomato")},
		{"its cups", "eth-80", ofClasses("cup")},
		{"every other object of it", "eth-80", func(i int, o folder.Object) []folder.Object { return []folder.Object{o}[:i%2] }},
		{"LEGO, as 6 objects of 12 photos a kind", "lego", dealt(6, 12)},
		{"COIL, as 4 objects of 6 views a kind", "coil-50", dealt(4, 6)},
		{"fasteners, as 3 objects of 1 photo a kind", "fasteners", dealt(3, 1)},
	} {
		all, err := folder.Scan(filepath.Join(x.Data, c.folder), nil)
		if err != nil {
			return err
		}
		var objects []folder.Object
		for i, object := range all {
			objects = append(objects, c.choose(i, object)...)
		}
		groups, err := learn.Cluster(ctx, objects, 0, learn.Options{})
		if err != nil {
			return err
		}
		// Purity is the share of objects that are of their group's commonest class.
		pure := 0
		for _, group := range groups {
			pure += slices.Max(classSizes(group))
		}
		row(c.name, fmt.Sprint(len(classSizes(objects))), fmt.Sprint(len(groups)), percent(float64(pure)/float64(len(objects))))
	}
	return nil
}

func classSizes(objects []folder.Object) []int {
	sizes := map[string]int{}
	for _, object := range objects {
		sizes[object.Class]++
	}
	return slices.Collect(maps.Values(sizes))
}

// ofClasses keeps the objects of some classes, or of all.
func ofClasses(classes ...string) func(int, folder.Object) []folder.Object {
	return func(_ int, o folder.Object) []folder.Object {
		if len(classes) > 0 && !slices.Contains(classes, o.Class) {
			return nil
		}
		return []folder.Object{o}
	}
}

// dealt makes several objects of one, from evenly spaced pictures.
func dealt(objects, pictures int) func(int, folder.Object) []folder.Object {
	return func(_ int, whole folder.Object) []folder.Object {
		parts := slices.Repeat([]folder.Object{whole}, objects)
		for p := range parts {
			parts[p].Files = nil
			for i := p; i < objects*pictures; i += objects {
				parts[p].Files = append(parts[p].Files, whole.Files[i*len(whole.Files)/(objects*pictures)])
			}
		}
		return parts
	}
}
