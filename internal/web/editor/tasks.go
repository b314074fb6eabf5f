package editor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"turnsight/internal/web"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
)

const buildJob = "build"

// tasks are the kinds of job, by their paths.
func (e *Editor) tasks() map[string]task {
	return map[string]task{"groups": group, "confusions": e.confuse, buildJob: e.build}
}

// group is `pack cluster`. It also takes the stills that are in no folder.
func group(r *http.Request, f *folder.Folder) (work, error) {
	asked, err := web.Read[struct {
		Count      uint16 `json:"count"`
		Unlabelled bool   `json:"unlabelled"`
	}](r)
	if err != nil {
		return nil, err
	}
	objects := slices.DeleteFunc(f.Edited(), func(o folder.Object) bool { return asked.Unlabelled && isClass(o.Class) })
	if len(objects) < 2 {
		return nil, errors.New("it takes two objects to make groups; give each a folder or a video of its own")
	}
	return func(ctx context.Context, options learn.Options) (any, error) {
		found, err := learn.Cluster(ctx, objects, int(asked.Count), options)
		groups := make([][]string, len(found))
		for i, members := range found {
			for _, o := range members {
				groups[i] = append(groups[i], o.Source)
			}
		}
		return map[string]any{"groups": groups}, err
	}, nil
}

// confusions is an evaluation whose mistakes have their pictures.
type confusions struct {
	*learn.Evaluation
	// Unit is what was counted: "picture" or "object".
	Unit     string    `json:"unit"`
	Mistakes []mistake `json:"mistakes"`
}

type mistake struct {
	learn.Mistake
	JPEG    []byte `json:"jpeg"`
	MaskPNG []byte `json:"mask"`
}

// confuse is `pack eval VIEWS`.
func (e *Editor) confuse(r *http.Request, f *folder.Folder) (work, error) {
	if e.options.Clutter != "" {
		return nil, errors.New("a model for clutter is not cross-validated; build it, and score it on other pictures with `pack eval`")
	}
	_, err := web.Read[struct{}](r)
	return func(ctx context.Context, options learn.Options) (any, error) {
		if options.Thesis != nil {
			return confuseSets(ctx, e.dir, options)
		}
		evaluation, err := learn.CrossValidate(ctx, e.dir, options)
		if err != nil {
			return nil, err
		}
		for i, u := range evaluation.Unreadable {
			evaluation.Unreadable[i] = learn.Unreadable{Source: fileIn(u.Source+":", f), Error: e.shorten(u.Error)}
		}
		result := confusions{evaluation, "picture", []mistake{}}
		for _, m := range evaluation.Mistakes {
			result.Mistakes = append(result.Mistakes, mistake{m, m.Picture, m.Mask})
		}
		return result, nil
	}, err
}

func confuseSets(ctx context.Context, dir string, options learn.Options) (any, error) {
	sets, err := learn.EvaluateSets(ctx, nil, dir, options)
	if err != nil {
		return nil, err
	}
	var cells []learn.Confusion
	for _, o := range sets.Objects {
		at := slices.IndexFunc(cells, func(c learn.Confusion) bool { return c.Class == o.Class && c.Nearest == o.Nearest })
		if at < 0 {
			at, cells = len(cells), append(cells, learn.Confusion{Class: o.Class, Nearest: o.Nearest, Stranger: o.Stranger})
		}
		if cells[at].Pictures++; o.Named {
			cells[at].Named++
		}
	}
	return confusions{&learn.Evaluation{Tally: sets.Tally, Classes: sets.Classes, Confusions: cells}, "object", []mistake{}}, nil
}

// built is a model that waits to be downloaded.
type built struct {
	Classes int `json:"classes"`
	Bytes   int `json:"bytes"`
	// NotSaved says why the model is not in Options.Output.
	NotSaved string `json:"not_saved"`
	blob     []byte
}

// build is `pack build VIEWS`.
func (e *Editor) build(r *http.Request, _ *folder.Folder) (work, error) {
	_, err := web.Read[struct{}](r)
	return func(ctx context.Context, options learn.Options) (any, error) {
		db, err := e.teach(ctx, options)
		if err != nil {
			return nil, err
		}
		blob, err := modelpack.Encode(db)
		model := built{Classes: len(db.ClassNames()), Bytes: len(blob), blob: blob}
		if err == nil && e.options.Save != nil {
			if err := e.options.Save(db); err != nil {
				model.NotSaved = err.Error()
			}
		}
		return model, err
	}, err
}

func (e *Editor) teach(ctx context.Context, options learn.Options) (*modelpack.Database, error) {
	if e.options.Clutter != "" {
		return learn.AddClutter(ctx, learn.NewClutter(e.options.Clutter, options), e.dir, options)
	}
	return learn.FromFolder(ctx, e.dir, options)
}

func (e *Editor) download(w http.ResponseWriter, _ *http.Request) {
	model, ok := e.jobs.report(buildJob).Result.(built)
	if !ok {
		web.Fail(w, web.Errorf(http.StatusNotFound, "no model has been built; build one first"))
		return
	}
	web.Attach(w, e.name()+".model", "application/octet-stream")
	w.Header().Set("Content-Length", fmt.Sprint(len(model.blob)))
	_, _ = w.Write(model.blob) // The peer has hung up.
}
