package panel

import (
	"fmt"
	"net/http"

	"turnsight/internal/station"
	"turnsight/internal/web"
)

// camera is one of a daemon's cameras, as the pages of the others see it.
type camera struct {
	Station string `json:"station"`
	// Path is where its pages and its API are.
	Path string `json:"path"`
	station.Status
}

// cameraPath goes by number, as a station's name may be anything that a topic can hold.
func cameraPath(index int) string { return fmt.Sprint("/cameras/", index+1) }

func cameras(group []*Panel) (all []camera) {
	for i, p := range group {
		all = append(all, camera{p.Station.Publisher.Station(), cameraPath(i) + "/", p.Station.Status()})
	}
	return all
}

// Group serves the panels of a daemon's cameras at one address, and links each to the others.
func Group(panels []*Panel) http.Handler {
	mux := http.NewServeMux()
	for i, p := range panels {
		p.group = panels
		mux.Handle(cameraPath(i)+"/", http.StripPrefix(cameraPath(i), p))
	}
	mux.Handle("GET /{$}", http.RedirectHandler(cameraPath(0)+"/", http.StatusFound))
	mux.Handle("GET /api/cameras", web.JSON(func(*http.Request) (any, error) { return map[string]any{"cameras": cameras(panels)}, nil }))
	mux.Handle("/api/", web.JSON(func(*http.Request) (any, error) {
		return nil, web.Errorf(http.StatusNotFound, "each camera has its own API, such as /cameras/1/api/status; GET /api/cameras lists them")
	}))
	return mux
}
