// Package editor is the web interface of `pack serve`: it shows a folder of
// views, corrects its classes, and builds its model.
//
// It holds no edits of its own. Each request reads the folder and its
// folder.EditsFile afresh, which is the only file that it writes there.
package editor

import (
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"turnsight/infer"
	"turnsight/internal/web"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/pom"
)

//go:embed pages
var pages embed.FS

const (
	// maxViewRequests is the few that each of a dozen pages keeps open.
	maxViewRequests = 48
	maxDownloads    = 4
)

// Options say how models are learnt, and where they go.
type Options struct {
	// Learning's Progress and Notice are not used.
	Learning learn.Options
	// Clutter, if set, makes the models those for clutter, with this detector.
	Clutter pom.Detector
	// Save, if set, stores each model that is built in the file Output.
	Save   func(*modelpack.Database) error
	Output string
}

// Editor serves one folder of views. It expects a web.Server's guard in front of it.
type Editor struct {
	http.Handler
	dir      string
	options  Options
	previews *previews
	jobs     jobs

	// mutex makes reading, changing and writing the edits one step.
	mutex sync.Mutex
	// folder is the latest listing, by which pictures are found. It is never changed.
	folder  *folder.Folder
	history history
}

// New returns the editor of a folder.
func New(dir string, options Options) *Editor {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	e := &Editor{dir: dir, options: options, previews: newPreviews(cacheBytes), jobs: jobs{latest: map[string]*job{}}}
	own, _ := fs.Sub(pages, "pages") // It is embedded.
	mux := http.NewServeMux()
	mux.Handle("GET /", web.Files(own))
	mux.Handle("GET /api/folder", e.withFolder(func(*http.Request, *folder.Folder) error { return nil }))
	mux.Handle("POST /api/edits", e.withFolder(e.edit))
	mux.Handle("POST /api/undo", e.withFolder(func(_ *http.Request, f *folder.Folder) error { return e.history.undo(f) }))
	mux.Handle("POST /api/redo", e.withFolder(func(_ *http.Request, f *folder.Folder) error { return e.history.redo(f) }))
	mux.Handle("GET /api/views", web.Limit(maxViewRequests, "requests for pictures", web.JSON(e.views)))
	mux.Handle("GET /api/model", web.Limit(maxDownloads, "downloads", http.HandlerFunc(e.download)))
	for kind, prepare := range e.tasks() {
		mux.Handle("POST /api/"+kind, e.startJob(kind, prepare))
		mux.Handle("GET /api/"+kind, web.JSON(func(*http.Request) (any, error) { return e.jobs.report(kind), nil }))
		mux.Handle("DELETE /api/"+kind, web.JSON(func(*http.Request) (any, error) { return e.jobs.cancel(kind), nil }))
	}
	e.Handler = mux
	return e
}

// Close stops any job, and waits for it.
func (e *Editor) Close() {
	for kind := range e.tasks() {
		e.jobs.cancel(kind)
	}
}

// withFolder answers with the folder as change leaves it.
func (e *Editor) withFolder(change func(*http.Request, *folder.Folder) error) web.JSON {
	return func(r *http.Request) (any, error) {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		notices := []string{}
		f, err := folder.Open(e.dir, func(text string) { notices = append(notices, e.shorten(text)) })
		if err != nil {
			return nil, errors.New(e.shorten(err.Error()))
		}
		e.history.follow(f.Edits)
		if err := change(r, f); err != nil {
			return nil, err
		}
		e.folder = f
		return e.describe(f, notices), nil
	}
}

// listing returns the latest listing, and makes the first.
func (e *Editor) listing() (f *folder.Folder, err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.folder == nil {
		e.folder, err = folder.Open(e.dir, nil)
	}
	return e.folder, err
}

func (e *Editor) name() string { return filepath.Base(e.dir) }

// shorten makes the paths in a message those within the folder, as the pages show them.
func (e *Editor) shorten(text string) string {
	return strings.ReplaceAll(text, e.dir+string(filepath.Separator), "")
}

func isClass(name string) bool { return infer.CheckClassName(name) == nil }

// list makes an empty list [] in JSON, not null.
func list[T any](items []T) []T { return append([]T{}, items...) }
