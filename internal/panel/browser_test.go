package panel_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testline"
	"turnsight/internal/web/webtest"
	"turnsight/modelpack"
)

// nutName would be a formula in a spreadsheet, markup in a page and a way out of a folder.
const nutName = `=../<i>M8</i> "nut"`

// TestATechniciansDay goes from a station with no model to a corrected one and back.
// Every step is taken from the keyboard, but for the drawing of a second region.
func TestATechniciansDay(t *testing.T) {
	t.Parallel()
	gear, nut := synth.Part(0), synth.Part(1)
	blueNut := nut.Painted(synth.Colour{R: 30, G: 60, B: 200})
	l := newLine(t, "programs: {gears: {expect: gear}}")
	b := webtest.Open(t, l.url(""))
	expectName := func(part synth.Solid, want string) publish.Decision {
		t.Helper()
		d := l.show(part)
		if d.Name() != want || d.Model != l.status().Model {
			t.Fatalf("MQTT names the %s %q by model %s, want %q", part.Name, d.Name(), d.Model, want)
		}
		return d
	}

	// Nothing is known, so nothing is claimed.
	b.See("Nothing has been taught yet", "Broker connected").Screenshot("live-empty")
	b.Use("History").See("No decisions yet").Screenshot("history-empty")
	b.Use("Model").See("There is no model yet").Screenshot("model-empty")
	l.Publish(topic("cmd/trigger"), `{"expect":"gear"}`, false)
	if d := testline.Decode[publish.Decision](t, l.Wait(topic("decision"), 1))[0]; d.Verdict != publish.None || d.Reason != "no_model" {
		t.Errorf("with no model a trigger gets %s, %s", d.Verdict, d.Reason)
	}
	for _, m := range l.Messages(topic("ready")) {
		if string(m.Payload) != "false" {
			t.Errorf("with no model, ready is %s", m.Payload)
		}
	}

	// Two objects are taught, the second without waiting for enough.
	b.Use("Teach the first object").See("Teach an object").Screenshot("teach-empty")
	b.TabTo("Name").Press("Unknown" + kb.Enter).See("is kept for objects that were not taught").Screenshot("teach-refused")
	b.Press(strings.Repeat(kb.Backspace, 7) + "gear" + kb.Enter).See("Put the object in view")
	l.play(turning(gear, 12))
	b.See("Ready to save").Screenshot("teach-ready").Use("Save").See("Saved as version 1").Screenshot("teach-saved")
	l.clear()
	b.TabTo("Name").Press(nutName + kb.Enter).See("Put the object in view")
	l.play(turning(nut, 2))
	b.See("2 distinct views").Use("Save").See("The station now knows “" + nutName + "”")
	expectName(nut, nutName)
	expectName(gear, "gear")

	// The gear is offered under another name.
	b.TabTo("Name").Press("cog" + kb.Enter).See("This looks like “gear”").Screenshot("teach-alike")
	b.Use("Leave out view 1").Until(`!document.querySelector("[aria-label='Leave out view 1']")`)
	b.Use("Discard").See("Discard these views?").Use("Discard").See("Teach an object")

	// The live page: names, mask, trigger, program and regions.
	b.Use("Live").Until(`document.querySelector(".tag.known")?.innerText.includes("gear")`)
	b.TabTo("Expect").Press("gear").Use("Fire trigger").See("Saw gear").Screenshot("live")
	if d := testline.Decode[publish.Decision](t, l.Messages(topic("decision"))); d[len(d)-1].Verdict != publish.Pass {
		t.Errorf("the page's trigger is published as %+v", d[len(d)-1])
	}
	b.Use("Show mask").Until(`document.querySelectorAll("canvas")[1].getContext("2d").getImageData(0, 0, 1, 1).data[3] > 0`).Screenshot("live-mask").Use("Show mask")
	b.TabTo("Next program").Press("gears").Use("Switch").See("Now running “gears”")
	b.Use("Edit regions").Use("Add region").Press(kb.ArrowLeft).Press(kb.ArrowDown, chromedp.ModifierShift)
	at := webtest.Eval[[2]float64](b, `((r) => [r.x, r.y])(document.querySelector(".editor").getBoundingClientRect())`)
	b.Do(chromedp.DragAndDropXY(at[0]+20, at[1]+20, at[0]+140, at[1]+120, 3)).Screenshot("live-regions").Use("Save regions").See("Regions saved")
	drawn := l.status()
	if drawn.Program != "gears" || len(drawn.Regions) != 2 || drawn.Regions[0] != [4]int{92, 56, 200, 116} {
		t.Errorf("the station runs %+v", drawn)
	}

	// A nut of another colour is missed, and that is corrected.
	expectName(blueNut, "unknown")
	b.Use("History").See(nutName).Screenshot("history")
	b.TabTo("Class").Press("Unknown").Until(`!document.querySelector(".tile b:not(.stranger)")`)
	b.Use("unknown, fail").See("Nearest taught view", "Runner-up").Until(`document.querySelectorAll(".compare img").length === 3`).Screenshot("why")
	b.TabTo("Teach it as").Press(nutName + kb.Enter).See("It would alter 1 of").Screenshot("preview")
	if now := l.status(); now.Model != drawn.Model {
		t.Error("the correction went live before it was applied")
	}
	b.Use("Apply").See("Version 3 is live", "Corrected")
	expectName(blueNut, nutName)
	b.TabTo("Verdict").Press("Pass").See("No decision matches").Screenshot("history-no-match").TabTo("Export CSV")

	// All of it outlives a restart.
	l.daemon.Signal(syscall.SIGTERM).Ends(0, "Corrected “unknown” to")
	b.See("The station does not answer").Screenshot("station-lost")
	l.start()
	if now := l.status(); now.Version != 3 || now.Program != "gears" || !slices.Equal(now.Regions, drawn.Regions) {
		t.Errorf("after a restart the station runs %+v", now)
	}
	_, exported := call(t, l.url(""), "GET history.csv?class=unknown&verdict=fail")
	if rows := must(csv.NewReader(strings.NewReader(exported)).ReadAll()); len(rows) != 2 || rows[1][len(rows[1])-1] != "'"+nutName {
		t.Errorf("the export is %q", rows)
	}

	// The version before the correction is restored, as a new one.
	b.Use("Model").See("Corrected “unknown” to “"+nutName+"”", "would alter 1 stored decision").TabTo("Download version 1")
	b.Use("Restore version 2").See(nutName + " → unknown").Use("Apply").See("Restored version 2").Screenshot("model")
	if d := expectName(blueNut, "unknown"); d.Model != drawn.Model || l.status().Version != 4 {
		t.Errorf("model %s runs, and version 2 is %s", d.Model, drawn.Model)
	}
	_, blob := call(t, l.url(""), "GET versions/3")
	if db := must(modelpack.DecodeDatabase([]byte(blob))); !slices.Contains(db.ClassNames(), nutName) || db.Teaching == nil {
		t.Errorf("the download knows %q", db.ClassNames())
	}
	if n := webtest.Eval[int](b, `document.querySelectorAll("i").length`); n > 0 {
		t.Errorf("a class's name became %d elements", n)
	}
	if code, said := call(t, l.url(""), "POST drafts/stale/apply"); code != 422 {
		t.Errorf("a change with no preview gives %d %s", code, said)
	}

	l.play(nil)
	l.broker.Kill()
	b.Use("Live").See("Camera down", "Broker down", "Check the camera").Screenshot("live-faults")
}
