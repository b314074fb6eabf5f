package modelpack_test

import (
	"reflect"
	"testing"

	"turnsight/infer"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/modelpack"
	"turnsight/segment"
)

// Each file holds two generated parts, as its format was first written. None may ever be made again.
func TestAReleasedModelStillRunsAndCanBeChanged(t *testing.T) {
	for path, hash := range map[string]string{"testdata/format-1.model": "d568d5a52dda4274", "testdata/format-2.model": "f99f035347eefefd"} {
		t.Run(path, func(t *testing.T) { runAndChange(t, path, hash) })
	}
}

func TestBothReleasedFormatsHoldOneModel(t *testing.T) {
	first, second := must(modelpack.Open("testdata/format-1.model")), must(modelpack.Open("testdata/format-2.model"))
	if first.Format != 1 || second.Format != 2 || !reflect.DeepEqual(first.Parameters, second.Parameters) || !reflect.DeepEqual(first.Teaching, second.Teaching) {
		t.Error("they differ")
	}
}

func runAndChange(t *testing.T, path, hash string) {
	model, err := modelpack.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if model.Hash != hash {
		t.Errorf("the hash is %s, and was %s", model.Hash, hash)
	}
	rig, finder, recogniser := synth.DefaultRig(), segment.NewFinder(), infer.NewRecogniser(model, infer.Options{})
	scene := rig.Scene()
	for part, taught := range map[int]bool{3: true, 4: true, 5: false} {
		f := scene.Frame(9, synth.Part(part).Sprite(rig.Pose(180)))
		got := recogniser.Recognise(f, finder.Find(f))
		if len(got) != 1 || got[0].Known() != taught || taught && got[0].Nearest != synth.Part(part).Name {
			t.Errorf("%s: got %+v", synth.Part(part).Name, got)
		}
	}

	db, err := modelpack.Open(path)
	if err == nil {
		db, err = learn.Remove(t.Context(), db.Teaching, "key", learn.Options{})
	}
	if err != nil || len(db.Classes) != 1 {
		t.Errorf("removing a class: %v", err)
	}
}
