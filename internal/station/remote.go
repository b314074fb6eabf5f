package station

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
)

// The methods here are for other goroutines. Those that change something wait for the loop to do it.

// maxRegions is more than anyone draws.
const maxRegions = 32

var errStopped = errors.New("the station is stopping")

// Setup is what the station is set to do.
type Setup struct {
	// Program's regions and line are in the pixels of Picture, which is empty before the first frame.
	Program
	Picture frame.Box
	// Drawn says that the regions are from SetRegions, and not from the settings.
	Drawn bool
	// Owner is the key of the running model in Models.
	Owner   string
	Hash    string
	Classes []string
	// InClutter is that of the running Model.
	InClutter bool
}

// Setup returns what is running now.
func (s *Station) Setup() Setup { return *s.setup.Load() }

// Status returns the loop's last report.
func (s *Station) Status() Status { return s.meter.status() }

// Programs lists the programs that can be switched to.
func (l *Library) Programs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.programs)), func(name string) bool { return name == "" && !l.shares() })
}

// ask has the loop run begin, and waits for its answer. A stopping loop answers whatever it has begun.
func ask[T any](s *Station, begin func(answer chan<- T)) (result T, err error) {
	answer := make(chan T, 1)
	select {
	case s.requests <- func() { begin(answer) }:
		return <-answer, nil
	case <-s.stopped:
		return result, errStopped
	}
}

// change is ask for work that needs the librarian.
func (s *Station) change(begin func(done func(error))) error {
	failure, err := ask(s, func(answer chan<- error) {
		if s.librarian.busy() {
			answer <- errBusy
		} else {
			begin(func(err error) { answer <- err })
		}
	})
	return errors.Join(failure, err)
}

// Trigger is cmd/trigger, and its decision is published as any other. The copy that it returns has no Part.
func (s *Station) Trigger(expect []string) (publish.Decision, error) {
	request := "page-" + rand.Text()[:8]
	c := publish.Command{Topic: publish.TopicTrigger, Payload: []byte(request), Request: request, Expect: expect, Arrived: time.Now()}
	return ask(s, func(answer chan<- publish.Decision) {
		s.Publisher.waiting[request] = answer
		s.sendVerdicts(s.inspector.trigger(c))
	})
}

// Switch is cmd/program.
func (s *Station) Switch(program string) error {
	if !slices.Contains(s.Library.Programs(), program) {
		return s.Library.unknownProgram(program)
	}
	return s.change(func(done func(error)) { s.changeProgram(program, done) })
}

// SetRegions replaces a program's regions until its settings have others. They are
// in the pixels of the present picture. Nil goes back to those of the settings.
func (s *Station) SetRegions(program string, regions []frame.Box) error {
	picture := s.Setup().Picture
	if _, ok := s.Library.programs[program]; !ok {
		return s.Library.unknownProgram(program)
	} else if picture.Area() == 0 {
		return errors.New("there is no picture yet to draw regions on; check the camera")
	} else if len(regions) > maxRegions {
		return fmt.Errorf("%d regions are too many; the limit is %d", len(regions), maxRegions)
	}
	for _, b := range regions {
		if b.W < 1 || b.H < 1 || b.Intersect(picture) != b {
			return fmt.Errorf("the region %d,%d,%d,%d is empty or reaches outside the %dx%d picture", b.X, b.Y, b.W, b.H, picture.W, picture.H)
		}
	}
	return s.change(func(done func(error)) {
		s.librarian.jobs <- func() func() {
			err := s.Library.draw(program, regions, picture)
			drawn := s.Library.record.Drawn
			return func() {
				s.drawn = drawn
				s.inspector.restart()
				s.use(s.program.Name)
				done(err)
			}
		}
	})
}

// Teach makes blob the model of owner, a key of Models, unless the model there
// no longer has the hash after. It returns the new model once that is running.
func (s *Station) Teach(owner, after string, blob []byte) (model Model, err error) {
	err = s.change(func(done func(error)) {
		s.changeModels(func() (err error) {
			model, err = s.Library.teach(owner, after, blob)
			return err
		}, done)
	})
	return model, err
}
