package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"turnsight/infer"
	"turnsight/internal/report"
	"turnsight/learn"
	"turnsight/modelpack"
)

type evalCmd struct {
	Paths      []string `arg:"" name:"[model] views" help:"A model and a folder of views to score it on, or the folder alone to cross-validate it."`
	JSON       bool     `help:"Print JSON."`
	Sets       bool     `help:"Answer each object from all its views; without a model, leave it out. The thesis recipe always does."`
	Report     string   `placeholder:"DIR" help:"Write DIR/index.html: the confusion matrix, the worst mistakes and the strangers' curve. For sets, write the ranks as CSV and a heat map."`
	Scale      float64  `placeholder:"N" help:"How many times larger objects look, in pixels, than when they were taught (default: from the picture's size)."`
	teachFlags `embed:""`
}

func (c *evalCmd) Validate() error {
	switch {
	case len(c.Paths) > 2:
		return errors.New("give one folder of views, after the model if there is one")
	case !(c.Scale >= 0) || math.IsInf(c.Scale, 0):
		return errors.New("--scale must be a positive number")
	case len(c.Paths) == 2 && c.given():
		return errors.New("--recipe, --family, --views and --ignore shape learning, and a model is learnt already; give them to pack build, or leave the model out")
	case c.Scene == clutterScene:
		return errors.New("--scene clutter is not cross-validated; build the model, and give it with a folder of other pictures")
	case len(c.Paths) == 1 && c.Scale != 0:
		return errors.New("--scale compares pictures with a model; give one, or leave --scale out")
	case len(c.Paths) == 1:
		if info, err := os.Stat(c.Paths[0]); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a file; give a folder of views after the model", c.Paths[0])
		}
	}
	return c.check()
}

func (c *evalCmd) Run(ctx context.Context) error {
	views := c.Paths[len(c.Paths)-1]
	// Found out now, not after minutes of learning.
	if c.Report != "" {
		if err := os.MkdirAll(c.Report, 0o777); err != nil {
			return fmt.Errorf("%w; give --report a folder that can be written", err)
		}
	}
	subject, err := c.subject()
	if err != nil {
		return err
	}
	if c.Sets || c.Recipe == thesisRecipe || subject != nil && subject.Model.IsThesis() {
		return c.evaluateSets(ctx, subject, views)
	}
	return c.evaluatePictures(ctx, subject, views)
}

// runAndPrint shows an evaluation's progress, and then its result.
func runAndPrint[R any](c *evalCmd, run func(learn.Options) (R, error), tables func(R) [][]string) (R, error) {
	console := new(console)
	result, err := run(c.options(console))
	console.clear()
	switch {
	case err != nil:
		return result, err
	case c.JSON:
		return result, printJSON(result)
	}
	return result, printColumns(tables(result)...)
}

func (c *evalCmd) evaluateSets(ctx context.Context, subject *learn.Subject, views string) error {
	result, err := runAndPrint(c, func(options learn.Options) (*learn.SetEvaluation, error) {
		return learn.EvaluateSets(ctx, subject, views, options)
	}, report.SetTables)
	if err != nil || c.Report == "" {
		return err
	}
	if err = report.WriteSets(c.Report, result); err == nil {
		fmt.Fprintln(os.Stderr, "ranks.csv, matrix.csv and matrix.png are in", c.Report)
	}
	return err
}

func (c *evalCmd) evaluatePictures(ctx context.Context, subject *learn.Subject, views string) error {
	result, err := runAndPrint(c, func(options learn.Options) (*learn.Evaluation, error) {
		if subject == nil {
			return learn.CrossValidate(ctx, views, options)
		}
		return learn.Evaluate(ctx, *subject, views, options)
	}, report.Tables)
	if err != nil {
		return err
	}
	if c.Report != "" {
		page := filepath.Join(c.Report, "index.html")
		if err := report.Write(page, filepath.Base(views), result); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "the report is in", page)
	}
	for _, file := range result.Unreadable {
		fmt.Fprintln(os.Stderr, file.Error)
	}
	if n := len(result.Unreadable); n > 0 {
		return fmt.Errorf("%d of the files could not be read, so the figures leave them out; replace or remove them", n)
	}
	return nil
}

// subject returns the model under test, or nil if there is none.
func (c *evalCmd) subject() (*learn.Subject, error) {
	if len(c.Paths) == 1 {
		return nil, nil
	}
	db, model, err := modelpack.OpenBoth(c.Paths[0])
	if err != nil {
		return nil, err
	}
	return &learn.Subject{Model: model, Teaching: db.Teaching, Options: infer.Options{Scale: c.Scale, Guess: true}}, nil
}
