package station

import (
	"io"
	"log/slog"
	"testing"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/segment"
)

// allNuts is a model, and its loader, to which everything is a nut.
type allNuts struct{ blank }

func (n *allNuts) Load(string) (Model, error)   { return Model{Recogniser: n, Hash: "h"}, nil }
func (n *allNuts) Decode([]byte) (Model, error) { return n.Load("") }

func (n *allNuts) Recognise(f frame.Frame, regions []frame.Region) []infer.Sighting {
	sightings := n.blank.Recognise(f, regions)
	for i := range sightings {
		sightings[i].Answer = infer.Answer{Nearest: "nut", Confidence: 1}
	}
	return sightings
}

// recording is a source that is only asked what kind it is.
type recording struct{ capture.Source }

func (recording) Live() bool { return false }

func TestAFrameWithNoMessageAllocatesNothing(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	library, err := OpenLibrary(&allNuts{}, []Program{{Model: "m"}}, "", "", "s")
	if err != nil {
		t.Fatal(err)
	}
	publisher, err := publish.Open(publish.Options{Stdout: io.Discard, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	s := New(Options{Source: recording{}, Finder: segment.NewFinder(), Library: library, Publisher: publisher, Log: log})
	rig := synth.DefaultRig()
	f := rig.Scene().Frame(0, synth.Part(1).Sprite(rig.Pose(0)))
	next := func() {
		f.Index, f.Time = f.Index+1, f.Time.Add(time.Second/30)
		s.receive(f)
		s.step(f)
	}
	for range 10 { // until it is decided
		next()
	}
	if n := testing.AllocsPerRun(50, next); n != 0 || len(s.tracker.Objects()) != 1 {
		t.Errorf("a frame with %d objects allocates %v times", len(s.tracker.Objects()), n)
	}
}
