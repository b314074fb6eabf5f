package track_test

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/track"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	m.Run()
}

func one(th thing) []thing { return []thing{th} }

// halves returns th with a crack down the middle.
func halves(th thing) []thing {
	left, right := th, th
	left.class, right.class = "", ""
	left.box.W, right.box.W, right.box.X = 20, 16, th.box.X+24
	return []thing{left, right}
}

// The count must not depend on the model, so each story is told with taught
// parts and again with strangers. In want, a and b stand for their classes.
func TestEachObjectIsDecidedOnce(t *testing.T) {
	stories := map[string]struct {
		tell func(f *film, a, b string)
		want string
	}{
		"passes": {func(f *film, a, _ string) {
			f.play(60, func(i int) []thing { return one(part(a, red, 8*i-40, 100)) })
		}, "a"},
		"passes at two lengths a frame": {func(f *film, a, _ string) {
			f.play(8, func(i int) []thing { return one(part(a, red, 80*i-70, 100)) })
		}, "a"},
		"stops and goes on": {func(f *film, a, _ string) {
			f.play(250, func(i int) []thing { return one(part(a, red, 8*(min(i, 20)+max(i-200, 0))-40, 100)) })
		}, "a"},
		"stops halfway out and comes back": {func(f *film, a, _ string) {
			f.play(150, func(i int) []thing { return one(part(a, red, 100+8*(min(i, 25)-min(max(i-100, 0), 20)), 100)) })
		}, "a"},
		"flickers": {func(f *film, a, _ string) {
			f.play(90, func(i int) []thing { return one(part(a, red, 4*i-40, 100))[:min(i%3, 1)] })
		}, "a"},
		"is hidden while it stands": {func(f *film, a, _ string) {
			f.hold(50, part(a, red, 100, 100))
			f.hold(20)
			f.hold(50, part(a, red, 100, 100))
		}, "a"},
		"stops while it is hidden": {func(f *film, a, _ string) {
			f.play(20, func(i int) []thing { return one(part(a, red, 6*i, 100)) })
			f.hold(15)
			f.hold(50, part(a, red, 125, 100))
		}, "a"},
		"passes under a bridge": {func(f *film, a, _ string) {
			f.play(70, func(i int) []thing {
				before, after := part(a, red, 6*i-40, 100), part(a, red, 6*i-40, 100)
				before.box = before.box.Intersect(frame.Box{X: -50, W: 190, H: height})
				after.box = after.box.Intersect(frame.Box{X: 200, W: 200, H: height})
				return []thing{before, after}
			})
		}, "a"},
		"splits into pieces": {func(f *film, a, _ string) {
			f.play(90, func(i int) []thing {
				if th := part(a, red, 4*i-40, 100); i < 25 || i > 55 {
					return one(th)
				}
				return halves(part(a, red, 4*i-40, 100))
			})
		}, "a"},
		"enters prongs first": {func(f *film, a, _ string) {
			f.play(100, func(i int) []thing {
				fork := thing{box: frame.Box{X: 4*i - 40, Y: 100, W: 40, H: 60}, colour: red, class: a}
				if i > 5 {
					return one(fork)
				}
				upper, lower := fork, fork
				upper.box.H, lower.box.H, lower.box.Y = 10, 10, 150
				return []thing{upper, lower}
			})
		}, "a"},
		"is first seen in pieces": {func(f *film, a, _ string) {
			f.hold(8, halves(part(a, red, 100, 100))...)
			f.hold(60, part(a, red, 100, 100))
		}, "a"},
		"loses most of its mask": {func(f *film, a, _ string) {
			body, core := part(a, red, 100, 100), thing{box: frame.Box{X: 110, Y: 108, W: 20, H: 14}, colour: blue, unpainted: true}
			f.hold(50, body)
			body.unmasked = true
			f.hold(50, body, core)
			f.hold(50, part(a, red, 100, 100))
		}, "a"},
		"is relit": {func(f *film, a, _ string) {
			f.hold(50, part(a, red, 100, 100))
			f.hold(50, part(a, colour{20, 20, 133}, 100, 100))
		}, "a"},
		"glitches for two frames": {func(f *film, a, b string) {
			f.hold(50, part(a, red, 100, 100))
			f.hold(2, part(b, blue, 100, 100))
			f.hold(50, part(a, red, 100, 100))
		}, "a"},
		"is under a hand for three seconds": {func(f *film, a, _ string) {
			f.hold(50, part(a, red, 100, 100))
			f.play(130, func(i int) []thing {
				reach := 8 * min(i, 19, 129-i)
				return []thing{part(a, red, 100, 100), {box: frame.Box{X: 90, Y: height - reach, W: 60, H: reach}, colour: skin}}
			})
			f.hold(50, part(a, red, 100, 100))
		}, "a"},
		"two touch for a while and part": {func(f *film, a, b string) {
			f.play(150, func(i int) []thing {
				gap := 3 * (max(20-i, 0) + min(max(i-100, 0), 20))
				return []thing{part(a, red, 100, 100), part(b, blue, 140+gap, 100)}
			})
		}, "ab"},
		"two touch and leave together": {func(f *film, a, b string) {
			f.play(100, func(i int) []thing {
				return []thing{part(a, red, 60+4*i, 100), part(b, blue, 20+4*i-max(15-i, 0), 100)}
			})
		}, "ab"},
		"two cross": {func(f *film, a, b string) {
			f.play(100, func(i int) []thing { return []thing{part(a, red, 4*i-30, 100), part(b, blue, 330-4*i, 110)} })
		}, "ab"},
		"is swapped with no empty frame": {func(f *film, a, b string) {
			f.hold(20, part(a, red, 100, 100))
			f.hold(20, part(b, blue, 100, 100))
			f.hold(20, part(a, red, 100, 100))
		}, "aba"},
		"is swapped for a smaller one": {func(f *film, a, b string) {
			f.hold(20, part(a, red, 100, 100))
			f.hold(20, thing{box: frame.Box{X: 105, Y: 104, W: 30, H: 22}, colour: red, class: b})
		}, "ab"},
		"is swapped for a stranger of its colour, and back": {func(f *film, a, _ string) {
			f.hold(20, part(a, red, 100, 100))
			f.hold(20, thing{box: frame.Box{X: 105, Y: 104, W: 30, H: 22}, colour: red})
			f.hold(20, part(a, red, 100, 100))
		}, "a?a"},
		"is swapped while hidden": {func(f *film, a, b string) {
			f.hold(20, part(a, red, 100, 100))
			f.hold(5)
			f.hold(20, part(b, blue, 104, 98))
		}, "ab"},
		"is followed by its twin": {func(f *film, a, _ string) {
			f.hold(20, part(a, red, 100, 100))
			f.hold(40)
			f.hold(20, part(a, red, 100, 100))
		}, "aa"},
		"the camera pans to and fro": {func(f *film, a, b string) {
			f.play(160, func(i int) []thing {
				pan := 6*min(max(i-20, 0), 70) - 6*min(max(i-100, 0), 5)
				return []thing{part(a, red, 100-pan, 60), part(b, blue, 350-pan, 150), part(a, red, 600-pan, 90)}
			})
		}, "aba"},
		"a hand comes and goes at the edge": {func(f *film, _, _ string) {
			f.play(120, func(i int) []thing {
				return one(thing{box: frame.Box{X: 90 + i%7, Y: height - 4*min(i, 30, 119-i), W: 60, H: 200}, colour: skin})
			})
		}, ""},
		"stops halfway in": {func(f *film, a, _ string) {
			f.play(200, func(i int) []thing { return one(part(a, red, 4*min(i, 6)-40, 100)) })
		}, ""},
		"is long, and lies across the edge from the start": {func(f *film, a, _ string) {
			f.hold(200, thing{box: frame.Box{X: -40, Y: 100, W: 100, H: 20}, colour: red, class: a})
		}, ""},
		"loses half of its mask as it turns": {func(f *film, a, _ string) {
			f.play(150, func(i int) []thing {
				body := part(a, red, 100, 100)
				label := thing{box: frame.Box{X: 100 + 10*(i%4), Y: 100, W: 10, H: 30}, colour: blue, unmasked: true}
				if i < 60 || i > 90 {
					return []thing{body, label}
				}
				body.unmasked = true
				return []thing{body, label, {box: frame.Box{X: 105, Y: 100, W: 35, H: 14}, colour: red, class: a, unpainted: true}}
			})
		}, "a"},
		"creeps halfway in": {func(f *film, a, _ string) {
			f.play(200, func(i int) []thing { return one(part(a, red, i/8-39, 100)) })
		}, ""},
		"a speck flashes": {func(f *film, _, _ string) {
			f.hold(5)
			f.hold(4, thing{box: frame.Box{X: 50, Y: 50, W: 8, H: 8}, colour: skin})
			f.hold(60)
		}, ""},
		"a scuff flutters": {func(f *film, _, _ string) {
			f.play(200, func(i int) []thing {
				return one(thing{box: frame.Box{X: 50 + i/4, Y: 50, W: 10 + i*i%7, H: 6}, colour: skin})
			})
		}, ""},
		"rides along the edge": {func(f *film, a, _ string) {
			f.play(60, func(i int) []thing { return one(part(a, red, 8*i-40, -10)) })
		}, "c"},
		"is longer than the picture": {func(f *film, a, _ string) {
			f.play(110, func(i int) []thing {
				return one(thing{box: frame.Box{X: 8*i - 500, Y: 100, W: 500, H: 30}, colour: red, class: a})
			})
		}, "c"},
		"is the only still": {func(f *film, a, _ string) { f.hold(1, part(a, red, 100, 100)) }, "a"},
	}
	for name, story := range stories {
		for _, names := range []map[rune]string{{'a': "nut", 'b': "bolt", 'c': "?cut", '?': "?"}, {'a': "?", 'b': "?", 'c': "?cut", '?': "?"}} {
			t.Run(name+"/"+names['a'], func(t *testing.T) {
				f := newFilm(track.Options{})
				if names['a'] == "?" {
					story.tell(f, "", "")
				} else {
					story.tell(f, names['a'], names['b'])
				}
				var want []string
				for _, r := range story.want {
					want = append(want, names[r])
				}
				if got := f.end(); !slices.Equal(got, want) {
					t.Errorf("decided %q at frames %v, want %q", got, f.decidedAt, want)
				}
			})
		}
	}
}

