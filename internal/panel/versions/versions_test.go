package versions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"turnsight/internal/panel/versions"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(dir) }()
	store := must(versions.Open(dir, versions.DefaultBytes))
	v := must(store.Add(versions.Version{Change: "Taught"}, []byte("a model")))
	fmt.Println(v.Number, string(must(store.Read(v))))
	// Output: 1 a model
}

func TestTheOldestFilesGoAndTheLogStays(t *testing.T) {
	dir := t.TempDir()
	for _, added := range [][2]string{{"other", "oooo"}, {"", "aaaa"}, {"", "bbbb"}, {"", "cccc"}, {"", "bbbb"}} {
		must(must(versions.Open(dir, 8)).Add(versions.Version{Owner: added[0]}, []byte(added[1])))
	}
	store := must(versions.Open(dir, 8))
	var kept []string
	for _, v := range store.List() {
		blob, _ := store.Read(v)
		kept = append(kept, string(blob))
	}
	if got, files := strings.Join(kept, ","), must(filepath.Glob(dir+"/*.model")); got != "oooo,,bbbb,cccc,bbbb" || len(files) != 3 {
		t.Errorf("the versions hold %s in %d files", got, len(files))
	}
	must(0, os.WriteFile(dir+"/log.json", []byte(`{"format":2}`), 0o600))
	if _, err := versions.Open(dir, 8); err == nil {
		t.Error("a newer log would be overwritten")
	}
}
