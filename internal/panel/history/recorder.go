package history

import (
	"cmp"
	"log/slog"
	"time"

	"turnsight/frame"
	"turnsight/internal/panel/thumbnail"
	"turnsight/internal/publish"
	"turnsight/learn"
)

const (
	// cropSide and sceneSide are in pixels, and give about 4 and 8 kB.
	cropSide, sceneSide = 200, 400
	// queueLength is the decisions that may wait, and picturesQueued those that may wait with their pixels.
	queueLength, picturesQueued = 1024, 16
	spareScenes                 = 2
	// saveEvery gathers a slow line's decisions into fewer writes.
	saveEvery = 10 * time.Second
)

// Recorder makes entries of decisions, beside the frame loop.
type Recorder struct {
	queue chan pending
	done  chan struct{}
	// spare holds the pixels of scenes that are done with, as new ones would cost the loop page faults.
	spare chan []byte
}

type pending struct {
	entry  *Entry
	object *learn.Snapshot
	scene  frame.Frame
}

// NewRecorder starts to record into h, and to save it.
func NewRecorder(h *History, log *slog.Logger) *Recorder {
	r := &Recorder{make(chan pending, queueLength), make(chan struct{}), make(chan []byte, spareScenes)}
	go func() {
		defer close(r.done)
		collector, ticker := learn.NewCollector(), time.NewTicker(saveEvery)
		defer ticker.Stop()
		warned := false
		for open := true; open; {
			var err error
			var next pending
			select {
			case now := <-ticker.C:
				err = h.Save(now)
			case next, open = <-r.queue:
				if open {
					h.Add(next.develop(collector))
					r.recycle(next.scene.Pix)
				} else {
					err = h.Flush()
				}
			}
			if err != nil && !warned {
				warned = true
				log.Warn("decisions may be missing from the history after a restart", "error", err)
			}
		}
	}()
	return r
}

// Record never waits, and keeps none of its arguments. object may be nil and
// scene empty. If the recorder is behind, it leaves the pictures out.
func (r *Recorder) Record(d *publish.Decision, object *learn.Snapshot, scene frame.Frame) {
	next := pending{entry: &Entry{
		Time: time.Now().UTC(), Verdict: string(d.Verdict), Reason: d.Reason, Request: d.Request, Program: d.Program, Model: d.Model, Track: d.Track, Views: d.Views,
	}}
	if e := next.entry; d.Part != nil {
		e.Class, e.Nearest, e.Confidence, e.Novelty, e.View, e.Reason = d.Name(), d.Nearest, d.Confidence, d.Novelty, d.View, cmp.Or(d.Reason, d.Part.Reason)
	}
	if len(r.queue) < picturesQueued {
		if next.scene = r.keep(scene); object != nil {
			next.object = object.Clone()
		}
	}
	select {
	case r.queue <- next:
	default:
	}
}

// keep returns a copy of a scene.
func (r *Recorder) keep(scene frame.Frame) frame.Frame {
	var pixels []byte
	if scene.Pix != nil && len(r.spare) > 0 { // Only the loop takes from it.
		pixels = <-r.spare
	}
	return frame.Frame{Width: scene.Width, Height: scene.Height, Pix: append(pixels[:0], scene.Pix...)}
}

func (r *Recorder) recycle(pixels []byte) {
	if pixels != nil && len(r.spare) < cap(r.spare) { // Only the recorder adds to it.
		r.spare <- pixels
	}
}

// Close saves all that was recorded.
func (r *Recorder) Close() {
	close(r.queue)
	<-r.done
}

func (p *pending) develop(collector *learn.Collector) *Entry {
	if p.scene.Width > 0 {
		p.entry.Scene = thumbnail.JPEG(p.scene, sceneSide)
	}
	if p.object != nil {
		if p.entry.Crop = thumbnail.JPEG(p.object.Picture, cropSide); !p.object.Region.Cut {
			p.entry.Cutout, _ = collector.View(p.object) // Without it the entry can be seen, and not taught.
		}
	}
	return p.entry
}
