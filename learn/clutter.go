package learn

import (
	"context"
	"fmt"
	"slices"

	"turnsight/infer"
	"turnsight/learn/clutter"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/pom"
)

// clutterViews is how many of a turntable's views become aspects unless the user says otherwise. Each covers about 25 degrees.
const clutterViews = 16

// The ways to take a class's pictures.
const (
	// AsViews takes them for views of one particular object on a plain backdrop.
	AsViews = "views"
	// AsPhotos takes them for ordinary photos.
	AsPhotos = "photos"
)

func areViews(ctx context.Context, object folder.Object, options *Options) (bool, error) {
	if options.Pictures == AsViews || options.Pictures == AsPhotos {
		return options.Pictures == AsViews, nil
	}
	plain, err := onPlainBackdrop(ctx, object)
	if err == nil && !plain {
		options.notice("%s: taken for ordinary photos; if they are views on a plain backdrop, give --pictures views", object.Name)
	}
	return plain, err
}

// NewClutter returns a model for clutter with no classes yet, to add to.
func NewClutter(detector pom.Detector, options Options) *modelpack.Database {
	return &modelpack.Database{
		Format:     modelpack.Format,
		Parameters: infer.Parameters{Descriptor: pom.Recipe, Geometry: infer.Geometry{Framing: infer.Free}, Clutter: &pom.Model{Detector: detector}},
		Teaching:   &modelpack.Teaching{MaxViews: options.Views},
	}
}

// AddClutter returns a model for clutter with a folder's classes added. Those that it had are unchanged, but for their thresholds.
func AddClutter(ctx context.Context, before *modelpack.Database, dir string, options Options) (*modelpack.Database, error) {
	objects, empty, err := folder.ScanScene(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	links, err := folder.Hierarchy(dir, objects, before.Teaching.Hierarchy, before.ClassNames())
	if err != nil {
		return nil, err
	}
	var turned, photographed []folder.Object
	for _, object := range objects {
		if plain, err := areViews(ctx, object, &options); err != nil {
			return nil, err
		} else if plain {
			turned = append(turned, object)
		} else {
			photographed = append(photographed, object)
		}
	}
	views := before.Teaching.MaxViews
	if views == 0 {
		views = clutterViews
	}
	gathered, err := Gather(ctx, &modelpack.Teaching{MaxViews: views}, turned, options)
	if err != nil {
		return nil, err
	}
	course := clutter.Course{}
	if course.Lessons, err = viewLessons(gathered.Views); err != nil {
		return nil, err
	}
	if course.Background, err = readPhotos(ctx, empty, maxBackgrounds, &options); err != nil {
		return nil, err
	}
	for len(photographed) > 0 {
		class := photographed[0].Class
		others := slices.DeleteFunc(slices.Clone(photographed), func(o folder.Object) bool { return o.Class == class })
		photos, err := readPhotos(ctx, slices.DeleteFunc(photographed, func(o folder.Object) bool { return o.Class != class }), maxPhotos, &options)
		if err != nil {
			return nil, err
		}
		course.Lessons, photographed = append(course.Lessons, clutter.Lesson{Class: class, Photos: photos}), others
	}
	return teachClutter(ctx, before, course, links, options)
}

// ToClutter teaches a model for clutter from the views that a model for a plain backdrop kept.
func ToClutter(ctx context.Context, plain *modelpack.Teaching, detector pom.Detector, options Options) (*modelpack.Database, error) {
	lessons, err := viewLessons(plain.Views)
	if err != nil {
		return nil, err
	}
	return teachClutter(ctx, NewClutter(detector, options), clutter.Course{Lessons: lessons}, plain.Hierarchy, options)
}

func viewLessons(views []modelpack.TaughtView) (lessons []clutter.Lesson, err error) {
	for i := range views {
		v := &views[i]
		cutout, err := unpackCutout(&v.Cutout)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		if i == 0 || v.Class != views[i-1].Class {
			lessons = append(lessons, clutter.Lesson{Class: v.Class})
		}
		last := &lessons[len(lessons)-1]
		last.Views = append(last.Views, clutter.Picture{Name: v.Name, Frame: cutout.picture, Scale: cutout.scale})
	}
	return lessons, nil
}

// taughtAspect is an aspect with its class's name and its portrait.
type taughtAspect struct {
	class     string
	threshold float32
	clutter.Aspect
}

func aspectsOf(db *modelpack.Database) (all []taughtAspect) {
	for _, class := range db.Clutter.Classes {
		for _, a := range class.Aspects {
			all = append(all, taughtAspect{class.Name, class.Threshold, clutter.Aspect{Aspect: a, Portrait: db.Teaching.Portraits[len(all)]}})
		}
	}
	return all
}

// withAspects returns a model like db with these aspects and no others.
func withAspects(db *modelpack.Database, all []taughtAspect, links []infer.Link) *modelpack.Database {
	after := NewClutter(db.Clutter.Detector, Options{Views: db.Teaching.MaxViews})
	m := after.Clutter
	m.Background = db.Clutter.Background
	slices.SortStableFunc(all, func(a, b taughtAspect) int { return folder.CompareNames(a.class, b.class) })
	for i, a := range all {
		if i == 0 || a.class != all[i-1].class {
			m.Classes = append(m.Classes, pom.Class{Name: a.class})
		}
		class := &m.Classes[len(m.Classes)-1]
		class.Aspects, class.Threshold = append(class.Aspects, a.Aspect.Aspect), max(class.Threshold, a.threshold)
		after.Teaching.Portraits = append(after.Teaching.Portraits, a.Portrait)
	}
	if links = folder.LinksTo(links, after.ClassNames()); len(links) > 0 {
		after.Hierarchy, after.Teaching.Hierarchy = links, links
	}
	return after
}

func teachClutter(ctx context.Context, before *modelpack.Database, course clutter.Course, links []infer.Link, options Options) (*modelpack.Database, error) {
	base := withAspects(before, nil, nil)
	learner, err := clutter.NewLearner(ctx, base.Clutter, course)
	if err != nil {
		return nil, err
	}
	all, progress := aspectsOf(before), options.stage("learning", len(course.Lessons))
	for _, lesson := range course.Lessons {
		aspects, threshold, err := learner.Learn(lesson)
		if err != nil {
			return nil, err
		}
		shown := 0
		for _, a := range aspects {
			all, shown = append(all, taughtAspect{lesson.Class, threshold, a}), shown+len(a.Views)
		}
		if shown < len(lesson.Photos) {
			options.notice("%s: the object was found in %d of %d photos; `pack inspect --json` lists them", lesson.Class, shown, len(lesson.Photos))
		}
		progress.step()
	}
	if len(course.Background) == 0 {
		options.notice("with no %s folder, made-up scenes stood in for clutter; photos of the real place, without the objects, make names safer", folder.Background)
	}
	after := withAspects(base, all, links)
	learner.Calibrate(after.Clutter)
	return after, ctx.Err()
}

// RemoveClutter returns a model for clutter less one class.
func RemoveClutter(before *modelpack.Database, class string) (*modelpack.Database, error) {
	all := aspectsOf(before)
	n := len(all)
	all = slices.DeleteFunc(all, func(a taughtAspect) bool { return a.class == folder.CleanName(class) })
	if err := checkRemoval(class, n, len(all)); err != nil {
		return nil, err
	}
	return withAspects(before, all, before.Hierarchy), nil
}