func TestLookAlikeIsToldByItsClass(t *testing.T) {
	f := newFilm(track.Options{})
	f.hold(20, part("left", red, 100, 100))
	mark := thing{box: frame.Box{X: 100, Y: 100, W: 14, H: 30}, colour: blue, unmasked: true}
	f.hold(20, part("right", red, 100, 100), mark)
	f.hold(20, part("", red, 100, 100))
	if got := f.end(); !slices.Equal(got, []string{"left", "right", "?"}) {
		t.Errorf("decided %q", got)
	}
}

func TestSurprisingSideIsNotASecondObject(t *testing.T) {
	f := newFilm(track.Options{})
	f.hold(20, part("nut", red, 100, 100))
	f.hold(10, thing{box: frame.Box{X: 110, Y: 90, W: 16, H: 50}, colour: red})
	f.hold(20, thing{box: frame.Box{X: 110, Y: 90, W: 16, H: 50}, colour: red, class: "nut"})
	if got := f.end(); !slices.Equal(got, []string{"nut"}) {
		t.Errorf("decided %q", got)
	}
}

func TestRoundPartTurningAtTheEdgeIsDecided(t *testing.T) {
	for class, want := range map[string][]string{"washer": {"washer"}, "": nil} { // an untaught one could be a hand
		f := newFilm(track.Options{})
		f.hold(90, part(class, red, -1, 100))
		if reason := f.Objects()[0].Reason; reason != infer.ReasonCut {
			t.Errorf("a trigger would get the reason %q", reason)
		}
		if got := f.end(); !slices.Equal(got, want) {
			t.Errorf("decided %q, want %q", got, want)
		}
	}
}

