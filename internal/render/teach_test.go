package render_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/mesh"
	"turnsight/internal/mesh/meshtest"
	"turnsight/internal/render"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/segment"
)

var parts = map[string]string{
	"bracket": meshtest.Prism(0, 3, 0, 0, 4, 0, 4, 0.5, 0.5, 0.5, 0.5, 3, 0, 3),
	"bolt":    meshtest.Prism(0, 1, meshtest.Star(6, 1.4)...) + meshtest.Prism(1, 6, meshtest.Star(24, 0.75)...),
	"gear":    meshtest.Prism(0, 0.4, meshtest.Star(36, 1, 1, 0.75, 0.75)...),
	"ring":    meshtest.Torus(0.25, 48, 16),
	"tee":     meshtest.Prism(0, 1, 2, 0, 3, 0, 3, 3, 5, 3, 5, 4, 0, 4, 0, 3, 2, 3),
	"block":   meshtest.Box(4, 2, 1),
	"channel": meshtest.Prism(0, 6, 0, 0, 2, 0, 2, 1.5, 1.7, 1.5, 1.7, 0.3, 0.3, 0.3, 0.3, 1.5, 0, 1.5),
	"wedge":   meshtest.Prism(0, 1.5, 0, 0, 4, 0, 0, 2),
	"star":    meshtest.Prism(0, 0.25, meshtest.Star(10, 1, 0.45)...),
	"knob":    meshtest.Prism(0, 0.4, meshtest.Star(32, 1)...) + meshtest.Prism(0.4, 1.4, meshtest.Star(32, 0.45)...),
}

// score counts a model's answers.
type score struct {
	finder                       *segment.Finder
	recogniser                   *infer.Recogniser
	notices                      string
	shown, nearest, right, wrong float64
}

func teach(t testing.TB, dir string) score {
	t.Helper()
	s := score{finder: segment.NewFinder()}
	db, err := learn.FromFolder(t.Context(), dir, learn.Options{Notice: func(text string) { s.notices += text + "\n" }})
	if err != nil {
		t.Fatal(err)
	}
	model, err := infer.NewModel(db.Parameters)
	if err != nil {
		t.Fatal(err)
	}
	s.recogniser = infer.NewRecogniser(model, infer.Options{})
	return s
}

func (s *score) show(f frame.Frame, class string) {
	s.shown++
	if regions := s.finder.Find(f); len(regions) > 0 {
		answer := s.recogniser.Recognise(f, regions[:1])[0].Alone()
		switch {
		case answer.Nearest == class && answer.Known():
			s.nearest, s.right = s.nearest+1, s.right+1
		case answer.Nearest == class:
			s.nearest++
		case answer.Known():
			s.wrong++
		}
	}
}

func (s score) String() string {
	return fmt.Sprintf("of %.0f: nearest right %.1f%%, named rightly %.1f%%, named wrongly %.1f%%", s.shown, 100*s.nearest/s.shown, 100*s.right/s.shown, 100*s.wrong/s.shown)
}

// photos draws a mesh in settings that no lesson has, on a noisy, opaque backdrop: from any side, or at rest under a camera that is up to 25 degrees off.
func photos(t testing.TB, path string, count int, resting bool, do func(frame.Frame)) {
	part, rng := load(t, path), rand.New(rand.NewPCG(7, uint64(len(filepath.Base(path)))))
	camera, poses := render.NewCamera(part), part.RestingPoses()
	for i := range count {
		up := r3.Unit(r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()})
		for p, drop := 0, rng.Float64(); resting && p < len(poses) && drop >= 0; p++ {
			up, drop = poses[p].Up, drop-poses[p].Share
		}
		side := 80 + rng.IntN(160)
		shot := render.Turntable(up, 360*rng.Float64(), 90-25*rng.Float64(), side, side)
		shot.Distance, shot.Light.From, shot.Light.Gloss = 4+12*rng.Float64(), r3.Vec{X: 2*rng.Float64() - 1, Y: 2*rng.Float64() - 1, Z: 0.8}, 0.2*rng.Float32()
		// Dark parts lie on light backdrops, and light ones on dark.
		low, ground := float32(0.05+0.4*float64(i%2)), func() uint8 { return uint8(190 - 180*(i%2) + rng.IntN(50)) }
		if !part.Scanned() {
			shot.Paint = &mesh.Colour{low + 0.5*rng.Float32(), low + 0.5*rng.Float32(), low + 0.5*rng.Float32()}
		}
		view := camera.Take(shot)
		f := synth.NewScene(320, 256, synth.Backdrop{Colour: synth.Colour{R: ground(), G: ground(), B: ground()}, Vignette: 0.1}).Frame(0)
		for at, alpha := range view.Alpha {
			p := f.At(at%side+(f.Width-side)/2, at/side+(f.Height-side)/2)
			for c := 0; c < len(p) && alpha > 0; c++ {
				p[c] = uint8((int(p[c])*int(255-alpha) + int(view.Pix[3*at+c])*int(alpha)) / 255)
			}
		}
		for at, level := range f.Pix {
			f.Pix[at] = uint8(min(max(int(level)+rng.IntN(7)-3, 0), 255))
		}
		do(f)
	}
}

