package station

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"turnsight/frame"
	"turnsight/internal/signing"
)

// Model is a model that is ready to run.
type Model struct {
	Recogniser
	Hash    string
	Classes []string
	// InClutter says that it finds taught objects on any backdrop, and sees no others.
	InClutter bool
	// Path is the file that it was read from, and Origin is how it came to the station. The Library sets both.
	Path   string
	Origin Origin
}

// Origin is how a model came to the station.
type Origin int

// The origins.
const (
	FromFile Origin = iota
	Pushed
	Taught
)

// Models holds a model for each program that has its own, and one under the empty name for the rest.
type Models map[string]Model

func (m Models) of(program string) Model {
	if model, ok := m[program]; ok {
		return model
	}
	return m[""]
}

// Loader makes models ready.
type Loader interface {
	Load(path string) (Model, error)
	Decode(blob []byte) (Model, error)
}

// Library keeps the programs and their models, and remembers across restarts
// what commands have changed. For each program the newest change wins: a pushed
// or taught model runs until another takes its place or its program's file is
// replaced, and drawn regions hold until the settings have others.
type Library struct {
	loader   Loader
	programs map[string]Program // never changes, so any goroutine may read it
	first    string             // the program that the settings start with
	shelf    shelf
	record   record
	models   Models
	onDisk   map[string]string // the hash of each program's file
}

// OpenLibrary loads every program's model. It starts with the program first,
// unless a command chose another. stateDir may be empty, to keep nothing.
func OpenLibrary(loader Loader, programs []Program, first, stateDir, station string) (*Library, error) {
	l := &Library{loader: loader, programs: map[string]Program{}, first: first, shelf: shelf{stateDir, station}}
	for _, p := range programs {
		l.programs[p.Name] = p
	}
	if _, ok := l.programs[first]; !ok {
		return nil, l.unknownProgram(first)
	}
	var err error
	if l.record, err = l.shelf.read(); err != nil {
		return nil, err
	}
	if err := l.reload(); err != nil {
		return nil, err
	}
	return l, nil
}

// Models returns the present models. A change makes a new map.
func (l *Library) Models() Models { return l.models }

// Chosen returns the program to start with.
func (l *Library) Chosen() string {
	if _, ok := l.programs[l.record.Program]; ok && l.record.Program != "" && l.record.InPlaceOf == l.first {
		return l.record.Program
	}
	return l.first
}

// Owner returns the key in Models of a program's model.
func (l *Library) Owner(program string) string {
	if l.programs[program].Model == "" {
		return ""
	}
	return program
}

// shares reports whether the unnamed program has a model, or is waiting for one.
func (l *Library) shares() bool {
	return l.first == "" || slices.ContainsFunc(slices.Collect(maps.Values(l.programs)), func(p Program) bool { return (p.Name == "") != (p.Model == "") })
}

func (l *Library) draw(program string, regions []frame.Box, picture frame.Box) error {
	next := l.record.clone()
	if next.Drawn[program] = (drawing{regions, picture, l.programs[program].Regions}); regions == nil {
		delete(next.Drawn, program)
	}
	return l.commit(next, l.models)
}

func (l *Library) choose(program string) error {
	next := l.record
	next.Program, next.InPlaceOf = program, l.first
	return l.commit(next, l.models)
}

// reload reads every model again, and changes nothing unless all are good.
func (l *Library) reload() error {
	models, onDisk, next := Models{}, map[string]string{}, l.record.clone()
	for _, name := range slices.Sorted(maps.Keys(l.programs)) {
		if !slices.Equal(next.Drawn[name].InPlaceOf, l.programs[name].Regions) {
			delete(next.Drawn, name)
		}
		var model Model
		var err error
		path := l.programs[name].Model
		if path != "" {
			if model, err = l.loader.Load(path); err != nil {
				return err
			}
			model.Path, onDisk[name] = path, model.Hash
		} else if name != "" || !l.shares() || next.Pushed[name].Digest == "" {
			continue
		}
		switch pushed := next.Pushed[name]; {
		case pushed.Digest == "":
		case path != "" && pushed.InPlaceOf != model.Hash:
			next.Pushed[name] = push{Serial: pushed.Serial}
		default:
			if model, err = l.loader.Load(l.shelf.modelPath(pushed.Digest)); err != nil {
				return fmt.Errorf("the pushed model is lost: %w; to go on, replace %s with the model that should run", err, cmp.Or(path, "it"))
			}
			model = l.shelved(model, pushed)
		}
		models[name] = model
	}
	if err := l.commit(next, models); err != nil {
		return err
	}
	l.onDisk = onDisk
	return nil
}

