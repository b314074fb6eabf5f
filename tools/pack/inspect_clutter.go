package main

import (
	"fmt"
	"os"
	"path/filepath"

	"turnsight/infer"
	"turnsight/internal/report"
	"turnsight/modelpack"
	"turnsight/pom"
)

// clutterInspection is what a user wants to know of a model for clutter.
type clutterInspection struct {
	Format     int            `json:"format"`
	Hash       string         `json:"hash"`
	Descriptor string         `json:"descriptor"`
	Scene      string         `json:"scene"`
	Detector   pom.Detector   `json:"detector"`
	Stripped   bool           `json:"stripped"`
	Classes    []clutterClass `json:"classes"`
	Hierarchy  []infer.Link   `json:"hierarchy,omitzero"`
}

type clutterClass struct {
	Name      string          `json:"name"`
	ClassID   int32           `json:"class_id"`
	Threshold float32         `json:"threshold"`
	Aspects   []clutterAspect `json:"aspects"`
}

type clutterAspect struct {
	Parts    int      `json:"parts"`
	Triplets int      `json:"triplets"`
	Views    []string `json:"views"`
}

func (c *inspectCmd) inspectClutter(db *modelpack.Database, hash string) error {
	in := clutterInspection{
		Format: db.Format, Hash: hash, Descriptor: db.Descriptor, Scene: clutterScene,
		Detector: db.Clutter.Detector, Stripped: db.Teaching == nil, Hierarchy: db.Hierarchy,
	}
	rows := []string{"class\tclass_id\taspects\tparts\tpictures\tthreshold"}
	for _, class := range db.Clutter.Classes {
		summary, parts, pictures := clutterClass{Name: class.Name, ClassID: infer.ClassID(class.Name), Threshold: class.Threshold}, 0, 0
		for _, a := range class.Aspects {
			summary.Aspects = append(summary.Aspects, clutterAspect{len(a.Parts), max(len(a.Parts)-2, 0), a.Views})
			parts, pictures = parts+len(a.Parts), pictures+len(a.Views)
		}
		in.Classes = append(in.Classes, summary)
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%.1f", class.Name, summary.ClassID, len(class.Aspects), parts, pictures, class.Threshold))
	}
	if c.Report != "" {
		if err := c.drawAspects(db); err != nil {
			return err
		}
	}
	if c.JSON {
		return printJSON(&in)
	}
	return printColumns([]string{
		"hash\t" + hash, fmt.Sprintf("format\t%d, %s", in.Format, in.Descriptor),
		fmt.Sprintf("scene\t%s, with the %s detector", in.Scene, in.Detector), fmt.Sprintf("stripped\t%t", in.Stripped),
	}, rows)
}

func (c *inspectCmd) drawAspects(db *modelpack.Database) error {
	if db.Teaching == nil {
		return fmt.Errorf("%s was stripped of the pictures to draw on; build it without --strip", c.Model)
	}
	if err := os.MkdirAll(c.Report, 0o777); err != nil {
		return fmt.Errorf("%w; give --report a folder that can be written", err)
	}
	page := filepath.Join(c.Report, "objects.html")
	err := report.WriteAspects(page, filepath.Base(c.Model), db)
	if err == nil {
		fmt.Fprintln(os.Stderr, "the drawings are in", page)
	}
	return err
}
