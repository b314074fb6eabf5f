package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"turnsight/capture"
	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/mesh"
	"turnsight/internal/spread"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/segment"
)

// database is a collection of objects, described in each way that an experiment needs.
type database struct {
	plain, equalised, clahe []modelpack.TaughtSet
	// turns has only the views that make one level turn.
	turns []modelpack.TaughtSet
	// foreign are further objects of no class.
	foreign []modelpack.TaughtSet
}

// pictures is an object's views, and which of them make a level turn.
type pictures struct {
	class, object string
	views         []frame.Frame
	inTurn        func(view int) bool
}

func describe(ctx context.Context, objects int, load func(i int) (pictures, error)) (*database, error) {
	db := new(database)
	lists := []*[]modelpack.TaughtSet{&db.plain, &db.equalised, &db.clahe, &db.turns}
	for _, list := range lists {
		*list = make([]modelpack.TaughtSet, objects)
	}
	return db, spread.Jobs(ctx, objects, func(i int) error {
		p, err := load(i)
		var sets [4]infer.ViewSet
		var describer features.GreyDescriber
		finder := segment.NewFinder()
		for v, f := range p.views {
			regions := finder.Find(f)
			if len(regions) == 0 {
				continue
			}
			region, changed := &regions[segment.Subject(regions)], frame.New(f.Width, f.Height)
			add := func(set int, f frame.Frame) {
				var view infer.GreyView
				describer.Describe(&view.Magnitudes, f, region)
				sets[set].Add(view)
			}
			add(0, f)
			equalise(changed, f, region, 1, math.MaxFloat32)
			add(1, changed)
			equalise(changed, f, region, 4, 2)
			add(2, changed)
			if p.inTurn == nil || p.inTurn(v) {
				add(3, f)
			}
		}
		for s, list := range lists {
			if (*list)[i] = (modelpack.TaughtSet{Class: p.class, Object: p.object, Views: sets[s].Views}); err == nil && len(sets[s].Views) == 0 {
				return fmt.Errorf("%s/%s: no object was found in its views", p.class, p.object)
			}
		}
		return err
	})
}

func describeETH(ctx context.Context, dir string) (*database, error) {
	objects, err := folder.Scan(dir, nil)
	if err != nil {
		return nil, err
	}
	return describe(ctx, len(objects), func(i int) (pictures, error) {
		files := objects[i].Files
		p := pictures{class: objects[i].Class, object: objects[i].Name, inTurn: func(v int) bool { return strings.HasPrefix(filepath.Base(files[v]), "090-") }}
		for _, path := range files {
			f, err := capture.ReadImage(path)
			if err != nil {
				return p, err
			}
			p.views = append(p.views, f)
		}
		return p, nil
	})
}

func generated(i int) pictures {
	kind, object := i/objectsPerKind, i%objectsPerKind
	return pictures{class: kinds[kind].name, object: fmt.Sprint(object), views: turn(generate(kind, object))}
}

// describeMeshes generates the classes. The scanned meshes in a folder are foreign to them.
func describeMeshes(ctx context.Context, scans string) (*database, error) {
	db, err := describe(ctx, len(kinds)*objectsPerKind, func(i int) (pictures, error) { return generated(i), nil })
	if err != nil {
		return nil, err
	}
	objects, err := folder.Scan(scans, nil)
	if err != nil {
		return nil, err
	}
	db.foreign, err = learn.ReadSets(ctx, slices.DeleteFunc(objects, func(o folder.Object) bool { return !mesh.Is(o.Files[0]) }), learn.Options{})
	return db, err
}