// install takes a model whose signature is good.
func (l *Library) install(order signing.Order, blob []byte) error {
	program, ok := l.programs[order.Program]
	switch last := l.record.Pushed[order.Program].Serial; {
	case order.Station != l.shelf.station:
		return fmt.Errorf("the model was signed for station %.80q; push it again with --station %q", order.Station, l.shelf.station)
	case !ok:
		return l.unknownProgram(order.Program)
	case order.Program == "" && !l.shares():
		return errors.New("each program has a model of its own; name one with --program")
	case order.Program != "" && program.Model == "":
		return fmt.Errorf("program %q shares the station's model; push it without --program", order.Program)
	case order.Serial <= last:
		return fmt.Errorf("serial %d is not above %d, that of the last model, so this is a replay; if not, check the sender's clock or give a larger --serial", order.Serial, last)
	}
	model, err := l.loader.Decode(blob)
	if err != nil {
		return err
	}
	return l.put(order.Program, model, blob, push{Serial: order.Serial})
}

// teach takes a model that was made or restored on the station. It leaves the
// serial as it is: it is no replay itself, and opens the door to none.
func (l *Library) teach(owner, after string, blob []byte) (Model, error) {
	if _, ok := l.programs[owner]; !ok || l.Owner(owner) != owner {
		return Model{}, fmt.Errorf("the config gives program %.80q no model of its own any more; download the version instead", owner)
	}
	if l.models[owner].Hash != after {
		return Model{}, errors.New("the model has changed in the meantime; make the change again")
	}
	model, err := l.loader.Decode(blob)
	if err != nil {
		return Model{}, err
	}
	for name, p := range l.programs {
		for _, class := range p.Expect {
			if l.Owner(name) == owner && slices.Contains(l.models[owner].Classes, class) && !slices.Contains(model.Classes, class) {
				return Model{}, fmt.Errorf("class %q is expected, and the model would lose it; take it out of `expect` first", class)
			}
		}
	}
	err = l.put(owner, model, blob, push{Serial: l.record.Pushed[owner].Serial, Taught: true})
	return l.models[owner], err
}

func (l *Library) shelved(model Model, p push) Model {
	if model.Path, model.Origin = l.shelf.modelPath(p.Digest), Pushed; p.Taught {
		model.Origin = Taught
	}
	return model
}

// put stores a model, and has it run in place of its owner's file.
func (l *Library) put(owner string, model Model, blob []byte, p push) error {
	p.Digest, p.InPlaceOf = fmt.Sprintf("%x", sha256.Sum256(blob)), l.onDisk[owner]
	models, next := maps.Clone(l.models), l.record.clone()
	models[owner], next.Pushed[owner] = l.shelved(model, p), p
	if err := l.shelf.writeModel(p.Digest, blob); err != nil {
		return err
	}
	defer func() { l.shelf.tidy(l.record) }()
	return l.commit(next, models)
}

// commit makes a change if every program can still pass and the disk holds it.
// Teaching comes by the expected classes one at a time, so its models may lack some.
func (l *Library) commit(next record, models Models) error {
	for name, p := range l.programs {
		model := models.of(name)
		for _, class := range p.Expect {
			if model.Recogniser != nil && model.Origin != Taught && !slices.Contains(model.Classes, class) {
				return fmt.Errorf("class %q is expected, and model %s does not have it; correct `expect`, or teach the class", class, model.Hash)
			}
		}
	}
	if !next.equal(l.record) {
		if err := l.shelf.write(next); err != nil {
			return err
		}
	}
	l.record, l.models = next, models
	return nil
}
