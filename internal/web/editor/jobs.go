package editor

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"turnsight/internal/web"
	"turnsight/learn"
	"turnsight/learn/folder"
)

// maxNotices is more than anyone reads, where each of thousands of pictures may have one.
const maxNotices = 200

// task reads a request, and returns the work that it asks for.
type task func(*http.Request, *folder.Folder) (work, error)

type work func(context.Context, learn.Options) (result any, err error)

// job is how far the latest work of one kind has come.
type job struct {
	Phase string `json:"phase"`
	// State is that of the folder at the start.
	State   string   `json:"state"`
	Stage   string   `json:"stage"`
	Done    int      `json:"done"`
	Total   int      `json:"total"`
	Notices []string `json:"notices"`
	Error   string   `json:"error"`
	// File is the one that Error is about, if any.
	File   string `json:"file"`
	Result any    `json:"result"`
}

// jobs runs one job at a time, as each takes every core.
type jobs struct {
	mutex  sync.Mutex
	latest map[string]*job
	// running is the kind of the job that stop cancels and waits for, or "".
	running string
	stop    func()
}

func (e *Editor) startJob(kind string, prepare task) web.JSON {
	return func(r *http.Request) (any, error) {
		f, err := folder.Open(e.dir, nil)
		if err != nil {
			return nil, err
		}
		do, err := prepare(r, f)
		if err == nil {
			err = e.start(kind, f, do)
		}
		return e.jobs.report(kind), err
	}
}

func (e *Editor) start(kind string, f *folder.Folder, do work) error {
	js, options, j := &e.jobs, e.options.Learning, &job{Phase: "running", State: stateOf(f)}
	js.mutex.Lock()
	defer js.mutex.Unlock()
	if js.running != "" {
		return web.Errorf(http.StatusConflict, "the %s page is still at work; wait for it, or stop it there", strings.ToUpper(js.running[:1])+js.running[1:])
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	js.latest[kind], js.running, js.stop = j, kind, func() { cancel(); <-ended }

	options.Progress = func(stage string, done, total int) {
		js.mutex.Lock()
		defer js.mutex.Unlock()
		j.Stage, j.Done, j.Total = stage, done, total
	}
	options.Notice = func(text string) {
		js.mutex.Lock()
		defer js.mutex.Unlock()
		if len(j.Notices) < maxNotices {
			j.Notices = append(j.Notices, e.shorten(text))
		} else {
			j.Notices[maxNotices-1] = "and more, which the command line lists"
		}
	}
	go func() {
		defer close(ended)
		defer cancel()
		result, err := do(ctx, options)
		js.mutex.Lock()
		defer js.mutex.Unlock()
		switch js.running = ""; {
		case err == nil:
			j.Phase, j.Result = "done", result
		case ctx.Err() != nil:
			delete(js.latest, kind)
		default:
			j.Phase, j.Error, j.File = "failed", e.shorten(err.Error()), fileIn(err.Error(), f)
		}
	}()
	return nil
}

// fileIn returns the name of the file that a message is about, which it starts with, or "".
func fileIn(message string, f *folder.Folder) string {
	for _, o := range f.Objects {
		for _, path := range o.Files {
			if strings.HasPrefix(message, path+":") {
				return o.NameOf(path)
			}
		}
	}
	return ""
}

func (js *jobs) report(kind string) job {
	js.mutex.Lock()
	defer js.mutex.Unlock()
	report := job{Phase: "none"}
	if j := js.latest[kind]; j != nil {
		report = *j
	}
	report.Notices = list(report.Notices)
	return report
}

// cancel stops the job of a kind, if that is running, and reports on it once it has ended.
func (js *jobs) cancel(kind string) job {
	js.mutex.Lock()
	running, stop := js.running == kind, js.stop
	js.mutex.Unlock()
	if running {
		stop()
	}
	return js.report(kind)
}