func TestMeshesTeachPartsOfAnySizeAndColourBesidePhotos(t *testing.T) {
	dir, rig := t.TempDir(), synth.Rig{Width: 320, Height: 256, Radius: 60, Tilt: 45, Backdrop: synth.Studio()}
	photographed := synth.Parts(4)[3:]
	if err := rig.WriteViews(dir, photographed, 12); err != nil {
		t.Fatal(err)
	}
	paths := map[string]string{"tee": meshtest.Write(t, dir, "tee.obj", parts["tee"]), "ring": meshtest.Write(t, dir, "ring/a/part.OBJ", parts["ring"])}
	taught := teach(t, dir)
	for class, path := range paths {
		s := taught
		if photos(t, path, 30, true, func(f frame.Frame) { s.show(f, class) }); s.right < 27 || s.wrong > 0 {
			t.Errorf("%s: %v", class, s)
		}
	}
	for _, want := range []string{"size is no cue for ring, tee", "colour is no cue for ring, tee"} {
		if !strings.Contains(taught.notices, want) {
			t.Errorf("want %q in %q", want, taught.notices)
		}
	}
	// The photographed class still has a size.
	for radius, want := range map[float64]float64{60: 1, 100: 0} {
		s := taught
		rig.Radius = radius
		if s.show(rig.Scene().Frame(0, photographed[0].Sprite(rig.Pose(0))), photographed[0].Name); s.right != want || s.wrong > 0 {
			t.Errorf("at radius %g: %v", radius, s)
		}
	}
}

