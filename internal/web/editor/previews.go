package editor

import (
	"context"
	"errors"
	"net/http"
	"os"
	"runtime"
	"sync"

	"turnsight/internal/web"
	"turnsight/learn"
	"turnsight/learn/folder"
)

const (
	// cacheBytes holds about 10,000 previews.
	cacheBytes = 64 << 20
	// maxDecoders bounds memory, as the largest photo takes 500 MB to decode.
	maxDecoders = 3
)

func (e *Editor) views(r *http.Request) (any, error) {
	f, err := e.listing()
	if err != nil {
		return nil, err
	}
	// Only what was listed is served, so a name leads nowhere else.
	name := r.URL.Query().Get("file")
	o, path := f.Locate(name)
	if o == nil {
		return nil, web.Errorf(http.StatusNotFound, "%.200q is no picture, video or mesh of the folder", name)
	}
	views, err := e.previews.of(r.Context(), o, path, r.URL.Query().Has("cover") && kindOf(path) != "stills")
	if err != nil {
		return nil, errors.New(e.shorten(err.Error()))
	}
	return map[string]any{"views": list(views)}, nil
}

// version changes when a file does.
type version struct{ bytes, modified int64 }

func versionOf(path string) version {
	info, err := os.Stat(path)
	if err != nil {
		return version{} // Reading it will say why.
	}
	return version{info.Size(), info.ModTime().UnixNano()}
}

type previewKey struct {
	path string
	version
	coverOnly bool
}

// previews makes files' previews, and keeps those lately used in two generations. When the newer is full, the older goes.
type previews struct {
	decoders chan struct{}
	limit    int

	mutex        sync.Mutex
	newer, older map[previewKey][]learn.Preview
	newerBytes   int
}

func newPreviews(limitBytes int) *previews {
	return &previews{decoders: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxDecoders)), limit: limitBytes, newer: map[previewKey][]learn.Preview{}}
}

func (p *previews) of(ctx context.Context, o *folder.Object, path string, coverOnly bool) ([]learn.Preview, error) {
	key := previewKey{path, versionOf(path), coverOnly}
	p.mutex.Lock()
	views, found := p.newer[key]
	if !found {
		views, found = p.older[key]
	}
	p.mutex.Unlock()
	if !found {
		select {
		case p.decoders <- struct{}{}:
			defer func() { <-p.decoders }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		var err error
		if views, err = learn.Previews(ctx, o, path, coverOnly); err != nil {
			return nil, err
		}
	}
	p.keep(key, views)
	return views, nil
}

func (p *previews) keep(key previewKey, views []learn.Preview) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, kept := p.newer[key]; kept {
		return
	}
	size := len(key.path)
	for _, view := range views {
		size += cap(view.JPEG) + cap(view.Mask)
	}
	if p.newerBytes+size > p.limit/2 {
		p.older, p.newer, p.newerBytes = p.newer, map[previewKey][]learn.Preview{}, 0
	}
	p.newer[key], p.newerBytes = views, p.newerBytes+size
}
