package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"turnsight/frame"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/pom"
)

const (
	clutterClasses = 10
	// levelsSpeedup is the most that four cores gain on the pyramid, whose finest level is one job and 37% of the work.
	levelsSpeedup = 2.7
	// sharedSpeedup is assumed for the other shared work, whose jobs are smaller: ten equal ones take three turns.
	sharedSpeedup = 10.0 / 3
	// levelPixels is the area of all the pyramid's levels: there are three to an octave.
	levelPixels = 2.7 * pom.MaxPixels
)

var clutterStages = []stage{
	{"Serial", (3+2*12)*pixels + 2*12*levelPixels}, // the frame in; its three planes, and each level's, out and in again
	{"Levels", (12 + 16) * levelPixels},            // the levels in; their cells out
	{"Shared", 16*levelPixels + 4<<20},             // the cells and the model in
}

// prepareClutter writes the workload's input: a model of generated parts, and a picture of one of them among discs.
func prepareClutter(dir string) error {
	rig, parts, views := synth.DefaultRig(), synth.Parts(clutterClasses), filepath.Join(dir, "clutter")
	if err := rig.WriteViews(views, parts, taughtViews); err != nil {
		return err
	}
	db, err := learn.AddClutter(context.Background(), learn.NewClutter(pom.Blobs, learn.Options{}), views, learn.Options{})
	if err != nil {
		return err
	}
	picture := discs()
	parts[0].Sprite(rig.Pose(40)).Moved(width/4, height/4).Draw(picture)
	var stored bytes.Buffer
	encoder := gob.NewEncoder(&stored)
	return errors.Join(encoder.Encode(db.Clutter), encoder.Encode(picture), os.WriteFile(filepath.Join(dir, "clutter.gob"), stored.Bytes(), 0o644))
}

// discs returns a picture that is busy at every size, so that each level fills its quota of points.
func discs() frame.Frame {
	f, rng := frame.New(width, height), rand.New(rand.NewPCG(1, 0))
	for i := range 4000 {
		x, y, radius, grey := rng.IntN(width), rng.IntN(height), int(200/math.Sqrt(float64(i+1))), rng.IntN(200)
		colour := [frame.Channels]byte{byte(grey + rng.IntN(56)), byte(grey + rng.IntN(56)), byte(grey + rng.IntN(56))}
		box := frame.Box{X: x, Y: y}.Grow(radius).Intersect(f.Bounds())
		for j := range box.W * box.H {
			if u, v := box.X+j%box.W, box.Y+j/box.W; (u-x)*(u-x)+(v-y)*(v-y) < radius*radius {
				*f.At(u, v) = colour
			}
		}
	}
	return f
}

// markers gives the stage that begins when each of these functions is entered.
var markers = map[string]string{
	"turnsight/internal/spread.Each[go.shape.*uint8]": "Shared",
	"turnsight/pom.(*Scanner).Scan.func1":             "Levels",
	"sync.(*WaitGroup).Wait":                          "Serial",
}

// markStages renames the markers' first instructions, so that a trace shows what several cores would share.
func (code program) markStages() error {
	left := maps.Clone(markers)
	for _, at := range slices.Sorted(maps.Keys(code)) {
		if in := code[at]; left[in.function] != "" {
			code[at] = instruction{text: in.text, function: stagePrefix + left[in.function]}
			delete(left, in.function)
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("the build lacks the functions of %v; correct the markers in bench/neon/clutter.go", left)
	}
	return nil
}

func reportClutter(dir string) error {
	fmt.Printf("\nTracing one %dx%d frame of clutter\n", width, height)
	binary := filepath.Join(dir, "clutterload")
	code, err := compile(binary, "./bench/neon/clutterload", "build")
	if err != nil {
		return err
	}
	if err := errors.Join(code.markStages(), prepareClutter(dir)); err != nil {
		return err
	}
	return code.estimate(binary, dir, func(b board, used map[place]*usage, cycles map[place]float64) {
		var one, four float64
		for i, total := range b.report(clutterStages, used, cycles) {
			// The cores share the memory's bandwidth, so waiting for it is not divided.
			waiting := clutterStages[i].bytes / b.gigabytesPerSecond / 1e6
			one, four = one+total, four+waiting+(total-waiting)/[]float64{1, levelsSpeedup, sharedSpeedup}[i]
		}
		fmt.Printf("One core: %.0f ms, %.1f frames a second. Four: %.0f ms, %.1f a second [target: 10]\n", one, 1e3/one, four, 1e3/four)
	})
}
