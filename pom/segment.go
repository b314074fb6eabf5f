package pom

import (
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
)

const (
	// segmentSteps is how many places to a cell are judged, and segmentBand how many cells beyond the outline are looked at.
	segmentSteps, segmentBand = 2.5, 1.5
	// outlineOdds is the log odds of being object that each cell of depth within the outline gives, up to mostOutlineOdds.
	outlineOdds, mostOutlineOdds = 2.5, 1.0
)

// A colour histogram has this many bins of luma, and of each chroma.
const lumaBins, chromaBins = 4, 7

// segmenter finds an object's own pixels, from its outline and from the colours within and around that.
type segmenter struct {
	odds, smooth []float32
	bins         []int16
	runs         []frame.Run
}

// Segment appends the region of an object of the last frame, whose runs are valid until the next frame's first call.
func (f *Finder) Segment(regions []frame.Region, picture frame.Frame, o *Object) []frame.Region {
	if len(regions) == 0 {
		f.segmenter.runs = f.segmenter.runs[:0]
	}
	return append(regions, f.segmenter.segment(picture, placed{f.AspectOf(o), o.Pose}))
}

// Bounds returns the corners of the upright rectangle round the aspect's outline in a pose.
func (a *Aspect) Bounds(pose Pose) (low, high complex128) {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, corner := range a.Outline {
		z := pose.Place(corner.Complex())
		left, top, right, bottom = min(left, real(z)), min(top, imag(z)), max(right, real(z)), max(bottom, imag(z))
	}
	return complex(left, top), complex(right, bottom)
}

func (s *segmenter) segment(f frame.Frame, p placed) frame.Region {
	low, high := p.Bounds(p.pose)
	box := frame.Box{X: int(real(low)), Y: int(imag(low)), W: int(real(high-low)) + 1, H: int(imag(high-low)) + 1}
	box = box.Grow(int(segmentBand * p.pose.Size())).Intersect(f.Bounds())
	step := max(int(p.pose.Size()/segmentSteps), 1)
	columns, rows := box.W/step, box.H/step
	s.judge(f, p, box, step, columns, rows)
	first := len(s.runs)
	for row := range rows {
		start := len(s.runs)
		for column, odds := range s.smooth[row*columns:][:columns] {
			x, last := int32(box.X+column*step), len(s.runs)-1
			if odds <= 0 {
				continue
			} else if last >= start && s.runs[last].X1 == x {
				s.runs[last].X1 += int32(step)
			} else {
				s.runs = append(s.runs, frame.Run{Y: int32(box.Y + row*step), X0: x, X1: x + int32(step)})
			}
		}
		for count, i := len(s.runs)-start, start; i < start+count*(step-1); i++ {
			s.runs = append(s.runs, frame.Run{Y: s.runs[i].Y + 1, X0: s.runs[i].X0, X1: s.runs[i].X1})
		}
	}
	if len(s.runs) == first { // A region cannot be empty.
		x, y := int32(clamp(float32(real(p.pose.At)), float32(f.Width-1))), int32(clamp(float32(imag(p.pose.At)), float32(f.Height-1)))
		s.runs = append(s.runs, frame.Run{Y: y, X0: x, X1: x + 1})
	}
	region := frame.NewRegion(slices.Clip(s.runs[first:]))
	region.Edges = region.Box.Grow(step - 1).Touching(f.Bounds())
	return region
}

// judge writes the log odds that each square of step pixels in box is object.
func (s *segmenter) judge(f frame.Frame, p placed, box frame.Box, step, columns, rows int) {
	n := columns * rows
	s.odds, s.smooth, s.bins = simd.Sized(s.odds, n), simd.Sized(s.smooth, n), simd.Sized(s.bins, n)
	var counts [2][lumaBins * chromaBins * chromaBins]float32
	var totals [2]float32
	inverse := p.pose.Inverse()
	for i := range n {
		x, y := box.X+i%columns*step+step/2, box.Y+i/columns*step+step/2
		depth := p.depth(inverse.Place(complex(float64(x), float64(y))))
		s.odds[i], s.bins[i] = float32(min(outlineOdds*depth, mostOutlineOdds)), colourBin(f.At(x, y))
		if side := 0; math.Abs(depth) > 0.3 {
			if depth > 0 {
				side = 1
			}
			counts[side][s.bins[i]]++
			totals[side]++
		}
	}
	// Rare colours say little.
	const rare = 0.01
	for bin := range counts[0] {
		counts[0][bin] = float32(math.Log(float64((counts[1][bin]/(totals[1]+1) + rare) / (counts[0][bin]/(totals[0]+1) + rare))))
	}
	for i, bin := range s.bins {
		s.odds[i] += counts[0][bin]
	}
	// Neighbours vote too, so that specks do not stretch the box.
	for i := range n {
		column, row := i%columns, i/columns
		s.smooth[i] = 0
		for y := max(row-1, 0); y < min(row+2, rows); y++ {
			for _, odds := range s.odds[y*columns+max(column-1, 0) : y*columns+min(column+2, columns)] {
				s.smooth[i] += odds
			}
		}
	}
}

func colourBin(pixel *[frame.Channels]byte) int16 {
	luma, red, yellow := opponents(byteValues[pixel[0]], byteValues[pixel[1]], byteValues[pixel[2]])
	bin := func(chroma float32) int16 {
		return int16(clamp(chromaBins/2.0+3.5*Compress(chroma/(luma+darkFloor)), chromaBins-1))
	}
	return (int16(luma*lumaBins/256)*chromaBins+bin(red))*chromaBins + bin(yellow)
}
