package infer

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"turnsight/features"
)

// crowd returns classes that lie in tight families, whose projection takes a descriptor's first values as they are.
func crowd(rng *rand.Rand, classes, aspects int) (p Parameters, means [][MaxDimensions]float32) {
	const sharpness = 0.01
	p = Parameters{
		Descriptor: features.Recipe, Geometry: Geometry{Framing: Free}, Scoring: Scoring{SecondLook: 0.1, Noise: 0.5, TemplateNoise: 0.1, Slope: 1},
		Projection: Projection{Sharpness: sharpness, Mean: make([]float32, features.Length)},
	}
	for i := range MaxDimensions {
		p.Projection.Directions = append(p.Projection.Directions, make([]float32, features.Length))
		p.Projection.Directions[i][i] = 1
	}
	var family, centre [MaxDimensions]float32
	for c := range classes {
		if c%50 == 0 {
			family = near(rng, [MaxDimensions]float32{}, 6)
		}
		centre = near(rng, family, 0.6)
		var object Object
		for range aspects {
			mean, template := near(rng, centre, 0.3), randomTemplate(rng)
			aspect := Aspect{Weight: 1 / float32(aspects), Views: []View{{Template: template.Store()}}}
			concentration := (0.9 + 0.2*rng.Float64()) / (sharpness * sharpness)
			for _, z := range append(mean[:], 0) {
				aspect.Alpha = append(aspect.Alpha, float32(concentration*math.Exp(sharpness*float64(z))))
			}
			object.Aspects, means = append(object.Aspects, aspect), append(means, mean)
		}
		p.Classes = append(p.Classes, Class{Name: strconv.Itoa(c), Radius: 1, TemplateRadius: 1, Objects: []Object{object}})
	}
	return p, means
}

func near(rng *rand.Rand, z [MaxDimensions]float32, spread float64) [MaxDimensions]float32 {
	for i := range z {
		z[i] += float32(spread * rng.NormFloat64())
	}
	return z
}

func randomTemplate(rng *rand.Rand) (template features.Template) {
	for i := range template {
		template[i] = float32(rng.NormFloat64())
	}
	return template
}

func TestTheIndexFindsWhatExactScoringDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	// With many aspects in a class, the runner-up is not among the nearest.
	for _, size := range [][2]int{{700, 3}, {30, 40}} {
		p, means := crowd(rng, size[0], size[1])
		m, err := NewModel(p)
		if err != nil || m.index == nil || m.Exact().index != nil {
			t.Fatalf("%v: no index, or one in the exact model; error %v", size, err)
		}
		indexed, exact := NewScorer(m), NewScorer(m.Exact())
		const trials = 2000
		differing := 0
		for i := range trials {
			d := features.Descriptor{Template: randomTemplate(rng)}
			z := near(rng, means[rng.IntN(len(means))], []float64{0.1, 0.5, 1, 8, 100}[i%5])
			copy(d.Values[:], z[:])
			got, want := indexed.Score(&d), exact.Score(&d)
			if got.Class != want.Class || got.RunnerUp != want.RunnerUp || got.View != want.View ||
				math.Abs(float64(got.Deviance-want.Deviance)) > 0.002*(1+float64(want.Deviance)) {
				differing++
			}
		}
		if differing > trials/1000 { // Rounding may break a tie the other way.
			t.Errorf("%v: %d of %d findings differ", size, differing, trials)
		}
		if d := new(features.Descriptor); testing.AllocsPerRun(10, func() { indexed.Score(d) }) > 0 {
			t.Errorf("%v: scoring allocates", size)
		}
	}
}

func TestAModelWithAWildAspectIsScoredExactly(t *testing.T) {
	p, _ := crowd(rand.New(rand.NewPCG(2, 2)), indexedAspects, 1)
	p.Classes[7].Objects[0].Aspects[0].Alpha[3] *= 1000
	if m, err := NewModel(p); err != nil || m.index != nil {
		t.Errorf("got an index, or error %v", err)
	}
}

func TestLogRatio(t *testing.T) {
	for ratio := 0.3; ratio < 3; ratio *= 1.01 {
		if got := logRatio(7*ratio, 7); math.Abs(got-math.Log(ratio)) > 1e-11 {
			t.Fatalf("log %g is not %g", ratio, got)
		}
	}
}
