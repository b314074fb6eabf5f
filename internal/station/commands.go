package station

import (
	"errors"

	"turnsight/internal/publish"
	"turnsight/internal/signing"
)

// jobQueue bounds the models that are held in memory while they wait.
const jobQueue = 8

var errBusy = errors.New("the station is busy with earlier commands; send this one again")

// librarian does the library's slow work, in order, beside the loop. A job
// returns what the loop must then do, so the loop's state has one writer.
type librarian struct {
	jobs    chan func() (then func())
	results chan func()
}

func (l *librarian) start() {
	l.jobs, l.results = make(chan func() func(), jobQueue), make(chan func())
	go func() {
		defer close(l.results)
		for job := range l.jobs {
			l.results <- job()
		}
	}()
}

func (l *librarian) busy() bool { return len(l.jobs) == cap(l.jobs) }

func (l *librarian) finish() {
	close(l.jobs)
	for then := range l.results {
		then()
	}
}

// obey carries out what has come in, and never waits.
func (s *Station) obey() {
	commands := s.Publisher.Commands()
	for range len(commands) {
		switch c := <-commands; {
		case c.Topic == publish.TopicTrigger:
			s.sendVerdicts(s.inspector.trigger(c))
		case s.librarian.busy():
			s.Publisher.Reply(c, errBusy)
		case c.Topic == publish.TopicProgram:
			s.changeProgram(c.Program, func(err error) { s.Publisher.Reply(c, err) })
		case c.Topic == publish.TopicModel:
			s.changeModels(s.observed(func() error { return s.install(c.Payload) }), func(err error) { s.Publisher.Reply(c, err) })
		}
	}
	if len(s.Reload) > 0 && !s.librarian.busy() {
		<-s.Reload
		s.changeModels(s.observed(s.Library.reload), func(error) {})
	}
	select {
	case then := <-s.librarian.results:
		then()
	case request := <-s.requests:
		request()
	default:
	}
	// A trigger must not be judged while nothing is known.
	if s.untaught() {
		s.sendVerdicts(s.inspector.abandon(reasonNoModel))
	}
}

// observed returns a change of models that the observer hears of.
func (s *Station) observed(change func() error) func() error {
	return func() error {
		err := change()
		if err == nil && s.Observer != nil {
			s.Observer.Loaded(s.Library.Models())
		}
		return err
	}
}

// changeProgram switches at once, for the trigger that may be next in the queue,
// and replies when the choice would survive a restart.
func (s *Station) changeProgram(name string, done func(error)) {
	if err := s.switchTo(name); err != nil {
		done(err)
		return
	}
	s.librarian.jobs <- func() func() {
		if err := s.Library.choose(name); err != nil {
			s.Log.Error("the program is running, and will be forgotten at a restart", "error", err)
		}
		return func() { done(nil) }
	}
}

// changeModels runs change beside the loop, and takes up the models between two frames.
func (s *Station) changeModels(change func() error, done func(error)) {
	s.librarian.jobs <- func() func() {
		err := change()
		models := s.Library.Models()
		return func() {
			if err != nil {
				s.Log.Error("the running model is kept", "error", err)
			} else {
				s.Log.Info("models loaded")
			}
			s.models = models
			s.use(s.program.Name)
			done(err)
		}
	}
}

func (s *Station) install(payload []byte) error {
	if s.ModelKey == nil {
		return errors.New("the station takes no models; start it with --model-key and a public key from `pack keygen`")
	}
	order, blob, err := signing.Open(s.ModelKey, payload)
	if err != nil {
		return err
	}
	return s.Library.install(order, blob)
}