func TestWhenDecisionsCome(t *testing.T) {
	passing := func(class string) func(int) []thing {
		return func(i int) []thing { return one(part(class, red, 8*i-40, 100)) } // whole from frame 6, gone at 45
	}
	for name, c := range map[string]struct {
		options     track.Options
		script      func(int) []thing
		first, last int
	}{
		"sure":              {track.Options{}, passing("nut"), 8, 8},
		"stranger leaving":  {track.Options{}, passing(""), 40, 45},
		"stranger standing": {track.Options{}, func(int) []thing { return one(part("", red, 100, 100)) }, 30, 32},
		"at the line":       {track.Options{Line: track.Line{Axis: 'x', At: 200}}, passing("nut"), 28, 28},
		"stranger at line":  {track.Options{Line: track.Line{Axis: 'x', At: 200}}, passing(""), 28, 28},
		"missing the line":  {track.Options{Line: track.Line{Axis: 'y', At: 200}}, passing("nut"), 40, 45},
		"in the region":     {track.Options{Regions: []frame.Box{{X: 150, Y: 90, W: 100, H: 50}}}, passing("nut"), 24, 24},
	} {
		f := newFilm(c.options)
		f.play(100, c.script)
		if len(f.decidedAt) != 1 || f.decidedAt[0] < c.first || f.decidedAt[0] > c.last {
			t.Errorf("%s: decided at frames %v, want once from %d to %d", name, f.decidedAt, c.first, c.last)
		}
	}
}

