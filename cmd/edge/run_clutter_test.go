package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
	"turnsight/internal/web/webtest"
)

// patchwork returns a backdrop of rectangles in every colour, seen from pan pixels to the right.
func patchwork(rig synth.Rig, pan int) frame.Frame {
	f, rng := frame.New(rig.Width, rig.Height), rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		b := frame.Box{X: rng.IntN(4*f.Width) - 30 - pan, Y: rng.IntN(f.Height+30) - 30, W: 8 + rng.IntN(50), H: 8 + rng.IntN(50)}
		grey := 60 + rng.IntN(130)
		paint(f, b, [frame.Channels]byte{byte(grey + rng.IntN(60)), byte(grey + rng.IntN(60)), byte(grey + rng.IntN(60))})
	}
	return f
}

func paint(f frame.Frame, b frame.Box, colour [frame.Channels]byte) {
	b = b.Intersect(f.Bounds())
	for i := range b.Area() {
		*f.At(b.X+i%b.W, b.Y+i/b.W) = colour
	}
}

func TestRunInClutter(t *testing.T) {
	t.Parallel()
	rig, views := synth.DefaultRig(), t.TempDir()
	parts := []synth.Solid{synth.Part(5), synth.Part(6)}
	model := filepath.Join(t.TempDir(), "clutter.model")
	require(t, rig.WriteViews(views, parts, 8))
	launchPack(t, "build", "--scene", "clutter", views, "-o", model).Ends(0)

	// place returns a part's pose in frame i, when it goes speed pixels a frame from left to right.
	place := func(part, i, speed int) synth.Pose {
		pose := rig.Pose(0)
		pose.Centre.X, pose.Angle = float64(-60-150*part+speed*i), float64(2*i)
		if speed == 0 {
			pose.Centre.X = float64(90 + 140*part)
		}
		return pose
	}
	const frames = 60
	for name, scene := range map[string]struct {
		speed, pan int
		hide       func(i int) frame.Box
	}{
		"they pass behind a post":         {speed: 10, hide: func(int) frame.Box { return frame.Box{X: 140, W: 40, H: 240} }},
		"the camera pans":                 {speed: 10, pan: 10},
		"they turn, and are long covered": {hide: func(i int) frame.Box { return frame.Box{X: 400 - 60*i, W: 3000, H: 240} }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var video bytes.Buffer
			for i := range frames {
				f := patchwork(rig, scene.pan*(frames-i))
				for n, part := range parts {
					part.Sprite(place(n, i, scene.speed)).Draw(f)
				}
				if scene.hide != nil {
					paint(f, scene.hide(i), [frame.Channels]byte{120, 150, 200})
				}
				video.Write(f.Pix)
			}
			file := filepath.Join(t.TempDir(), "video.bgr")
			require(t, os.WriteFile(file, video.Bytes(), 0o600))
			decisions := printed(t, launchEdge(t, "run", "--model", model, "--source", file, "--raw", "bgr", "--size", "320x240", "--fast").Ends(0))
			if got := decidedNames(decisions); !slices.Equal(slices.Sorted(slices.Values(got)), []string{parts[0].Name, parts[1].Name}) {
				t.Errorf("decided %q", got)
			}
			for _, d := range decisions {
				pose := place(slices.IndexFunc(parts, func(p synth.Solid) bool { return p.Name == d.Nearest }), *d.FrameIndex, scene.speed)
				box := frame.Box{X: d.Box[0], Y: d.Box[1], W: d.Box[2], H: d.Box[3]}
				askew := d.View == "f-plate/000.png" && math.Abs(d.Angle-pose.Angle) > 15 // The flange has no one angle.
				if !box.Contains(pose.Centre) || math.Abs(d.Scale-1) > 0.25 || askew {
					t.Errorf("%s in the pose %+v has the box %v, the angle %v and the scale %v", d.Name(), pose, box, d.Angle, d.Scale)
				}
			}
		})
	}

	t.Run("triggers and pages", func(t *testing.T) {
		t.Parallel()
		l, still := listen(t), writeFrames(t, 1, func(int) frame.Frame {
			f := patchwork(rig, 0)
			parts[0].Sprite(place(0, 0, 0)).Draw(f)
			return f
		})
		address := testkit.FreeAddr(t)
		l.run(t, model, still, "--loop", "--http", address, "--trigger-timeout", "20s")
		l.Wait(testline.Topic(publish.TopicDecision), 1)
		for i, expect := range []string{fmt.Sprintf("%q", parts[0].Name), fmt.Sprintf("%q", parts[1].Name), fmt.Sprintf("[%q,%[1]q]", parts[0].Name)} {
			l.Publish(testline.Topic(publish.TopicTrigger), `{"expect":`+expect+"}", false)
			l.Wait(testline.Topic(publish.TopicDecision), i+2)
			if d := heard[publish.Decision](t, l, "decision")[i+1]; (d.Verdict == publish.Pass) != (i == 0) || d.Scale == 0 {
				t.Errorf("expecting %s gives %s %s, at scale %v", expect, d.Verdict, d.Reason, d.Scale)
			}
		}
		webtest.Open(t, "http://"+address).See("finds only taught objects").Screenshot("clutter-live").
			Use(parts[0].Name).See("Nearest taught view", "--scene clutter").Screenshot("clutter-why").
			Visit("http://"+address+"/#teach").See("cannot be taught here", "--scene clutter").Screenshot("clutter-teach").
			Use("Model").See(parts[1].Name).Screenshot("clutter-model")
	})
}
