package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/simd"
	"turnsight/modelpack"
	"turnsight/segment"
)

const (
	// benchBatchBytes is how many bytes of pixels are decoded ahead of being timed.
	benchBatchBytes = 64 << 20
	// minBenchFrames is the fewest frames timed, or a tenth of it in clutter; a few pictures are gone through again.
	minBenchFrames = 1000
)

type benchCmd struct {
	stills `embed:""`
}

// timing is the outcome. Times are in microseconds, and the stages' are medians.
type timing struct {
	Frames   int     `json:"frames"`
	Median   float64 `json:"median_us"`
	P99      float64 `json:"p99_us"`
	Kernel   string  `json:"kernel"`
	Segment  float64 `json:"segment_us"`
	Features float64 `json:"features_us"`
	Infer    float64 `json:"infer_us"`
	// Allocations counts those made once every picture's memory has been sized.
	Allocations float64 `json:"allocations_per_frame"`
	// Objects is the mean number found in a frame.
	Objects float64 `json:"objects_per_frame"`
	// Load is the time to read the model and make it ready, on every core.
	Load float64 `json:"load_ms"`
	// Agreement is the share of pictures in which a large model's index and exact scoring name every object alike.
	Agreement float64 `json:"exact_agreement"`
}

func (c *benchCmd) Run(ctx context.Context) error {
	start := time.Now()
	model, err := modelpack.Load(c.Model)
	if err != nil {
		return err
	}
	load := time.Since(start)
	paths, err := capture.ListImages(c.Paths...)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	options := infer.Options{Scale: c.Scale}
	watch := stopwatch{finder: segment.NewFinder(), recogniser: infer.NewRecogniser(model, options), exact: infer.NewRecogniser(model.Exact(), options)}
	least := minBenchFrames
	if model.InClutter() {
		least /= 10
	}
	rounds := (least + len(paths) - 1) / len(paths)
	for len(paths) > 0 {
		var batch []frame.Frame
		for bytes := 0; len(paths) > 0 && bytes < benchBatchBytes && ctx.Err() == nil; paths = paths[1:] {
			picture, err := capture.ReadImage(paths[0])
			if err != nil {
				return err
			}
			batch, bytes = append(batch, picture), bytes+len(picture.Pix)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		watch.run(batch, rounds)
	}

	t := watch.summary()
	t.Load = float64(load) / float64(time.Millisecond)
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(t)
	}
	_, err = fmt.Printf("%d frames on one thread, %s kernels\n"+
		"median %.1f us (segment %.1f, features %.1f, infer %.1f), 99th percentile %.1f us\n%g allocations a frame\n"+
		"%.1f objects a frame; the model loaded in %.0f ms, and agrees with exact scoring on %.2f%% of pictures\n",
		t.Frames, t.Kernel, t.Median, t.Segment, t.Features, t.Infer, t.P99, t.Allocations, t.Objects, t.Load, 100*t.Agreement)
	return err
}

type stopwatch struct {
	finder                      *segment.Finder
	recogniser, exact           *infer.Recogniser
	laps                        []lap
	allocations                 uint64
	pictures, objects, agreeing int
}

// lap is one frame's time in each stage.
type lap struct{ segment, features, infer time.Duration }

// run times the frames in turn, so that no frame is still in the cache from its last round.
func (w *stopwatch) run(frames []frame.Frame, rounds int) {
	for _, f := range frames {
		w.check(f)
	}
	w.laps = slices.Grow(w.laps, rounds*len(frames))
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range rounds {
		for _, f := range frames {
			w.laps = append(w.laps, w.time(f))
		}
	}
	runtime.ReadMemStats(&after)
	w.allocations += after.Mallocs - before.Mallocs
}

// check compares a frame's answers with exact scoring's, which also sizes the working memory.
func (w *stopwatch) check(f frame.Frame) {
	regions := w.recogniser.Find(f, w.finder)
	w.pictures, w.objects = w.pictures+1, w.objects+len(regions)
	if slices.EqualFunc(w.recogniser.Recognise(f, regions), w.exact.Recognise(f, w.exact.Find(f, w.finder)), func(a, b infer.Sighting) bool {
		return a.Nearest == b.Nearest && a.Known() == b.Known()
	}) {
		w.agreeing++
	}
}

func (w *stopwatch) time(f frame.Frame) (l lap) {
	start, last := time.Now(), time.Duration(0)
	split := func(stage *time.Duration) {
		now := time.Since(start)
		*stage, last = *stage+now-last, now
	}
	regions := w.recogniser.Find(f, w.finder)
	split(&l.segment)
	for i := range regions {
		var sighting infer.Sighting
		w.recogniser.Describe(&sighting, f, &regions[i])
		split(&l.features)
		w.recogniser.Name(&sighting)
		split(&l.infer)
	}
	return l
}

func (w *stopwatch) summary() timing {
	quantile := func(p float64, of func(lap) time.Duration) float64 {
		times := make([]float64, len(w.laps))
		for i, l := range w.laps {
			times[i] = float64(of(l)) / float64(time.Microsecond)
		}
		slices.Sort(times)
		return stat.Quantile(p, stat.Empirical, times, nil)
	}
	whole := func(l lap) time.Duration { return l.segment + l.features + l.infer }
	return timing{
		Frames: len(w.laps), Median: quantile(0.5, whole), P99: quantile(0.99, whole), Kernel: simd.Kernel(),
		Segment:     quantile(0.5, func(l lap) time.Duration { return l.segment }),
		Features:    quantile(0.5, func(l lap) time.Duration { return l.features }),
		Infer:       quantile(0.5, func(l lap) time.Duration { return l.infer }),
		Allocations: float64(w.allocations) / float64(len(w.laps)),
		Objects:     float64(w.objects) / float64(w.pictures),
		Agreement:   float64(w.agreeing) / float64(w.pictures),
	}
}
