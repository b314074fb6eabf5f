package learn

import (
	"hash/crc64"
	"math"
	"slices"
	"strings"

	"turnsight/frame"
	"turnsight/modelpack"
)

// A rendered view beside photos is given a length in their pixels from this range, which is all that a station meets.
const shortestMesh, longestMesh = 24.0, 1000.0

// photosOf returns the views that a camera took, and says what the others cannot teach.
func photosOf(views []modelpack.TaughtView, options *Options) (photos []modelpack.TaughtView) {
	var sizeless, colourless []string
	for _, view := range views {
		if !view.Rendered {
			photos = append(photos, view)
		} else if sizeless = append(sizeless, view.Class); view.Grey {
			colourless = append(colourless, view.Class)
		}
	}
	sizeless, colourless = slices.Compact(sizeless), slices.Compact(colourless)
	reportCue := func(cue, reason string, classes []string) {
		if len(classes) > maxListed {
			classes = append(classes[:maxListed:maxListed], "and more")
		}
		if len(classes) > 0 {
			options.notice("%s is no cue for %s: %s; where it tells parts apart, teach them from photos alone", cue, strings.Join(classes, ", "), reason)
		}
	}
	reportCue("size", "a mesh does not say how large the camera sees it", sizeless)
	reportCue("colour", "only a scanned mesh has the part's own", colourless)
	return photos
}

// renderedScale gives each rendered view a size of its own. So its class is learnt
// to come in any size, and the photographed ones keep their limits.
func renderedScale(view *modelpack.TaughtView) float64 {
	share := float64(crc64.Checksum(view.Cutout.JPEG, seedTable)) / math.MaxUint64
	return float64(view.Span) * float64(view.Width) / (shortestMesh * math.Pow(longestMesh/shortestMesh, share))
}

// contrasting returns a backdrop for an object that came without one: dark, unless the object is.
func contrasting(picture frame.Frame, region *frame.Region) [frame.Channels]uint8 {
	const dark, light = 24, 232
	sum := 0
	for _, run := range region.Runs {
		for _, level := range picture.Row(int(run.Y))[frame.Channels*run.X0 : frame.Channels*run.X1] {
			sum += int(level)
		}
	}
	if sum < frame.Channels*region.Area*(dark+light)/2 {
		return [...]uint8{light, light, light}
	}
	return [...]uint8{dark, dark, dark}
}

// byOutline reports whether most classes have a mesh with no colours of its own. The mixtures then go by the outline, which
// a mesh gives exactly. Shading depends on the light and the finish, and even varied drawings of it do not pass for photos.
func (l *lesson) byOutline() bool {
	painted := 0
	for _, class := range byClass(l.views) {
		painted += oneIf(isPainted(class))
	}
	return 2*painted > len(l.classes)
}

// reviewMeshes says what to expect of the classes that have a mesh.
func (l *lesson) reviewMeshes(options *Options) {
	switch {
	case l.byOutline():
		options.notice("most classes come from plain meshes, so all are known mainly by outline, and another part with the same outline may pass; check with `pack eval`")
	case slices.ContainsFunc(byClass(l.views), func(class []*taught) bool { return !isPhotographed(class) }):
		options.notice("a scan, or a mesh among photographed classes, is often unknown in real pictures; check with `pack eval`, and add some photos of it with `pack add`")
	}
}

func isPhotographed(class []*taught) bool {
	return slices.ContainsFunc(class, func(v *taught) bool { return !v.Rendered })
}

func isPainted(class []*taught) bool {
	return slices.ContainsFunc(class, func(v *taught) bool { return v.Rendered && v.Grey })
}

// outlineRadius is the radius of a class that is known by its mesh's outlines. Those are drawn from all round, so
// a photo's is a retake of one, or lies between a few. The tail of held-out views would only let look-alikes in.
// The distances are the median retake's, and those of the strangers that were taken for the class.
func outlineRadius(class []*taught, own *record, retake float32, strangers []float32) float32 {
	// These multiply medians. They were set on photos of bricks, other than those that the results are given for.
	const leastRetakes, retakes, steps = 2, 2.6, 1.6
	distance := func(t *trial) float32 { return t.distance }
	photographed := isPhotographed(class)
	// A mesh that is held out against a few photos says nothing of either.
	gaps := valuesOf(own.heldOut, func(t *trial) bool { return t.right() && t.view.Rendered != photographed }, distance)
	wanted := max(retakes*retake, steps*quantile(append(gaps, 0), 0.5))
	return max(min(wanted, quantile(append(strangers, largestRadius), strangerQuantile)), leastRetakes*retake)
}
