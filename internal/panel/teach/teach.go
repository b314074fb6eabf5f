// Package teach changes a running station's model: by a lesson at the camera,
// by correcting a stored decision, or by going back to a version. Each change is
// first a Draft, which is learnt and tried beside the station, and then a logged version.
package teach

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"turnsight/internal/panel/history"
	"turnsight/internal/panel/versions"
	"turnsight/internal/station"
	"turnsight/modelpack"
)

// Station is what a Teacher needs of one.
type Station interface {
	Setup() station.Setup
	Teach(owner, after string, blob []byte) (station.Model, error)
}

// Options are a Teacher's parts.
type Options struct {
	Station Station
	// Owner returns the program whose model a program runs.
	Owner    func(program string) string
	History  *history.History
	Versions *versions.Store
	// Scale is that of infer.Options.
	Scale float64
	Log   *slog.Logger
}

// Teacher is safe for concurrent use.
type Teacher struct {
	Options
	// learning is held while a model is learnt, which takes every core.
	learning chan struct{}
	// applying is held from a change's check to its line in the log.
	applying sync.Mutex
	lesson   atomic.Pointer[Lesson]
	draft    atomic.Pointer[Draft]
	opened   atomic.Pointer[opened]

	mu      sync.Mutex
	running map[string]station.Model // without their recognisers, by owner
}

// opened is the model that was last read, as a page asks for many of its pictures.
type opened struct {
	digest string
	db     *modelpack.Database
}

// New returns a Teacher, which must be told of the models with Loaded.
func New(options Options) *Teacher {
	return &Teacher{Options: options, learning: make(chan struct{}, 1), running: map[string]station.Model{}}
}

// Loaded keeps a version of each model that the log lacks.
func (t *Teacher) Loaded(models station.Models) {
	for _, owner := range slices.Sorted(maps.Keys(models)) {
		model := models[owner]
		blob, err := os.ReadFile(model.Path)
		if t.setRunning(owner, model); err == nil && versions.Digest(blob) != t.Latest(owner).Digest && holds(blob, model) {
			change := [...]string{station.FromFile: "Loaded from the model file", station.Pushed: "Pushed over MQTT", station.Taught: "Taught on this station"}[model.Origin]
			_, err = t.keep(versions.Version{Owner: owner, Change: change}, model, blob)
		}
		if err != nil {
			t.Log.Warn("the model runs, and is not kept as a version", "model", model.Hash, "error", err)
		}
	}
}

// holds is false for a file that has been replaced, and not yet reloaded.
func holds(blob []byte, model station.Model) bool {
	decoded, err := modelpack.Decode(blob)
	return err == nil && decoded.Hash == model.Hash
}

func (t *Teacher) keep(v versions.Version, model station.Model, blob []byte) (versions.Version, error) {
	v.Hash, v.Classes = model.Hash, len(model.Classes)
	return t.Versions.Add(v, blob)
}

func (t *Teacher) setRunning(owner string, model station.Model) {
	t.mu.Lock()
	defer t.mu.Unlock()
	model.Recogniser = nil
	t.running[owner] = model
}

// Running returns an owner's model without its recogniser. The hash is empty if there is none.
func (t *Teacher) Running(owner string) station.Model {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running[owner]
}

// Latest returns an owner's newest version, or the zero Version.
func (t *Teacher) Latest(owner string) versions.Version {
	return t.Versions.Latest(func(v versions.Version) bool { return v.Owner == owner })
}

// Current returns all of an owner's running model and its hash, or nil if there is none.
func (t *Teacher) Current(owner string) (*modelpack.Database, string, error) {
	hash := t.Running(owner).Hash
	if hash == "" {
		return nil, "", nil
	}
	v := t.Latest(owner)
	if v.Hash != hash {
		return nil, "", errors.New("the running model could not be kept as a version; make room in the state folder, and restart the station")
	}
	db, err := t.open(v)
	return db, hash, err
}

func (t *Teacher) open(v versions.Version) (*modelpack.Database, error) {
	if last := t.opened.Load(); last != nil && last.digest == v.Digest {
		return last.db, nil
	}
	blob, err := t.Versions.Read(v)
	if err != nil {
		return nil, err
	}
	db, err := modelpack.DecodeDatabase(blob)
	if err != nil {
		return nil, fmt.Errorf("version %d: %w", v.Number, err)
	}
	t.opened.Store(&opened{v.Digest, db})
	return db, nil
}

// apply makes a draft the running model, and logs who did.
func (t *Teacher) apply(d *Draft, by string) (versions.Version, error) {
	t.applying.Lock()
	defer t.applying.Unlock()
	v := d.version
	model, err := t.Station.Teach(v.Owner, d.after, d.blob)
	if err != nil {
		return versions.Version{}, err
	}
	t.setRunning(v.Owner, model)
	v.By = by
	t.Log.Info("the model was changed from the web interface", "change", v.Change, "by", by, "model", model.Hash)
	if v, err = t.keep(v, model, d.blob); err != nil {
		return v, fmt.Errorf("the change is live, and is not kept as a version: %w", err)
	}
	t.opened.Store(&opened{v.Digest, d.db})
	return v, nil
}

// takeTurn waits until nothing else is being learnt. The caller ends its turn with the function returned.
func (t *Teacher) takeTurn(ctx context.Context) (func(), error) {
	select {
	case t.learning <- struct{}{}:
		return func() { <-t.learning }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
