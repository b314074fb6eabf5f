package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/synth"
	"turnsight/modelpack"
)

// litter returns a backdrop of rectangles in every colour.
func litter(seed uint64) frame.Frame {
	f, rng := frame.New(640, 480), rand.New(rand.NewPCG(seed, 1))
	for range 900 {
		b := frame.Box{X: rng.IntN(680) - 40, Y: rng.IntN(520) - 40, W: 6 + rng.IntN(70), H: 6 + rng.IntN(70)}.Intersect(f.Bounds())
		grey := rng.IntN(156)
		colour := [frame.Channels]byte{byte(grey + rng.IntN(100)), byte(grey + rng.IntN(100)), byte(grey + rng.IntN(100))}
		for i := range b.Area() {
			*f.At(b.X+i%b.W, b.Y+i/b.W) = colour
		}
	}
	return f
}

func (d *desk) sightings(model string, f frame.Frame) []infer.Sighting {
	d.Helper()
	m, err := modelpack.Load(d.path(model))
	check(d.T, err)
	r := infer.NewRecogniser(m, infer.Options{Cores: 2})
	return r.Recognise(f, r.Find(f, nil))
}

func TestClutter(t *testing.T) {
	t.Parallel()
	d := &desk{T: t, dir: t.TempDir()}
	rig, plate, flange := synth.DefaultRig(), synth.Part(5), synth.Part(6)
	check(t, rig.WriteViews(d.path("views"), []synth.Solid{plate}, 3), rig.WriteViews(d.path("more"), []synth.Solid{flange}, 2))
	check(t, synth.WritePNG(d.path("more/Background/bench.png"), litter(9)))
	d.pack("build views -o line.model")
	d.exits(0, "build line.model --scene clutter -o one.model", "no background folder")
	d.pack("add one.model more -o robot.json")
	d.pack("build robot.json -o robot.model")
	if names := d.json("inspect robot.model").perClass("name"); !slices.Equal(names, []any{plate.Name, flange.Name}) {
		t.Fatalf("the classes are %v", names)
	}

	// Six of one class are more than a part has candidates.
	scene, truth := litter(1), map[synth.Pose]string{}
	for i := range 8 {
		part, pose := flange, rig.Pose(0)
		if i >= 6 {
			part = plate
		}
		pose.Centre, pose.Angle, pose.Radius = frame.Point{X: float64(85 + 155*(i%4)), Y: float64(130 + 220*(i/4))}, float64(50*i-160), float64(52+3*i)
		part.Sprite(pose).Draw(scene)
		truth[pose] = part.Name
	}
	found := d.sightings("robot.model", scene)
	for _, s := range found {
		t.Logf("%s at %v, novelty %.2f", s.Nearest, s.Box, s.Novelty)
	}
	for pose, name := range truth {
		at := slices.IndexFunc(found, func(s infer.Sighting) bool { return s.Box.Contains(pose.Centre) })
		if at < 0 || len(found) != len(truth) {
			t.Fatalf("found %d objects; the %s at %v is number %d", len(found), name, pose.Centre, at)
		}
		s := &found[at]
		if !s.Known() || s.Nearest != name || math.Abs(s.Scale*rig.Radius/pose.Radius-1) > 0.1 || name == plate.Name && math.Abs(math.Remainder(s.Angle-pose.Angle, 360)) > 5 {
			t.Errorf("the %s at %+v gave %+v, at scale %.2f and angle %.1f", name, pose, s.Answer, s.Scale, s.Angle)
		}
	}
	empty := litter(2)
	synth.Part(0).Sprite(rig.Pose(0)).Draw(empty)
	if found := d.sightings("robot.model", empty); len(found) > 0 {
		t.Errorf("a scene with only a stranger gave %+v", found[0].Answer)
	}

	d.pack("build robot.model --strip -o stripped.model")
	if d.json("inspect stripped.model")["hash"] != d.json("inspect robot.model")["hash"] || bytes.Contains(d.read("stripped.model"), []byte("TEAC")) {
		t.Error("stripping changed the hash, or left the pictures")
	}
	d.exits(1, "inspect stripped.model --report drawn", "stripped")
	d.pack("inspect robot.model --report drawn")
	if page := string(d.read("drawn/objects.html")); strings.Count(page, "<image") != 5 || strings.Count(page, "<circle") < 25 || strings.Contains(page, "ZgotmplZ") {
		t.Error("the page does not draw five aspects and their parts")
	}
	d.pack("remove robot.model " + flange.Name + " -o less.model")
	if found := d.sightings("less.model", scene); len(found) != 2 || found[0].Nearest != plate.Name {
		t.Errorf("without the flange, found %d objects", len(found))
	}

	d.write("bad.json", bytes.Replace(d.read("robot.json"), []byte(`"seen": `), []byte(`"seen": -`), 1))
	d.exits(1, "build bad.json -o bad.model", "$.clutter.classes[0].aspects[0].parts[0].seen")
	d.exits(2, "build views --scene clutter --recipe thesis -o bad.model", "plain backdrop")
	d.exits(2, "build views --detector entropy -o bad.model", "--scene clutter")
	d.exits(0, "build more -o plain.model", "left out")
	if names := d.json("inspect plain.model").perClass("name"); !slices.Equal(names, []any{flange.Name}) {
		t.Errorf("on a plain backdrop the classes are %v", names)
	}
	d.move("more/Background", "only/background")
	d.exits(1, "build only --scene clutter -o bad.model", "only a background folder")
}
