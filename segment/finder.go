// Package segment finds the objects in a frame that has a plain backdrop.
//
// It needs no settings and no empty frame. The backdrop is learnt anew from
// each frame's border. A pixel that differs from it a lot belongs to an object.
// One that differs a little does so only behind a sharp edge: shadows,
// vignetting and glare fade in, and objects do not.
package segment

import (
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
)

const (
	// MaxRegions is the most objects that one frame yields; the largest are kept.
	MaxRegions = 256
	// minSide is the least width and height, in pixels, of a frame that can hold an object.
	minSide = 8
	// sidePerStep is the picture side, in pixels, for each pixel over which
	// edges are measured, so that a scene keeps its edges at any resolution.
	sidePerStep = 240
	// fillShare is how much of the picture's width or height an object at its
	// edge must span to count as framed tightly, not as passing.
	fillShare = 0.8
	// offCentreShare is how far such an object's box may lie from the middle.
	offCentreShare = 0.12
	// A rod, which spans under rodShare the other way, looks whole wherever it is
	// cut. So it must be centred along its length, to within rodOffCentreShare.
	rodShare, rodOffCentreShare = 0.25, 0.025
)

// Finder finds objects. It keeps its working memory from frame to frame, so it
// serves one goroutine.
type Finder struct {
	// Tolerance scales every threshold. Teaching varies it to learn how an
	// outline may come out on another day.
	Tolerance float32

	picture  frame.Box // the frame less any black bars
	step     int       // pixels
	backdrop backdrop
	luma     lumaPlane
	// unshaded takes for strong whatever no shadow could be: tinted, or brighter than the backdrop.
	unshaded simd.Key

	// open holds the edges, and then the weak pixels that are not strong and have no edge.
	weak, strong, open, mask bitmap
	spread                   simd.Spread
	pieces                   labeller
	joiner                   joiner
	regions                  []frame.Region
}

// NewFinder returns a Finder.
func NewFinder() *Finder { return &Finder{Tolerance: 1} }

// Find returns the objects in f, largest first. They are valid until the next call.
func (d *Finder) Find(f frame.Frame) []frame.Region {
	if min(f.Width, f.Height) < minSide {
		return nil
	}
	masked := f.Masked()
	if masked {
		d.frame(f.Bounds())
		d.markOpaque(f)
	} else {
		d.frame(withoutBars(f))
		d.backdrop.learn(f, d.picture, d.step, d.Tolerance)
		d.markDifferences(f)
		d.eraseSeams()
		d.markEdges()
		d.dropShading()
		d.tidy()
	}
	return d.collect(f, masked)
}

// Backdrop returns the typical blue, green and red of the last frame's backdrop.
func (d *Finder) Backdrop() [frame.Channels]uint8 { return d.backdrop.colour }

// frame sizes the working memory for a picture.
func (d *Finder) frame(picture frame.Box) {
	d.picture = picture
	d.step = max(1, (min(picture.W, picture.H)+sidePerStep/4)/sidePerStep)
	for _, b := range [...]*bitmap{&d.weak, &d.strong, &d.open, &d.mask} {
		b.resize(picture.W, picture.H)
	}
	d.spread.Resize(picture.W, picture.H)
	d.luma.resize(picture.W, picture.H, contextSteps*d.step)
}

func (d *Finder) markOpaque(f frame.Frame) {
	clear(d.mask.words)
	for y := range f.Height {
		row := d.mask.row(y)
		for x, alpha := range f.Alpha[y*f.Width:][:f.Width] {
			row[x/64] |= uint64(alpha>>7) << (x % 64)
		}
	}
}

// collect turns the mask into regions.
func (d *Finder) collect(f frame.Frame, masked bool) []frame.Region {
	pieces := d.pieces.label(&d.mask, d.picture)
	if !masked {
		if d.dropHardShadows(f, pieces) {
			pieces = d.pieces.label(&d.mask, d.picture)
		}
		pieces = slices.DeleteFunc(pieces, func(r frame.Region) bool { return !d.hasOutline(f, &r) })
	}
	d.regions = d.regions[:0]
	for _, r := range d.joiner.join(pieces, minArea(d.picture)) {
		r.Edges = r.Box.Touching(d.picture)
		r.Cut = r.Edges != 0 && !fills(r.Box, d.picture)
		d.regions = append(d.regions, r)
	}
	return d.regions
}

// minArea is the size, in pixels, below which a speck is dust or noise: a
// ten-thousandth of the picture, which keeps a nail 3 by 70 pixels in full HD.
func minArea(picture frame.Box) int { return max(24, picture.Area()/10000) }

// fills reports whether box is a picture's subject, framed tightly.
func fills(box, picture frame.Box) bool {
	spanX, spanY := float64(box.W)/float64(picture.W), float64(box.H)/float64(picture.H)
	offX := math.Abs(float64(box.X-picture.X)/float64(picture.W) + spanX/2 - 0.5)
	offY := math.Abs(float64(box.Y-picture.Y)/float64(picture.H) + spanY/2 - 0.5)
	if spanY < rodShare && offX > rodOffCentreShare || spanX < rodShare && offY > rodOffCentreShare {
		return false
	}
	return max(offX, offY) <= offCentreShare && max(spanX, spanY) >= fillShare
}
