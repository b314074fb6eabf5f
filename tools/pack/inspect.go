package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/learn"
	"turnsight/modelpack"
)

type inspectCmd struct {
	Model  string `arg:"" help:"A model, or a database."`
	Views  string `arg:"" optional:"" help:"The folder that it was built from, to see each object's whole turn."`
	JSON   bool   `help:"Print JSON."`
	Report string `placeholder:"DIR" help:"Write DIR/objects.html: each object's kept views, and its moments over the turn; for clutter, each aspect's parts and triplets."`
}

// inspection is what a user wants to know of a model, without its numbers.
type inspection struct {
	Format     int    `json:"format"`
	Hash       string `json:"hash"`
	Descriptor string `json:"descriptor"`
	recipeSummary
	infer.Geometry
	Stripped bool `json:"stripped"`
	// Cues tell the classes apart, and Limits are the traits that keep strangers out of some class.
	Cues       []string          `json:"cues"`
	Limits     []string          `json:"limits"`
	Dimensions int               `json:"dimensions"`
	Sharpness  float32           `json:"sharpness"`
	Scoring    infer.Scoring     `json:"scoring"`
	Teaching   *teachingFlags    `json:"teaching,omitzero"`
	Classes    []classSummary    `json:"classes"`
	Parents    []parentSummary   `json:"parents,omitzero"`
	Objects    []*learn.Portrait `json:"objects"`
}

type teachingFlags struct {
	MaxViews int      `json:"max_views"`
	Ignore   []string `json:"ignore"`
}

type classSummary struct {
	Name    string `json:"name"`
	ClassID int32  `json:"class_id"`
	Objects int    `json:"objects"`
	Aspects int    `json:"aspects"`
	Views   int    `json:"views"`
	Handed  bool   `json:"handed"`
	Parent  string `json:"parent,omitzero"`
	// Set is of the thesis recipe.
	Set *infer.SetRule `json:"set,omitzero"`
}

func (c *inspectCmd) Run(ctx context.Context) error {
	db, model, err := modelpack.OpenBoth(c.Model)
	if err != nil {
		return err
	}
	if db.InClutter() {
		return c.inspectClutter(db, model.Hash)
	}
	in := inspection{
		Format: db.Format, Hash: model.Hash, Descriptor: db.Descriptor, Geometry: db.Geometry, Stripped: db.Teaching == nil,
		Cues: cuesOf(&db.Parameters), Dimensions: model.Dimensions(), Sharpness: db.Projection.Sharpness, Scoring: db.Scoring,
	}
	in.recipeSummary = recipeOf(&db.Parameters)
	if db.Teaching != nil {
		in.Teaching = &teachingFlags{db.Teaching.MaxViews, db.Teaching.Ignore}
	}
	for _, class := range db.Classes {
		in.Classes = append(in.Classes, summarise(&class))
		for _, limit := range class.Limits {
			if !slices.Contains(in.Limits, string(limit.Trait)) {
				in.Limits = append(in.Limits, string(limit.Trait))
			}
		}
	}
	in.addHierarchy(db.Hierarchy)
	if in.Objects, err = c.portray(ctx, db); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(&in)
	}
	if db.IsThesis() {
		return printColumns(append(in.thesisTables(), in.detailTables()...)...)
	}
	return printColumns(append([][]string{in.overview(), in.classTable()}, in.detailTables()...)...)
}

// cuesOf reads the cues off the numbers, so that it is true of an edited database too.
func cuesOf(p *infer.Parameters) (cues []string) {
	for cue, name := range []string{features.Form: "form", features.Colour: modelpack.IgnoreColour, features.Size: modelpack.IgnoreSize} {
		from, to := features.Cue(cue).Span()
		if slices.ContainsFunc(p.Projection.Directions, func(row []float32) bool { return slices.Min(row[from:to]) != 0 || slices.Max(row[from:to]) != 0 }) {
			cues = append(cues, name)
		}
	}
	if slices.ContainsFunc(p.Classes, func(c infer.Class) bool { return c.Handed }) {
		cues = append(cues, modelpack.IgnoreMirror)
	}
	return cues
}

func summarise(class *infer.Class) classSummary {
	s := classSummary{Name: class.Name, ClassID: infer.ClassID(class.Name), Objects: len(class.Objects), Handed: class.Handed, Set: class.Set}
	for _, object := range class.Objects {
		// Two aspects may share a view, and two views added apart may share a name.
		views := map[string]bool{}
		for _, aspect := range object.Aspects {
			for _, view := range aspect.Views {
				views[fmt.Sprint(view.Name, view.Template)] = true
			}
		}
		s.Aspects, s.Views = s.Aspects+len(object.Aspects), s.Views+len(views)
	}
	return s
}

func (in *inspection) overview() []string {
	framing := map[infer.Framing]string{
		infer.Fixed: fmt.Sprintf("whole frames of %dx%d", in.Width, in.Height),
		infer.Crops: "pictures cut from larger frames", infer.Free: "size is no cue",
	}
	teaching := "stripped: it holds no pictures, and cannot be added to"
	if t := in.Teaching; t != nil {
		teaching = "holds small pictures of its objects"
		if t.MaxViews > 0 {
			teaching += fmt.Sprintf("; --views %d", t.MaxViews)
		}
		if len(t.Ignore) > 0 {
			teaching += "; --ignore " + strings.Join(t.Ignore, ",")
		}
	}
	limits := "none"
	if len(in.Limits) > 0 {
		limits = strings.Join(in.Limits, ", ")
	}
	return []string{
		"hash\t" + in.Hash,
		fmt.Sprintf("format\t%d, %s", in.Format, in.Descriptor),
		fmt.Sprintf("recipe\t%s, %s", in.Recipe, in.Family),
		fmt.Sprintf("framing\t%s: %s", in.Framing, framing[in.Framing]),
		"teaching\t" + teaching,
		"cues\t" + strings.Join(in.Cues, ", "),
		"limits\t" + limits,
		fmt.Sprintf("settings\t%d dimensions, sharpness %.3g, second look %.2g, confidence slope %.2f and shift %.2f",
			in.Dimensions, in.Sharpness, in.Scoring.SecondLook, in.Scoring.Slope, in.Scoring.Shift),
	}
}

func (in *inspection) classTable() []string {
	rows := []string{"class\tclass_id\tobjects\taspects\tviews\thanded"}
	for _, c := range in.Classes {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%s", c.Name, c.ClassID, c.Objects, c.Aspects, c.Views, map[bool]string{true: "yes", false: "no"}[c.Handed]))
	}
	return rows
}

func printJSON(value any) error {
	// File names need not be UTF-8.
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}

// printColumns prints tables of tab-separated rows, with a blank line between them.
func printColumns(tables ...[]string) error {
	var blocks []string
	for _, rows := range tables {
		blocks = append(blocks, strings.Join(rows, "\n")+"\n")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprint(out, strings.Join(blocks, "\n")); err != nil {
		return err
	}
	return out.Flush()
}
