package web

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed shared
var shared embed.FS

// Files serves an interface's own files, with index.html at the root, and the
// shared ones under shared/. Pages link to both by relative URLs, so that the
// handler can be mounted under any prefix.
func Files(own fs.FS) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /shared/", http.FileServerFS(shared))
	if own != nil {
		mux.Handle("GET /", http.FileServerFS(own))
	}
	return mux
}
