package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"

	"turnsight/capture"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/modelpack"
	"turnsight/segment"
)

// stills are the arguments of the commands that read pictures.
type stills struct {
	Model string   `required:"" placeholder:"MODEL" help:"The model, from pack build."`
	JSON  bool     `help:"Print JSON."`
	Scale float64  `placeholder:"N" help:"How many times larger objects look, in pixels, than when they were taught (default: from the picture's size)."`
	Paths []string `arg:"" name:"path" help:"Pictures, or folders of them."`
}

func (s *stills) Validate() error {
	if !(s.Scale >= 0) || math.IsInf(s.Scale, 0) {
		return errors.New("--scale must be a positive number")
	}
	return nil
}

type classifyCmd struct {
	stills `embed:""`
	Set    bool `help:"Give one answer for each folder or video, from all its views of one object, and rank the nearest taught objects."`
}

// result is one line of output.
type result struct {
	Source  string           `json:"source"`
	Objects []publish.Object `json:"objects,omitzero"`
	Error   string           `json:"error,omitempty"`
	*setResult
}

// query is a still, or a set of views.
type query interface {
	classify(context.Context, *segment.Finder, *infer.Recogniser) []result
}

func (c *classifyCmd) Run(ctx context.Context) error {
	model, err := modelpack.Load(c.Model)
	if err != nil {
		return err
	}
	paths, err := capture.ListImages(c.Paths...)
	if err != nil {
		return err
	}
	var queries []query
	if c.Set {
		queries = listSets(paths)
	} else {
		for _, path := range paths {
			queries = append(queries, still(path))
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Each worker takes every nth query, so reading their results in turn keeps the order.
	const lookAhead = 16
	workers := make([]chan []result, min(runtime.GOMAXPROCS(0), len(queries)))
	for w := range workers {
		workers[w] = make(chan []result, lookAhead)
		go func() {
			finder, recogniser := segment.NewFinder(), infer.NewRecogniser(model, infer.Options{Scale: c.Scale, Guess: true})
			for i := w; i < len(queries) && ctx.Err() == nil; i += len(workers) {
				workers[w] <- queries[i].classify(ctx, finder, recogniser)
			}
		}()
	}

	out := bufio.NewWriter(os.Stdout)
	failed, advised := 0, map[string]bool{}
	for i := range queries {
		var results []result
		select {
		case results = <-workers[i%len(workers)]:
		case <-ctx.Done():
			return errors.Join(ctx.Err(), out.Flush())
		}
		for _, r := range results {
			if r.Error != "" {
				failed++
			}
			r.advise(advised)
			if err := c.print(out, r); err != nil {
				return err
			}
		}
	}
	if err := out.Flush(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d pictures could not be read", failed, len(paths))
}

// advise says once for each reason what the user can do about it.
func (r *result) advise(advised map[string]bool) {
	for _, object := range r.Objects {
		if advice := infer.Reason(object.Reason).Advice(); advice != "" && !advised[object.Reason] {
			advised[object.Reason] = true
			fmt.Fprintf(os.Stderr, "%s: %s\n", r.Source, advice)
		}
	}
}

// still is the path of a picture.
type still string

func (path still) classify(_ context.Context, finder *segment.Finder, recogniser *infer.Recogniser) []result {
	picture, err := capture.ReadImage(string(path))
	if err != nil {
		return []result{{Source: string(path), Error: err.Error()}}
	}
	r := result{Source: string(path), Objects: []publish.Object{}}
	sightings := recogniser.Recognise(picture, recogniser.Find(picture, finder))
	for i := range sightings {
		r.Objects = append(r.Objects, publish.NewObject(&sightings[i], sightings[i].Alone()))
	}
	return []result{r}
}

func (c *classifyCmd) print(out io.Writer, r result) (err error) {
	switch {
	case c.JSON:
		return json.NewEncoder(out).Encode(r)
	case r.Error != "":
		_, err = fmt.Fprintln(os.Stderr, r.Error)
	case len(r.Objects) == 0:
		_, err = fmt.Fprintf(out, "%s: no object\n", r.Source)
	}
	for _, o := range r.Objects {
		detail := fmt.Sprintf("confidence %.3f", o.Confidence)
		if o.Reason != "" {
			detail = fmt.Sprintf("%s, nearest %s", o.Reason, o.Nearest)
		} else if o.Class == nil {
			detail = "nearest " + o.Nearest
		} else if *o.Class != o.Nearest {
			detail += ", perhaps " + o.Nearest
		}
		_, err = fmt.Fprintf(out, "%s: %s (%s, novelty %.2f) at %d,%d %dx%d, angle %.1f\n",
			r.Source, o.Name(), detail, o.Novelty, o.Box[0], o.Box[1], o.Box[2], o.Box[3], o.Angle)
	}
	if err == nil && r.setResult != nil && r.Views > 0 {
		return r.printRanking(out)
	}
	return err
}
