package editor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"turnsight/internal/synth"
	"turnsight/internal/web/editor"
	"turnsight/learn/folder"
)

func Example() {
	views, _ := os.MkdirTemp("", "views")
	defer func() { _ = os.RemoveAll(views) }()
	_ = synth.DefaultRig().WriteViews(views, synth.Parts(2), 1)

	e := editor.New(views, editor.Options{})
	defer e.Close()
	e.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/api/edits", strings.NewReader(`{"rename":"nut","to":"M8 nut"}`)))

	edits, _ := os.ReadFile(filepath.Join(views, folder.EditsFile))
	_, lines, _ := strings.Cut(string(edits), "\n")
	fmt.Print(lines)
	// Output:
	// format: 1
	// classes:
	//     nut: M8 nut
}
