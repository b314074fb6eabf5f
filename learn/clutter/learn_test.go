package clutter

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"turnsight/frame"
	"turnsight/internal/synth"
	"turnsight/pom"
)

// photo draws a part at some place and size on a made-up scene that learning does not use.
func photo(part synth.Solid, angle float64, rng *rand.Rand) (frame.Frame, synth.Pose) {
	f := leaves(rng, nil)
	pose := synth.Pose{Centre: frame.Point{X: 100 + 120*rng.Float64(), Y: 90 + 60*rng.Float64()}, Radius: 65 + 20*rng.Float64(), Tilt: 30, Angle: angle}
	part.Sprite(pose).Draw(f)
	return f, pose
}

func learnt(t *testing.T, lesson Lesson) (*pom.Model, error) {
	t.Helper()
	m := &pom.Model{Detector: pom.Blobs}
	l, err := NewLearner(t.Context(), m, Course{Lessons: []Lesson{lesson}})
	if err != nil {
		t.Fatal(err)
	}
	aspects, threshold, err := l.Learn(lesson)
	if err != nil {
		return nil, err
	}
	m.Classes = []pom.Class{{Name: lesson.Class, Threshold: threshold}}
	for _, a := range aspects {
		m.Classes[0].Aspects = append(m.Classes[0].Aspects, a.Aspect)
	}
	l.Calibrate(m)
	return m, nil
}

// Nothing but the triplet vocabulary can align these: the part lies at any angle, and a third of the photos lack it.
func TestPhotosAtAnyAngleTeachTheirObject(t *testing.T) {
	t.Parallel()
	part, rng := synth.Part(5), seeded(1000)
	lesson := Lesson{Class: "plate"}
	for i := range 30 {
		f, name := leaves(rng, nil), "empty"
		if i%3 > 0 {
			f, _ = photo(part, 360*rng.Float64(), rng)
			name = "plate"
		}
		lesson.Photos = append(lesson.Photos, NewPhoto(fmt.Sprint(name, i), f))
	}
	m, err := learnt(t, lesson)
	if err != nil {
		t.Fatal(err)
	}
	var shown []string
	for _, a := range m.Classes[0].Aspects {
		shown = append(shown, a.Views...)
	}
	if len(shown) < 18 || slices.ContainsFunc(shown, func(name string) bool { return strings.HasPrefix(name, "empty") }) {
		t.Errorf("the object was found in %v", shown)
	}

	finder := pom.NewFinder(pom.NewCatalogue(m), 1)
	var upright complex128
	for i := range 10 {
		f, pose := photo(part, 36*float64(i), rng)
		found := finder.Find(f)
		if len(found) != 1 || !finder.Named(&found[0]) || cmplx.Abs(found[0].At-complex(pose.Centre.X, pose.Centre.Y)) > pose.Radius/2 {
			t.Fatalf("at %+v, found %+v", pose, found)
		}
		axis := found[0].Axis * cmplx.Rect(1/pose.Radius, pose.Angle*math.Pi/180)
		if i == 0 {
			upright = axis
		} else if pom.Turned(axis, upright) > 0.15*0.15 {
			t.Errorf("at %+v, the axis is %.3f, and was %.3f", pose, axis, upright)
		}
		if found := finder.Find(leaves(rng, nil)); len(found) > 0 && finder.Named(&found[0]) {
			t.Errorf("an empty scene gave %+v", found)
		}
	}
}

func TestPhotosWithNothingInCommonAreRefused(t *testing.T) {
	t.Parallel()
	lesson, rng := Lesson{Class: "nothing"}, seeded(1001)
	for range 10 {
		lesson.Photos = append(lesson.Photos, NewPhoto("empty", leaves(rng, nil)))
	}
	if _, err := learnt(t, lesson); err == nil || !strings.Contains(err.Error(), "nothing in common") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAStraightMarginIsCut(t *testing.T) {
	white := func() frame.Frame {
		f := frame.New(400, 300)
		for i := range f.Pix {
			f.Pix[i] = 255
		}
		return f
	}
	framed, scene := white(), leaves(seeded(1), nil)
	for y := range scene.Height {
		for i, level := range scene.Row(y) {
			framed.Row(20 + y)[3*50+i] = level / 2
		}
	}
	if got, want := Unframed(framed), (frame.Box{X: 50, Y: 20, W: 320, H: 240}).Grow(-2); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	gear := white()
	synth.Part(0).Sprite(synth.Pose{Centre: frame.Point{X: 200, Y: 150}, Radius: 120}).Draw(gear)
	if got := Unframed(gear); got != gear.Bounds() {
		t.Errorf("an object on a plain backdrop was cut to %v", got)
	}
}
