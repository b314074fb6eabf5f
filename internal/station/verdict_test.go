package station

import (
	"testing"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

func TestOneObjectInClutterNeverPassesForTwo(t *testing.T) {
	nut := func(x int) track.Object {
		return track.Object{Sighting: infer.Sighting{Answer: infer.Answer{Nearest: "nut", Confidence: 1}, Aspect: 1, Box: frame.Box{X: x, W: 100, H: 50}}}
	}
	for x, want := range map[int]publish.Verdict{30: publish.Fail, 80: publish.Pass} {
		if got, _ := judge([]track.Object{nut(0), nut(x)}, []string{"nut", "nut"}); got.verdict != want {
			t.Errorf("two matches %d pixels apart give %v, want %s", x, got, want)
		}
	}
}

func TestAChildPassesForItsParentAndNeverTheReverse(t *testing.T) {
	tree, err := infer.NewTree([]infer.Link{
		{Parent: "vehicle", Child: "car"}, {Parent: "vehicle", Child: "bus"}, {Parent: "car", Child: "sedan"}, {Parent: "car", Child: "coupe"},
	}, []string{"sedan", "coupe", "bus"})
	if err != nil {
		t.Fatal(err)
	}
	sedan, coupe := infer.Answer{Nearest: "sedan", Confidence: 0.99}, infer.Answer{Nearest: "coupe", Confidence: 0.99}
	car := infer.Answer{Nearest: "sedan", Confidence: 0.6, Parent: "car", ParentConfidence: 0.99}
	stranger := car
	stranger.Novelty = 2
	for _, c := range []struct {
		seen   []infer.Answer
		expect []string
		fault  string
	}{
		{[]infer.Answer{sedan}, []string{"vehicle"}, ""},
		{[]infer.Answer{car}, []string{"car"}, ""},
		{[]infer.Answer{car}, []string{"vehicle"}, ""},
		{[]infer.Answer{car}, []string{"sedan"}, reasonUnsure},
		{[]infer.Answer{car}, []string{"coupe"}, reasonUnsure},
		{[]infer.Answer{car}, []string{"bus"}, reasonWrongClass},
		{[]infer.Answer{sedan}, []string{"coupe"}, reasonWrongClass},
		{[]infer.Answer{{Nearest: "sedan", Confidence: 0.6}}, []string{"car"}, reasonUnsure},
		{[]infer.Answer{stranger}, []string{"car"}, reasonUnknown},
		{[]infer.Answer{sedan, coupe}, []string{"car", "sedan"}, ""},
		{[]infer.Answer{car, coupe}, []string{"car", "sedan"}, reasonExtra},
	} {
		objects := make([]track.Object, len(c.seen))
		for i, answer := range c.seen {
			objects[i].Answer, objects[i].Tree = answer, tree
		}
		if got, _ := judge(objects, c.expect); got.reason != c.fault || (got.verdict == publish.Pass) != (c.fault == "") {
			t.Errorf("%+v, expecting %q: got %v, want %q", c.seen, c.expect, got, c.fault)
		}
	}
}
