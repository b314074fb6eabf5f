package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/spread"
	"turnsight/learn"
	"turnsight/mixture"
	"turnsight/modelpack"
	"turnsight/segment"
)

//go:embed peers.py
var peersScript string

// workload is what both sides are timed on: one object of each kind.
type workload struct {
	Width, Height, Components int
	Views                     []sample
	Sets                      [][][features.GreyLength]float64
}

type sample struct {
	Grey         []byte
	X, Y, Radius float64
	picture      frame.Frame
	region       frame.Region
}

// span is time on the clock, and on all the cores together. A busy machine stretches only the first.
type span struct{ wall, cpu time.Duration }

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (s *span) add(job func() error) error {
	runtime.GC()
	wall, cpu := time.Now(), cpuTime()
	err := job()
	s.wall, s.cpu = s.wall+time.Since(wall), s.cpu+cpuTime()-cpu
	return err
}

// timed returns the median processor seconds of a job, over several rounds of n.
func timed(n int, job func(i int)) float64 {
	const rounds, repeats = 7, 20
	var seconds []float64
	for range rounds {
		start := cpuTime()
		for i := range n * repeats {
			job(i % n)
		}
		seconds = append(seconds, (cpuTime()-start).Seconds()/float64(n*repeats))
	}
	return median(seconds)
}

func (x *experiments) speed(ctx context.Context) error {
	work := workload{Width: width, Height: height, Components: publishedComponents}
	sets := make([]modelpack.TaughtSet, len(kinds)*objectsPerKind)
	// The pictures of a few objects are drawn at a time, off the clock: all of them would take 1.7 GB.
	var whole span
	for kind := range kinds {
		batch, own := make([]pictures, objectsPerKind), sets[kind*objectsPerKind:]
		if err := spread.Jobs(ctx, len(batch), func(i int) error { batch[i] = generated(kind*objectsPerKind + i); return nil }); err != nil {
			return err
		}
		read := func(i int) error {
			var set infer.ViewSet
			reader := learn.NewGreyReader()
			for _, view := range batch[i].views {
				reader.Read(&set, "", view)
			}
			own[i] = modelpack.TaughtSet{Class: batch[i].class, Object: batch[i].object, Views: set.Views}
			return nil
		}
		if err := whole.add(func() error { return spread.Jobs(ctx, len(batch), read) }); err != nil {
			return err
		}
		work.add(batch[0].views[kind], own[0].Views)
	}
	if err := whole.add(func() error {
		_, err := learn.RankSets(ctx, "", &modelpack.Thesis{Divergence: infer.Published, Sets: sets}, learn.Options{})
		return err
	}); err != nil {
		return err
	}

	var describer features.GreyDescriber
	var magnitudes features.Magnitudes
	moments := timed(len(work.Views), func(i int) { describer.Describe(&magnitudes, work.Views[i].picture, &work.Views[i].region) })
	var err error
	fit := timed(len(work.Sets), func(i int) {
		points := make([][]float64, len(work.Sets[i]))
		for j := range points {
			points[j] = work.Sets[i][j][:]
		}
		if _, failed := mixture.Dirichlet.Fit(points, mixture.Options{Start: work.Components}); failed != nil {
			err = failed
		}
	})
	if err != nil {
		return err
	}
	peers, err := x.timePeers(ctx, &work)
	if err != nil {
		return err
	}
	beside := func(name string, ours float64, peer string) {
		cells := []string{name, fmt.Sprintf("%.0f us", 1e6*ours), "-", "-"}
		if theirs, ok := peers[peer]; ok {
			cells[2], cells[3] = fmt.Sprintf("%s: %.1f ms", peer, 1e3*theirs), fmt.Sprintf("%.0fx", theirs/ours)
		}
		row(cells...)
	}
	heading("Speed", "Work", "Turnsight", "Peer", "Ratio")
	beside("order-6 moments of a 320x240 view", moments, "mahotas")
	beside("one object's mixture, from 4 components", fit, "scikit-learn")
	row(fmt.Sprintf("100 objects x 72 views, segmented, learnt and each tested, on %d cores", runtime.GOMAXPROCS(0)),
		fmt.Sprintf("%.2f s, using %.2f s of processor time", whole.wall.Seconds(), whole.cpu.Seconds()), "-", "-")
	return nil
}

func (w *workload) add(picture frame.Frame, views []infer.GreyView) {
	region := segment.NewFinder().Find(picture)[0]
	// The peer gets the least disc that holds the object's box.
	s := sample{X: region.Centre.X, Y: region.Centre.Y, Radius: math.Hypot(float64(region.Box.W), float64(region.Box.H)) / 2, picture: picture, region: region}
	for i := 1; i < len(picture.Pix); i += frame.Channels {
		s.Grey = append(s.Grey, picture.Pix[i])
	}
	w.Views = append(w.Views, s)
	// A ball's turn shrinks to one view, which is no test of learning.
	if len(views) > turnViews/2 {
		var points [][features.GreyLength]float64
		for i := range views {
			points = append(points, views[i].Point())
		}
		w.Sets = append(w.Sets, points)
	}
}

// timePeers returns each peer's seconds for one job, or nothing if there is no Python.
func (x *experiments) timePeers(ctx context.Context, work *workload) (seconds map[string]float64, err error) {
	if x.Python == "" {
		return nil, nil
	}
	input, err := json.Marshal(work)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, x.Python, "-c", peersScript)
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), os.Stderr, append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("timing the peers with %s: %w", x.Python, err)
	}
	err = json.Unmarshal(output, &seconds)
	return seconds, err
}
