package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/alecthomas/kong"

	"turnsight/internal/config"
	"turnsight/internal/testkit"
)

func parse(args ...string) (*config.Settings, error) {
	var cli struct {
		Run config.Settings `cmd:""`
	}
	parsed, err := kong.Must(&cli).Parse(append([]string{"run"}, args...))
	if err != nil {
		return nil, err
	}
	return &cli.Run, cli.Run.Complete(parsed)
}

func load(t *testing.T, dir, text string, args ...string) (*config.Settings, error) {
	t.Helper()
	path := filepath.Join(dir, "edge.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return parse(append(args, "--config", path)...)
}

func Example() {
	s, err := parse("--model=/srv/parts.model", "--source=rtsp://admin:secret@camera/live", "--station=line-3", "--expect=nut")
	fmt.Print(s.Summary(), err)
	// Output:
	// station line-3
	// source rtsp://***@camera/***, camera delay 500ms
	// program (none): model /srv/parts.model, expects ["nut"] (first)
	// <nil>
}

func TestEveryFlagIsAKey(t *testing.T) {
	values := map[string]string{
		"model": "/m", "region": "1,2,3,4", "expect": "a,b", "mode": "trigger", "line": "x=5", "scale": "1.5",
		"calibration": "/c", "hold": "3s", "trigger-timeout": "4s", "source": "0", "size": "64x48", "fps": "5",
		"exposure": "0", "gain": "2", "white-balance": "3", "focus": "4", "camera-delay": "0", "fast": "true",
		"broker": "mqtt://127.0.0.1", "broker-ca": "/ca", "broker-cert": "/cert", "broker-key": "/key", "broker-user": "007",
		"broker-password-file": "/p", "station": "1.10", "state": "/s", "outbox-limit": "9", "late-after": "5s",
		"model-key": "/k", "sparkplug-group": "g", "home-assistant": "true", "http": "9100", "log-level": "warn", "log-format": "json",
		"raw": "bgr", "min-fps": "25", "loop": "false", "teach": "false", "history": "7",
	}
	var text string
	var args []string
	for _, flag := range kong.Must(&config.Settings{}, kong.NoDefaultHelp()).Model.Flags {
		if flag.Name != "config" && flag.Name != "program" {
			text += flag.Name + ": " + values[flag.Name] + "\n"
			args = append(args, "--"+flag.Name+"="+values[flag.Name])
		}
	}
	fromFile, fileErr := load(t, t.TempDir(), text)
	fromFlags, flagErr := parse(args...)
	if fileErr != nil || flagErr != nil {
		t.Fatal(fileErr, flagErr)
	}
	fromFile.Config, fromFile.Named = "", nil
	if !reflect.DeepEqual(fromFile, fromFlags) {
		t.Errorf("the file gives\n%+v\nand the flags\n%+v", fromFile, fromFlags)
	}
	if fromFile.HTTP != "127.0.0.1:9100" || fromFile.Station != "1.10" || fromFile.Delay() != 0 {
		t.Errorf("settings are %+v", fromFile)
	}
}

const sample = `model: models/é.model
source: clips/belt.avi
station: line-3
fast: yes
region: [1, 2, 3, 4]
expect: nut
programs:
  shared:
  own:
    model: ../other.model
    region: [[5, 6, 7, 8], "9,10,11,12"]
    expect: [bolt, bolt]
    mode: trigger
`

func TestPathsProgramsAndPrecedence(t *testing.T) {
	dir := t.TempDir()
	s, err := load(t, dir, sample, "--station=other", "--no-fast", "--expect=washer", "--program=own")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer("DIR", dir, "UP", filepath.Dir(dir)).Replace(`station other
source DIR/clips/belt.avi, camera delay 0s
program (none): model DIR/models/é.model, region 1,2,3,4, expects ["washer"]
program own: model UP/other.model, region 5,6,7,8, region 9,10,11,12, expects ["bolt" "bolt"], triggers only (first)
program shared: model DIR/models/é.model, region 1,2,3,4, expects ["washer"]
`)
	if got := s.Summary(); got != want || s.Fast {
		t.Errorf("fast is %v, and the summary\n%swant\n%s", s.Fast, got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	dir := t.TempDir()
	want, err := load(t, dir, sample)
	if err != nil {
		t.Fatal(err)
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"Notepad":    "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"PowerShell": string(wide),
		"markers":    "---\n" + sample + "---\n",
		"capitals":   strings.Replace(sample, "station", "Station", 1),
	} {
		if got, err := load(t, dir, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"modle: a":                          `line 3: unknown key "modle"`,
		"hold: 5":                           `line 3: hold: "5" is not a length of time`,
		"hold: -1s":                         "line 3: hold:",
		"fast: perhaps":                     "line 3: fast:",
		"mode: sometimes":                   "line 3: mode: \"sometimes\" is not one of continuous, trigger",
		"scale: 1,5":                        "line 3: scale:",
		"gain: .nan":                        "line 3: gain:",
		"outbox-limit: -1":                  "line 3: outbox-limit:",
		"station: a/b":                      "line 3: station:",
		"station:":                          "line 3: station: it has no value",
		"station: [a, b]":                   "line 3: station: expected a single value",
		"http: localhost":                   "line 3: http:",
		"broker: gopher://me:hunter2@host":  "line 3: broker:",
		"region:\n - 1,2,3,4\n - 1,2,3":     "line 5: region:",
		"model: again":                      `line 3: "model" is already set on line 1`,
		"program: nuts":                     `line 3: program: "nuts" is not under programs`,
		"programs:\n  a:\n    source: 1":    `line 5: unknown key "source"`,
		"programs: [a]":                     "line 3: expected `key: value`",
		"---\nstation: a":                   "line 3: a second document",
		"station: a: b":                     "line 3",
		"fps: 0\nsize: 9":                   "line 4: size:",
		"#" + strings.Repeat("long", 1<<18): "over 1048576 bytes",
	} {
		_, err := load(t, t.TempDir(), "model: m\nsource: 0\n"+text, "--hold=1s")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestDefaultsFollowTheSource(t *testing.T) {
	t.Setenv("HOME", "/home/op")
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("STATE_DIRECTORY", "")
	for source, want := range map[string]struct {
		state string
		delay time.Duration
	}{
		"0":                  {"/home/op/.local/state/turnsight", 100 * time.Millisecond},
		"rtsp://camera/live": {"/home/op/.local/state/turnsight", 500 * time.Millisecond},
		t.TempDir():          {},
	} {
		s, err := parse("--model=m", "--source", source)
		if err != nil {
			t.Fatal(err)
		}
		if state, err := s.StateDir(); err != nil || state != want.state || s.Delay() != want.delay {
			t.Errorf("%s: state %q, delay %v, %v", source, state, s.Delay(), err)
		}
	}
}

func TestTheWebInterfaceNeedsNoModelAndRespectsSigning(t *testing.T) {
	for text, want := range map[string]bool{"": true, "teach: no": false, "model-key: k.pub": false, "model-key: k.pub\nteach: yes": true} {
		s, err := load(t, t.TempDir(), "source: 0\nhttp: 8080\n"+text)
		if err != nil || s.Teaching() != want || !strings.Contains(s.Summary(), "taught in the browser (first)") {
			t.Errorf("%q: %v, and the settings are %+v", text, err, s)
		}
	}
	if s, err := load(t, t.TempDir(), "source: 0\nhttp: 8080\nteach: yes", "--no-teach"); err != nil || s.Teaching() {
		t.Errorf("--no-teach loses to the file: %v", err)
	}
	if _, err := parse("--http=8080", "--source=0", "--loop"); err == nil {
		t.Error("a camera is looped")
	}
}

func TestExamplesLoad(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(t), "configs", "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("configs/ has no examples")
	}
	for _, path := range paths {
		if _, err := parse("--config", path); err != nil {
			t.Error(err)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sample)
	f.Add(cell)
	f.Add("programs: &a {x: *a}\nregion: &b [*b]")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := load(t, t.TempDir(), text); err == nil && (s.Stations()[0].Source == "" || !strings.Contains(s.Summary(), "(first)")) {
			t.Errorf("accepted %+v", s)
		}
	})
}

const cell = `model: /m
station: cell
expect: nut
programs:
  bolts: {expect: bolt}
cameras:
  - source: 0
    station: left
    region: [1, 2, 3, 4]
  - source: rtsp://camera
    line: x=5
    programs: {gears: {model: /g}}
    program: gears
`

func TestCamerasInheritFromTheTopAndNotFromEachOther(t *testing.T) {
	s, err := load(t, t.TempDir(), cell, "--station=bay", "--mode=trigger")
	if err != nil {
		t.Fatal(err)
	}
	want := `station left
source 0, camera delay 100ms
program (none): model /m, region 1,2,3,4, expects ["nut"], triggers only (first)
program bolts: model /m, region 1,2,3,4, expects ["bolt"], triggers only

station bay-2
source rtsp://camera, camera delay 500ms
program (none): model /m, expects ["nut"], line x=5, triggers only
program gears: model /g, expects ["nut"], line x=5, triggers only (first)
`
	if got := s.Summary(); got != want {
		t.Errorf("the summary is\n%swant\n%s", got, want)
	}
}

func TestMistakesAmongCameras(t *testing.T) {
	for text, want := range map[string]string{
		"  - {source: 1, hold: 5}":                   "line 14: hold:",
		"  - {source: 1, broker: embedded}":          "line 14: broker is the same for all cameras",
		"  - {source: 1, cameras: []}":               `line 14: unknown key "cameras"`,
		"  - {source: 1, program: gears}":            `line 14: program: "gears" is not under programs`,
		"  - {source: 1, station: cell-2}":           "line 14: camera cell-2: an earlier camera has this name",
		"  - source: 0":                              "line 14: camera cell-3: camera left reads 0 already",
		"  - source: [1, 2]":                         "line 14: a camera has one source",
		"  - station: right":                         "line 14: camera right: no source",
		"  - 1":                                      "line 14: expected `key: value`",
		"source: 1":                                  "line 7: each camera has its own source",
		strings.Repeat("  - source: rtsp://c\n", 15): "line 28: one daemon takes at most 16 cameras",
	} {
		if _, err := load(t, t.TempDir(), cell+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	for args, want := range map[string]string{
		"--source=0 --expect=nut --source=1 --expect=bolt": "--expect is repeated",
		"--source=0 --source=1 --station=a --station=b":    "--station is repeated",
		"--source=- --source=-":                            "only one can",
		strings.Repeat("--source=rtsp://c ", 17):           "at most 16",
	} {
		if _, err := parse(strings.Fields("--model=m " + args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", args, err, want)
		}
	}
	if _, err := parse("--model=m", "--source=0", "--source=1", "--expect=nut", "--expect=bolt"); err != nil {
		t.Error(err)
	}
}
