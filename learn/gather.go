package learn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"turnsight/capture"
	"turnsight/features"
	"turnsight/frame"
	"turnsight/internal/spread"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/segment"
)

const (
	// batchFiles is about how many files are read before their objects' views are chosen, which bounds memory.
	batchFiles = 256
	// maxCandidates is how many frames of a video are held before its repeats are thinned out.
	maxCandidates = 1024
	// rivalShare is the share of the main object's area from which a second object makes a view doubtful.
	rivalShare = 0.5
)

// candidate is a view that may be kept.
type candidate struct {
	view   modelpack.TaughtView
	cutout cutout
	sketch sketch
	cut    bool
}

// reader turns pictures into candidates. It serves one goroutine.
type reader struct {
	finder     *segment.Finder
	describer  *features.Describer
	descriptor features.Descriptor
}

// reading is what one file gave.
type reading struct {
	candidates []*candidate
	doubt      string
}

// Gather returns what was taught before together with the distinct views of more objects.
func Gather(ctx context.Context, before *modelpack.Teaching, objects []folder.Object, options Options) (*modelpack.Teaching, error) {
	after := *before
	after.Views = slices.Clone(before.Views)
	progress := options.stage("reading", len(folder.Files(objects)))
	for len(objects) > 0 {
		n := 0
		for files := 0; n < len(objects) && files < batchFiles; n++ {
			files += len(objects[n].Files)
		}
		views, err := gatherBatch(ctx, objects[:n], after.MaxViews, progress)
		if err != nil {
			return nil, err
		}
		after.Views, objects = append(after.Views, views...), objects[n:]
	}
	// One order, however the views arrived, and a view taught twice counts once.
	slices.SortStableFunc(after.Views, func(a, b modelpack.TaughtView) int {
		return cmp.Or(folder.CompareNames(a.Class, b.Class), folder.CompareNames(a.Object, b.Object), folder.CompareNames(a.Name, b.Name),
			slices.Compare(a.Cutout.JPEG, b.Cutout.JPEG))
	})
	after.Views = slices.CompactFunc(after.Views, func(a, b modelpack.TaughtView) bool {
		return a.Class == b.Class && a.Object == b.Object && slices.Equal(a.Cutout.JPEG, b.Cutout.JPEG)
	})
	return &after, nil
}

func gatherBatch(ctx context.Context, objects []folder.Object, maxViews int, progress *stage) ([]modelpack.TaughtView, error) {
	files := folder.Files(objects)
	readings := make([]reading, len(files))
	if err := inParallel(ctx, len(files), progress, func() func(int) error {
		r := reader{finder: segment.NewFinder(), describer: features.NewDescriber()}
		return func(i int) (err error) {
			readings[i], err = r.read(ctx, files[i], maxViews)
			return err
		}
	}); err != nil {
		return nil, err
	}

	var kept []*candidate
	for _, object := range objects {
		var candidates []*candidate
		for _, r := range readings[:len(object.Files)] {
			candidates = append(candidates, r.candidates...)
		}
		if len(candidates) == 0 {
			return nil, fmt.Errorf("%s; no picture of %q can be used", readings[0].doubt, object.Name)
		}
		for _, r := range readings[:len(object.Files)] {
			if r.doubt != "" {
				progress.options.notice("%s", r.doubt)
			}
		}
		kept, readings = append(kept, mostDistinct(candidates, maxViews)...), readings[len(object.Files):]
	}

	views := make([]modelpack.TaughtView, len(kept))
	return views, spread.JobsWith(ctx, len(kept), func() func(int) error {
		var packer cutoutPacker
		s := newStudio()
		return func(i int) (err error) {
			view := &views[i]
			*view = kept[i].view
			if view.Cutout, err = packer.pack(&kept[i].cutout); err == nil {
				view.Loss, err = s.lossOf(&view.Cutout, kept[i].sketch.values)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", view.Name, err)
			}
			return nil
		}
	})
}

func (r *reader) read(ctx context.Context, f folder.File, maxViews int) (out reading, err error) {
	consider := func(name string, picture frame.Frame, painted bool) error {
		region, doubt := subject(r.finder.Find(picture))
		if doubt != "" {
			out.doubt = f.Path + ": " + doubt
		}
		if region == nil {
			return nil
		}
		r.describer.Describe(&r.descriptor, picture, region, 1)
		backdrop := r.finder.Backdrop()
		if picture.Masked() {
			backdrop = contrasting(picture, region)
		}
		out.candidates = append(out.candidates, &candidate{
			view: modelpack.TaughtView{
				Class: f.Object.Class, Object: f.Object.Name, Name: name, Width: picture.Width, Height: picture.Height,
				Span: max(float32(region.Box.W)/float32(picture.Width), float32(region.Box.H)/float32(picture.Height)),
				Grey: r.descriptor.Grey || painted, Rendered: f.IsMesh(),
				Face: len(f.Object.Files) <= maxFaces && capture.IsImage(f.Path),
			},
			cutout: cutOut(picture, region, backdrop), sketch: sketchOf(&r.descriptor), cut: region.Cut,
		})
		if len(out.candidates) >= maxCandidates+maxViews {
			out.candidates = mostDistinct(out.candidates, maxViews)
		}
		return nil
	}
	if f.IsMesh() {
		// A flat part vanishes from some sides, which is no cause for doubt.
		missing, err := f.EachRendered(ctx, consider)
		if out.doubt = ""; len(out.candidates) == 0 {
			missing = "it is too thin or scattered to see; export the one part alone"
		}
		if missing != "" {
			out.doubt = f.Path + ": " + missing
		}
		return out, err
	}
	err = f.Each(ctx, func(name string, picture frame.Frame) error { return consider(name, picture, false) })
	if f.IsVideo() && len(out.candidates) > 0 {
		// A video may start empty, or show a hand.
		out = reading{candidates: mostDistinct(out.candidates, maxViews)}
	}
	return out, err
}

// subject returns the object that a teaching picture is of, if any, and any doubt about it.
func subject(regions []frame.Region) (region *frame.Region, doubt string) {
	if len(regions) == 0 {
		return nil, "no object stands out from the background; retake it on a plain backdrop"
	}
	whole := segment.Subject(regions)
	if regions[whole].Cut {
		return &regions[0], "the object touches the picture's edge and may be cut off, so it is learnt only if no view is whole; retake it with room around it"
	}
	if rest := regions[whole+1:]; len(rest) > 0 && !rest[0].Cut && float64(rest[0].Area) >= rivalShare*float64(regions[whole].Area) {
		doubt = "there are several objects, and only the largest was learnt; retake it with one"
	}
	return &regions[whole], doubt
}
