package station

import (
	"cmp"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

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
	publish.Delivery
}

// monitor shows the loop to systemd, to probes and to Prometheus. Only the loop
// feeds it, so a loop that hangs shows as hung.
type monitor struct {
	last      atomic.Pointer[Status]
	registry  *prometheus.Registry
	frames    prometheus.Histogram
	decisions *prometheus.CounterVec
	blind     prometheus.Counter
}

func newMonitor() *monitor {
	m := &monitor{registry: prometheus.NewRegistry()}
	m.last.Store(&Status{})
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("turnsight_", m.registry))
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

func (m *monitor) report(s Status) {
	m.last.Store(&s)
	// A restart would not bring a camera back, so the watchdog is fed without one.
	m.notify(daemon.SdNotifyWatchdog + "\nSTATUS=camera " + cmp.Or(s.Camera, "starting"))
}

func (m *monitor) status() Status {
	s := *m.last.Load()
	s.Ready = s.Ready && time.Since(s.at) < stuckAfter
	return s
}

// notify does nothing unless systemd listens. If it fails, systemd's own timeouts say so.
func (*monitor) notify(state string) { _, _ = daemon.SdNotify(false, state) }

// Handler serves /healthz and /metrics.
func (s *Station) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.monitor.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		now := s.monitor.status()
		w.Header().Set("Content-Type", "application/json")
		if !now.Ready {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(w).Encode(now) // the probe has hung up
	})
	return mux
}
