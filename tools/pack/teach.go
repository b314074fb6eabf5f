package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"turnsight/capture"
	"turnsight/internal/mesh"
	"turnsight/learn"
	"turnsight/mixture"
	"turnsight/modelpack"
	"turnsight/pom"
)

const clutterScene = "clutter"

type picturesFlag struct {
	Pictures string `enum:"auto,views,photos" default:"auto" help:"In clutter, what the pictures are: views of one object on a plain backdrop, ordinary photos, or auto to judge each folder."`
}

// teachFlags are the choices that shape learning.
type teachFlags struct {
	MaxViews     int      `name:"views" placeholder:"N" help:"Keep each object's N most distinct views (default: all that add something)."`
	Ignore       []string `enum:"size,colour,mirror" placeholder:"size,colour,mirror" help:"Cues that do not tell your classes apart."`
	Recipe       string   `enum:"auto,thesis" default:"auto" help:"auto, or thesis for the published method, which needs whole turns."`
	Scene        string   `enum:"plain,clutter" default:"plain" help:"plain for objects on a plain backdrop, or clutter to find them anywhere, taught from views or ordinary photos."`
	Detector     string   `enum:"blobs,entropy" default:"blobs" help:"The interest points of --scene clutter: blobs, or entropy for Kadir and Brady's."`
	picturesFlag `embed:""`
	Family       string `enum:"dirichlet,inverted-dirichlet,gaussian" default:"dirichlet" help:"The mixtures' components: dirichlet, inverted-dirichlet or gaussian."`
	thesisFlags  `embed:"" group:"Tunables of --recipe thesis"`
}

func (f *teachFlags) check() error {
	if f.MaxViews < 0 {
		return errors.New("--views must be at least 1")
	}
	if f.Scene == clutterScene && (len(f.Ignore) > 0 || f.Recipe == thesisRecipe || f.Family != string(mixture.Dirichlet)) {
		return errors.New("--recipe, --family and --ignore are for a plain backdrop; leave them out with --scene clutter")
	}
	if f.Scene != clutterScene && (f.Detector != string(pom.Blobs) || f.Pictures != "auto") {
		return errors.New("--detector and --pictures need --scene clutter")
	}
	return f.checkRecipe()
}

func (f *teachFlags) given() bool {
	return f.MaxViews != 0 || len(f.Ignore) > 0 || f.Recipe == thesisRecipe || f.Family != string(mixture.Dirichlet)
}

func (f *teachFlags) options(c *console) learn.Options {
	options := c.options()
	options.Views, options.Ignore, options.Pictures = f.MaxViews, f.Ignore, f.Pictures
	if family := mixture.Family(f.Family); family != mixture.Dirichlet {
		options.Family = family
	}
	if f.Recipe == thesisRecipe {
		options.Thesis = f.thesis()
	}
	return options
}

// teach learns a model from a folder.
func (f *teachFlags) teach(ctx context.Context, dir string, c *console) (*modelpack.Database, error) {
	options := f.options(c)
	if f.Scene == clutterScene {
		return learn.AddClutter(ctx, learn.NewClutter(pom.Detector(f.Detector), options), dir, options)
	}
	return learn.FromFolder(ctx, dir, options)
}

type buildCmd struct {
	Views      string `arg:"" name:"views|database.json" help:"A folder of CLASS/*.png, CLASS/OBJECT/*.png, turntable videos or meshes, or a database from pack learn."`
	Output     string `short:"o" required:"" placeholder:"MODEL" help:"The model to write."`
	teachFlags `embed:""`
	Strip      bool `help:"Leave out the taught pictures. The model is smaller and cannot be added to."`
}

func (c *buildCmd) fromFile() bool {
	info, err := os.Stat(c.Views)
	return err == nil && !info.IsDir() || err != nil && modelpack.IsJSON(c.Views)
}

func (c *buildCmd) Validate() error {
	switch {
	case modelpack.IsJSON(c.Output):
		return errors.New("a model is not JSON; name it otherwise, or use pack learn for a database")
	case c.fromFile() && (mesh.Is(c.Views) || capture.IsImage(c.Views) || capture.IsVideo(c.Views)):
		return fmt.Errorf("%s is one file, and VIEWS is a folder; put it in VIEWS/CLASS/", c.Views)
	case c.fromFile() && c.given():
		return errors.New("--recipe, --family, --views and --ignore shape learning, and a database is learnt already; give them to pack learn")
	}
	return c.check()
}

func (c *buildCmd) Run(ctx context.Context) error {
	return produce(c.Output, func(console *console) (db *modelpack.Database, err error) {
		if c.fromFile() {
			db, err = c.open(ctx, console)
		} else {
			db, err = c.teach(ctx, c.Views, console)
		}
		if err == nil && c.Strip {
			db.Teaching = nil
		}
		return db, err
	})
}

// open reads the database, and teaches its views again if it is wanted for clutter and is not.
func (c *buildCmd) open(ctx context.Context, console *console) (*modelpack.Database, error) {
	db, err := modelpack.Open(c.Views)
	if err != nil || c.Scene != clutterScene || db.InClutter() {
		return db, err
	}
	if db.Teaching == nil || len(db.Teaching.Views) == 0 {
		return nil, fmt.Errorf("%s holds no pictures to learn from; give the folder of views", c.Views)
	}
	return learn.ToClutter(ctx, db.Teaching, pom.Detector(c.Detector), console.options())
}

type learnCmd struct {
	Views      string `arg:"" help:"A folder of CLASS/*.png, CLASS/OBJECT/*.png, turntable videos or meshes."`
	Output     string `short:"o" required:"" placeholder:"DATABASE.json" help:"The database to write."`
	teachFlags `embed:""`
}

func (c *learnCmd) Validate() error {
	if c.Output != "" && !modelpack.IsJSON(c.Output) {
		return errors.New("a database's name must end in .json")
	}
	return c.check()
}

func (c *learnCmd) Run(ctx context.Context) error {
	return produce(c.Output, func(console *console) (*modelpack.Database, error) {
		return c.teach(ctx, c.Views, console)
	})
}

// change is what add and remove share.
type change struct {
	Model  string `arg:"" help:"The model, or database, to start from."`
	Output string `short:"o" required:"" placeholder:"NEW" help:"The model to write. It may be the old one."`
}

func (c *change) apply(relearn func(*modelpack.Database, learn.Options) (*modelpack.Database, error)) error {
	return produce(c.Output, func(console *console) (*modelpack.Database, error) {
		db, err := modelpack.Open(c.Model)
		if err != nil {
			return nil, err
		}
		if db.Teaching == nil {
			return nil, fmt.Errorf("%s was stripped of its taught views; start from a model built without --strip", c.Model)
		}
		return relearn(db, console.options())
	})
}

type addCmd struct {
	change       `embed:""`
	picturesFlag `embed:""`
	Views        string `arg:"" help:"A folder of new classes, or of more views of known ones."`
}

func (c *addCmd) Run(ctx context.Context) error {
	return c.apply(func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error) {
		if options.Pictures = c.Pictures; before.InClutter() {
			return learn.AddClutter(ctx, before, c.Views, options)
		}
		return learn.Add(ctx, before.Teaching, c.Views, options)
	})
}

type removeCmd struct {
	change `embed:""`
	Class  string `arg:"" help:"The class to take out."`
}

func (c *removeCmd) Run(ctx context.Context) error {
	return c.apply(func(before *modelpack.Database, options learn.Options) (*modelpack.Database, error) {
		if before.InClutter() {
			return learn.RemoveClutter(before, c.Class)
		}
		return learn.Remove(ctx, before.Teaching, c.Class, options)
	})
}
