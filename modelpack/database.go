// Package modelpack reads and writes a model's two file forms: the database,
// which is JSON for people to read and edit, and the blob, which is compressed
// and checksummed for boards to run. docs/model-format.md describes both.
package modelpack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"unicode/utf8"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/mixture"
)

// Format is the version in which both forms are written. Every earlier one is read.
const Format = 2

// Database is a whole model.
type Database struct {
	Format int `json:"format"`
	infer.Parameters
	// Teaching is nil in a stripped model, which runs but cannot be added to.
	Teaching *Teaching `json:"teaching,omitzero"`
}

// Teaching is what a model needs to be learnt again without the pictures.
type Teaching struct {
	// MaxViews is the most views kept of an object, or 0 to keep those that add something.
	MaxViews int `json:"max_views"`
	// Ignore lists the cues that the user turned off.
	Ignore []string     `json:"ignore"`
	Views  []TaughtView `json:"views"`
	// Hierarchy is what the model's own is made from.
	Hierarchy []infer.Link `json:"hierarchy,omitzero"`
	// Family is empty for the Dirichlet.
	Family mixture.Family `json:"family,omitzero"`
	// Portraits are all that a model for clutter keeps of its pictures.
	Portraits []Portrait `json:"portraits,omitzero"`
	// Thesis takes the place of the views and their settings in a model of that recipe.
	Thesis *Thesis `json:"thesis,omitzero"`
}

// The cues that can be ignored.
const (
	IgnoreSize   = "size"
	IgnoreColour = "colour"
	IgnoreMirror = "mirror"
)

// TaughtView is a view that was kept.
type TaughtView struct {
	Class  string `json:"class"`
	Object string `json:"object"`
	Name   string `json:"name"`
	// Width and Height are the source picture's, and Span is the larger share of them that the object spans.
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Span   float32 `json:"span"`
	// Grey says that the source picture had no colour.
	Grey bool `json:"grey"`
	// Face says that the object was shown in so few stills that they are separate faces, not steps of a turn.
	Face bool `json:"face,omitzero"`
	// Rendered says that the picture was drawn from a mesh, so that its size means nothing.
	Rendered bool   `json:"rendered,omitzero"`
	Cutout   Cutout `json:"cutout"`
	// Loss is the source picture's descriptor less the cutout's.
	Loss features.Stored `json:"loss,omitzero"`
}

// MaxCutoutSide bounds a cutout's width and height, in pixels.
const MaxCutoutSide = 256

// Cutout is a small picture of the object alone.
type Cutout struct {
	JPEG []byte `json:"jpeg"`
	// Mask is a grey PNG of the same size.
	Mask []byte `json:"mask"`
	// Backdrop is the blue, green and red around the object.
	Backdrop [frame.Channels]int `json:"backdrop"`
	// Scale is the number of source pixels to one of the cutout's.
	Scale float32 `json:"scale"`
}

// Validate returns the first fault in db, after its JSON path.
func (db *Database) Validate() error {
	if err := checkFormat(db.Format); err != nil {
		return fmt.Errorf("$.format: %w", err)
	}
	if err := db.Parameters.Validate(); err != nil || db.Teaching == nil {
		return err
	}
	if err := cmp.Or(db.Teaching.validateRecipe(), db.validatePortraits()); err != nil {
		return err
	}
	if db.Teaching.MaxViews < 0 {
		return errors.New("$.teaching.max_views: must not be negative")
	}
	for i, cue := range db.Teaching.Ignore {
		if !slices.Contains([]string{IgnoreSize, IgnoreColour, IgnoreMirror}, cue) {
			return fmt.Errorf("$.teaching.ignore[%d]: is %q, and must be %s, %s or %s", i, cue, IgnoreSize, IgnoreColour, IgnoreMirror)
		}
	}
	for i := range db.Teaching.Views {
		if err := db.Teaching.Views[i].validate(); err != nil {
			return fmt.Errorf("$.teaching.views[%d]%w", i, err)
		}
	}
	return nil
}

// checked returns db only if it is valid.
func (db *Database) checked() (*Database, error) {
	if err := db.Validate(); err != nil {
		return nil, err
	}
	return db, nil
}

func checkFormat(format int) error {
	switch {
	case format > Format:
		return fmt.Errorf("the model has format %d, and this Turnsight reads up to %d; upgrade Turnsight", format, Format)
	case format < 1:
		return fmt.Errorf("the format must be from 1 to %d", Format)
	}
	return nil
}

func (v *TaughtView) validate() error {
	if err := infer.CheckClassName(v.Class); err != nil {
		return fmt.Errorf(".class: %w", err)
	}
	if !utf8.ValidString(v.Object) || !utf8.ValidString(v.Name) {
		return errors.New(": object and name must be UTF-8")
	}
	if !(v.Span >= 0 && v.Span <= 1) {
		return errors.New(".span: must be from 0 to 1")
	}
	if v.Width < 1 || v.Height < 1 {
		return errors.New(": width and height must be positive")
	}
	if n := len(v.Loss.Values); n != 0 && n != features.Length {
		return fmt.Errorf(".loss.values: has %d values, and needs %d or none", n, features.Length)
	}
	if !(v.Loss.Unit >= 0 && v.Loss.Unit <= 10) {
		return errors.New(".loss.unit: must be from 0 to 10")
	}
	if !(v.Cutout.Scale >= 1 && v.Cutout.Scale <= 1e4) {
		return errors.New(".cutout.scale: must be from 1 to 10000")
	}
	if slices.Min(v.Cutout.Backdrop[:]) < 0 || slices.Max(v.Cutout.Backdrop[:]) > 255 {
		return errors.New(".cutout.backdrop: must be from 0 to 255")
	}
	size := func(data []byte, read func(io.Reader) (image.Config, error)) image.Point {
		config, _ := read(bytes.NewReader(data)) // A bad header leaves the size zero.
		return image.Pt(config.Width, config.Height)
	}
	picture := size(v.Cutout.JPEG, jpeg.DecodeConfig)
	if min(picture.X, picture.Y) < 2 || max(picture.X, picture.Y) > MaxCutoutSide {
		return fmt.Errorf(".cutout.jpeg: must be a JPEG of 2 to %d pixels a side", MaxCutoutSide)
	}
	if size(v.Cutout.Mask, png.DecodeConfig) != picture {
		return errors.New(".cutout.mask: must be a PNG of the JPEG's size")
	}
	return nil
}
