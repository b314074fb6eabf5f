// Package station is the daemon's loop: frames and commands in, decisions and
// health out. One goroutine owns all of its state.
package station

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/calibration"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

// pulse is the longest that the loop waits for a frame, and so the longest that
// a command or a timeout waits while none come.
const pulse = 50 * time.Millisecond

// Recogniser finds a frame's objects, with the plain backdrop's finder or without, and says what each is.
type Recogniser interface {
	Find(f frame.Frame, plain infer.Finder) []frame.Region
	Recognise(frame.Frame, []frame.Region) []infer.Sighting
}

// Options are a station's parts and settings. The caller closes the parts.
type Options struct {
	Source    capture.Source
	Finder    infer.Finder
	Library   *Library
	Publisher *publish.Publisher
	// Reload asks for the model files to be read again.
	Reload <-chan os.Signal
	// ModelKey signs the models that cmd/model takes. If it is nil, none is.
	ModelKey ed25519.PublicKey
	// Calibration, if set, adds millimetres to decisions.
	Calibration *calibration.Calibration
	// Hold is how long an object may be hidden and remain the same object. Zero takes the default for the kind of model.
	Hold time.Duration
	// CameraDelay is the longest time from the start of an exposure to its frame's time stamp.
	CameraDelay time.Duration
	// TriggerTimeout is how long after that a trigger may wait for a verdict.
	TriggerTimeout time.Duration
	// MinFPS is the frame rate below which health says slow.
	MinFPS float64
	// Monitor is shared by a daemon's stations. If it is nil, the station has its own.
	Monitor *Monitor
	// Observer may be nil.
	Observer Observer
	Log      *slog.Logger
}

// Station turns one source into decisions.
type Station struct {
	Options
	// Publisher is that of the options, with the observer behind it.
	Publisher *outlet
	models    Models
	drawn     map[string]drawing
	program   Program // the running one, in this picture's pixels
	model     Model
	tracker   *track.Tracker
	inspector inspector
	camera    cameraWatch
	librarian librarian
	meter     *meter

	firstSize frame.Box   // of the picture in which regions and lines were measured
	frame     frame.Frame // the latest, without pixels
	arrived   time.Time   // when it reached the station
	objects   []publish.Tracked
	standing  int // the tracker's, when its traces were last stored
	advised   map[string]bool
	sight     Sight

	// For other goroutines.
	setup    atomic.Pointer[Setup]
	requests chan func()
	stopped  chan struct{}
}

// New returns a station that is ready to Run.
func New(options Options) *Station {
	if options.Monitor == nil {
		options.Monitor = NewMonitor(false)
	}
	s := &Station{
		Options: options, models: options.Library.Models(), tracker: track.New(track.Options{}),
		inspector: inspector{delay: options.CameraDelay, timeout: options.TriggerTimeout},
		meter:     options.Monitor.add(options.Publisher.Station()), advised: map[string]bool{}, drawn: options.Library.record.Drawn,
		Publisher: &outlet{Publisher: options.Publisher, observer: options.Observer, waiting: map[string]chan<- publish.Decision{}},
		requests:  make(chan func()), stopped: make(chan struct{}),
	}
	s.use(options.Library.Chosen())
	s.recall()
	return s
}

// Run works until ctx or the source ends, and then decides whatever is open.
func (s *Station) Run(ctx context.Context) (err error) {
	s.librarian.start()
	defer func() { s.stop(err) }()
	s.camera.started = time.Now()
	for ctx.Err() == nil {
		if err := s.runPulse(ctx); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// runPulse handles the frames of one pulse. They share its timer, so that a frame costs none.
func (s *Station) runPulse(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pulse)
	defer cancel()
	for ctx.Err() == nil {
		f, err := s.Source.Next(ctx)
		if err != nil && ctx.Err() == nil {
			return err
		}
		s.obey()
		if err == nil {
			s.receive(f)
			s.step(f)
		}
		s.watch(time.Now())
	}
	return nil
}

// step turns one frame into the decisions that it completes.
func (s *Station) step(f frame.Frame) {
	regions := s.model.Find(f, s.Finder)
	sightings := s.model.Recognise(f, regions)
	decisions := s.tracker.Update(f, sightings)
	s.show(f, regions)
	if s.inspector.waiting() {
		s.sendVerdicts(s.inspector.see(s.capture(f), s.camera.backlog.date(f), s.tracker.Objects(), s.program))
	}
	s.sendDecisions(decisions)
	s.sendFrame()
	s.unshow()
}

// stop leaves no object undecided and no command unanswered.
func (s *Station) stop(cause error) {
	s.reportEnd(cause)
	s.obey()
	close(s.stopped)
	s.librarian.finish()
	s.sendVerdicts(s.inspector.abandon(reasonCameraDown))
	s.sendDecisions(s.tracker.Flush())
	s.remember(true)
	s.endGap(time.Now())
}
