package editor

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"turnsight/internal/mesh/meshtest"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/learn/folder"
	"turnsight/modelpack"
)

const ok, refused = http.StatusOK, http.StatusUnprocessableEntity

type viewList struct{ Views []learn.Preview }

func TestViews(t *testing.T) {
	t.Parallel()
	d, key := newDesk(t, Options{}), synth.Part(3)
	d.photograph("a #&%?", key, 1, 0)
	d.film("turn.y4m", slices.Repeat([]synth.Solid{key}, 51)...)
	d.write("box.obj", meshtest.Box(1, 2, 3))
	d.write("bad/0.png", "not a picture")
	d.photograph("../outside", key, 1, 0)

	const still = "api/views?file=a+%23%26%25%3F/0.png"
	before := get[viewList](d, still).Views[0]
	mask, err := png.Decode(bytes.NewReader(before.Mask))
	d.check(err)
	covered, size := 0, mask.Bounds().Size()
	for at := range size.X * size.Y {
		if level, _, _, _ := mask.At(at%size.X, at/size.X).RGBA(); level > 0x8000 {
			covered++
		}
	}
	if share := float64(covered) / float64(size.X*size.Y); share < 0.03 || share > 0.3 || before.Doubt != "" {
		t.Errorf("the key covers %.2f of its mask, with the doubt %q", share, before.Doubt)
	}
	d.check(synth.WritePNG(filepath.Join(d.dir, "a #&%?/0.png"), rig.Scene().Frame(0)))
	d.ask("GET "+still, ok, "no object stands out")

	video := get[viewList](d, "api/views?file=turn.y4m").Views
	if len(video) != 26 || video[1].Name != "turn.y4m#2-3" || video[25].Name != "turn.y4m#50-50" {
		t.Errorf("51 frames give %d views, from %q", len(video), video[0].Name)
	}
	if turn, cover := get[viewList](d, "api/views?file=box.obj").Views, get[viewList](d, "api/views?file=box.obj&cover").Views; len(turn) != 36 || len(cover) != 1 {
		t.Errorf("a mesh gives %d views and %d covers", len(turn), len(cover))
	}
	d.ask("GET api/views?file=bad/0.png", refused, "bad/0.png: ")
	d.ask("GET api/views?file=../outside/0.png", http.StatusNotFound)
}

func TestTheCacheIsBounded(t *testing.T) {
	p := newPreviews(100_000)
	for i := range 500 {
		p.keep(previewKey{path: fmt.Sprint(i)}, []learn.Preview{{JPEG: make([]byte, 1000)}})
	}
	if n := len(p.newer) + len(p.older); n < 49 || n > 100 || p.newer[previewKey{path: "499"}] == nil {
		t.Errorf("%d previews of 1 kB are kept in 100 kB", n)
	}
}

func TestEditsAndUndo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Options{})
	for _, name := range []string{"nut/0.png", "nut/1.png", "cup/red/0.png", "cup/blue/0.png"} {
		d.write(name, "")
	}
	for body, want := range map[string]string{
		`{"rename":"nut","to":" Unknown"}`: "is kept for", `{"rename":"bolt","to":"nut"}`: "is not in the folder", `{"assign":{"nut":"a\nb"}}`: "not printable",
		`{"assign":{"cup/red":"mug","zebra":"mug"}}`: "zebra", `{"leave_out":["../nut/0.png"]}`: "is not in the folder", `{"leave_out":["nut/0.png#3"]}`: "is not in the folder",
	} {
		d.ask("POST api/edits "+body, refused, want)
	}
	d.ask(`POST api/edits {"leave_out":["nut"],"put_back":["nut"]}`, http.StatusBadRequest)
	d.ask(`POST api/edits {"assign":{"nut":"NUT"}}`, ok, `"undo":""`)
	if _, err := os.Stat(filepath.Join(d.dir, folder.EditsFile)); err == nil {
		t.Error("refused and idle edits wrote the file")
	}

	start := get[folderReport](d, "api/folder").State
	d.ask(`POST api/edits {"rename":"nut","to":"Nut"}`, ok, `"classes":["cup","Nut"]`)
	d.ask(`POST api/edits {"rename":"Nut","to":"CUP"}`, ok, `"classes":["cup"]`, "merge “Nut” into “cup”")
	d.ask("POST api/undo", ok, `"classes":["cup","Nut"]`)
	d.ask("POST api/undo", ok, `"classes":["cup","nut"]`, start)
	d.ask("POST api/undo", refused, "no such step")
	d.ask("POST api/redo", ok, `"classes":["cup","Nut"]`)

	// An undo never wipes out what was written by hand.
	d.write(folder.EditsFile, "format: 1\nleave_out: [nut/1.png, gone.png]\n")
	d.ask("POST api/undo", refused, "no such step")
	d.ask(`POST api/edits {"leave_out":["cup/red"]}`, ok, `"left_out":["nut/1.png"]`, `"stale":["gone.png"]`)
	d.ask(`POST api/edits {"forget_stale":true}`, ok, `"left_out":["nut/1.png"]`, `"stale":[]`)
	d.write(folder.EditsFile, "format: 1\nleave_out: [")
	d.ask(`POST api/edits {"put_back":["cup/red"]}`, refused, folder.EditsFile, "line 2")
}

func TestEditsFromManyPagesAreAllKept(t *testing.T) {
	t.Parallel()
	d, pages := newDesk(t, Options{}), sync.WaitGroup{}
	for i := range 8 {
		d.write(fmt.Sprint(i, ".png"), "")
	}
	for i := range 8 {
		pages.Go(func() { d.ask(fmt.Sprintf(`POST api/edits {"assign":{"%d.png":"c%[1]d"}}`, i), ok) })
	}
	pages.Wait()
	if classes := get[folderReport](d, "api/folder").Classes; len(classes) != 8 {
		t.Errorf("eight edits at once leave %q", classes)
	}
}

func TestJobs(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	d := newDesk(t, Options{Save: func(*modelpack.Database) error { <-release; return errors.New("the disk is full") }})
	key, stray := synth.Part(3), synth.Part(0)
	d.film("key.y4m", key, stray, stray, key)
	d.ask("GET api/model", http.StatusNotFound)
	d.ask("POST api/groups", refused, "two objects")
	d.ask("POST api/confusions", ok, `"running"`)
	d.ask("DELETE api/confusions", ok, `"none"`)

	d.ask(`POST api/edits {"leave_out":["key.y4m#1-2"]}`, ok)
	d.ask("POST api/build", ok)
	d.ask("POST api/confusions", http.StatusConflict, "Build")
	close(release)
	d.finish("build")
	d.ask("GET api/build", ok, `"not_saved":"the disk is full"`)
	db, err := modelpack.DecodeDatabase(d.ask("GET api/model", ok))
	d.check(err)
	var taught []string
	for _, view := range db.Teaching.Views {
		taught = append(taught, view.Name)
	}
	if got := strings.Join(taught, " "); got != "key.y4m#0 key.y4m#3" {
		t.Errorf("the model was taught %s", got)
	}
}
