package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/station"
	"turnsight/internal/synth"
	"turnsight/segment"
)

const (
	// watchTime is how long a source is watched: long enough to tell 9 frames a second from 10.
	watchTime = 3 * time.Second
	// firstFrameWait is more than a local camera or most network ones take to start.
	firstFrameWait = 8 * time.Second
	// speedRounds is how many frames are timed, of which the median counts.
	speedRounds = 31
	// rateSlack lets a camera of nominally the least rate pass.
	rateSlack = 0.97
	// busyShare is the share of its time above which the station, and not the source, sets the rate.
	busyShare = 0.8

	boardRemedy = "ask for a smaller --size, stop other programs, check the cooling, and on a Jetson choose a faster mode with nvpmodel"
)

// timer returns a function that does a frame's work, and says how long that took.
func timer(model station.Model) func(frame.Frame) time.Duration {
	finder := segment.NewFinder()
	return func(f frame.Frame) time.Duration {
		began := time.Now()
		if model.Recogniser == nil {
			finder.Find(f)
		} else {
			model.Recognise(f, model.Find(f, finder))
		}
		return time.Since(began)
	}
}

// examineSource measures the rate at which the source's frames are captured and recognised.
func (c *doctorCmd) examineSource(ctx context.Context, model station.Model) (string, error) {
	if c.Source == "" {
		return "", unexamined("give --source, or a config file")
	}
	options := c.Options()
	options.Fast = options.Fast || !capture.IsLive(c.Source)
	source, err := capture.Open(ctx, c.Source, options)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	f, err := firstFrame(ctx, source)
	if err != nil {
		return "", err
	}
	work, busy, frames, began := timer(model), time.Duration(0), 0, time.Now()
	found := fmt.Sprintf("%s, %dx%d", capture.Redact(c.Source), f.Width, f.Height)
	watching, cancel := context.WithTimeout(ctx, watchTime)
	defer cancel()
	first, last := f.Time, f.Time
	for ; err == nil; f, err = source.Next(watching) {
		busy += work(f)
		frames, last = frames+1, f.Time
	}
	elapsed := time.Since(began)
	if watching.Err() == nil && !errors.Is(err, io.EOF) {
		return found, err
	}
	rate, share := float64(frames)/elapsed.Seconds(), float64(busy)/float64(elapsed)
	if source.Live() && frames > 1 { // Whole periods are exact where a count may be off by one.
		rate = float64(frames-1) / last.Sub(first).Seconds()
	}
	found += fmt.Sprintf(": %.1f frames a second, with recognition busy %.0f%% of the time", rate, 100*share)
	switch {
	case source.State().Err != nil:
		return found, source.State().Err
	case rate >= rateSlack*float64(c.MinFPS):
		return found, nil
	case share > busyShare:
		return found, fmt.Errorf("under --min-fps %d, as recognition cannot keep up; %s", c.MinFPS, boardRemedy)
	}
	return found, fmt.Errorf("under --min-fps %d, as the source gives no more; ask for a higher --fps or a smaller --size, "+
		"add light or lock a shorter --exposure, or decode in hardware", c.MinFPS)
}

// firstFrame waits for a source to start, or else says why it has not.
func firstFrame(ctx context.Context, source capture.Source) (frame.Frame, error) {
	ctx, cancel := context.WithTimeout(ctx, firstFrameWait)
	defer cancel()
	f, err := source.Next(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w\nif a station is running, it may hold the camera: stop it first", cmp.Or(source.State().Err, err))
	}
	return f, err
}

// examineSpeed times recognition alone, on a generated part, so it needs no camera.
func (c *doctorCmd) examineSpeed(ctx context.Context, model station.Model) (string, error) {
	if model.Recogniser == nil || ctx.Err() != nil {
		return "", unexamined("needs a model")
	}
	rig := synth.DefaultRig()
	rig.Width, rig.Height, rig.Radius = 640, 480, 2*rig.Radius
	f, work := rig.Scene().Frame(0, synth.Parts(1)[0].Sprite(rig.Pose(0))), timer(model)
	var times [speedRounds]time.Duration
	for i := range times {
		times[i] = work(f)
	}
	slices.Sort(times[:])
	median := times[speedRounds/2].Seconds()
	found := fmt.Sprintf("%.2f ms to recognise one generated part in %dx%d, which allows %.0f frames a second", 1000*median, f.Width, f.Height, 1/median)
	if 1/median < float64(c.MinFPS) {
		return found, fmt.Errorf("under --min-fps %d; %s", c.MinFPS, boardRemedy)
	}
	return found, nil
}
