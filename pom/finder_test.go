package pom

import (
	"math/cmplx"
	"reflect"
	"slices"
	"testing"

	"turnsight/frame"
	"turnsight/internal/simd"
)

// patchModel has a class for each seed: the middle of its leaves, with 8 pixels to a cell. Nothing is learnt.
func patchModel(detector Detector, seeds ...int) *Catalogue {
	const side, half = 160, 5
	m, pose := &Model{Detector: detector}, Pose{complex(side/2, side/2), 8}
	scenes := make([]Scene, len(seeds))
	for i, seed := range seeds {
		(&Scanner{Detector: detector}).Scan(&scenes[i], leaves(seed, side, side, Pose{pose.At, 1}))
	}
	b, rng, sample := &m.Background, seeded(0), scenes[0].Descriptors
	for i, x := range sample.Data {
		b.Mean[i%DescriptorLength] += x / float32(sample.Rows)
	}
	for range SIFTLength * ShapeAxes {
		b.Axes = append(b.Axes, 2.5*float32(rng.NormFloat64()))
	}
	copy(b.ColourScale[:], slices.Repeat([]float32{5}, ColourLength))
	for _, scene := range scenes {
		a := Aspect{Outline: []Place{{-half, -half}, {half, -half}, {half, half}, {-half, half}}}
		terms := b.Project(nil, scene.Descriptors)
		for i, point := range slices.Backward(scene.Points) {
			if own := pose.Inverse().Then(point); a.Holds(own.At) && own.Size() < 1.5 && len(a.Parts) < 30 {
				a.Parts = append(a.Parts, NewPart(own, terms.Row(i)))
			}
		}
		for i := range 81 {
			a.Template.Places = append(a.Template.Places, Place{float32(i%9 - 4), float32(i/9 - 4)})
		}
		a.Template.Weights = make([]simd.Cell, len(a.Template.Places))
		a.Template.Look = NewChecker(b.Cell).Window(&scene.Pyramid, pose, a.Template.Places)
		perfect := NewChecker(b.Cell).Score(&a.Template, &scene.Pyramid, pose)
		a.Template.Bias = -perfect / 2
		m.Classes = append(m.Classes, Class{Aspects: []Aspect{a}, Threshold: perfect / 8})
	}
	return NewCatalogue(m)
}

func TestAnObjectIsFoundInItsPose(t *testing.T) {
	for _, detector := range []Detector{Blobs, Entropy} {
		finder := NewFinder(patchModel(detector, 1, 2), 1)
		for class, pose := range []Pose{{90 + 120i, cmplx.Rect(1.3, 2)}, {170 + 70i, cmplx.Rect(0.8, -1)}} {
			objects := finder.Find(leaves(1+class, 260, 200, pose))
			if want := pose.Then(Pose{0, 8}); len(objects) != 1 || objects[0].Class != class || !finder.Named(&objects[0]) || Apart(objects[0].Pose, want, 4) > 0.3 {
				t.Errorf("%s: got %+v, want class %d at %v", detector, objects, class, want)
			}
		}
		if objects := finder.Find(leaves(3, 260, 200, Pose{0, 1})); len(objects) > 0 && finder.Named(&objects[0]) {
			t.Errorf("%s: a scene with no taught object gives %+v", detector, objects)
		}
	}
}

func TestAFinderThatHasSeenOddFramesAnswersAsANewOneDoes(t *testing.T) {
	patterned := func(width, height int, value func(x, y int) byte) frame.Frame {
		f := frame.New(width, height)
		for i := range f.Pix {
			f.Pix[i] = value(i/3%width, i/3/width)
		}
		return f
	}
	frames := []frame.Frame{
		frame.New(3001, 2003),
		patterned(64, 48, func(_, _ int) byte { return 255 }),
		patterned(200, 120, func(x, y int) byte { return byte(255 * ((x/6 + y/6) % 2)) }),
	}
	for _, size := range [][2]int{{233, 151}, {1, 1}, {13, 2000}, {2000, 13}, {12, 12}, {11, 300}, {1, 200_000}, {30_000, 40}, {25, 17}, {150, 231}} {
		frames = append(frames, leaves(1, size[0], size[1], Pose{complex(float64(size[0])/2, float64(size[1])/2), 1}))
	}
	for _, detector := range []Detector{Blobs, Entropy} {
		catalogue := patchModel(detector, 1, 2)
		used := NewFinder(catalogue, 3)
		for _, f := range frames {
			fresh := NewFinder(catalogue, 1)
			got, want := used.Find(f), fresh.Find(f)
			if !slices.Equal(got, want) || !slices.Equal(used.scene.Points, fresh.scene.Points) || !slices.Equal(used.scene.Descriptors.Data, fresh.scene.Descriptors.Data) {
				t.Errorf("%s, %dx%d: got %+v from %d points, want %+v from %d", detector, f.Width, f.Height, got, len(used.scene.Points), want, len(fresh.scene.Points))
			}
			// An object may lie partly or wholly outside the frame.
			for _, o := range append(want, Object{Pose: Pose{0, 8i}}, Object{Pose: Pose{-500 - 500i, 8}}) {
				region := used.Segment(nil, f, &o)[0]
				if region.Box.W*region.Box.H == 0 || region.Box.Intersect(f.Bounds()) != region.Box || !reflect.DeepEqual(region, fresh.Segment(nil, f, &o)[0]) {
					t.Errorf("%s, %dx%d: the box of %v is %v", detector, f.Width, f.Height, o.Pose, region.Box)
				}
			}
		}
	}
}
