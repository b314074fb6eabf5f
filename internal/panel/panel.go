// Package panel is a station's web interface: its pages, and the HTTP API behind
// them that docs/web.md describes. It trusts package web to guard both.
package panel

import (
	"cmp"
	"embed"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"turnsight/internal/panel/history"
	"turnsight/internal/panel/live"
	"turnsight/internal/panel/teach"
	"turnsight/internal/panel/versions"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/track"
	"turnsight/internal/web"
)

// The most requests of each kind that are answered at once.
const (
	maxViewers = 16
	// maxHeavy is for those that hold a model or the whole history in memory.
	maxHeavy    = 4
	maxTriggers = 4
)

//go:embed pages
var pages embed.FS

// Options are a panel's settings.
type Options struct {
	// Dir holds the history and the versions.
	Dir string
	// Trial says that Dir is temporary, so that the next run will not find it.
	Trial bool
	// History is how many decisions are kept.
	History int
	// Teaching allows changes to the model and the regions.
	Teaching bool
	// Scale is that of infer.Options.
	Scale float64
}

// Panel serves one station. Its pages use relative URLs, so it may be mounted under any prefix that ends in a slash.
type Panel struct {
	http.Handler
	// Station is for the caller to run.
	Station *station.Station

	options   Options
	group     []*Panel // the daemon's panels, if it has several cameras
	feed      *live.Feed
	portraits history.Portraits
	history   *history.History
	recorder  *history.Recorder
	versions  *versions.Store
	teacher   *teach.Teacher

	mu     sync.Mutex
	counts counts
}

// counts are the decisions since some time.
type counts struct {
	Since    time.Time      `json:"since"`
	Classes  map[string]int `json:"classes"`
	Verdicts map[string]int `json:"verdicts"`
}

// Open makes a station and its panel. Close it once the station has stopped.
func Open(options Options, parts station.Options) (p *Panel, err error) {
	p = &Panel{options: options, feed: live.NewFeed(), portraits: history.Portraits{Hold: cmp.Or(parts.Hold, track.DefaultHold)}}
	if p.history, err = history.Open(options.Dir+"/history", options.History); err != nil {
		return nil, err
	}
	if p.versions, err = versions.Open(options.Dir+"/versions", versions.DefaultBytes); err != nil {
		return nil, err
	}
	parts.Observer, p.recorder = (*observer)(p), history.NewRecorder(p.history, parts.Log)
	p.Station = station.New(parts)
	p.teacher = teach.New(teach.Options{Station: p.Station, Owner: parts.Library.Owner, History: p.history, Versions: p.versions, Scale: options.Scale, Log: parts.Log})
	p.teacher.Loaded(parts.Library.Models())
	p.resetCounts()
	p.Handler = p.routes()
	return p, nil
}

// Taught reports whether any version was made from the page.
func (p *Panel) Taught() bool {
	return p.versions.Latest(func(v versions.Version) bool { return v.By != "" }).Number > 0
}

// Close saves the history.
func (p *Panel) Close() {
	if lesson := p.teacher.Lesson(); lesson != nil {
		lesson.Discard()
	}
	p.recorder.Close()
}

func (p *Panel) routes() http.Handler {
	mux := http.NewServeMux()
	own, _ := fs.Sub(pages, "pages") // It is embedded.
	mux.Handle("GET /", web.Files(own))
	mux.Handle("GET /api/", web.JSON(func(r *http.Request) (any, error) {
		return nil, web.Errorf(http.StatusNotFound, "the API has no %.80q", r.URL.Path)
	}))
	heavy := func(next http.Handler) http.Handler { return web.Limit(maxHeavy, "requests of this kind", next) }

	mux.Handle("GET /api/status", web.JSON(p.status))
	mux.Handle("GET /api/live", web.Limit(maxViewers, "viewers", web.JSON(p.picture)))
	mux.Handle("POST /api/trigger", web.Limit(maxTriggers, "triggers", web.JSON(p.trigger)))
	mux.Handle("PUT /api/program", web.JSON(p.switchProgram))
	mux.Handle("PUT /api/regions", p.teaching(p.setRegions))
	mux.Handle("DELETE /api/counts", web.JSON(func(*http.Request) (any, error) { p.resetCounts(); return nil, nil }))

	mux.Handle("GET /api/history", web.JSON(p.listDecisions))
	mux.Handle("GET /api/history.csv", heavy(http.HandlerFunc(p.exportDecisions)))
	mux.Handle("GET /api/history/{id}", heavy(web.JSON(p.explain)))
	mux.Handle("GET /api/history/{id}/{picture}", jpeg(p.decisionPicture))

	mux.Handle("POST /api/lesson", p.teaching(p.beginLesson))
	mux.Handle("GET /api/lesson", web.JSON(p.lesson))
	mux.Handle("GET /api/lesson/views/{number}", jpeg(p.lessonPicture))
	mux.Handle("DELETE /api/lesson/views/{number}", p.inLesson(func(l *teach.Lesson, r *http.Request) { l.Drop(number(r.PathValue("number"))) }))
	mux.Handle("POST /api/lesson/resume", p.inLesson(func(l *teach.Lesson, _ *http.Request) { l.Resume() }))
	mux.Handle("DELETE /api/lesson", p.inLesson(func(l *teach.Lesson, _ *http.Request) { l.Discard() }))
	mux.Handle("POST /api/lesson/save", heavy(p.teaching(p.saveLesson)))

	mux.Handle("GET /api/classes", heavy(web.JSON(p.listClasses)))
	mux.Handle("GET /api/versions", web.JSON(p.listVersions))
	mux.Handle("GET /api/versions/{number}", heavy(http.HandlerFunc(p.download)))
	mux.Handle("POST /api/drafts", heavy(p.teaching(p.draft)))
	mux.Handle("POST /api/drafts/{id}/apply", p.teaching(func(r *http.Request) (any, error) { return p.teacher.Apply(r.PathValue("id"), who(r)) }))
	return mux
}

// observer is the panel as the frame loop sees it.
type observer Panel

func (o *observer) Saw(sight *station.Sight) {
	o.feed.Offer(sight)
	o.teacher.Offer(sight)
	if o.options.History > 0 {
		o.portraits.Take(sight)
	}
}

func (o *observer) Decided(d publish.Decision, sight *station.Sight) {
	if o.options.History > 0 {
		object, scene := o.portraits.Of(&d, sight)
		o.recorder.Record(&d, object, scene)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if d.Part != nil {
		o.counts.Classes[d.Name()]++
	}
	if d.Verdict != "" {
		o.counts.Verdicts[string(d.Verdict)]++
	}
}

func (o *observer) Loaded(models station.Models) { o.teacher.Loaded(models) }

func (p *Panel) resetCounts() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts = counts{time.Now().UTC(), map[string]int{}, map[string]int{}}
}
