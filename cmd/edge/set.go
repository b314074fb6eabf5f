package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/segment"
)

// maxRanked is how many of the nearest objects are printed.
const maxRanked = 10

// viewSet is the pictures of one object: stills, or else the video that source names.
type viewSet struct {
	source string
	stills []string
}

// listSets makes a set of each video, and of the pictures in each folder. Folders
// stay apart, as the views of several objects would add up to one confident answer.
func listSets(paths []string) (sets []query) {
	byFolder := map[string]*viewSet{}
	for _, path := range paths {
		if capture.IsVideo(path) {
			sets = append(sets, &viewSet{source: path})
			continue
		}
		folder := filepath.Dir(path)
		if byFolder[folder] == nil {
			byFolder[folder] = &viewSet{source: folder}
			sets = append(sets, byFolder[folder])
		}
		byFolder[folder].stills = append(byFolder[folder].stills, path)
	}
	return sets
}

// setResult is what a set adds to a line of output.
type setResult struct {
	Frames int `json:"frames"`
	// Views counts the distinct views that the answer rests on.
	Views int `json:"views"`
	// Frame names the picture that the box and angle are from.
	Frame   string `json:"frame,omitempty"`
	Ranking []rank `json:"ranking"`
}

type rank struct {
	Class  string  `json:"class"`
	Object string  `json:"object"`
	Share  float64 `json:"share"`
}

// witness gathers the sightings of one object.
type witness struct {
	evidence infer.Evidence
	// clearest holds each class's most familiar sighting.
	clearest map[string]framed
}

type framed struct {
	infer.Sighting
	frame string
}

func (w *witness) see(s *infer.Sighting, name string) {
	w.evidence.Add(s)
	if best, seen := w.clearest[s.Nearest]; !seen || s.Novelty < best.Novelty {
		w.clearest[s.Nearest] = framed{*s, name}
	}
	if _, seen := w.clearest[""]; !seen {
		// A class may win by coming second in every view. Its angle is then not known.
		first := framed{*s, name}
		first.Angle = 0
		w.clearest[""] = first
	}
}

// classify returns a line for each file that cannot be read, and one for the rest together.
func (set *viewSet) classify(ctx context.Context, finder *segment.Finder, recogniser *infer.Recogniser) (results []result) {
	whole, cut := witness{clearest: map[string]framed{}}, witness{clearest: map[string]framed{}}
	summary := &setResult{Ranking: []rank{}}
	see := func(name string, picture frame.Frame) {
		summary.Frames++
		if regions := recogniser.Find(picture, finder); len(regions) > 0 {
			if s := &recogniser.Recognise(picture, regions[segment.Subject(regions):][:1])[0]; s.Cut {
				s.Answer = s.Alone()
				cut.see(s, name)
			} else {
				whole.see(s, name)
			}
		}
	}
	if set.stills == nil {
		if err := capture.EachFrame(ctx, set.source, func(f frame.Frame) error {
			see(fmt.Sprintf("%s#%d", set.source, f.Index), f)
			return nil
		}); err != nil {
			results = append(results, result{Source: set.source, Error: err.Error()})
		}
	}
	for _, path := range set.stills {
		if picture, err := capture.ReadImage(path); err != nil {
			results = append(results, result{Source: path, Error: err.Error()})
		} else {
			see(path, picture)
		}
	}
	if summary.Frames == 0 {
		return results
	}
	if whole.evidence.Views() == 0 {
		whole = cut
	}
	return append(results, result{Source: set.source, Objects: whole.conclude(summary), setResult: summary})
}

// conclude completes the summary, and returns the object if there was one.
func (w *witness) conclude(summary *setResult) []publish.Object {
	if summary.Views = w.evidence.Views(); summary.Views == 0 {
		return []publish.Object{}
	}
	ranking := w.evidence.Ranking()
	for _, r := range ranking[:min(len(ranking), maxRanked)] {
		summary.Ranking = append(summary.Ranking, rank{r.Class, r.Object, math.Round(r.Share*1e4) / 1e4})
	}
	answer := w.evidence.Answer()
	shown, seen := w.clearest[answer.Nearest]
	if !seen {
		shown = w.clearest[""]
	}
	summary.Frame = shown.frame
	return []publish.Object{publish.NewObject(&shown.Sighting, answer)}
}

func (s *setResult) printRanking(out io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "  from %d distinct views in %d frames; the nearest objects:\n", s.Views, s.Frames)
	for _, r := range s.Ranking {
		fmt.Fprintf(&text, "  %5.1f%%  %s\n", 100*r.Share, strings.Join(slices.Compact([]string{r.Class, r.Object}), "/"))
	}
	_, err := io.WriteString(out, text.String())
	return err
}
