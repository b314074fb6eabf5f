package editor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"turnsight/internal/mesh/meshtest"
	"turnsight/internal/synth"
	"turnsight/internal/web/webtest"
	"turnsight/learn/folder"
	"turnsight/modelpack"
)

// oddName would be markup in a page, a way out of a folder, and a mapping in the edits.
const oddName = `../<i>M8</i>: "key"`

// shows is true when an object's tile shows a view whose name ends so.
func shows(source, view string) string {
	return fmt.Sprintf(`document.querySelector('[data-key="open %s"] .picture').dataset.view?.endsWith(%q)`, source, view)
}

// across returns the point at a share of the way across an object's tile.
func across(b *webtest.Browser, source string, share float64) (x, y float64) {
	box := webtest.Eval[[3]float64](b, fmt.Sprintf(`((r) => [r.x, r.width, r.y + r.height / 2])(document.querySelector('[data-key="open %s"]').getBoundingClientRect())`, source))
	return box[0] + share*box[1], box[2]
}

func touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: list(points)})
		return err
	})
}

// TestFromAnEmptyFolderToAModel takes every step from the keyboard.
func TestFromAnEmptyFolderToAModel(t *testing.T) {
	t.Parallel()
	seenAtWork, release := context.WithCancel(t.Context())
	defer release()
	d := newDesk(t, Options{Output: "parts.model", Save: func(*modelpack.Database) error { <-seenAtWork.Done(); return nil }})
	b := webtest.Open(t, d.url).See("This folder has no objects yet").Screenshot("objects-empty")
	b.Use("Build").See("There are no objects yet").Screenshot("build-empty").Use("See how to add them")

	key, bracket := synth.Part(3), synth.Part(4)
	d.photograph("key", key, 3, 0)
	d.write("key/3.png", "not a picture")
	d.photograph("latch", key, 2, 50)
	d.photograph("unknown/a", bracket, 2, 0)
	d.photograph("unknown/b", bracket, 2, 4)
	d.photograph("unknown/c", synth.Part(0), 2, 0)
	d.write("bad/0.png", "nor is this")
	before := d.pictures()
	b.Use("Look again").See("6 objects in 3 classes", "No class yet", "Unreadable").Screenshot("objects-unlabelled")
	b.Use("Build").See("3 objects have no class yet").Screenshot("build-blocked").Use("Go to the objects")

	b.TabTo("Select bad").Press(" ").See("1 object selected").Screenshot("objects-selected").Use("Leave out").See("1 left out")
	b.Press(" ").Use("Put back").See("put back “bad”").Use("Undo").See("1 left out")
	b.Use("Open key").Use("Leave out 2.png").Until(`document.activeElement.ariaLabel === "Put back 2.png"`).TabTo("Leave out 3.png").See("4 of 4").Screenshot("object")
	b.Press(kb.Escape).See("3 of 4 views").Until(`document.activeElement.ariaLabel === "Open key"`)

	b.Use("Rename or merge key").Press("unknown" + kb.Enter).See("is kept for objects").Screenshot("rename-refused")
	b.Press(strings.Repeat(kb.Backspace, 7) + oddName + kb.Enter).See("Saved: rename")
	b.Use("Rename or merge latch").Press(oddName).See("The objects of “latch” join").Screenshot("merge").Press(kb.Enter).See("in 2 classes", oddName)
	b.Press("z", chromedp.ModifierCtrl).See("in 3 classes").Use("Redo").See("in 2 classes")

	b.Use("Groups").See("Let like objects find each other").Screenshot("groups-empty").TabTo("Number of groups").Press("2").Use("Find groups")
	b.TabTo("Class of group 1").Press("bracket" + kb.Enter).See("Assigned").Screenshot("groups").Use("Accept all").See("assign 3 objects")
	b.Use("Objects").Use("Select unknown/c").Press("gear" + kb.Enter).See("assign “unknown/c” to “gear”")

	b.Use("Build").See("Ready to build").Screenshot("build-ready").Use("Build the model").See("It could not be finished", "key/3.png").Screenshot("build-failed")
	b.Use("Leave that file out").See("Building the model").Screenshot("build-running")
	release()
	b.See("3 classes", "Saved as parts.model").TabTo("Download the model").Screenshot("build-done")
	db, err := modelpack.DecodeDatabase(d.ask("GET api/model", ok))
	d.check(err)
	taught := map[string]string{}
	for _, view := range db.Teaching.Views {
		taught[view.Object] = view.Class
	}
	want := map[string]string{"key": oddName, "latch": oddName, "unknown/a": "bracket", "unknown/b": "bracket", "unknown/c": "gear"}
	if !maps.Equal(taught, want) || slices.ContainsFunc(db.Teaching.Views, func(v modelpack.TaughtView) bool { return v.Name == "key/2.png" }) {
		t.Errorf("the model was taught %q, or the view that was left out", taught)
	}
	b.Use("Undo").See("have changed since this model was built").Until(`!document.querySelector("i")`)
	if !maps.Equal(d.pictures(), before) {
		t.Error("the folder's own files have changed")
	}

	d.write(folder.EditsFile, "format: 1\nleave_out: [moved/1.png]")
	b.Use("Objects").See("no longer in the folder: moved/1.png").Screenshot("objects-stale").Use("Forget those edits").Until(`!document.querySelector(".note")`)
	d.write(folder.EditsFile, "format: 1\nleaveout: [key]")
	b.Use("Groups").See("could not be loaded", "line 2").Screenshot("faulty-edits")
}

