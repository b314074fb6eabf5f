package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"turnsight/internal/synth"
	"turnsight/internal/testkit"
)

var families = []string{"dirichlet", "inverted-dirichlet", "gaussian"}

// newSetDesk lays out three objects of each of threeParts, as a camera at three heights sees them, in the folder sets.
func newSetDesk(t *testing.T, views int) *desk {
	d := &desk{T: t, dir: t.TempDir()}
	for i := range 3 {
		rig := turntable
		rig.Tilt += 4 * float64(i)
		check(t, rig.WriteViews(d.path("new"), threeParts, views))
		for _, part := range threeParts {
			d.move("new/"+part.Name, fmt.Sprintf("sets/%s/%d", part.Name, i))
		}
	}
	return d
}

func TestThesisRecipe(t *testing.T) {
	d := newSetDesk(t, 16)
	key := threeParts[0].Name
	d.pack("build sets -o direct.model --recipe thesis")
	sameAsDirect := func(name string) {
		t.Helper()
		if !bytes.Equal(d.read(name), d.read("direct.model")) {
			t.Errorf("%s differs from a direct build", name)
		}
	}
	d.pack("learn sets -o db.json --recipe thesis")
	d.pack("build db.json -o packed.model")
	sameAsDirect("packed.model")

	// Without the key, its objects are foreign.
	d.pack("remove direct.model " + key + " -o less.model")
	got := d.json("eval less.model sets")
	d.want("two classes", []any{got["named_right"], got["strangers"], got["strangers_let_in"]}, "[6,3,0]")
	check(t, os.CopyFS(d.path("more/"+key), os.DirFS(d.path("sets/"+key))))
	d.pack("add less.model more -o added.model")
	sameAsDirect("added.model")
	d.pack("add added.model more -o twice.model")
	sameAsDirect("twice.model")

	for _, family := range families {
		got := d.json("eval sets --recipe thesis --family " + family)
		d.want(family, []any{got["accuracy"], got["pictures"], got["named_wrong"]}, "[1,9,0]")
	}

	d.pack("build sets -o tuned.model --recipe thesis --family gaussian --components 2 --threshold 1.5 --degrees " + key + "=180 --divergence variational")
	got = d.json("inspect tuned.model")
	d.want("recipe", []any{got["recipe"], got["family"], got["divergence"]}, `["thesis","gaussian","variational"]`)
	at := slices.Index(got.perClass("name"), any(key))
	own, other := got.perClass("set")[at].(map[string]any), got.perClass("set")[(at+1)%3].(map[string]any)
	d.want("tunables", []any{own["degrees"], other["degrees"], own["components"], own["threshold"], got.perClass("views")[at]}, "[180,360,2,1.5,24]")
	d.want("the tuned model", d.json("eval tuned.model sets")["named_right"], "9")
	wantText(t, d.pack("inspect tuned.model"), "thesis, gaussian, variational")

	for line, message := range map[string]string{
		"--degrees 90": "belong to --recipe thesis", "--recipe thesis --degrees 400": "--degrees is 400", "--recipe thesis --views 4": "leave out --views",
		"--recipe thesis --components 2.5": "whole numbers", "--recipe thesis --threshold x=": "CLASS=number", "--recipe thesis --divergence kl": "--divergence is",
	} {
		d.exits(2, "build sets -o x.model "+line, message)
	}
	d.exits(1, "build sets -o x.model --recipe thesis --degrees nut=90", `"nut"`, "no such class")
}

func TestSetReportKeepsNamesText(t *testing.T) {
	d := newSetDesk(t, 8)
	d.move("sets/"+threeParts[0].Name, "sets/=1+1")
	d.move("sets/"+threeParts[1].Name+"/0", "sets/lone/0")
	d.want("strangers", d.json("eval sets --recipe thesis --search --report out")["strangers"], "1")
	for name, columns := range map[string]int{"out/ranks.csv": 14, "out/matrix.csv": 10} {
		rows, err := csv.NewReader(bytes.NewReader(d.read(name))).ReadAll()
		if check(t, err); len(rows) != 10 || len(rows[0]) != columns {
			t.Fatalf("%s: %v", name, rows)
		}
		cells := slices.Concat(rows...)
		if wantText(t, strings.Join(cells, " "), " '=1+1"); slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("%s holds a formula: %v", name, rows)
		}
	}
	_, err := png.Decode(bytes.NewReader(d.read("out/matrix.png")))
	check(t, err)
}

func TestFamiliesOfTheDefaultRecipe(t *testing.T) {
	d := newDesk(t)
	d.exits(1, "eval views --sets", "no class has two objects")
	check(t, turntable.WriteViews(d.path("test"), append(synth.Parts(1), threeParts...), 2*viewsEach))
	for _, family := range families[1:] {
		d.pack("build views -o m.model --family " + family)
		d.want("family", d.json("inspect m.model")["family"], `"`+family+`"`)
		got := d.json("eval m.model test --sets")
		d.want(family, []any{got["named_right"], got["strangers"], got["strangers_let_in"], got["accuracy_from_8_views"]}, "[3,1,0,1]")
	}
}

func TestThesisRecipeOnETH80(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	check(t, os.Symlink(testkit.Shared(t, "data/eth-80"), d.path("eth")))
	if accuracy := d.json("eval eth --recipe thesis")["accuracy"].(float64); accuracy < 0.9 {
		t.Errorf("the accuracy is %g", accuracy)
	}
}