func TestTexturesAreNotViews(t *testing.T) {
	dir := t.TempDir()
	meshtest.Write(t, dir, "top.obj", "mtllib top.mtl\n"+parts["block"])
	meshtest.Write(t, dir, "top.mtl", "newmtl a\nmap_Kd maps\\skin.png\nbump bump.png")
	meshtest.Write(t, dir, "lost/part.obj", "mtllib lost.mtl\n"+parts["block"])
	for _, name := range []string{"maps/skin.png", "bump.png", "lost/skin.png", "lost/photos/1.png"} {
		meshtest.Write(t, dir, name, "")
	}
	var got, notices []string
	objects, err := folder.Scan(dir, func(text string) { notices = append(notices, text) })
	for _, o := range objects {
		got = append(got, o.Class+":"+strings.TrimPrefix(strings.Join(o.Files, ""), dir))
	}
	if want := []string{"top:/top.obj", "lost:/lost/part.obj", "lost:/lost/photos/1.png"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if len(notices) != 1 || !strings.Contains(notices[0], "lost/skin.png") {
		t.Errorf("notices %q", notices)
	}
}

// BenchmarkAccuracyOnRenders teaches seven made-up parts and three scans, and keeps three parts as strangers.
func BenchmarkAccuracyOnRenders(b *testing.B) {
	dir, scans := b.TempDir(), testkit.Shared(b, "data/meshes")
	if err := os.CopyFS(dir, os.DirFS(scans)); err != nil {
		b.Fatal(err)
	}
	known := map[string]string{"banana": "banana/textured_simple_reoriented.obj", "mustard-bottle": "mustard-bottle.obj", "power-drill": "power-drill.obj"}
	strangers := []string{"wedge", "star", "knob"}
	for name, obj := range parts {
		if !slices.Contains(strangers, name) {
			known[name] = filepath.Base(meshtest.Write(b, dir, name+".obj", obj))
		}
	}
	taught := teach(b, dir)
	for _, resting := range []bool{true, false} {
		own, other := taught, taught
		for class, name := range known {
			photos(b, filepath.Join(dir, name), 30, resting, func(f frame.Frame) { own.show(f, class) })
		}
		for _, name := range strangers {
			photos(b, meshtest.Write(b, b.TempDir(), name+".obj", parts[name]), 30, resting, func(f frame.Frame) { other.show(f, "") })
		}
		b.Logf("resting %v: taught %v; strangers %v", resting, own, other)
	}
}

// BenchmarkAccuracyOnPhotos teaches bricks from meshes, and shows real photos of them. The other kinds are strangers.
func BenchmarkAccuracyOnPhotos(b *testing.B) {
	root, bricks := testkit.Shared(b, "data/lego"), map[string]string{}
	for kind, height := range map[string]float64{"Brick": 9.6, "Plate": 3.2} {
		for _, size := range [][2]int{{1, 1}, {1, 2}, {1, 3}, {1, 4}, {2, 2}, {2, 3}, {2, 4}} {
			bricks[fmt.Sprintf("%s_%dx%d", kind, size[0], size[1])] = meshtest.Brick(size[0], size[1], height)
		}
	}
	four := []string{"Brick_1x1", "Brick_1x4", "Brick_2x3", "Plate_2x2"}
	for _, c := range []struct {
		known  []string
		photos int
	}{{four, 0}, {four, 10}, {four[2:3], 0}, {slices.Collect(maps.Keys(bricks)), 0}} {
		b.Run(fmt.Sprintf("%d-meshes-%d-photos", len(c.known), c.photos), func(b *testing.B) {
			dir := b.TempDir()
			for _, class := range c.known {
				meshtest.Write(b, dir, class+".obj", bricks[class])
				for i := range c.photos {
					name := fmt.Sprintf("%s/%03d.jpg", class, i)
					data, err := os.ReadFile(filepath.Join(root, name))
					if err != nil {
						b.Fatal(err)
					}
					meshtest.Write(b, dir, name, string(data))
				}
			}
			own, other := showPhotos(b, teach(b, dir), c.known, filepath.Join(root, "*", "1[0-4]?.jpg"))
			b.Logf("taught %v; strangers %v", own, other)
		})
	}
}

// showPhotos scores the photos of the known classes, and those of the others.
func showPhotos(t testing.TB, taught score, known []string, pattern string) (own, other score) {
	own, other = taught, taught
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		f, err := capture.ReadImage(path)
		if err != nil {
			t.Fatal(err)
		}
		if class := filepath.Base(filepath.Dir(path)); slices.Contains(known, class) {
			own.show(f, class)
		} else {
			other.show(f, class)
		}
	}
	return own, other
}

// BenchmarkAccuracyOnFasteners does the same with the nominal sizes of an M8 nut, an M8x25 bolt and a wide washer.
func BenchmarkAccuracyOnFasteners(b *testing.B) {
	const hexagon = 7.5 // to a corner, for 13 across the flats
	dir, root := b.TempDir(), testkit.Shared(b, "data/fasteners")
	known := map[string]string{
		"nut":      meshtest.Prism(0, 6.5, meshtest.Pierced(meshtest.Star(6, hexagon), meshtest.Star(24, 3.4))...),
		"washer":   meshtest.Prism(0, 2, meshtest.Pierced(meshtest.Star(48, 12), meshtest.Star(24, 4.2))...),
		"hex-bolt": meshtest.Prism(0, 5.3, meshtest.Star(6, hexagon)...) + meshtest.Prism(5.3, 30.3, meshtest.Star(24, 4)...),
	}
	for class, obj := range known {
		meshtest.Write(b, dir, class+".obj", obj)
	}
	own, other := showPhotos(b, teach(b, dir), slices.Collect(maps.Keys(known)), filepath.Join(root, "*", "*.jpg"))
	b.Logf("taught %v; strangers %v", own, other)
}
