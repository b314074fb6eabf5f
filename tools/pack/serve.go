package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"turnsight/internal/config"
	"turnsight/internal/web"
	"turnsight/internal/web/editor"
	"turnsight/modelpack"
	"turnsight/pom"
)

type serveCmd struct {
	Views      string         `arg:"" type:"existingdir" help:"A folder of views, as for pack build. It may be empty."`
	Output     string         `short:"o" placeholder:"MODEL" help:"Where the page's Build saves the model (default: it is only downloaded)."`
	HTTP       config.Address `default:"8090" placeholder:"[HOST:]PORT" help:"Where to listen (default: ${default}). A bare port is loopback; any other address takes TLS and tokens."`
	Secrets    string         `type:"path" default:"~/.local/state/turnsight/editor" placeholder:"DIR" help:"Where that certificate and those tokens are kept (default: ${default})."`
	teachFlags `embed:""`
}

func (c *serveCmd) Validate() error {
	if modelpack.IsJSON(c.Output) {
		return errors.New("a model is not JSON; name it otherwise")
	}
	return c.check()
}

func (c *serveCmd) Run(ctx context.Context) error {
	options := editor.Options{Learning: c.options(new(console)), Output: c.Output}
	if c.Scene == clutterScene {
		options.Clutter = pom.Detector(c.Detector)
	}
	if c.Output != "" {
		if err := checkOutput(c.Output); err != nil {
			return err
		}
		options.Save = func(db *modelpack.Database) error { return save(c.Output, db) }
	}
	server, err := web.Listen(string(c.HTTP), c.Secrets)
	if err != nil {
		return err
	}
	pages := editor.New(c.Views, options)
	server.Serve(pages, nil, slog.New(slog.NewTextHandler(os.Stderr, nil)))
	<-ctx.Done()
	server.Close()
	pages.Close()
	return nil
}
