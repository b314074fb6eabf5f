package learn_test

import (
	"reflect"
	"strings"
	"testing"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
	"turnsight/segment"
)

// collected returns the distinct views of a turn, by way of snapshots, and its last frame.
func collected(t *testing.T, rig synth.Rig, part synth.Solid, steps int) (views []*modelpack.TaughtView, last frame.Frame) {
	t.Helper()
	collector, finder, scene := learn.NewCollector(), segment.NewFinder(), rig.Scene()
	var snapshot learn.Snapshot
	for i := range 2 * steps {
		last = scene.Frame(i, part.Sprite(rig.Pose(float64(i%steps*360/steps))))
		region := finder.Find(last)[0]
		snapshot.Take(last, &region, finder.Backdrop())
		view, err := collector.Distinct(&snapshot)
		if err != nil || (view != nil && i >= steps) {
			t.Fatalf("frame %d gives a view of the second turn, or %v", i, err)
		} else if view != nil {
			views = append(views, view)
		}
	}
	return views, last
}

func TestASnapshotTeachesWhatItsFrameWould(t *testing.T) {
	rig, part, dir := synth.DefaultRig(), synth.Part(3), t.TempDir()
	if err := rig.WriteViews(dir, []synth.Solid{part}, 1); err != nil {
		t.Fatal(err)
	}
	objects, err := folder.Scan(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	want, err := learn.Gather(t.Context(), &modelpack.Teaching{}, objects, learn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	views, _ := collected(t, rig, part, 1)
	if got := views[0]; !reflect.DeepEqual(got.Cutout, want.Views[0].Cutout) || got.Span != want.Views[0].Span || got.Width != rig.Width {
		t.Error("the view from a snapshot is not the view from the file")
	}

	var maskless learn.Snapshot
	maskless.Take(frame.New(40, 40), &frame.Region{Box: frame.Box{X: 30, Y: 5, W: 20, H: 20}}, [3]uint8{})
	if view, err := learn.NewCollector().View(&maskless); view != nil || err == nil {
		t.Error("an object with no mask gives a view")
	}
}

func TestViewsAreAddedAtTheStationsScale(t *testing.T) {
	rig := synth.DefaultRig()
	gears, _ := collected(t, rig, synth.Part(0), 8)
	db, err := learn.AddViews(t.Context(), nil, "gear", gears, 0, learn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const scale = 1.5
	rig.Radius *= scale // The camera has come nearer.
	keys, picture := collected(t, rig, synth.Part(3), 4)
	if db, err = learn.AddViews(t.Context(), db, "key", keys, scale, learn.Options{}); err != nil {
		t.Fatal(err)
	}
	model, err := infer.NewModel(db.Parameters)
	if err != nil {
		t.Fatal(err)
	}
	live := infer.NewRecogniser(model, infer.Options{Scale: scale}).Recognise(picture, segment.NewFinder().Find(picture))[0]
	if !live.Known() || live.Nearest != "key" {
		t.Errorf("the key is %+v", live.Answer)
	}
	for judged, want := range map[float64]string{scale: "key", 1: "unknown"} {
		judge, _ := learn.NewJudge(db, judged, nil)
		if matches, err := judge.Match(t.Context(), keys[0]); err != nil || matches[0].Name() != want {
			t.Errorf("at a scale of %g the stored view is %+v: %v", judged, matches, err)
		}
	}
	db.Teaching = nil
	if _, err := learn.AddViews(t.Context(), db, "key", keys, 0, learn.Options{}); err == nil || !strings.Contains(err.Error(), "--strip") {
		t.Errorf("a stripped model gives %v", err)
	}
}

func TestTypedNames(t *testing.T) {
	for typed, want := range map[string]string{" m8-nut ": "M8-nut", "e\u0301crou": "\u00e9crou", "Pin": "Pin", "Unknown": "", " ": "", "a\nb": ""} {
		if got, err := folder.ClassName(typed, []string{"M8-nut", "pin", "Pin"}); (err == nil) != (want != "") || err == nil && got != want {
			t.Errorf("%q is %q: %v", typed, got, err)
		}
	}
}
