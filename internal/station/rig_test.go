package station_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/testkit"
	"turnsight/schemas"
	"turnsight/segment"
)

// block is a square part whose class is its colour's channel.
type block struct{ channel, x int }

const blue, green, red = 0, 1, 2

func picture(scale int, blocks ...block) frame.Frame {
	f := frame.New(160*scale, 80*scale)
	for i := range f.Pix {
		f.Pix[i] = 100
	}
	for _, b := range blocks {
		for i := range 400 * scale * scale {
			f.At(b.x*scale+i%(20*scale), 30*scale+i/(20*scale))[b.channel] = 250
		}
	}
	return f
}

// colours is a model, written as the names of blue, green and red with commas
// between. A colour named ? is a stranger.
type colours []string

func (colours) Find(f frame.Frame, plain infer.Finder) []frame.Region { return plain.Find(f) }

func (c colours) Recognise(f frame.Frame, regions []frame.Region) (sightings []infer.Sighting) {
	for _, r := range regions {
		s := infer.Sighting{Box: r.Box, Centre: r.Centre, Area: r.Area, Edges: r.Edges, Cut: r.Cut, Symmetry: 4}
		for channel, level := range f.At(int(r.Centre.X), int(r.Centre.Y)) {
			if s.Colour[channel] = float32(level); level == 250 {
				s.Answer = infer.Answer{Nearest: c[channel], Confidence: 1, Novelty: 0.1}
			}
		}
		if s.Nearest == "?" {
			s.Nearest, s.Novelty = c[0], 3
		}
		sightings = append(sightings, s)
	}
	return sightings
}

func (c colours) Load(path string) (station.Model, error) {
	blob, err := os.ReadFile(path)
	if err != nil {
		return station.Model{}, err
	}
	return c.Decode(blob)
}

func (colours) Decode(blob []byte) (station.Model, error) {
	names := strings.Split(string(blob), ",")
	if len(names) != frame.Channels {
		return station.Model{}, errors.New("not a model")
	}
	return station.Model{Recogniser: colours(names), Hash: string(blob), Classes: names}, nil
}

// camera is a live source that shows a scene as it was some time ago.
type camera struct {
	mu     sync.Mutex
	delay  time.Duration
	scenes []frame.Frame // each from its Time on
	state  capture.State
	frozen bool
	ended  bool
	frames int
	// skipped is the frames that were dropped for newer ones.
	skipped int
}

func (c *camera) change(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *camera) show(f frame.Frame) {
	f.Time = time.Now()
	c.change(func() { c.scenes = append(c.scenes, f) })
}

func (c *camera) Next(ctx context.Context) (frame.Frame, error) {
	for ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
		c.mu.Lock()
		f, now, ended, flowing := c.scenes[0], time.Now(), c.ended, c.state.Phase == capture.Up && !c.frozen
		for _, scene := range c.scenes {
			if now.Sub(scene.Time) >= c.delay {
				f = scene
			}
		}
		if flowing && !ended {
			f.Index = c.frames + c.skipped
			c.frames++
		}
		c.mu.Unlock()
		if f.Time = now; ended {
			return frame.Frame{}, io.EOF
		} else if flowing {
			return f, nil
		}
	}
	return frame.Frame{}, ctx.Err()
}

func (c *camera) State() (state capture.State) {
	c.change(func() { state = c.state })
	return state
}

func (*camera) Live() bool   { return true }
func (*camera) Close() error { return nil }

// rig is a station with a real broker and a subscriber that checks every message's schema.
type rig struct {
	*testkit.Subscriber
	t        *testing.T
	broker   *testkit.Broker
	dir      string
	camera   *camera
	options  station.Options
	programs []station.Program
	station  *station.Station
	reload   chan os.Signal
	stop     func()
}

func newRig(t *testing.T, blocks ...block) *rig {
	t.Helper()
	r := &rig{t: t, broker: testkit.Mosquitto(t), dir: t.TempDir(), reload: make(chan os.Signal, 1), stop: func() {}}
	r.Subscriber = testkit.Subscribe(t, r.broker.URL, "turnsight/#")
	r.camera = &camera{scenes: []frame.Frame{picture(1, blocks...)}, state: capture.State{Phase: capture.Up}}
	r.programs = []station.Program{{Model: r.write("own", "bolt,?,nut")}}
	r.options = station.Options{Hold: time.Minute, TriggerTimeout: time.Minute, CameraDelay: 20 * time.Millisecond}
	t.Cleanup(func() {
		r.stop()
		for _, m := range r.Messages("") {
			if err := schemas.Validate(m.Topic, m.Payload); err != nil && !strings.Contains(m.Topic, "/cmd/") {
				t.Fatalf("%s %s: %v", m.Topic, m.Payload, err)
			}
		}
	})
	return r
}

func (r *rig) write(name, model string) string {
	path := filepath.Join(r.dir, name)
	if err := os.WriteFile(path, []byte(model), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return path
}

// start stops any earlier station, and returns once the new one has reported its health.
func (r *rig) start() *rig {
	r.t.Helper()
	r.stop()
	o, began := r.options, time.Now()
	o.Source, o.Finder, o.Reload, o.Log = r.camera, segment.NewFinder(), r.reload, slog.New(slog.NewTextHandler(r.t.Output(), nil))
	var err error
	if o.Library, err = station.OpenLibrary(colours{}, r.programs, "", r.dir, "s"); err != nil {
		r.t.Fatal(err)
	}
	if o.Publisher, err = publish.Open(publish.Options{Broker: publish.Broker{URL: r.broker.URL}, Station: "s", StateDir: r.dir, Log: o.Log}); err != nil {
		r.t.Fatal(err)
	}
	r.station = station.New(o)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.station.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		flush, cancel := context.WithTimeout(context.Background(), testkit.Patience)
		defer cancel()
		if err := errors.Join(<-done, o.Publisher.Close(flush)); err != nil {
			r.t.Error(err)
		}
	})
	await(r, "health", func(h publish.Health) bool { return h.Time.After(began) })
	return r
}

func topic(name string) string { return publish.Topic("s", name) }

func decode[T any](r *rig, m testkit.Message) (message T) {
	r.t.Helper()
	if err := json.Unmarshal(m.Payload, &message); err != nil {
		r.t.Fatal(err)
	}
	return message
}

func await[T any](r *rig, name string, match func(T) bool) T {
	r.t.Helper()
	return decode[T](r, r.WaitFor(topic(name), func(m testkit.Message) bool { return match(decode[T](r, m)) }))
}

// ask sends a command and returns the next message on the topic answer.
func ask[T any](r *rig, command, payload, answer string) T {
	r.t.Helper()
	n := len(r.Messages(topic(answer)))
	r.Publish(topic(command), payload, false)
	return decode[T](r, r.Wait(topic(answer), n+1)[n])
}

func (r *rig) trigger(payload string) publish.Decision {
	r.t.Helper()
	return ask[publish.Decision](r, "cmd/trigger", payload, "decision")
}

// nextFrame returns a message about a frame that is yet to be captured.
func (r *rig) nextFrame() publish.Frame {
	r.t.Helper()
	now := time.Now()
	return await(r, "frame", func(f publish.Frame) bool { return f.Captured.After(now) })
}
