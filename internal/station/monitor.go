package station

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"turnsight/capture"
	"turnsight/internal/publish"
)

// stuckAfter is how long the loop may go without a report before /healthz fails.
const stuckAfter = 3 * reportEvery

// Status is the loop's last report, and the body of /healthz.
type Status struct {
	at          time.Time
	Ready       bool    `json:"ready"`
	Model       string  `json:"model"`
	Camera      string  `json:"camera"`
	CameraError string  `json:"camera_error,omitempty"`
	FPS         float64 `json:"fps"`
	Slow        bool    `json:"slow"`
	Drops       uint64  `json:"drops"`
	// Ended says that the station has stopped, as at the end of a file.
	Ended bool `json:"ended,omitempty"`
	publish.Delivery
}

// Monitor shows a daemon's stations to systemd, to probes and to Prometheus.
// Only their loops feed it, so a loop that hangs shows as hung.
type Monitor struct {
	registry *prometheus.Registry
	several  bool
	meters   []*meter // All are added before any station runs.
}

// NewMonitor returns a Monitor. With several, it tells the stations apart by name.
func NewMonitor(several bool) *Monitor {
	m := &Monitor{registry: prometheus.NewRegistry(), several: several}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// meter is one station's part of a Monitor.
type meter struct {
	station   string
	last      atomic.Pointer[Status]
	frames    prometheus.Histogram
	decisions *prometheus.CounterVec
	blind     prometheus.Counter
}

func (monitor *Monitor) add(station string) *meter {
	m := &meter{station: station}
	m.last.Store(&Status{at: time.Now(), Camera: string(capture.Starting)})
	monitor.meters = append(monitor.meters, m)
	registerer := prometheus.WrapRegistererWithPrefix("turnsight_", monitor.registry)
	if monitor.several {
		registerer = prometheus.WrapRegistererWith(prometheus.Labels{"station": station}, registerer)
	}
	add := promauto.With(registerer)
	m.frames = add.NewHistogram(prometheus.HistogramOpts{
		Name: "frame_seconds", Help: "Time from a frame's arrival until its messages are queued.",
		Buckets: prometheus.ExponentialBuckets(0.000125, 2, 13),
	})
	m.decisions = add.NewCounterVec(prometheus.CounterOpts{Name: "decisions_total", Help: "Decisions made."}, []string{"class", "verdict"})
	m.blind = add.NewCounter(prometheus.CounterOpts{Name: "blind_seconds_total", Help: "Time in camera gaps that have ended."})

	gauge := func(name, help string, read func(Status) float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return read(m.status()) })
	}
	counter := func(name, help string, read func(Status) uint64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read(m.status())) })
	}
	number := map[bool]float64{true: 1}
	gauge("ready", "1 while frames flow and a model is loaded.", func(s Status) float64 { return number[s.Ready] })
	gauge("broker_connected", "1 while the broker is connected.", func(s Status) float64 { return number[s.Connected] })
	gauge("outbox_depth", "Messages that await the broker.", func(s Status) float64 { return float64(s.OutboxDepth) })
	counter("outbox_dropped_total", "Messages lost to a full outbox.", func(s Status) uint64 { return s.OutboxDropped })
	counter("frames_dropped_total", "Frames captured and never processed.", func(s Status) uint64 { return s.Drops })
	counter("frames_unsent_total", "Frame messages that the broker missed.", func(s Status) uint64 { return s.FramesUnsent })
	counter("commands_refused_total", "Commands that were malformed or past a limit.", func(s Status) uint64 { return s.CommandsRefused })
	return m
}

func (m *meter) status() Status {
	s := *m.last.Load()
	s.Ready = s.Ready && !s.hung()
	return s
}

func (s *Status) hung() bool { return !s.Ended && time.Since(s.at) >= stuckAfter }

// report takes one station's status, and tells systemd of all. A restart would not bring a camera
// back, so the watchdog is fed without one. It would bring back a loop that hangs, so then it is not.
func (monitor *Monitor) report(from *meter, s Status) {
	from.last.Store(&s)
	var cameras []string
	state := daemon.SdNotifyStopping
	for _, m := range monitor.meters {
		last := m.last.Load()
		if last.hung() {
			return
		} else if !last.Ended {
			state = daemon.SdNotifyWatchdog
		}
		if monitor.several {
			cameras = append(cameras, m.station+" "+last.Camera)
		} else {
			cameras = append(cameras, "camera "+last.Camera)
		}
	}
	notify(state + "\nSTATUS=" + strings.Join(cameras, ", "))
}

// notify does nothing unless systemd listens. If it fails, systemd's own timeouts say so.
func notify(state string) { _, _ = daemon.SdNotify(false, state) }

// Handler serves /healthz and /metrics.
func (monitor *Monitor) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(monitor.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		body, code := monitor.health(r.URL.Query().Get("station"))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(body) // the probe has hung up
	})
	return mux
}

// health returns the named station's status, or else that of all.
func (monitor *Monitor) health(station string) (body any, code int) {
	codes := map[bool]int{true: http.StatusOK, false: http.StatusServiceUnavailable}
	all, ready := map[string]Status{}, true
	for _, m := range monitor.meters {
		now := m.status()
		if m.station == station || !monitor.several {
			return now, codes[now.Ready]
		}
		all[m.station], ready = now, ready && now.Ready
	}
	if station != "" {
		return map[string]string{"error": "no camera has that station name; /healthz lists them"}, http.StatusNotFound
	}
	return map[string]any{"ready": ready, "stations": all}, codes[ready]
}
