// Package config holds the settings of `edge run`. Each is declared once, as a
// flag, and has the same name as a key of the YAML file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/track"
)

// The camera delays that are assumed, as a verdict on the part before is worse
// than a slow one. A USB camera takes two or three frames to deliver; an encoder,
// a network and a decoder's buffer take some hundreds of milliseconds.
const (
	deviceDelay = 100 * time.Millisecond
	streamDelay = 500 * time.Millisecond
)

// Program holds the settings that a named program may change.
type Program struct {
	Model  string     `type:"path" placeholder:"FILE" help:"The model, from pack build."`
	Region []Region   `sep:"none" placeholder:"X,Y,W,H" help:"Look only here, in pixels. May be repeated."`
	Expect []string   `sep:"none" placeholder:"CLASS" help:"A class that passes. Repeat it for each object that a trigger should find."`
	Mode   string     `enum:"continuous,trigger" default:"continuous" help:"Decide every object (continuous) or only answer triggers (trigger)."`
	Line   track.Line `placeholder:"x=N|y=N" help:"Issue each decision as the object crosses this pixel column or row."`
}

// Camera holds the settings of a source.
type Camera struct {
	Sources      []string       `name:"source" sep:"none" placeholder:"SOURCE" help:"A camera index or device, an RTSP or HTTP URL, a GStreamer pipeline, a video, a folder, or - for a pipe. edge run takes several."`
	Size         Size           `placeholder:"WxH" help:"The frame size to ask of a local camera, or that of --raw."`
	Raw          capture.Pixels `placeholder:"bgr|grey" help:"The pipe or file holds bare pixels of this kind, and not Y4M."`
	FPS          Positive       `name:"fps" placeholder:"N" help:"The frame rate to ask of a local camera, or that of a folder (default 30)."`
	Exposure     *float64       `placeholder:"N" help:"Lock a local camera's exposure (USB: in 100 µs)."`
	Gain         *float64       `placeholder:"N" help:"Lock its gain."`
	WhiteBalance *float64       `placeholder:"N" help:"Lock its white balance (USB: in kelvins)."`
	Focus        *float64       `placeholder:"N" help:"Lock its focus."`
	Fast         bool           `negatable:"" help:"Play a file or a pipe flat out, dropping nothing."`

	// Source is the one source, once the settings are read. It is empty if there are several.
	Source string `kong:"-"`
}

// Options returns the settings as package capture takes them.
func (c *Camera) Options() capture.Options {
	return capture.Options{
		Fast: c.Fast, Width: c.Size.Width, Height: c.Size.Height, FPS: float64(c.FPS), Raw: c.Raw,
		Exposure: c.Exposure, Gain: c.Gain, WhiteBalance: c.WhiteBalance, Focus: c.Focus,
	}
}

// Live reports whether the source is a camera's frames, and not a recording.
func (c *Camera) Live() bool {
	return capture.IsLive(c.Source) && (!c.Fast || !capture.IsPipe(c.Source))
}

// Broker holds the settings by which a broker is reached.
type Broker struct {
	Broker             string `placeholder:"URL" help:"mqtt://HOST, mqtts://HOST, or for edge run \"embedded\"."`
	BrokerCA           string `name:"broker-ca" type:"path" placeholder:"FILE" help:"The authorities to trust, in place of the system's."`
	BrokerCert         string `type:"path" placeholder:"FILE" help:"The client's certificate."`
	BrokerKey          string `type:"path" placeholder:"FILE" help:"That certificate's key."`
	BrokerUser         string `placeholder:"NAME" help:"The user name (or TURNSIGHT_MQTT_USERNAME)."`
	BrokerPasswordFile string `type:"path" placeholder:"FILE" help:"A file with the password (or TURNSIGHT_MQTT_PASSWORD)."`
}

// Address returns the settings as package publish takes them.
func (b *Broker) Address() publish.Broker {
	return publish.Broker{URL: b.Broker, CAFile: b.BrokerCA, CertFile: b.BrokerCert, KeyFile: b.BrokerKey, Username: b.BrokerUser, PasswordFile: b.BrokerPasswordFile}
}

