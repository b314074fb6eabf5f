package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/learn/clutter"
	"turnsight/learn/folder"
	"turnsight/segment"
)

const (
	// More photos than these are thinned evenly. Each takes about 1.5 MB while it is learnt from.
	maxPhotos, maxBackgrounds = 400, 200
	// An object is taught as on a turntable if plainShare of plainSamples of its pictures show it alone.
	plainSamples, plainShare = 24, 0.85
	// steadyColour is how far, in grey levels, the mean colour of one object may usually differ between two of its views.
	// COIL's objects reach 29, and Caltech's classes start at 40.
	steadyColour = 33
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

// onPlainBackdrop reports whether an object's pictures are turntable views, and not ordinary photos. Views that are
// cropped so close that the object meets their sides must also agree in their size and its colour, as photos in white margins do not.
func onPlainBackdrop(ctx context.Context, object folder.Object) (bool, error) {
	finder := segment.NewFinder()
	var all, apart float64
	var size frame.Box
	var colours [][frame.Channels]float32
	for _, f := range evenly(folder.Files([]folder.Object{object}), plainSamples) {
		if f.IsMesh() {
			return true, nil
		}
		err := f.Each(ctx, func(_ string, picture frame.Frame) error {
			regions := finder.Find(picture)
			if len(regions) == 0 && f.IsVideo() {
				return nil // A video may start empty.
			}
			if all++; alone(picture, regions) {
				apart++
			}
			if size = cmp.Or(size, picture.Bounds()); size == picture.Bounds() && len(regions) > 0 && bareCorners(picture, finder.Backdrop()) {
				colours = append(colours, features.MeanColour(picture, &regions[0]))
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
	return apart >= plainShare*all || float64(len(colours)) >= plainShare*all && colourSpread(colours) <= steadyColour, nil
}

// bareCorners reports whether three of a picture's corners show the backdrop.
func bareCorners(f frame.Frame, backdrop [frame.Channels]uint8) bool {
	const slack = 25 // grey levels
	bare := 0
	for corner := range 4 {
		pixel, gap := f.At(corner%2*(f.Width-1), corner/2*(f.Height-1)), 0
		for c, level := range pixel {
			gap = max(gap, int(level)-int(backdrop[c]), int(backdrop[c])-int(level))
		}
		if gap <= slack {
			bare++
		}
	}
	return bare >= 3
}

// colourSpread returns the middle one of the differences between pairs of colours, each taken in its furthest channel.
func colourSpread(colours [][frame.Channels]float32) float32 {
	gaps := []float32{0}
	for i, a := range colours {
		for _, b := range colours[:i] {
			gaps = append(gaps, max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]))
		}
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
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
func readPhotos(ctx context.Context, objects []folder.Object, most int, options *Options) ([]clutter.Picture, error) {
	files := evenly(folder.Files(objects), most)
	read := make([][]clutter.Picture, len(files))
	err := inParallel(ctx, len(files), options.stage("reading", len(files)), stateless(func(i int) error {
		// A video's frames are taken ever further apart, so that any length fits.
		share, step, seen := max(most/len(files), 2), 1, 0
		return files[i].Each(ctx, func(name string, picture frame.Frame) error {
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
