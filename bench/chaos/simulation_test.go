package chaos

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/track"
	"turnsight/segment"
)

var (
	runs     = flag.Int("runs", 100, "how many simulated runs of each belt, with two faults each")
	firstRun = flag.Int("first-run", 0, "the seed of the first simulated run")
)

// longestBacklog is the stall after which a source discards what was held up.
const longestBacklog = 1500 * time.Millisecond

// TestSimulatedFaults puts the tracker through the faults of TestChaos on a
// simulated clock, so that a run takes milliseconds and its seed repeats it.
func TestSimulatedFaults(t *testing.T) {
	mixed := synth.Parts(4)
	for name, belt := range map[string]struct {
		parts   []synth.Solid
		options synth.BeltOptions
	}{
		"crowded":  {mixed, synth.BeltOptions{Speed: 16, Spacing: 71, Count: 60}},
		"sparse":   {mixed, synth.BeltOptions{Speed: 9, Spacing: 150, Count: 16}},
		"fast":     {mixed, synth.BeltOptions{Speed: 24, Spacing: 110, Count: 48}},
		"one kind": {mixed[1:2], synth.BeltOptions{Speed: 12, Spacing: 125, Count: 24}},
	} {
		t.Run(name, func(t *testing.T) {
			options := belt.options
			film := newFilm(belt.parts, options)
			decided, failed := 0, 0
			for seed := *firstRun; seed < *firstRun+*runs; seed++ {
				l := newLine(film, uint64(seed))
				audit := l.run()
				if decided += audit.Decided; len(audit.Faults) > 0 {
					if failed++; failed <= 8 {
						t.Errorf("run %d (%s): %s", seed, strings.Join(l.story, ", "), strings.Join(audit.Faults, "; "))
					}
				}
			}
			t.Logf("%d of %d runs failed; %d of %d parts decided", failed, *runs, decided, *runs*options.Count)
			if 2*decided < *runs*options.Count {
				t.Error("the gaps hide most of the parts")
			}
		})
	}
}

// film is a belt with its masks found once.
type film struct {
	Truth
	pictures []frame.Frame
	seen     [][]sighted
}

// sighted is a sighting with no answer yet, the part that it shows and the share of it in view.
type sighted struct {
	infer.Sighting
	part  int
	share float64
}

func newFilm(parts []synth.Solid, options synth.BeltOptions) *film {
	finder := segment.NewFinder()
	m := &film{Truth: Truth{Belt: narrowRig().Belt(parts, options), Stranger: synth.Part(0).Name}}
	for f := range m.Belt.Frames() {
		var seen []sighted
		for _, r := range finder.Find(f) {
			s := sighted{Sighting: infer.Sighting{Box: r.Box, Centre: r.Centre, Area: r.Area, Edges: r.Edges, Cut: r.Cut}}
			for _, run := range r.Runs {
				for i, level := range f.Row(int(run.Y))[run.X0*frame.Channels : run.X1*frame.Channels] {
					s.Colour[i%frame.Channels] += float32(level) / float32(r.Area)
				}
			}
			for n, pass := range m.Belt.Passes {
				if pass.First <= f.Index && f.Index <= pass.Last {
					if whole := m.Belt.Sprite(n, f.Index).Region(); whole.Box.Contains(r.Centre) {
						s.part, s.share = n, float64(r.Area)/float64(whole.Area)
					}
				}
			}
			seen = append(seen, s)
		}
		m.pictures, m.seen = append(m.pictures, f.Clone()), append(m.seen, seen)
	}
	return m
}

// line is one run: a belt, its camera, and as much of a station as bears on the tracker.
type line struct {
	*film
	dice    *rand.Rand
	period  time.Duration
	answers []infer.Answer // of each part
	options track.Options
	story   []string

	now      time.Time
	position int
	stopped  bool

	tracker           *track.Tracker
	boot              int
	last              time.Time         // the date of the last frame processed
	received, skipped int               // frames up to that one, and since
	filmed            map[int]time.Time // the true time of each, so that the audit can tell twins apart
	blindSince        time.Time
	standing          int
	note, saved       []byte // the tracker's memory, which takes a frame to reach the disk
	unsaved           bool

	decisions []publish.Decision
	gaps      []publish.Gap
}

func newLine(m *film, seed uint64) *line {
	l := &line{film: m, dice: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1000, 0), filmed: map[int]time.Time{}}
	if seed%4 == 3 {
		l.options.Line = track.Line{Axis: 'x', At: 400}
	}
	l.tracker = track.New(l.options)
	l.period, l.Shots = time.Second/time.Duration([]int{30, 60, 180}[seed%3]), l.Shots[:0]
	for _, pass := range m.Belt.Passes {
		answer := infer.Answer{Nearest: pass.Name, Confidence: 1, Novelty: 0.4}
		if pass.Name == m.Stranger {
			answer = infer.Answer{Nearest: "nut", Confidence: 0.9, Novelty: 1.5 + 3*l.dice.Float64()}
		} else if l.dice.IntN(8) == 0 {
			answer.Novelty = 0.9 // named, but never sure
		}
		l.answers = append(l.answers, answer)
	}
	return l
}