// Settings are everything that `edge run` can be told.
type Settings struct {
	Config string `type:"path" placeholder:"FILE" help:"A YAML file with any of these flags as keys. Flags win."`

	Own            Program  `embed:"" group:"Job"`
	Program        string   `group:"Job" placeholder:"NAME" help:"The config's program to start with."`
	Scale          Positive `group:"Job" placeholder:"N" help:"How many times larger objects appear than when they were taught."`
	Calibration    string   `group:"Job" type:"path" placeholder:"FILE" help:"From edge calibrate; adds millimetres to decisions."`
	Hold           Span     `group:"Job" placeholder:"TIME" help:"How long an object may be hidden and remain the same object (default: 1s, but 5s with a model for clutter)."`
	TriggerTimeout Span     `group:"Job" default:"2s" help:"How long a trigger may wait for a verdict."`

	Camera      `group:"Camera" embed:""`
	Loop        bool   `group:"Camera" negatable:"" help:"Play a video or a folder over and over."`
	CameraDelay *Delay `group:"Camera" placeholder:"TIME" help:"The longest time from exposure to arrival (default: 100ms for a local camera, 500ms for a URL or pipeline)."`

	Broker         `group:"MQTT" embed:""`
	Station        Name   `group:"MQTT" placeholder:"NAME" help:"The name in each topic (default: unique to this machine)."`
	State          string `group:"MQTT" type:"path" placeholder:"DIR" help:"Where the outbox, the history and pushed or taught models are kept (default: ~/.local/state/turnsight, but a temporary folder for a file source)."`
	OutboxLimit    uint   `group:"MQTT" placeholder:"N" help:"The most decisions that may await the broker (default 50000)."`
	LateAfter      Span   `group:"MQTT" placeholder:"TIME" help:"Mark a decision late once it has waited this long (default 1s)."`
	ModelKey       string `group:"MQTT" type:"path" placeholder:"FILE" help:"Take models over cmd/model if this public key from pack keygen signed them."`
	SparkplugGroup Name   `group:"MQTT" placeholder:"NAME" help:"Also be a Sparkplug B edge node in this group."`
	HomeAssistant  bool   `group:"MQTT" negatable:"" help:"Announce the station to Home Assistant."`

	HTTP    Address `name:"http" group:"Web interface" placeholder:"ADDR" help:"Serve the web interface, /healthz and /metrics. A bare port binds to loopback; any other address gets TLS and tokens."`
	Teach   *bool   `group:"Web interface" negatable:"" help:"Let the page change the model and the regions (default: yes, unless there is a --model-key)."`
	History uint16  `group:"Web interface" placeholder:"N" default:"2000" help:"How many decisions to keep with their pictures, at about 8 kB each; 0 keeps none."`

	MinFPS    uint   `name:"min-fps" group:"Monitoring" default:"10" help:"Flag a lower frame rate as slow; 0 never does."`
	LogLevel  string `group:"Monitoring" enum:"debug,info,warn,error" default:"info" help:"debug, info, warn or error."`
	LogFormat string `group:"Monitoring" enum:"text,json" default:"text" help:"text or json."`

	// Named holds the programs, which only the file can define.
	Named map[string]Program `kong:"-"`
	// Cameras holds the settings of each camera, if they are listed or there are several sources.
	Cameras []*Settings `kong:"-"`

	place string // of one of several cameras, for errors
}

// check reports what is missing, or wrong in how the settings combine.
func (s *Settings) check() error {
	names := slices.Sorted(maps.Keys(s.Named))
	needsOwn := s.Program == "" || slices.ContainsFunc(names, func(name string) bool { return s.Named[name].Model == "" })
	needsOwn = needsOwn && s.HTTP == "" // or it is taught in the browser
	switch _, known := s.Named[s.Program]; {
	case s.Program != "" && !known:
		return fmt.Errorf("there is no program %q; the config's programs are %q", s.Program, names)
	case s.Own.Model == "" && needsOwn && len(names) > 0:
		return errors.New("no model; give --model FILE, or give every program a model and choose one with --program")
	case s.Own.Model == "" && needsOwn:
		return errors.New("no model; give --model FILE, which `pack build VIEWS -o FILE` makes, or --http 8080 to teach one in a browser")
	case s.Source == "":
		return errors.New("no source; give --source with a camera index such as 0, a URL, a GStreamer pipeline, a video or a folder")
	case s.Loop && (s.Fast || capture.IsLive(s.Source)):
		return errors.New("--loop plays a video or a folder at its own pace; leave it out with a camera, a pipe or --fast")
	}
	return nil
}

// Teaching reports whether the web interface may change the model. Where models must be signed, that has to be asked for.
func (s *Settings) Teaching() bool {
	if s.Teach != nil {
		return *s.Teach
	}
	return s.ModelKey == ""
}

// Programs returns the unnamed program and the named ones.
func (s *Settings) Programs() []station.Program {
	programs := []station.Program{s.Own.named("")}
	for name, p := range s.Named {
		programs = append(programs, p.named(name))
	}
	return programs
}

func (p Program) named(name string) station.Program {
	program := station.Program{Name: name, Model: p.Model, Expect: p.Expect, TriggerOnly: p.Mode == "trigger", Line: p.Line}
	for _, r := range p.Region {
		program.Regions = append(program.Regions, frame.Box(r))
	}
	return program
}

// Publishing returns the settings as package publish takes them, less the state folder.
func (s *Settings) Publishing() publish.Options {
	return publish.Options{
		Broker: s.Address(), Station: cmp.Or(string(s.Station), publish.DefaultName()),
		OutboxLimit: int(s.OutboxLimit), LateAfter: time.Duration(s.LateAfter),
		Lossless:       s.Fast && !s.Live(),
		SparkplugGroup: string(s.SparkplugGroup), HomeAssistant: s.HomeAssistant,
	}
}

var localCamera = regexp.MustCompile(`^(\d+$|/dev/)`)

// Delay returns the camera delay that is set, or a safe one for the kind of source.
func (s *Settings) Delay() time.Duration {
	switch {
	case s.CameraDelay != nil:
		return time.Duration(*s.CameraDelay)
	case !s.Live():
		return 0
	case localCamera.MatchString(s.Source) && !capture.IsPipe(s.Source):
		return deviceDelay
	}
	return streamDelay
}

// StateDir returns the state folder. For a file source the default is none, so
// that a trial never mixes with production.
func (s *Settings) StateDir() (string, error) {
	if s.State != "" || !s.Live() {
		return s.State, nil
	}
	if dirs := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(dirs) > 0 { // systemd's StateDirectory=
		return dirs[0], nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "turnsight"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no state folder: %w; give --state DIR", err)
	}
	return filepath.Join(home, ".local", "state", "turnsight"), nil
}
