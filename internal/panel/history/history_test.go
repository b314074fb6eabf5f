package history_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"turnsight/internal/panel/history"
	"turnsight/modelpack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	h := must(history.Open("", 2))
	for _, class := range []string{"nut", "unknown", "bolt"} {
		h.Add(&history.Entry{Class: class})
	}
	fmt.Println(h.Classes(), len(h.List(history.Filter{Class: "unknown"})))
	// Output: [bolt] 1
}

func entry(at time.Time) *history.Entry {
	return &history.Entry{Time: at, Class: "nut", Crop: make([]byte, 8000), Cutout: &modelpack.TaughtView{Width: 640}}
}

func sizes(dir string) map[string]int {
	all := map[string]int{}
	for _, path := range must(filepath.Glob(dir + "/*")) {
		all[path] = int(must(os.Stat(path)).Size())
	}
	return all
}

func TestAFastLineWritesLittleAndFillsNothing(t *testing.T) {
	const limit, perSecond, seconds = 200, 10, 3600
	dir, now := t.TempDir(), time.Unix(1e9, 123456789).UTC()
	h, largest := must(history.Open(dir, limit)), map[string]int{}
	for range seconds / 10 {
		for range 10 * perSecond {
			now = now.Add(time.Second / perSecond)
			h.Add(entry(now))
		}
		must(0, h.Save(now))
		held := 0
		for path, size := range sizes(dir) {
			largest[path], held = size, held+size
		}
		if held > limit*8300+1<<20 {
			t.Fatalf("the folder holds %d bytes", held)
		}
	}
	written := 0
	for _, size := range largest {
		written += size
	}
	if made := seconds * perSecond * 8000; written < made/25 || written > made/12 {
		t.Errorf("%d of %d bytes were written in an hour", written, made)
	}
	must(0, h.Flush())
	if !reflect.DeepEqual(must(history.Open(dir, limit)).List(history.Filter{}), h.List(history.Filter{})) {
		t.Error("a restart finds other entries")
	}
	must(0, must(history.Open(dir, 0)).Flush())
	if left := sizes(dir); len(left) > 0 {
		t.Errorf("a history that is turned off leaves %v", left)
	}
}

func TestAPowerCutLosesOnlyTheTornEntry(t *testing.T) {
	dir := t.TempDir()
	h := must(history.Open(dir, 10))
	for range 3 {
		h.Add(entry(time.Unix(1e9, 0)))
	}
	must(0, h.Flush())
	for path, size := range sizes(dir) {
		must(0, os.Truncate(path, int64(size-100)))
	}
	must(0, os.WriteFile(dir+"/notes.txt", []byte("stray"), 0o600))
	h = must(history.Open(dir, 10))
	h.Add(entry(time.Unix(0, 0))) // The clock has gone back, too.
	must(0, h.Flush())
	if got := must(history.Open(dir, 10)).List(history.Filter{}); len(got) != 3 || got[0].Time.Unix() != 0 {
		t.Errorf("%d entries are left", len(got))
	}
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"m8-nut": "m8-nut", `a,"b"`: `a,"b"`, "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@x": "'@x", " =1": " '=1", "\t=1": "\t'=1", "a;=1": "a;'=1", "＝1": "'＝1",
	} {
		var out strings.Builder
		must(0, history.WriteCSV(&out, []*history.Entry{{ID: 1, Class: name, Nearest: name, Request: name, Program: name}}, map[int64]string{1: name}))
		row := must(csv.NewReader(strings.NewReader(out.String())).ReadAll())[1]
		for _, column := range []int{1, 2, 7, 8, 12} {
			if row[column] != want {
				t.Errorf("%q is %q in column %d", name, row[column], column)
			}
		}
	}
}