func (l *line) run() Audit {
	faults := []struct {
		name  string
		cause func()
	}{
		{"kill", func() { l.kill(); l.lose(); l.backlog() }},
		{"cut", func() { l.cut(); l.lose(); l.backlog() }},
		{"hang", l.lose},
		{"hang with a frame held back", func() { held := l.shoot(); l.lose(); l.process(held) }},
		{"stall", func() { l.burst(min(l.outage(), int(longestBacklog/l.period))) }},
		{"kill and stop", func() {
			l.kill()
			l.stop()
			l.lose()
			l.backlog()
			l.play(l.outage())
			l.stopped = false
		}},
		{"cut and stop", func() {
			l.cut()
			l.stop()
			l.lose()
			l.backlog()
			l.play(l.outage())
			l.stopped = false
		}},
		{"stop", func() { l.stop(); l.play(l.outage()); l.stopped = false }},
		{"stop and kill", func() {
			l.stop()
			l.play(l.outage())
			l.kill()
			l.lose()
			l.play(l.outage())
			l.stopped = false
		}},
	}
	l.play(l.Belt.Passes[1].Middle)
	for range 2 {
		l.play(l.dice.IntN(l.Belt.Len / 4))
		fault := faults[l.dice.IntN(len(faults))]
		from := l.position
		fault.cause()
		l.story = append(l.story, fmt.Sprintf("%s from %d to %d", fault.name, from, l.position))
	}
	for l.play(1); l.position < l.Belt.Len; {
		l.play(1)
	}
	l.send(l.tracker.Flush())
	return l.Audit(l.decisions, l.gaps)
}

// outage returns a number of frames, more often few than many.
func (l *line) outage() int { return 1 + l.dice.IntN(1<<(2+l.dice.IntN(6))) }

// shoot films a frame, and returns the belt's position in it.
func (l *line) shoot() int {
	if l.now = l.now.Add(l.period); !l.stopped {
		l.position++
	}
	l.Shots = append(l.Shots, Shot{l.now, l.position})
	return l.position
}

// play delivers frames as a busy machine does.
func (l *line) play(frames int) {
	for range frames {
		switch l.dice.IntN(60) {
		case 0:
			l.burst(1 + l.dice.IntN(6))
		case 1:
			l.now = l.now.Add(time.Duration(3 * l.dice.Float64() * float64(l.period))) // belt and camera hesitate
		}
		l.process(l.shoot())
	}
}

// burst holds frames up and delivers them together. The newest wins, so most are skipped.
func (l *line) burst(frames int) {
	var held []int
	for range frames {
		held = append(held, l.shoot())
	}
	for i, position := range held {
		if i == frames-1 || l.dice.IntN(4) == 0 {
			l.process(position)
		} else {
			l.skipped++
		}
	}
}

// backlog is what a decoder has gathered while it opened the stream.
func (l *line) backlog() { l.burst(1 + l.dice.IntN(4)) }

func (l *line) lose() {
	for range l.outage() {
		l.shoot()
	}
}

// stop halts the belt, after up to three frames that nobody sees if the station is blind.
func (l *line) stop() {
	for i := l.dice.IntN(4); i > 0 && !l.blindSince.IsZero(); i-- {
		l.shoot()
	}
	l.stopped = true
}

func (l *line) beginGap() {
	if l.blindSince.IsZero() {
		l.blindSince = l.tracker.OpenSince().Add(-l.period)
	}
}

func (l *line) cut() {
	l.beginGap()
	l.send(l.tracker.Flush())
}

func (l *line) kill() {
	l.beginGap()
	if l.unsaved && l.dice.IntN(2) == 0 {
		l.note = l.saved
	}
	var memory track.Memory
	_ = json.Unmarshal(l.note, &memory) // there may be none
	l.tracker, l.boot, l.standing, l.last = track.New(l.options), l.boot+1, 0, time.Time{}
	l.tracker.Resume(memory)
}

// process does with a frame what a station does, by the rule for gaps in the manual.
func (l *line) process(position int) {
	l.saved, l.unsaved = l.note, false
	f := l.pictures[min(position, len(l.pictures)-1)]
	if f.Time = l.now.Add(l.period / 20); !f.Time.After(l.last) {
		f.Time = l.last.Add(l.period / 100)
	}
	backlog := max(time.Duration(l.skipped+1)*l.period-f.Time.Sub(l.last), 0)
	pause, crossing := f.Time.Sub(l.last)+backlog, l.tracker.Crossing()
	if !l.last.IsZero() && pause > max(min(250*time.Millisecond, crossing/8), 4*l.period) {
		l.beginGap()
		if l.blindSince = l.blindSince.Add(-backlog); pause > min(track.DefaultHold, crossing) {
			l.send(l.tracker.Flush())
		}
	}
	if !l.blindSince.IsZero() {
		l.gaps = append(l.gaps, publish.Gap{Start: l.blindSince, End: f.Time})
	}
	l.last, l.received, l.skipped, l.blindSince = f.Time, l.received+l.skipped+1, 0, time.Time{}

	var sightings []infer.Sighting
	seen := l.seen[f.Index]
	f.Index, l.filmed[l.received] = l.received, l.Shots[l.shotOf(position+1)-1].Time
	for _, s := range seen {
		if s.Answer = l.answers[s.part]; s.Cut && s.share < 0.9 {
			s.Confidence, s.Novelty = 0.8, 4
		}
		sightings = append(sightings, s.Sighting)
	}
	l.send(l.tracker.Update(f, sightings))
}

func (l *line) send(decisions []track.Decision) {
	if standing := l.tracker.Standing(); len(decisions) > 0 || standing != l.standing {
		l.note, _ = json.Marshal(l.tracker.Memory())
		l.standing, l.unsaved = standing, true
	}
	for i := range decisions {
		d := publish.Decision{Part: publish.NewPart(&decisions[i].Sighting, decisions[i].Answer), AfterGap: decisions[i].AfterGap}
		d.Boot, d.Seq, d.Captured = fmt.Sprint(l.boot), uint64(len(l.decisions)), l.filmed[decisions[i].Frame.Index]
		l.decisions = append(l.decisions, d)
	}
}
