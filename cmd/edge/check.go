package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"turnsight/capture"
	"turnsight/internal/config"
)

// checkCmd finds what would stop `edge run`, and leaves a running station alone.
type checkCmd struct {
	File            string `arg:"" optional:"" type:"path" help:"The config file, as for --config."`
	config.Settings `embed:""`
}

func (c *checkCmd) Run(ctx context.Context, parsed *kong.Context) error {
	c.Config = cmp.Or(c.File, c.Config)
	if err := c.Complete(parsed); err != nil {
		return err
	}
	var problems []error
	for _, s := range c.Stations() {
		problems = append(problems, s.About(checkStation(ctx, s)))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	_, err := fmt.Print("ok\n", c.Summary())
	return err
}

func checkStation(ctx context.Context, s *config.Settings) error {
	_, err := prepare(s, "")
	if capture.IsLive(s.Source) {
		return err
	}
	source, openErr := capture.Open(ctx, s.Source, s.Options())
	if openErr == nil {
		openErr = source.Close()
	}
	return errors.Join(err, openErr)
}
