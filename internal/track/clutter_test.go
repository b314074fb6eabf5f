package track_test

import (
	"strings"
	"testing"

	"turnsight/internal/track"
)

func TestEachObjectInClutterIsDecidedOnce(t *testing.T) {
	nut := part("nut", red, 100, 100)
	unfound := nut
	unfound.unmasked = true
	for name, story := range map[string]struct {
		tell func(f *film)
		want string
	}{
		"its mask keeps changing": {func(f *film) {
			f.play(60, func(i int) []thing {
				th := part("nut", [...]colour{red, blue, skin}[i/7%3], 4*i, 100)
				th.box.H += 25 * (i / 7 % 2)
				return one(th)
			})
		}, "nut"},
		"it stands, and is not found for long": {func(f *film) { f.hold(5, nut); f.hold(400, unfound); f.hold(5, nut) }, "nut"},
		"it is hidden for three seconds":       {func(f *film) { f.hold(5, nut); f.hold(90); f.hold(5, nut) }, "nut"},
		"a twin comes after the hold":          {func(f *film) { f.hold(5, nut); f.hold(160); f.hold(5, nut) }, "nut nut"},
		"it is swapped":                        {func(f *film) { f.hold(5, nut); f.hold(9, part("bolt", red, 100, 100)) }, "nut bolt"},
		"it passes along the edge": {func(f *film) {
			f.play(45, func(i int) []thing { return one(part("nut", red, 8*i-30, -5)) })
		}, "nut"},
	} {
		f := newFilm(track.Options{Hold: track.ClutterHold})
		f.clutter = true
		story.tell(f)
		if got := strings.Join(f.end(), " "); got != story.want {
			t.Errorf("%s: decided %q, want %q", name, got, story.want)
		}
	}
}
