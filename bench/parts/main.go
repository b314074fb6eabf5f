// Command parts writes pictures of generated parts for the speed benchmark.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image/jpeg"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"turnsight/frame"
	"turnsight/internal/synth"
)

var (
	out     = flag.String("out", "", "the folder to write to")
	parts   = flag.Int("parts", 50, "how many parts")
	views   = flag.Int("views", 0, "write this many turntable views of each part, as NAME/000.jpg")
	frames  = flag.Int("frames", 0, "write this many frames of parts at any turn, each in the folder of its first part")
	objects = flag.Int("objects", 1, "the parts in each frame")
	nail    = flag.Bool("nail", false, "add to each frame a nail 3 pixels wide, near the bottom")
	width   = flag.Int("width", 128, "pixels")
	height  = flag.Int("height", 128, "pixels")
	radius  = flag.Float64("radius", 48, "a part's radius in pixels")
)

func main() {
	flag.Parse()
	rig := synth.DefaultRig()
	rig.Width, rig.Height, rig.Radius = *width, *height, *radius
	scene := rig.Scene()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	write := func(first synth.Solid, name string, draw func() frame.Frame) {
		group.Go(func() error { return save(filepath.Join(*out, first.Name, name), draw()) })
	}
	for i := range *parts * *views {
		part, view := synth.Part(i / *views), i%*views
		write(part, fmt.Sprintf("%03d.jpg", view), func() frame.Frame {
			return scene.Frame(view, part.Sprite(rig.Pose(360*float64(view)/float64(*views))))
		})
	}
	for i := range *frames {
		rng := rand.New(rand.NewPCG(uint64(i), 1))
		shown := make([]synth.Solid, *objects)
		for n := range shown {
			shown[n] = synth.Part(rng.IntN(*parts))
		}
		write(shown[0], fmt.Sprintf("%05d.jpg", i), func() frame.Frame {
			f := scene.Frame(i, arrange(rig, shown, rng)...)
			if *nail {
				drawNail(f, rng.Float64()*math.Pi)
			}
			return f
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
}

// save writes a JPEG of a camera's best quality. Ten thousand parts' PNGs would take gigabytes.
func save(path string, f frame.Frame) error {
	var file bytes.Buffer
	return errors.Join(
		jpeg.Encode(&file, synth.Image(f), &jpeg.Options{Quality: 95}),
		os.MkdirAll(filepath.Dir(path), 0o755),
		os.WriteFile(path, file.Bytes(), 0o644))
}

// arrange lays parts out on an even grid.
func arrange(rig synth.Rig, parts []synth.Solid, rng *rand.Rand) (sprites []synth.Sprite) {
	columns := int(math.Ceil(math.Sqrt(float64(len(parts)))))
	rows := (len(parts) + columns - 1) / columns
	for i, part := range parts {
		pose := rig.Pose(360 * rng.Float64())
		pose.Centre.X *= float64(2*(i%columns)+1) / float64(columns)
		pose.Centre.Y *= float64(2*(i/columns)+1) / float64(rows)
		sprites = append(sprites, part.Sprite(pose))
	}
	return sprites
}

// drawNail draws a steel line 3 by 80 pixels, with soft edges, a sixth of the way in from the bottom left corner.
func drawNail(f frame.Frame, angle float64) {
	const halfWidth, halfLength, steel = 1.5, 40, 110
	for dy := -halfLength - 2; dy <= halfLength+2; dy++ {
		for dx := -halfLength - 2; dx <= halfLength+2; dx++ {
			p := complex(float64(dx), float64(dy)) * cmplx.Rect(1, angle)
			cover := min(max(min(halfLength-math.Abs(real(p)), halfWidth-math.Abs(imag(p)))+0.5, 0), 1)
			pixel := f.At(f.Width/6+dx, f.Height*5/6+dy)
			for c, level := range pixel {
				pixel[c] = uint8(float64(level) + cover*(steel-float64(level)))
			}
		}
	}
}
