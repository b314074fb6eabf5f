package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"turnsight/internal/synth"
)

func TestInspect(t *testing.T) {
	d := newDesk(t)
	d.write("parts.model", referenceModel(t))
	model := d.json("inspect parts.model")
	d.want("model", []any{model["format"], model["framing"], model["width"], model["height"]}, `[2,"fixed",128,96]`)
	d.want("objects", model.perClass("objects"), "[1,1,1]")
	id := fmt.Sprint(crc32.ChecksumIEEE([]byte("key")) & 0x7fffffff)
	d.want("class_id", model.perClass("class_id")[1], id)
	wantText(t, d.pack("inspect parts.model"), model["hash"].(string), "128x96", "small pictures", id)
}

func TestEvalOfAModel(t *testing.T) {
	d := newDesk(t)
	d.write("parts.model", referenceModel(t))
	d.move("views/key/000.png", "views/f-plate/misfiled.png")
	check(t, turntable.WriteViews(d.path("views"), synth.Parts(1), 2))

	many := d.pack("eval parts.model views --json --report out/report")
	result := d.parse(many)
	d.want("totals", []any{result["accuracy"] == 11.0/12, result["named_wrong"], result["strangers"], result["strangers_let_in"]}, "[true,1,2,0]")
	d.want("accuracy", result.perClass("accuracy"), "[0.8,null,1,1]")
	wantText(t, string(d.read("out/report/index.html")), "91.7%", "f-plate/misfiled.png", result["model"].(string))
	wantText(t, d.pack("eval parts.model views"), "91.7%", "11 of 12", "strangers let in")
	if d.env = []string{"GOMAXPROCS=1"}; d.pack("eval parts.model views --json") != many {
		t.Error("one core gives another result")
	}

	d.write("views/key/torn.jpg", []byte("\xff\xd8\xff"))
	stdout, _ := d.exits(1, "eval parts.model views --json", "views/key/torn.jpg: ", "1 of the files could not be read")
	d.want("pictures", d.parse(stdout)["pictures"], "12")
}

func TestStrangersMayBeFiledAsUnknown(t *testing.T) {
	d := newDesk(t)
	d.write("parts.model", referenceModel(t))
	d.move("views/key", "views/unknown")
	d.want("strangers", d.json("eval parts.model views --report out")["strangers"], fmt.Sprint(viewsEach))
	d.want("strange sets", d.json("eval parts.model views --sets --report out")["strangers"], "1")
	d.exits(1, "eval views", "kept for objects that were not taught")
}

func TestEvalAtAnotherScale(t *testing.T) {
	d := newDesk(t)
	d.write("parts.model", referenceModel(t))
	wider := turntable
	wider.Width *= 2
	check(t, wider.WriteViews(d.path("wide"), threeParts, viewsEach))
	stdout, _ := d.exits(0, "eval parts.model wide --json", "in 12 of the pictures", "--scale")
	d.want("without --scale", d.parse(stdout)["unknown"], "12")
	d.want("with it", d.json("eval parts.model wide --scale 1")["named_right"], "12")
}

func TestCrossValidation(t *testing.T) {
	d := newDesk(t)
	check(t, os.RemoveAll(d.path("views")),
		turntable.WriteViews(d.path("views"), threeParts[:1], 2), turntable.WriteViews(d.path("views"), synth.Parts(1), 1),
		synth.WritePNG(d.path("views/key/001b.png"), turntable.Scene().Frame(0)))
	d.write("views/key/torn.png", nil)
	stdout, log := d.exits(1, "eval views --json --report out", `too few distinct views to test "gear" (1 of 1 pictures)`, "views/key/torn.png: ")
	result := d.parse(stdout)
	for name, want := range map[string]string{"pictures": "[0,3]", "untested": "[1,0]", "nearest_right": "[0,2]", "no_object": "[0,1]", "strangers": "[1,3]"} {
		d.want(name, result.perClass(name), want)
	}
	if strings.Count(log, "torn.png") != 1 {
		t.Errorf("want the unreadable file named once:\n%s", log)
	}
	wantText(t, string(d.read("out/index.html")), "Cross-validation", "too few distinct views", "image/svg")
}

// Two colours of one part can be told apart only while colour is a cue.
func TestCrossValidationIgnoresCues(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	red, green := threeParts[0].Painted(synth.Colour{R: 170, G: 60, B: 60}), threeParts[0].Painted(synth.Colour{R: 60, G: 116, B: 60})
	red.Name, green.Name = "red", "green"
	check(t, turntable.WriteViews(d.path("views"), []synth.Solid{red, green}, 2))
	d.want("with colour", d.json("eval views")["strangers_let_in"], "0")
	if d.json("eval views --ignore colour")["strangers_let_in"] == 0.0 {
		t.Error("without colour, each should pass for the other")
	}
}