func TestOutsideTheRegionsNothingIsDecided(t *testing.T) {
	f := newFilm(track.Options{Regions: []frame.Box{{W: width, H: 80}}})
	f.hold(60, part("nut", red, 100, 20), part("bolt", blue, 100, 150))
	if objects := f.Objects(); objects[0].Outside || !objects[1].Outside {
		t.Errorf("objects are %+v", objects)
	}
	if got := f.end(); !slices.Equal(got, []string{"nut"}) {
		t.Errorf("decided %q", got)
	}
}

func TestDecisionSaysWhereAndHowFast(t *testing.T) {
	f := newFilm(track.Options{})
	f.play(60, func(i int) []thing { return one(part("", red, 8*i-40, 200-2*i)) })
	d := f.decisions[0]
	if want := part("", red, 8*d.Frame.Index-40, 200-2*d.Frame.Index).box; d.Box != want {
		t.Errorf("box in frame %d is %v, want %v", d.Frame.Index, d.Box, want)
	}
	if math.Hypot(d.Velocity.X-240, d.Velocity.Y+60) > 1 {
		t.Errorf("velocity is %v, want (240, -60)", d.Velocity)
	}
}

func TestCameraOutageDoesNotRecountAStandingPart(t *testing.T) {
	f := newFilm(track.Options{})
	f.hold(10, part("nut", red, 100, 100))
	f.keep(f.Flush())
	larger := frame.New(2*width, 2*height)
	larger.Time = f.picture.Time.Add(time.Minute)
	f.picture = larger
	f.hold(40, thing{box: frame.Box{X: 200, Y: 200, W: 80, H: 60}, colour: red, class: "nut"})
	if got := f.end(); !slices.Equal(got, []string{"nut"}) {
		t.Errorf("decided %q", got)
	}
}

func TestEvidenceNeverMixesModels(t *testing.T) {
	f := newFilm(track.Options{Line: track.Line{Axis: 'y', At: 1}})
	f.SetModel("old")
	script := func(offset int, class string) func(int) []thing {
		return func(i int) []thing {
			return []thing{part(class, red, 8*(i+offset)+150, 50), part(class, blue, 8*(i+offset), 150)}
		}
	}
	f.play(18, script(0, "nut")) // the first part is now leaving
	f.SetModel("new")
	f.play(40, script(18, "bolt"))
	if got := f.end(); !slices.Equal(got, []string{"nut", "bolt"}) || f.decisions[0].Model != "old" || f.decisions[1].Model != "new" {
		t.Errorf("decided %+v", f.decisions)
	}
}

func TestAnyBeltGivesOneDecisionPerPartInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		classes := rapid.SliceOfN(rapid.SampledFrom([]string{"nut", "bolt", "?"}), 1, 5).Draw(t, "classes")
		speed := rapid.IntRange(5, 25).Draw(t, "speed")
		spacing := rapid.IntRange(50+4*speed, 200).Draw(t, "spacing") // any closer, and a start in a blind frame looks like a step back
		stopAt, stopFor := rapid.IntRange(0, 60).Draw(t, "stopAt"), rapid.IntRange(0, 45).Draw(t, "stopFor")
		blind := rapid.IntRange(0, 80).Draw(t, "blindFrame")
		f := newFilm(track.Options{})
		f.play((width+40+spacing*len(classes))/speed+stopFor, func(i int) (things []thing) {
			for n, class := range classes {
				x := speed*(min(i, stopAt)+max(i-stopAt-stopFor, 0)) - 40 - n*spacing
				things = append(things, part(strings.Trim(class, "?"), red, x, 100))
			}
			if i == blind {
				return nil
			}
			return things
		})
		if got := f.end(); !slices.Equal(got, classes) {
			t.Fatalf("decided %q at frames %v", got, f.decidedAt)
		}
	})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	f := newFilm(track.Options{})
	things, decided := make([]thing, 2), 0
	lap := func() {
		for i := range 60 {
			things[0], things[1] = part("nut", red, 8*i-40, 50), part("", blue, 8*i-100, 150)
			f.draw(things)
			f.picture.Time = f.picture.Time.Add(period)
			decided += len(f.Update(f.picture, f.sightings))
		}
	}
	lap()
	if allocations := testing.AllocsPerRun(5, lap); allocations != 0 || decided != 14 {
		t.Errorf("%v allocations a lap and %d decisions, want 0 and 14", allocations, decided)
	}
}

func TestLineText(t *testing.T) {
	var line track.Line
	if err := line.UnmarshalText([]byte("Y = 200")); err != nil || line != (track.Line{Axis: 'y', At: 200}) {
		t.Errorf("got %v, %v", line, err)
	}
	for _, bad := range []string{"", "200", "z=3", "x=-1", "x=1.5"} {
		if line.UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
