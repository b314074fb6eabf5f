package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distmv"

	"turnsight/features"
	"turnsight/frame"
)

// Concentrations reach millions, where an uncentred float32 product would be all rounding.
func TestDeviancesMatchGonumsDirichletDensity(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		dimensions        int
		sharpness, spread float64
	}{{64, 0.05, 4}, {64, 0.003, 60}, {3, 0.05, 5}, {16, 0.5, 3}} {
		n := float64(c.dimensions + 1)
		softmax := func(z []float32) []float64 {
			x := make([]float64, len(z)+1)
			for i := range z {
				x[i] = math.Exp(float64(float32(c.sharpness)) * float64(z[i]))
			}
			x[len(z)] = 1
			floats.Scale(1/floats.Sum(x), x)
			return x
		}
		var centre, z [MaxDimensions]float32
		for i := range c.dimensions {
			centre[i] = float32(c.spread * rng.NormFloat64())
			z[i] = centre[i] + float32(rng.NormFloat64())
		}
		aspect := Aspect{Weight: 1, Views: []View{{Name: "v", Template: new(features.Template).Store()}}}
		var alpha []float64
		for _, share := range softmax(centre[:c.dimensions]) {
			aspect.Alpha = append(aspect.Alpha, float32(share*n/(c.sharpness*c.sharpness)))
			alpha = append(alpha, float64(aspect.Alpha[len(alpha)]))
		}
		p := Parameters{
			Descriptor: features.Recipe, Geometry: Geometry{Framing: Free}, Scoring: Scoring{Noise: 1, TemplateNoise: 1, Slope: 1},
			Projection: Projection{Sharpness: float32(c.sharpness), Mean: make([]float32, features.Length)},
			Classes:    []Class{{Name: "c", Radius: 1, TemplateRadius: 1, Objects: []Object{{Name: "o", Aspects: []Aspect{aspect}}}}},
		}
		for range c.dimensions {
			p.Projection.Directions = append(p.Projection.Directions, p.Projection.Mean)
		}
		m, err := NewModel(p)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float32, m.tilts.Cols)
		at := point{z: z}
		m.soften(&at)
		m.deviances(got, &at)

		overLogRatios := func(x []float64) (logP float64) {
			for _, share := range x {
				logP += math.Log(share)
			}
			return logP + distmv.NewDirichlet(alpha, nil).LogProb(x)
		}
		mean := floats.ScaleTo(make([]float64, len(alpha)), 1/floats.Sum(alpha), alpha)
		want := 2 * (overLogRatios(mean) - overLogRatios(softmax(z[:c.dimensions]))) / float64(c.dimensions)
		if math.Abs(float64(got[0])-want) > 0.01*want {
			t.Errorf("%+v: got %g, want %g", c, got[0], want)
		}
	}
}

func TestScaleOfAPicture(t *testing.T) {
	camera, object := Geometry{Framing: Fixed, Width: 640, Height: 480}, frame.Box{W: 100, H: 60}
	for _, c := range []struct {
		geometry      Geometry
		width, height int
		scale         float64
		known         bool
	}{
		{camera, 1280, 960, 2, true}, {camera, 240, 320, 0.5, true}, {camera, 1280, 720, 1, false},
		{Geometry{Framing: Crops}, 130, 90, 1, true}, {Geometry{Framing: Crops}, 640, 480, 1, false},
		{Geometry{Framing: Free}, 999, 77, 1, true},
	} {
		if scale, known := c.geometry.Scale(c.width, c.height, object); scale != c.scale || known != c.known {
			t.Errorf("%+v: got %g, %t", c, scale, known)
		}
	}
}

// Controllers store these, so they may never change. The first is CRC-32's published check value less its top bit.
func TestClassIDsAreFixed(t *testing.T) {
	for name, want := range map[string]int32{"123456789": 0x4bf43926, "": 1} {
		if got := ClassID(name); got != want {
			t.Errorf("%q: got %#x, want %#x", name, got, want)
		}
	}
}
