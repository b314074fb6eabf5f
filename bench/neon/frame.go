package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"turnsight/frame"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/modelpack"
)

const (
	width, height = 640, 480
	pixels        = width * height
	taughtViews   = 12
	// listedShare is the least share of a stage for which a function is listed.
	listedShare = 0.05
)

// stage gives the bytes that a part of a frame's work is taken to move to or from memory, none of them found in a cache.
type stage struct {
	name  string
	bytes float64
}

var frameStages = []stage{
	{"Segment", (3 + 1 + 1) * pixels},   // the frame in; luma out and in again
	{"Features", 512 << 10},             // the object's pixels, the patch and the basis
	{"Infer", 256 << 10},                // the projection, the mixtures and some templates
	{"YUV", (4*1.5 + 1.5 + 3) * pixels}, // 4:2:0 copied into a pipe and out of it, then in; the frame out
}

// prepare writes the workload's inputs: a model of the generated parts, and a picture of one of them at twice the size.
func prepare(dir string) error {
	rig, parts, views := synth.DefaultRig(), synth.Parts(synth.NamedParts), filepath.Join(dir, "views")
	if err := rig.WriteViews(views, parts, taughtViews); err != nil {
		return err
	}
	db, err := learn.FromFolder(context.Background(), views, learn.Options{})
	if err != nil {
		return err
	}
	rig.Width, rig.Height, rig.Radius = width, height, rig.Radius*width/float64(rig.Width)
	return errors.Join(modelpack.Save(filepath.Join(dir, "parts.model"), db),
		encode(dir, rig.Scene().Frame(0, parts[0].Sprite(rig.Pose(40)))))
}

func encode(dir string, picture frame.Frame) error {
	if err := synth.WritePNG(filepath.Join(dir, "frame.png"), picture); err != nil {
		return err
	}
	ffmpeg := exec.Command("ffmpeg", "-v", "error", "-i", "frame.png", "-pix_fmt", "yuv420p", "frame.y4m")
	ffmpeg.Dir = dir
	_, err := output(ffmpeg)
	return err
}

// traced matches the functions that a frame runs. Logging the rest, which load the model, would take minutes.
var traced = regexp.MustCompile(`^(turnsight/(capture|segment|features|infer|mixture|frame|pom|internal/(simd|spread))\.|(main|math|slices|sort|cmp)[./]|runtime\.(mem|duff))`)

// tracedRanges lists their addresses for qemu's -dfilter.
func (code program) tracedRanges() string {
	var ranges []string
	start, function, inside := uint64(0), "", false
	for _, at := range slices.Sorted(maps.Keys(code)) {
		if code[at].function == function {
			continue
		}
		if function = code[at].function; traced.MatchString(function) != inside {
			if inside {
				ranges = append(ranges, fmt.Sprintf("%#x..%#x", start, at-1))
			}
			start, inside = at, !inside
		}
	}
	if inside {
		ranges = append(ranges, fmt.Sprintf("%#x..0xffffffff", start))
	}
	return strings.Join(ranges, ",")
}

func (code program) trace(binary, dir string) (map[place]*usage, error) {
	qemu := exec.Command("qemu-aarch64-static", "-cpu", boards[0].cpu, "-d", "in_asm,exec,nochain", "-dfilter", code.tracedRanges(), "-D", "/dev/fd/3", binary)
	qemu.Dir, qemu.Env = dir, append(os.Environ(), "GOGC=off", "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1")
	// The log runs to gigabytes, so it is read as it comes.
	log, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	qemu.Stdout, qemu.Stderr, qemu.ExtraFiles = os.Stdout, os.Stderr, []*os.File{sink}
	if err := errors.Join(qemu.Start(), sink.Close()); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	used, err := code.readTrace(log)
	return used, errors.Join(err, log.Close(), qemu.Wait())
}

func reportFrame(code program, binary, dir string) error {
	fmt.Printf("\nTracing one %dx%d frame\n", width, height)
	if err := prepare(dir); err != nil {
		return err
	}
	return code.estimate(binary, dir, func(b board, used map[place]*usage, cycles map[place]float64) {
		b.report(frameStages, used, cycles)
	})
}

// estimate traces a workload, and reports each function's cycles on each board.
func (code program) estimate(binary, dir string, report func(board, map[place]*usage, map[place]float64)) error {
	used, err := code.trace(binary, dir)
	if err != nil {
		return err
	}
	places := slices.Collect(maps.Keys(used))
	var samples [][]uint64
	for _, at := range places {
		samples = append(samples, used[at].sample)
	}
	for _, b := range boards {
		cycles, err := code.simulate(b.cpu, 1, samples)
		if err != nil {
			return err
		}
		spent := map[place]float64{}
		for i, at := range places {
			spent[at] = cycles[i] * float64(used[at].instructions) / float64(len(samples[i]))
		}
		report(b, used, spent)
	}
	return nil
}

// report prints each stage's time and its costliest functions, and returns those times.
func (b board) report(stages []stage, used map[place]*usage, cycles map[place]float64) (totals []float64) {
	fmt.Printf("\nEstimated milliseconds on a Jetson %s (%s at %g GHz)\n%-9s %12s %8s %8s %8s %8s\n",
		b.name, b.cpu, b.gigahertz, "stage", "instructions", "pipeline", "branches", "memory", "total")
	pipeline := func(at place) float64 { return cycles[at] / b.gigahertz / 1e6 }
	branches := func(at place) float64 { return float64(used[at].mispredicted) * b.mispredictCycles / b.gigahertz / 1e6 }
	both := func(at place) float64 { return pipeline(at) + branches(at) }
	costliest := slices.SortedFunc(maps.Keys(used), func(p, q place) int { return cmp.Compare(both(q), both(p)) })
	for _, stage := range stages {
		own := slices.DeleteFunc(slices.Clone(costliest), func(at place) bool { return at.stage != stage.name })
		instructions, running, missing, waiting := 0, 0.0, 0.0, stage.bytes/b.gigabytesPerSecond/1e6
		for _, at := range own {
			instructions, running, missing = instructions+used[at].instructions, running+pipeline(at), missing+branches(at)
		}
		totals = append(totals, running+missing+waiting)
		fmt.Printf("%-9s %12d %8.3f %8.3f %8.3f %8.3f\n", stage.name, instructions, running, missing, waiting, running+missing+waiting)
		for _, at := range own {
			if both(at) >= listedShare*(running+missing) {
				fmt.Printf("%22d %8.3f %8.3f   %s\n", used[at].instructions, pipeline(at), branches(at), at.function)
			}
		}
	}
	return totals
}
