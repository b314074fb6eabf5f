package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"turnsight/capture"
	"turnsight/internal/config"
	"turnsight/internal/panel"
	"turnsight/internal/publish"
	"turnsight/internal/station"
)

// flushWait is how long the broker gets to take the last decisions. It is
// within the ten seconds that Docker allows after SIGTERM.
const flushWait = 5 * time.Second

// camera is one of the daemon's stations. It has its own source, loop, outbox and
// connection, and so its own last will: no fault in them reaches another camera.
type camera struct {
	*config.Settings
	reload chan os.Signal
	log    *slog.Logger
	state  string
	// trial says that state is temporary, and undelivered that decisions were left in it.
	trial, undelivered bool

	parts   station.Options
	station *station.Station
	panel   *panel.Panel // nil without --http
}

func newCamera(s *config.Settings) *camera {
	c := &camera{Settings: s, reload: make(chan os.Signal, 1)}
	signal.Notify(c.reload, syscall.SIGHUP)
	return c
}

// connect opens the source and the way to the broker. Among several cameras, a source that is
// slow to open holds up no other, and one that cannot be fails only when it runs, so that its topics say why.
func (c *camera) connect(ctx context.Context, address publish.Broker, several bool) (err error) {
	var source capture.Source
	if several {
		source = openAside(ctx, c.Live(), c.open)
	} else if source, err = c.open(ctx); err != nil {
		return err
	}
	publishing := c.Publishing()
	publishing.Broker, publishing.StateDir, publishing.Log = address, c.state, c.log
	if c.parts.Publisher, err = publish.Open(publishing); err != nil {
		return errors.Join(err, source.Close())
	}
	c.parts.Source, c.parts.Reload, c.parts.Log = source, c.reload, c.log
	about := []any{"source", capture.Redact(c.Source), "state", c.state}
	if !several { // Otherwise every line has it.
		about = append([]any{"station", publishing.Station}, about...)
	}
	c.log.Info("starting", about...)
	return nil
}

func (c *camera) open(ctx context.Context) (capture.Source, error) {
	open := func() (capture.Source, error) { return capture.Open(ctx, c.Source, c.Options()) }
	source, err := open()
	if err != nil || !c.Loop {
		return source, err
	}
	return &looped{source, open}, nil
}

// assemble makes the station, behind its pages if there are any.
func (c *camera) assemble() (err error) {
	if c.HTTP == "" {
		c.station = station.New(c.parts)
		return nil
	}
	c.panel, err = panel.Open(panel.Options{
		Dir: filepath.Join(c.state, url.PathEscape(c.parts.Publisher.Station())+".panel"), Trial: c.trial,
		History: int(c.History), Teaching: c.Teaching(), Scale: float64(c.Scale),
	}, c.parts)
	if err == nil {
		c.station = c.panel.Station
	}
	return err
}

// run works until ctx or the source ends, and then goes offline.
func (c *camera) run(ctx context.Context, several bool) error {
	err := c.station.Run(ctx)
	if several && err != nil {
		c.log.Error("this camera has stopped, and any others go on", "error", err)
	} else if several && ctx.Err() == nil {
		c.log.Info("the source has ended")
	}
	return errors.Join(err, c.disconnect())
}

// disconnect undoes connect, if that succeeded.
func (c *camera) disconnect() error {
	if c.parts.Source == nil {
		return nil
	}
	flush, cancel := context.WithTimeout(context.Background(), flushWait)
	defer cancel()
	err := errors.Join(c.parts.Source.Close(), c.parts.Publisher.Close(flush))
	_, c.undelivered = errors.AsType[*publish.Undelivered](err)
	return err
}

func (c *camera) closePanel() {
	if c.panel != nil {
		c.panel.Close()
	}
}
