package panel_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"

	"turnsight/internal/panel"
	"turnsight/internal/publish"
	"turnsight/internal/station"
)

func Example() {
	dir, log := must(os.MkdirTemp("", "example")), slog.New(slog.DiscardHandler)
	defer func() { _ = os.RemoveAll(dir) }()
	p := must(panel.Open(panel.Options{Dir: dir, History: 100}, station.Options{
		Source:    &projector{},
		Library:   must(station.OpenLibrary(loader{}, []station.Program{{}}, "", dir, "bench")),
		Publisher: must(publish.Open(publish.Options{Stdout: io.Discard, Log: log})),
		Log:       log,
	}))
	defer p.Close()

	answer := httptest.NewRecorder()
	p.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/api/versions", nil))
	fmt.Print(answer.Body)
	// Output: {"versions":[]}
}
