package modelpack_test

import (
	"math"
	"testing"

	"turnsight/infer"
	"turnsight/internal/synth"
	"turnsight/modelpack"
	"turnsight/pom"
)

// The file holds one generated part, as a model for clutter was first written. It may never be made again.
const releasedClutter = "testdata/clutter-2.model"

func flangeSightings(m *infer.Model) []infer.Sighting {
	rig := synth.DefaultRig()
	pose := rig.Pose(0)
	pose.Angle, pose.Radius = 20, 1.25*rig.Radius
	f, r := rig.Scene().Frame(0, synth.Part(6).Sprite(pose)), infer.NewRecogniser(m, infer.Options{Guess: true})
	return r.Recognise(f, r.Find(f, nil))
}

func TestAReleasedModelForClutterStillRuns(t *testing.T) {
	m := must(modelpack.Load(releasedClutter))
	got := flangeSightings(m)
	if m.Hash != "06023efde2a468ea" || len(got) != 1 || !got[0].Known() || got[0].Nearest != "flange" || math.Abs(got[0].Scale-1.25) > 0.08 {
		t.Errorf("model %s gave %+v", m.Hash, got)
	}
}

// Whatever numbers pass the checks, the kernels must stay within their memory and the answer must be one that JSON can carry.
func FuzzClutterNumbers(f *testing.F) {
	for field := range 12 {
		for _, x := range []float32{1e-4, -9999} {
			f.Add(uint8(field), x)
		}
	}
	f.Fuzz(func(t *testing.T, field uint8, x float32) {
		db := must(modelpack.Open(releasedClutter))
		for i := range db.Clutter.Classes[0].Aspects {
			a, b := &db.Clutter.Classes[0].Aspects[i], &db.Clutter.Background
			p := &a.Parts[0]
			*[]*float32{
				&p.At.X, &p.Axis.Y, &p.Spread, &p.Twist, &p.Variance[1], &p.Common, &a.Outline[0].X,
				&a.Template.Places[0].Y, &a.Template.Bias, &a.Template.Weights[0][1], &b.ColourScale[0], &b.Axes[0],
			}[field%12] = x
		}
		m, err := infer.NewModel(db.Parameters)
		if err != nil {
			return
		}
		found := flangeSightings(m)
		for _, s := range found {
			if len(found) > pom.MaxObjects || s.Area < 1 || !(s.Confidence >= 0 && s.Confidence <= 1) || math.IsNaN(s.Novelty+s.Scale+s.Angle) {
				t.Errorf("got %+v", s)
			}
		}
	})
}
