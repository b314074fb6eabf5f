package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"turnsight/infer"
	"turnsight/mixture"
	"turnsight/modelpack"
)

const thesisRecipe = "thesis"

// thesisFlags are the tunables of --recipe thesis.
type thesisFlags struct {
	Components []tunable `placeholder:"[CLASS=]N" sep:"none" help:"Components to start from (default: the best of 1, 2, 4 and 8). Repeat it for other classes."`
	Threshold  []tunable `placeholder:"[CLASS=]X" sep:"none" help:"How many times likelier another component must be to take a view (default: 1.25)."`
	Degrees    []tunable `placeholder:"[CLASS=]N" sep:"none" help:"Use only the first N degrees of each turn (default: 360)."`
	Search     bool      `help:"Search for the threshold and the degrees too, where they are not set."`
	Divergence string    `placeholder:"NAME" help:"published (the default), paired or variational."`
}

// tunable is a value for one class, or for all.
type tunable struct {
	class string
	value float64
}

func (t *tunable) UnmarshalText(text []byte) (err error) {
	at := strings.LastIndex(string(text), "=")
	t.class = norm.NFC.String(string(text[:max(at, 0)]))
	if t.value, err = strconv.ParseFloat(string(text[at+1:]), 32); err != nil || !(t.value >= 1 && t.value <= math.MaxInt16) {
		return fmt.Errorf("%q must be a number from 1, or CLASS=number", text)
	}
	return nil
}

func (f *thesisFlags) anySet() bool {
	return len(f.Components)+len(f.Threshold)+len(f.Degrees) > 0 || f.Search || f.Divergence != ""
}

func (f *thesisFlags) thesis() *modelpack.Thesis {
	thesis := &modelpack.Thesis{Divergence: cmp.Or(infer.Divergence(f.Divergence), infer.Published), Search: f.Search}
	tuning := func(class string) *infer.Tuning {
		if class == "" {
			return &thesis.Tuning
		}
		i, found := slices.BinarySearchFunc(thesis.Classes, class, func(c modelpack.ClassTuning, name string) int { return cmp.Compare(c.Class, name) })
		if !found {
			thesis.Classes = slices.Insert(thesis.Classes, i, modelpack.ClassTuning{Class: class})
		}
		return &thesis.Classes[i].Tuning
	}
	for _, t := range f.Components {
		tuning(t.class).Components = int(t.value)
	}
	for _, t := range f.Threshold {
		tuning(t.class).Threshold = float32(t.value)
	}
	for _, t := range f.Degrees {
		tuning(t.class).Degrees = int(t.value)
	}
	return thesis
}

func (f *teachFlags) checkRecipe() error {
	switch {
	case f.Recipe != thesisRecipe && f.anySet():
		return errors.New("--components, --threshold, --degrees, --search and --divergence belong to --recipe thesis")
	case f.Recipe == thesisRecipe && (f.MaxViews != 0 || len(f.Ignore) > 0):
		return errors.New("--recipe thesis uses every view and only grey levels; leave out --views and --ignore")
	case slices.ContainsFunc(slices.Concat(f.Components, f.Degrees), func(t tunable) bool { return t.value != math.Trunc(t.value) }):
		return errors.New("--components and --degrees take whole numbers")
	}
	if err := f.thesis().Validate(); err != nil {
		// The last step of the path is the flag's name.
		path, fault, _ := strings.Cut(err.Error(), ": ")
		return fmt.Errorf("--%s %s", path[strings.LastIndex(path, ".")+1:], fault)
	}
	return nil
}

// recipeSummary is what pack inspect says of a model's recipe.
type recipeSummary struct {
	Recipe     string           `json:"recipe"`
	Family     mixture.Family   `json:"family"`
	Divergence infer.Divergence `json:"divergence,omitzero"`
}

func recipeOf(p *infer.Parameters) recipeSummary {
	if p.IsThesis() {
		return recipeSummary{thesisRecipe, p.MixtureFamily(), p.Divergence}
	}
	return recipeSummary{Recipe: "auto", Family: p.MixtureFamily()}
}

func (in *inspection) thesisTables() [][]string {
	teaching := "holds its views' magnitudes"
	if in.Stripped {
		teaching = "stripped: it cannot be added to"
	}
	classes := []string{"class\tclass_id\tobjects\taspects\tviews\tstarting components\tthreshold\tdegrees\tviews to a set"}
	for _, c := range in.Classes {
		classes = append(classes, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%g\t%d\t%d",
			c.Name, c.ClassID, c.Objects, c.Aspects, c.Views, c.Set.Components, c.Set.Threshold, c.Set.Degrees, c.Set.Views))
	}
	return [][]string{{
		"hash\t" + in.Hash,
		fmt.Sprintf("format\t%d, %s", in.Format, in.Descriptor),
		fmt.Sprintf("recipe\t%s, %s, %s divergence", in.Recipe, in.Family, in.Divergence),
		"teaching\t" + teaching,
	}, classes}
}
