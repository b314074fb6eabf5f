package panel_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/panel"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/web"
	"turnsight/modelpack"
	"turnsight/segment"
)

// projector is a camera in this process. It plays a video over and over, with times that say 30 frames a second.
type projector struct {
	video  atomic.Pointer[[][]byte]
	period atomic.Int64
	shown  atomic.Int64
	began  time.Time
}

func (p *projector) Next(ctx context.Context) (frame.Frame, error) {
	time.Sleep(time.Duration(p.period.Load()))
	video := *p.video.Load()
	if video == nil {
		<-ctx.Done()
		return frame.Frame{}, ctx.Err()
	}
	n := int(p.shown.Add(1))
	return frame.Frame{Width: rig.Width, Height: rig.Height, Pix: video[n%len(video)], Index: n, Time: p.began.Add(time.Duration(n) * time.Second / 30)}, nil
}

func (p *projector) play(video [][]byte) { p.video.Store(&video) }
func (*projector) State() capture.State  { return capture.State{Phase: capture.Up} }
func (*projector) Live() bool            { return true }
func (*projector) Close() error          { return nil }

type loader struct{}

func (l loader) Load(path string) (station.Model, error) { return l.Decode(must(os.ReadFile(path))) }

func (loader) Decode(blob []byte) (station.Model, error) {
	m := must(modelpack.Decode(blob))
	return station.Model{Recogniser: infer.NewRecogniser(m, infer.Options{}), Hash: m.Hash, Classes: m.AnswerNames()}, nil
}

// bench is a station in this process, whose panel is mounted under a prefix.
type bench struct {
	projector
	state, url string
}

func newBench(t testing.TB, host, model string, options panel.Options) *bench {
	b, log := &bench{state: t.TempDir()}, slog.New(slog.DiscardHandler)
	b.began = time.Now()
	b.period.Store(int64(5 * time.Millisecond))
	b.play(nothing())
	options.Dir = filepath.Join(b.state, "panel")
	p := must(panel.Open(options, station.Options{
		Source: b, Finder: segment.NewFinder(), Hold: time.Second, TriggerTimeout: time.Minute, Log: log,
		Library:   must(station.OpenLibrary(loader{}, []station.Program{{Model: model}}, "", b.state, "bench")),
		Publisher: must(publish.Open(publish.Options{Station: "bench", Stdout: io.Discard, Log: log})),
	}))
	server, mux := must(web.Listen(host+":0", b.state)), http.NewServeMux()
	mux.Handle("/cameras/2/", http.StripPrefix("/cameras/2", p))
	server.Serve(mux, nil, log)
	b.url = fmt.Sprint(server.URL(), "cameras/2/")
	done := make(chan error)
	go func() { done <- p.Station.Run(t.Context()) }()
	t.Cleanup(func() {
		must(0, <-done)
		server.Close()
		p.Close()
	})
	return b
}
