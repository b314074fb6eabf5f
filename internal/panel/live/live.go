// Package live shows a station's frames to viewers. Viewers ask and the loop
// answers with one copy, so no viewer, however slow, holds the loop up, and
// with none it does nothing.
package live

import (
	"context"
	"sync/atomic"
	"time"

	"turnsight/frame"
	"turnsight/internal/panel/thumbnail"
	"turnsight/internal/publish"
	"turnsight/internal/station"
)

const (
	// period gives 15 pictures a second, which the eye takes for motion.
	period = time.Second / 15
	// restRatio is how many times longer the feed rests than it encodes, which leaves it a quarter of a core.
	restRatio = 3
	// longestWait is when a viewer is told that no frame has come.
	longestWait = time.Second
	// side, in pixels, fills a tablet.
	side = 1024
	// maxRuns bounds a picture's masks: twenty objects as high as a 1080p frame.
	maxRuns = 20_000
)

// Picture is a frame and what was found in it.
type Picture struct {
	Number uint64 `json:"number"`
	// Size is the frame's. The JPEG may be smaller.
	Size    [2]int   `json:"size"`
	JPEG    []byte   `json:"jpeg"`
	Objects []Object `json:"objects"`
}

// Object is one of a picture's.
type Object struct {
	publish.Tracked
	// Outside says that it is in none of the regions.
	Outside bool `json:"outside"`
	// Mask holds, for each run of pixels, its row, its first column and the column after its last.
	Mask []int32 `json:"mask"`
}

// Feed shares one station's pictures among its viewers.
type Feed struct {
	// A viewer sets wanted. The loop clears it, fills frame and objects, and signals taken.
	wanted  atomic.Bool
	taken   chan struct{}
	frame   frame.Frame
	objects []Object

	// turn is held by the viewer who looks at the rest.
	turn   chan struct{}
	latest *Picture
	due    time.Time // of the next
}

// NewFeed returns a Feed with no picture yet.
func NewFeed() *Feed {
	return &Feed{taken: make(chan struct{}, 1), turn: make(chan struct{}, 1), latest: &Picture{}}
}

// Offer is the loop's part. It never waits.
func (f *Feed) Offer(sight *station.Sight) {
	if !f.wanted.CompareAndSwap(true, false) {
		return
	}
	f.frame = frame.Frame{Width: sight.Frame.Width, Height: sight.Frame.Height, Pix: append(f.frame.Pix[:0], sight.Frame.Pix...)}
	f.objects = make([]Object, len(sight.Objects))
	room := maxRuns
	for i := range sight.Objects {
		o, runs := &sight.Objects[i], sight.Region(i).Runs
		if room -= len(runs); room < 0 {
			runs = nil
		}
		mask := make([]int32, 0, 3*len(runs))
		for _, run := range runs {
			mask = append(mask, run.Y, run.X0, run.X1)
		}
		f.objects[i] = Object{publish.Tracked{Object: publish.NewObject(&o.Sighting, o.Answer), Track: o.Track}, o.Outside, mask}
	}
	f.taken <- struct{}{}
}

// Next returns a fresh picture other than number seen, or nil if none comes within a second.
func (f *Feed) Next(ctx context.Context, seen uint64) *Picture {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return nil
	}
	if f.latest.Number != seen && time.Now().Before(f.due) {
		return f.latest
	}
	time.Sleep(min(time.Until(f.due), longestWait))
	f.wanted.Store(true)
	select {
	case <-f.taken:
	case <-ctx.Done():
		if f.wanted.CompareAndSwap(true, false) {
			return nil
		}
		<-f.taken // The loop is copying.
	}
	began := time.Now()
	f.latest = &Picture{f.latest.Number + 1, [2]int{f.frame.Width, f.frame.Height}, thumbnail.JPEG(f.frame, side), f.objects}
	spent := time.Since(began)
	f.due = time.Now().Add(max(period*3/4-spent, restRatio*spent)) // The next frame takes the rest of the period to come.
	return f.latest
}
