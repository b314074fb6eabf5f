package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"turnsight/internal/config"
	"turnsight/internal/publish"
	"turnsight/internal/publish/broker"
	"turnsight/internal/publish/embedded"
	"turnsight/internal/station"
)

// doctorCmd examines whatever it is given, and goes on past each problem.
type doctorCmd struct {
	File            string `arg:"" optional:"" type:"path" help:"The config file, as for --config."`
	config.Settings `embed:""`

	problems int
}

// unexamined is the error of a check that had nothing to look at, which is no problem.
type unexamined string

func (u unexamined) Error() string { return string(u) }

func (c *doctorCmd) Run(ctx context.Context, parsed *kong.Context) error {
	c.report("board")(describeBoard("/"), nil)
	c.report("kernel")(examineKernel())
	c.Config = cmp.Or(c.File, c.Config)
	if err := c.Read(parsed); err != nil {
		c.report("config")("", err)
	}
	stations := c.Stations()
	for _, s := range stations {
		if c.Settings = *s; len(stations) > 1 {
			fmt.Printf("\nstation %s\n", s.Station)
		}
		c.report("opencv")(examineOpenCV(c.Source))
		c.report("cameras")(examineCameras(c.Source))
		c.report("broker")(c.examineBroker(ctx))
		model, found, err := c.examineModel()
		c.report("model")(found, err)
		c.report("source")(c.examineSource(ctx, model))
		c.report("speed")(c.examineSpeed(ctx, model))
	}

	if c.problems > 0 && ctx.Err() == nil {
		return fmt.Errorf("problems found: %d", c.problems)
	}
	return ctx.Err()
}

// report returns a function that prints what a check has found, and its problem.
func (c *doctorCmd) report(subject string) func(found string, problem error) {
	return func(found string, problem error) {
		verdict := "ok"
		if problem != nil {
			found, verdict = strings.TrimSpace(found+"\n"+problem.Error()), "-"
			if _, skipped := errors.AsType[unexamined](problem); !skipped {
				verdict = "PROBLEM"
				c.problems++
			}
		}
		const columns = "%-7s  %-7s  "
		fmt.Printf(columns+"%s\n", subject, verdict, strings.ReplaceAll(found, "\n", "\n"+fmt.Sprintf(columns, "", "")))
	}
}

// examineBroker connects as the station would, but publishes nothing.
func (c *doctorCmd) examineBroker(ctx context.Context) (string, error) {
	options := c.Publishing()
	switch err := options.Check(); {
	case err != nil:
		return "", err
	case options.Broker.URL == "":
		return "", unexamined("none, so decisions are only printed; give --broker to publish them")
	case embedded.Named(options.Broker.URL):
		return "embedded, which only programs on this machine can reach", nil
	}
	dialer, err := broker.NewDialer(options.Broker)
	if err != nil {
		return "", err
	}
	conn, err := dialer.Dial(ctx, "turnsight-"+rand.Text()[:12], broker.Message{})
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return fmt.Sprintf("%s accepts station %s", dialer, options.Station),
		conn.Subscribe(publish.Topic(options.Station, publish.TopicTrigger), 1, func(broker.Message) {})
}

// examineModel returns the first program's model, whose Recogniser is nil if there is none.
func (c *doctorCmd) examineModel() (station.Model, string, error) {
	if c.Own.Model == "" && len(c.Named) == 0 {
		return station.Model{}, "", unexamined("give --model, or a config file")
	}
	files := c.Settings
	files.Broker = config.Broker{} // It has its own check.
	options, err := prepare(&files, "")
	if options.Library == nil {
		return station.Model{}, "", err
	}
	models := options.Library.Models()
	model, own := models[options.Library.Chosen()]
	if !own {
		model = models[""]
	}
	if model.Recogniser == nil {
		return model, "", cmp.Or(err, errors.New("no model to start with; give --model, or choose a --program"))
	}
	return model, fmt.Sprintf("%s, with %d classes", model.Hash, len(model.Classes)), err
}