// TestLooking shares one browser, which takes longer to start than to use.
func TestLooking(t *testing.T) {
	t.Parallel()
	b := webtest.Open(t, "about:blank")
	turnAndFindConfusions(t, b)
	loadHundredsAsTheyAreSeen(t, b)
}

func turnAndFindConfusions(t *testing.T, b *webtest.Browser) {
	d, key := newDesk(t, Options{}), synth.Part(3)
	d.photograph("key/brass", key, 4, 0)
	d.photograph("latch", key, 4, 0)
	d.write("scrap/0.png", "")
	d.film("gear.y4m", slices.Repeat([]synth.Solid{synth.Part(0)}, 6)...)
	d.write("brick.obj", meshtest.Brick(1, 2, 1))
	b.Visit(d.url).See("5 objects").Until(shows("latch", "0.png"))

	b.TabTo("Open latch").Press(kb.ArrowLeft).Until(shows("latch", "3.png"))
	x, y := across(b, "key/brass", 0.6)
	b.Do(chromedp.MouseEvent("mouseMoved", x, y)).Until(shows("key/brass", "2.png"))
	from, y := across(b, "latch", 0.9)
	to, _ := across(b, "latch", 0.3)
	b.Do(touch("touchStart", &input.TouchPoint{X: from, Y: y}), touch("touchMove", &input.TouchPoint{X: to, Y: y}), touch("touchEnd")).Until(shows("latch", "1.png"))

	const visible = `[...document.images].filter((i) => i.src.startsWith("data:") && i.checkVisibility())`
	b.Use("Grey").Until(visible + `.every((i) => getComputedStyle(i).filter === "grayscale(1)")`).Screenshot("objects-grey")
	b.Use("Mask").Until(visible + `.filter((i) => i.src.startsWith("data:image/png") && i.naturalWidth).length === 4`).Screenshot("objects-mask").Use("Colour")

	b.Use("Open gear.y4m").Use("Leave out Frame 1").See("left out").Screenshot("object-video").Use("Put back Frame 1").See("Saved: put back “gear.y4m#1-1”")
	b.Use("Leave the object out").See("Left out of the model").Press(kb.Escape)
	b.Use("Open brick.obj").See("0° · 1 of 36").Press(kb.ArrowRight).See("10° · 2 of 36").Screenshot("object-mesh").Use("Leave the object out").See("Left out of the model").Press(kb.Escape)

	b.Use("Confusions").See("See which classes are mixed up").Screenshot("confusions-empty").Use("Find confusions")
	b.See(" taken for ", "The worst mistakes", "1 file could not be read").Screenshot("confusions")
	b.Use("Merge ").Press(kb.Enter).See("Saved: merge", "have changed since this test").Use("Leave it out").See("leave out “scrap/0.png”")
}

func loadHundredsAsTheyAreSeen(t *testing.T, b *webtest.Browser) {
	const objects = 600
	d := newDesk(t, Options{})
	d.photograph("../one", synth.Part(1), 1, 0)
	for i := range objects {
		path := filepath.Join(d.dir, fmt.Sprintf("class-%d/part-%d/0.png", i/20, i))
		d.check(os.MkdirAll(filepath.Dir(path), 0o777))
		d.check(os.Link(filepath.Join(d.dir, "../one/0.png"), path))
	}
	b.Visit(d.url).See("600 objects in 30 classes").Until(shows("class-1/part-20", "0.png"))
	b.TabTo("Find").Press("t-599").Until(shows("class-29/part-599", "0.png")).Press("x").See("Nothing matches").Screenshot("objects-no-match")
	if n := webtest.Eval[int](b, `performance.getEntriesByType("resource").filter((r) => r.name.includes("api/views")).length`); n > objects/4 {
		t.Errorf("%d pictures were fetched", n)
	}
}
