package learn

import (
	"context"
	"errors"
	"slices"

	"turnsight/frame"
	"turnsight/learn/clutter"
	"turnsight/segment"
)

const (
	// More photos than these are thinned evenly. Each takes about 1.5 MB while it is learnt from.
	maxPhotos, maxBackgrounds = 400, 200
	// An object is taught as on a turntable if plainShare of plainSamples of its pictures show it alone.
	plainSamples, plainShare = 24, 0.85
)

var errEnough = errors.New("enough pictures were read")

// evenly returns at most n items, evenly spaced.
func evenly[T any](list []T, n int) []T {
	n = min(n, len(list))
	picked := make([]T, n)
	for i := range picked {
		picked[i] = list[i*len(list)/n]
	}
	return picked
}

// onPlainBackdrop reports whether an object's pictures are turntable views, and not ordinary photos.
func onPlainBackdrop(ctx context.Context, object Object) (bool, error) {
	finder := segment.NewFinder()
	var plain, all float64
	for _, f := range evenly(filesOf([]Object{object}), plainSamples) {
		if f.isMesh() {
			return true, nil
		}
		err := f.each(ctx, func(_ string, picture frame.Frame) error {
			// A video may start empty.
			if regions := finder.Find(picture); len(regions) > 0 || !f.isVideo() {
				if all++; alone(picture, regions) {
					plain++
				}
			}
			if all > plainSamples {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return false, err
		}
	}
	return plain >= plainShare*all, nil
}

// alone reports whether a picture shows one object on a plain backdrop.
func alone(f frame.Frame, regions []frame.Region) bool {
	if len(regions) == 0 || f.Masked() {
		return len(regions) > 0
	}
	var area, border int
	for _, region := range regions {
		area += region.Area
		for _, r := range region.Runs {
			if r.Y == 0 || int(r.Y) == f.Height-1 {
				border += int(r.X1 - r.X0)
			} else if r.X0 == 0 || int(r.X1) == f.Width {
				border++
			}
		}
	}
	// A photo in a white margin is no object on a backdrop.
	framed := clutter.Unframed(f).Area() < f.Bounds().Area() && 10*regions[0].Area > 9*regions[0].Box.Area()
	return 10*regions[0].Area >= 8*area && 5*border < f.Width+f.Height && !framed
}

// readPhotos returns up to most of some objects' pictures, at the size that they are learnt at.
func readPhotos(ctx context.Context, objects []Object, most int, options *Options) ([]clutter.Picture, error) {
	files := evenly(filesOf(objects), most)
	read := make([][]clutter.Picture, len(files))
	err := inParallel(ctx, len(files), options.stage("reading", len(files)), stateless(func(i int) error {
		// A video's frames are taken ever further apart, so that any length fits.
		share, step, seen := max(most/len(files), 2), 1, 0
		return files[i].each(ctx, func(name string, picture frame.Frame) error {
			if seen++; (seen-1)%step == 0 {
				if read[i] = append(read[i], clutter.NewPhoto(name, picture)); len(read[i]) == 2*share {
					read[i], step = evenly(read[i], share), 2*step
				}
			}
			return nil
		})
	}))
	return evenly(slices.Concat(read...), most), err
}
