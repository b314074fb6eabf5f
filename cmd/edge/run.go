package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"turnsight/capture"
	"turnsight/internal/config"
	"turnsight/internal/panel"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/web"
)

// flushWait is how long the broker gets to take the last decisions. It is
// within the ten seconds that Docker allows after SIGTERM.
const flushWait = 5 * time.Second

// runCmd is the daemon.
type runCmd struct {
	config.Settings `embed:""`
}

// AfterApply reads the config file while a mistake still counts as a wrong call.
func (c *runCmd) AfterApply(parsed *kong.Context) error { return c.Complete(parsed) }

func (c *runCmd) Run(ctx context.Context) (err error) {
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)

	state, err := c.StateDir()
	if err != nil {
		return err
	}
	trial, taught := state == "", false
	if trial {
		if state, err = os.MkdirTemp("", "turnsight-state-"); err != nil {
			return fmt.Errorf("no state folder: %w; give --state DIR", err)
		}
		defer func() { err = c.endTrial(state, taught, err) }()
	}
	options, err := prepare(&c.Settings, state)
	if err != nil {
		return err
	}
	options.Reload, options.Log = reload, c.logger()

	var server *web.Server
	if c.HTTP != "" {
		if server, err = web.Listen(string(c.HTTP), filepath.Join(state, "web")); err != nil {
			return err
		}
		defer server.Close()
	}
	if options.Source, err = c.open(ctx); err != nil {
		return err
	}
	publishing := c.Publishing()
	publishing.StateDir, publishing.Log = state, options.Log
	if options.Publisher, err = publish.Open(publishing); err != nil {
		return errors.Join(err, options.Source.Close())
	}
	options.Log.Info("starting", "station", publishing.Station, "source", capture.Redact(c.Source), "state", state)

	if server == nil {
		err = station.New(options).Run(ctx)
	} else {
		taught, err = serve(ctx, server, options, panel.Options{
			Dir: filepath.Join(state, url.PathEscape(publishing.Station)+".panel"), Trial: trial,
			History: int(c.History), Teaching: c.Teaching(), Scale: float64(c.Scale),
		})
	}

	flush, cancel := context.WithTimeout(context.Background(), flushWait)
	defer cancel()
	return errors.Join(err, options.Source.Close(), options.Publisher.Close(flush))
}

// serve runs a station behind its web interface, and reports whether anything was taught there.
func serve(ctx context.Context, server *web.Server, parts station.Options, options panel.Options) (taught bool, err error) {
	p, err := panel.Open(options, parts)
	if err != nil {
		return false, err
	}
	defer p.Close()
	server.Serve(p, p.Station.Handler(), parts.Log)
	if p.Station.Setup().Hash == "" {
		parts.Log.Warn("there is no model yet, so nothing is decided; teach one in the browser", "url", server.URL())
	}
	err = p.Station.Run(ctx)
	return p.Taught(), err
}

func (c *runCmd) open(ctx context.Context) (capture.Source, error) {
	open := func() (capture.Source, error) { return capture.Open(ctx, c.Source, c.Options()) }
	source, err := open()
	if err != nil || !c.Loop {
		return source, err
	}
	return &looped{source, open}, nil
}

// endTrial removes a temporary state folder, unless decisions wait in it or it holds a taught model.
func (c *runCmd) endTrial(state string, taught bool, err error) error {
	if _, undelivered := errors.AsType[*publish.Undelivered](err); undelivered {
		return fmt.Errorf("%w\nto deliver them, give the next run --state %s", err, state)
	}
	if taught {
		c.logger().Warn("what was taught is in a temporary folder; to go on with it, move that and give it to --state", "state", state)
		return err
	}
	return errors.Join(err, os.RemoveAll(state))
}

func (c *runCmd) logger() *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(c.LogLevel)) // the flag admits only its names
	options := &slog.HandlerOptions{Level: level}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
