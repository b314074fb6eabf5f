package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"turnsight/mixture"
)

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		standings []Standing
		want      int
	}{
		"the thesis's table 2: a clear median outranks the minimum": {[]Standing{{0, 2.255, 60, 47.034, 0}, {1, 5, 28.609, 22.397, 0}}, 1},
		"its table 7: in a close call the minimum and mean decide":  {[]Standing{{0, 9, 70, 61.474, 0}, {1, 6.099, 52.373, 61.754, 0}, {2, 7, 90, 99, 0}}, 1},
		"they must agree":              {[]Standing{{0, 9, 50, 61.474, 0}, {1, 6.099, 52.373, 61.754, 0}}, 0},
		"and the call must be close":   {[]Standing{{0, 9, 70, 30, 0}, {1, 6.099, 52.373, 61.754, 0}}, 0},
		"or the minimum, in a margin":  {[]Standing{{0, 9, 50, 61.474, 0.5}, {1, 6.099, 52.373, 61.754, 0.5}}, 1},
		"but not past it":              {[]Standing{{0, 9, 50, 40, 0.5}, {1, 6.099, 52.373, 61.754, 0.5}}, 0},
		"a taught object is its class": {[]Standing{{0, 9, 20, 20, 0}, {1, 0, 50, 60, 0}}, 1},
		"equal classes":                {[]Standing{{Class: 0}, {Class: 1}}, 0},
	} {
		if got := Judge(c.standings); got.Class != c.want || !(got.Confidence > 0.4 && got.Confidence <= 1) {
			t.Errorf("%s: got %+v, want class %d", name, got, c.want)
		}
	}
	if got, want := StandingOf(3, 0, []float64{10, 1, 3, 2}), (Standing{3, 1, 4, 2.5, 0}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAViewSetCoversAnyTurnEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set ViewSet
		n := rapid.IntRange(1, 1500).Draw(t, "moves")
		for i := range 2 * n {
			var view GreyView
			view.Magnitudes[1] = float32(i / 2)
			set.Add(view)
		}
		step := max(set.Views[min(1, len(set.Views)-1)].Magnitudes[1], 1)
		if kept := len(set.Views); kept > maxViews || kept < min(n, maxViews/2) || float32(kept)*step < float32(n) {
			t.Fatalf("kept %d views, %g apart", kept, step)
		}
		for i, view := range set.Views {
			if view.Magnitudes[1] != float32(i)*step {
				t.Fatalf("view %d is move %g, in steps of %g", i, view.Magnitudes[1], step)
			}
		}
	})
}

// A ball's magnitudes are constant or zero but for noise, which must not set two balls apart.
func TestFlatFeatures(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, family := range []mixture.Family{mixture.Dirichlet, mixture.InvertedDirichlet, mixture.Gaussian} {
		object := func(views int, noise, oval float32) *mixture.Density {
			set := make([]GreyView, views)
			for v := range set {
				m := &set[v].Magnitudes
				for i := range m {
					m[i] = noise * rng.Float32()
				}
				m[0], m[1], m[7] = 1, 0.9, m[7]+oval
			}
			fitted, err := Tuning{4, 1.25, FullTurn}.Fit(family, set)
			if err != nil {
				t.Fatal(err)
			}
			density, err := family.Prepare(fitted.Terms)
			if err != nil {
				t.Fatal(err)
			}
			return density
		}
		ball := object(72, 0, 0)
		if twin, lone, egg := mixture.Published(ball, object(72, 1e-3, 0)), mixture.Published(ball, object(1, 0, 0)), mixture.Published(ball, object(72, 0, 0.1)); !(twin < 1 && lone < 1 && egg > 10) {
			t.Errorf("%s: a noisy ball is at %g, one view of a ball at %g and an egg at %g", family, twin, lone, egg)
		}
	}
}

func TestGaussianDeviancesAreMeanSquaredScores(t *testing.T) {
	m := &Model{Parameters: Parameters{Projection: Projection{Directions: make([][]float32, 2)}}}
	m.layOutGaussians([][]float32{{1, -2, 4, 0.25}, {30, 0, 1, 1}})
	out := make([]float32, m.tilts.Cols)
	m.gaussianDeviances(out, new([2 * MaxDimensions]float32), &[MaxDimensions]float32{3, -1})
	for k, want := range []float64{(1 + 4) / 2., (27*27 + 1) / 2.} {
		if math.Abs(float64(out[k])-want) > 1e-3 {
			t.Errorf("component %d: got %g, want %g", k, out[k], want)
		}
	}
}
