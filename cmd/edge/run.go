package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/alecthomas/kong"

	"turnsight/internal/config"
	"turnsight/internal/panel"
	"turnsight/internal/publish"
	"turnsight/internal/publish/embedded"
	"turnsight/internal/station"
	"turnsight/internal/web"
)

// runCmd is the daemon. It has a station for each camera, and owns what they share.
type runCmd struct {
	config.Settings `embed:""`

	cameras []*camera
	// trial is the temporary state folder, if any camera needs one.
	trial string
}

// AfterApply reads the config file while a mistake still counts as a wrong call.
func (c *runCmd) AfterApply(parsed *kong.Context) error { return c.Complete(parsed) }

func (c *runCmd) Run(ctx context.Context) (err error) {
	log, several := c.logger(), c.Cameras != nil
	monitor := station.NewMonitor(several)
	defer func() { err = errors.Join(err, c.endTrial(log)) }()
	if err := c.prepareCameras(monitor, log); err != nil {
		return err
	}

	var server *web.Server
	if c.HTTP != "" {
		if server, err = web.Listen(string(c.HTTP), filepath.Join(c.lastingState(), "web")); err != nil {
			return err
		}
		defer server.Close()
	}
	address := c.Address()
	if several && embedded.Named(address.URL) { // It must outlast every station.
		shared, embedErr := publish.Embed(address.URL, log)
		if embedErr != nil {
			return embedErr
		}
		defer func() { err = errors.Join(err, shared.Close()) }()
		address.URL = shared.URL
	}

	err = c.atOnce(func(cam *camera) error { return cam.connect(ctx, address, several) })
	for _, cam := range c.cameras {
		if err == nil {
			err = cam.About(cam.assemble())
		}
		defer cam.closePanel()
	}
	if err != nil {
		return errors.Join(err, c.atOnce((*camera).disconnect))
	}
	if server != nil {
		server.Serve(c.pages(server.URL()), monitor.Handler(), log)
	}
	return c.atOnce(func(cam *camera) error { return cam.run(ctx, several) })
}

// prepareCameras reads every camera's files. A mistake in any stops the daemon before it has begun.
func (c *runCmd) prepareCameras(monitor *station.Monitor, log *slog.Logger) error {
	for _, s := range c.Stations() {
		c.cameras = append(c.cameras, newCamera(s))
	}
	models := newModelPool(len(c.cameras))
	for _, cam := range c.cameras {
		var err error
		if cam.state, err = c.stateOf(cam.Settings); err != nil {
			return err
		}
		if cam.parts, err = models.prepare(cam.Settings, cam.state); err != nil {
			return cam.About(err)
		}
		cam.trial, cam.log = cam.state == c.trial, log
		if cam.parts.Monitor = monitor; c.Cameras != nil {
			cam.log = log.With("station", string(cam.Station))
		}
	}
	return nil
}

// stateOf returns a camera's state folder, which may be the temporary one.
func (c *runCmd) stateOf(s *config.Settings) (string, error) {
	state, err := s.StateDir()
	if err == nil && state == "" && c.trial == "" {
		if c.trial, err = os.MkdirTemp("", "turnsight-state-"); err != nil {
			return "", fmt.Errorf("no state folder: %w; give --state DIR", err)
		}
	}
	return cmp.Or(state, c.trial), err
}

// lastingState is the state folder that the next run will find, if there is one.
func (c *runCmd) lastingState() string {
	if at := slices.IndexFunc(c.cameras, func(cam *camera) bool { return !cam.trial }); at >= 0 {
		return c.cameras[at].state
	}
	return c.trial
}

// atOnce does something for every camera, so that none waits for another.
func (c *runCmd) atOnce(do func(*camera) error) error {
	failures := make([]error, len(c.cameras))
	var all sync.WaitGroup
	for i, cam := range c.cameras {
		all.Go(func() { failures[i] = cam.About(do(cam)) })
	}
	all.Wait()
	return errors.Join(failures...)
}

// pages returns the web interface, which is at url.
func (c *runCmd) pages(url string) http.Handler {
	var panels []*panel.Panel
	for _, cam := range c.cameras {
		if panels = append(panels, cam.panel); cam.station.Setup().Hash == "" {
			cam.log.Warn("there is no model yet, so nothing is decided; teach one in the browser", "url", url)
		}
	}
	if c.Cameras == nil {
		return panels[0]
	}
	return panel.Group(panels)
}

// endTrial removes the temporary state folder, unless decisions wait in it or it holds a taught model.
func (c *runCmd) endTrial(log *slog.Logger) error {
	switch {
	case c.trial == "":
		return nil
	case slices.ContainsFunc(c.cameras, func(cam *camera) bool { return cam.trial && cam.undelivered }):
		return fmt.Errorf("to deliver them, give the next run --state %s", c.trial)
	case slices.ContainsFunc(c.cameras, func(cam *camera) bool { return cam.trial && cam.panel != nil && cam.panel.Taught() }):
		log.Warn("what was taught is in a temporary folder; to go on with it, move that and give it to --state", "state", c.trial)
		return nil
	}
	return os.RemoveAll(c.trial)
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
