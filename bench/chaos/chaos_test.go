//go:build opencv

package chaos

import (
	"flag"
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
)

// The defaults make a short test. The Makefile gives the full run.
var (
	partCount = flag.Int("parts", 40, "how many parts pass")
	fps       = flag.Int("fps", 30, "the camera's frames a second; a part comes about every fourth frame")
	faults    = flag.Int("faults", 1, "how many faults to cause, taking the kinds in turn")
	gapLimit  = flag.Float64("gap-limit", 1, "the largest share of the parts that may lie in gaps; one restart can cover all of a short run")
	seed      = flag.Uint64("seed", 1, "chooses the parts and the moments of the faults")
)

const (
	// In pixels. The spacing is no multiple of the speed, so that neighbours are never filmed in the same place.
	speed, spacing = 16, 71
	// The belt is a loop, so that each picture is encoded once and the camera leaves the cores to the station.
	loopParts  = 10 * speed
	loopFrames = 10 * spacing
	// longestDelay is how late a frame may be dated on an overloaded machine.
	longestDelay = 3 * time.Second
)

func loopedBelt(rig synth.Rig, parts []synth.Solid) *synth.Belt {
	belt := rig.Belt(parts, synth.BeltOptions{Count: *partCount, Speed: speed, Spacing: spacing, Seed: *seed})
	for n := range belt.Passes {
		pass, same := &belt.Passes[n], belt.Passes[n%loopParts]
		pass.Part, pass.Name, pass.Turn, pass.Y = same.Part, same.Name, same.Turn, same.Y
	}
	return belt
}

// pictures returns the JPEG at each position of the belt.
func pictures(belt *synth.Belt) [][]byte {
	all := make([][]byte, belt.Len)
	for i := range all {
		if full := i-loopFrames > belt.Passes[0].Last && i < belt.Passes[len(belt.Passes)-1].First; full {
			all[i] = all[i-loopFrames]
		} else {
			all[i] = testline.JPEG(belt.Frame(i))
		}
	}
	return all
}

// conveyor moves a belt one step for each frame, unless it is stopped.
type conveyor struct {
	pictures  [][]byte
	mu        sync.Mutex
	running   bool
	position  int
	positions []int // of each frame
}

func (c *conveyor) film(int) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running {
		c.position++
	}
	c.positions = append(c.positions, c.position)
	return c.pictures[min(c.position, len(c.pictures)-1)]
}

func (c *conveyor) run(running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = running
}

func (c *conveyor) await(position int) {
	for reached := false; !reached; time.Sleep(5 * time.Millisecond) {
		c.mu.Lock()
		reached = c.position >= position
		c.mu.Unlock()
	}
}

func TestChaos(t *testing.T) {
	rig := narrowRig()
	parts := synth.Parts(4)
	model := testline.Teach(t, rig, parts[1:], 12)
	truth := Truth{Belt: loopedBelt(rig, parts), Stranger: parts[0].Name, LongestDelay: longestDelay}
	belt := &conveyor{pictures: pictures(truth.Belt)}
	camera := testline.NewCamera(t, time.Second/time.Duration(*fps), belt.film)
	broker := testkit.Mosquitto(t, "persistence true")
	decisions := testkit.Subscribe(t, broker.URL, testline.Topic(publish.TopicDecision))
	gaps := testkit.Subscribe(t, broker.URL, testline.Topic(publish.TopicGap))
	station := testline.Run(t, model, camera.URL, broker.URL, "--camera-delay", "50ms")

	dice := rand.New(rand.NewPCG(*seed, 0))
	outage := func() { time.Sleep(time.Duration((0.2 + 1.3*dice.Float64()) * float64(time.Second))) }
	stream := func(fault testline.Fault) {
		camera.Fail(fault)
		outage()
		camera.Fail(testline.Working)
	}
	kinds := []func(){
		func() {
			broker.Kill()
			camera.Fail(testline.Cut)
			outage()
			camera.Fail(testline.Working)
			station.Restart()
			broker.Restart()
		},
		func() { broker.Kill(); outage(); broker.Restart() },
		func() { station.Restart() },
		func() { stream(testline.Cut) },
		func() { broker.Kill(); outage(); station.Restart(); broker.Restart() },
		func() { stream(testline.Hung) },
		// As a PLC would, stop the belt for a blind station: the same parts are in view before and after.
		func() { station.Kill(); belt.run(false); station.Restart(); outage(); belt.run(true) },
		func() {
			camera.Fail(testline.Cut)
			belt.run(false)
			stream(testline.Cut)
			station.AwaitReady(true)
			belt.run(true)
		},
	}
	began := time.Now()
	belt.run(true)
	for i := range *faults {
		belt.await(int((float64(i) + 0.25 + 0.25*dice.Float64()) / float64(*faults) * float64(truth.Belt.Len)))
		kinds[i%len(kinds)]()
	}
	belt.await(truth.Belt.Len)
	station.AwaitReady(true)
	station.Signal(syscall.SIGTERM).Ends(0)
	took := time.Since(began)

	filmed := camera.Filmed()
	belt.mu.Lock()
	for i, at := range filmed {
		truth.Shots = append(truth.Shots, Shot{at, belt.positions[i]})
	}
	belt.mu.Unlock()
	published := received[publish.Gap](t, gaps, publish.TopicGap)
	audit := truth.Audit(received[publish.Decision](t, decisions, publish.TopicDecision), published)

	share := float64(audit.InGaps) / float64(*partCount)
	t.Logf("%d parts and %d faults in %.0f s", *partCount, *faults, took.Seconds())
	t.Logf("decided: %d (%d late; %d messages delivered again; %d decided again and marked after_gap)", audit.Decided, audit.Late, audit.Redelivered, audit.Marked)
	t.Logf("not decided, and in a gap: %d", audit.Missed)
	t.Logf("in view during one of the %d gaps, decided or not: %d (%.1f%%)", len(published), audit.InGaps, 100*share)
	if share > *gapLimit || audit.Decided == 0 {
		t.Errorf("the gaps cover more than %.0f%% of the parts, or none was decided", 100**gapLimit)
	}
	for _, fault := range audit.Faults {
		t.Error(fault)
	}
}

// received returns all that the broker has for s. A message of its own marks the end of the queue.
func received[T any](t *testing.T, s *testkit.Subscriber, topic string) []T {
	const end = "end"
	s.WaitSubscribed()
	s.Publish(testline.Topic(topic), end, false)
	s.WaitFor(testline.Topic(topic), func(m testkit.Message) bool { return string(m.Payload) == end })
	messages := s.Messages("")
	return testline.Decode[T](t, messages[:len(messages)-1])
}
