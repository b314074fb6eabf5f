package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"

	"turnsight/capture"
	"turnsight/internal/publish"
)

const (
	// MaxCameras is four for each core of a Jetson Nano. Each has a decoder, an outbox and a connection of its own.
	MaxCameras = 16
	camerasKey = "cameras"
)

// Stations returns the settings of each camera, or s itself if it has just a source.
func (s *Settings) Stations() []*Settings {
	if s.Cameras == nil {
		return []*Settings{s}
	}
	return s.Cameras
}

// About says in err which camera it is about, if there are several.
func (s *Settings) About(err error) error {
	if err == nil || s.place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.place, err)
}

// addCamera lists a camera. One without a name of its own is numbered after the daemon's.
func (s *Settings) addCamera(camera Settings, place string) {
	number := len(s.Cameras) + 1
	camera.Station = cmp.Or(camera.Station, Name(fmt.Sprintf("%s-%d", cmp.Or(string(s.Station), publish.DefaultName()), number)))
	camera.Cameras, camera.Source, camera.place = nil, "", fmt.Sprintf("%scamera %s", place, camera.Station)
	if len(camera.Sources) > 0 {
		camera.Source = camera.Sources[0]
	}
	s.Cameras = append(s.Cameras, &camera)
}

// splitSources makes a camera of each source, if there are several.
func (s *Settings) splitSources() {
	if len(s.Sources) == 1 {
		s.Source = s.Sources[0]
		return
	}
	for _, source := range s.Sources {
		camera := *s
		camera.Station, camera.Sources = "", []string{source}
		s.addCamera(camera, "")
	}
}

// ofDaemon reports whether all cameras must agree on a flag.
func ofDaemon(flag *kong.Flag) bool {
	return strings.HasPrefix(flag.Name, "broker") || strings.HasPrefix(flag.Name, "log-") || flag.Name == "http" || flag.Name == "state"
}

// cameras reads the list of cameras, each of which starts from the top of the file.
func (f *file) cameras(s *Settings, list *yaml.Node, top section) {
	switch {
	case list.Kind != yaml.SequenceNode || len(list.Content) == 0:
		f.refuse(list, "%s: expected a list; begin each camera with a dash, as `- source: 0`", camerasKey)
		return
	case len(list.Content) > MaxCameras:
		f.refuse(list.Content[MaxCameras], "%v", errTooMany)
		return
	case len(s.Sources) > 0:
		f.refuse(list, "each camera has its own source, so leave out --source and the `source` at the top")
		return
	}
	// The daemon's name is only the stem of the cameras', so it does not win over them.
	delete(f.given, "station")
	for _, entry := range list.Content {
		daemon := *s // The flags write to s.
		s.Station = ""
		own := f.section(resolved(entry), true)
		f.programs(s, section{programs: cmp.Or(own.programs, top.programs), chosen: cmp.Or(own.chosen, top.chosen)})
		if len(s.Sources) > 1 {
			f.refuse(entry, "a camera has one source; list each under its own dash")
		}
		camera := *s
		*s = daemon
		s.addCamera(camera, fmt.Sprintf("%s: line %d: ", f.path, entry.Line))
	}
}

var errTooMany = fmt.Errorf("one daemon takes at most %d cameras; run another for the rest", MaxCameras)

// checkCameras checks each camera, and that no two claim what only one can have.
func (s *Settings) checkCameras() error {
	if len(s.Cameras) > MaxCameras {
		return errTooMany
	}
	var problems []error
	for i, c := range s.Stations() {
		err := c.check()
		exclusive := localCamera.MatchString(c.Source) || capture.IsPipe(c.Source)
		for _, earlier := range s.Stations()[:i] {
			if earlier.Station == c.Station {
				err = errors.New("an earlier camera has this name; give each its own `station`")
			} else if exclusive && earlier.Source == c.Source {
				err = fmt.Errorf("camera %s reads %s already, and only one can", earlier.Station, c.Source)
			}
		}
		problems = append(problems, c.About(err))
	}
	return errors.Join(problems...)
}

// checkRepeats refuses a command line that reads as if each camera had its own value of a flag.
// Were `--source 0 --expect nut --source 1 --expect bolt` taken, either part would pass at either camera.
func checkRepeats(parsed *kong.Context) error {
	var before []string
	for _, step := range parsed.Path {
		if step.Flag == nil {
			continue
		}
		name := step.Flag.Name
		if at := slices.Index(before, name); at >= 0 && name != "source" && (!step.Flag.IsSlice() || slices.Contains(before[at:], "source")) {
			return fmt.Errorf("--%s is repeated, but a flag applies to every camera; to give each its own, list them under `%s` in a --config file", name, camerasKey)
		}
		before = append(before, name)
	}
	return nil
}
