package learn

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"turnsight/capture"
	"turnsight/internal/synth"
	"turnsight/learn/folder"
)

// describeRounds gives a line for each round: the pictures held out, then those shown.
func describeRounds(t *testing.T, dir string) (lines []string) {
	t.Helper()
	objects, err := folder.Scan(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	classes, err := newExaminer().survey(t.Context(), objects, &Options{})
	if err != nil {
		t.Fatal(err)
	}
	rounds, err := viewRounds(t.Context(), classes)
	if err != nil {
		t.Fatal(err)
	}
	names := func(samples []sample) (names []string) {
		for _, s := range samples {
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(s.Path, dir+"/key/"), ".png"))
		}
		return names
	}
	for _, r := range rounds {
		lines = append(lines, fmt.Sprint(names(r.heldOut), names(r.shown)))
	}
	return lines
}

// copyAs saves a picture again as a JPEG, zoom times as large.
func copyAs(t *testing.T, from, to string, zoom float64) {
	t.Helper()
	picture, err := capture.ReadImage(from)
	if err != nil {
		t.Fatal(err)
	}
	source, resized := capture.ToImage(picture), image.NewRGBA(image.Rect(0, 0, int(zoom*float64(picture.Width)), int(zoom*float64(picture.Height))))
	draw.CatmullRom.Scale(resized, resized.Rect, source, source.Bounds(), draw.Src, nil)
	var data bytes.Buffer
	if err := errors.Join(jpeg.Encode(&data, resized, &jpeg.Options{Quality: 95}), os.WriteFile(to, data.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestRoundsKeepTheSidesApart(t *testing.T) {
	key := synth.Part(3)
	for name, c := range map[string]struct {
		fill func(dir string)
		want []string
	}{
		"one object goes by runs of views": {
			func(dir string) { photograph(t, dir, key, 0, 45, 90, 135, 180, 225, 270, 315) },
			[]string{"[0 45] [90 135 180 225 270 315]", "[90 135] [0 45 180 225 270 315]", "[180 225] [0 45 90 135 270 315]", "[270 315] [0 45 90 135 180 225]"},
		},
		"several go whole": {
			func(dir string) { photograph(t, dir+"/a", key, 0, 90); photograph(t, dir+"/b", synth.Part(11), 0, 90) },
			[]string{"[a/0 a/90] [b/0 b/90]", "[b/0 b/90] [a/0 a/90]"},
		},
		"a neighbour is not shown": {
			func(dir string) { photograph(t, dir, key, 0, 1, 180) },
			[]string{"[0] [180]", "[1] [180]", "[180] [0 1]"},
		},
		"nor a duplicate file in another object": {
			func(dir string) { photograph(t, dir+"/a", key, 0, 90); photograph(t, dir+"/b", key, 0, 180) },
			[]string{"[a/0 a/90] [b/180]", "[b/0 b/180] [a/90]"},
		},
		"nor a copy that was compressed or enlarged": {
			func(dir string) {
				photograph(t, dir, key, 0, 180)
				copyAs(t, dir+"/0.png", dir+"/again.jpg", 1)
				copyAs(t, dir+"/180.png", dir+"/large.jpg", 2)
			},
			[]string{"[0] [180 large.jpg]", "[180] [0 again.jpg]", "[again.jpg] [180 large.jpg]", "[large.jpg] [0 again.jpg]"},
		},
		"copies alone cannot be tested": {
			func(dir string) { photograph(t, dir+"/a", key, 0); photograph(t, dir+"/b", key, 0) }, nil,
		},
	} {
		dir := t.TempDir()
		c.fill(dir + "/key")
		if got := describeRounds(t, dir); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Each class is one view of one part and one of another, each saved twice. Only
// a leak could give a picture its own class, as the other class has its part.
func TestDuplicatesDoNotFlatterCrossValidation(t *testing.T) {
	dir, key, spanner := t.TempDir(), synth.Part(3), synth.Part(7)
	for class, turn := range map[string]int{"a": 0, "b": 60} {
		for _, part := range []synth.Solid{key, spanner} {
			photograph(t, fmt.Sprint(dir, "/", class, "/", part.Name), part, turn)
			photograph(t, fmt.Sprint(dir, "/", class, "/", part.Name, " copy"), part, turn)
		}
	}
	// Class b's objects come in the other order, so that each round shows the held-out part under the wrong name.
	if err := errors.Join(os.Rename(dir+"/b/key", dir+"/b/z"), os.Rename(dir+"/b/key copy", dir+"/b/z copy")); err != nil {
		t.Fatal(err)
	}
	got, err := CrossValidate(t.Context(), dir, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got.Pictures != 8 || got.NearestRight != 0 || got.Strangers != 8 {
		t.Errorf("got %+v", got.Tally)
	}
}
