package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
	"turnsight/internal/web/webtest"
	"turnsight/modelpack"
)

// pipeCamera is a live camera that every build can read: bare pixels on a named pipe.
// It shows one picture, and hangs between two calls of the function that it returns.
func pipeCamera(t *testing.T, path string, picture frame.Frame) (toggle func()) {
	require(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	require(t, err)
	t.Cleanup(func() { _ = pipe.Close() })
	toggled := make(chan struct{})
	go func() {
		for hung := false; t.Context().Err() == nil; {
			select {
			case <-toggled:
				hung = !hung
			case <-time.After(50 * time.Millisecond):
				if !hung {
					_, _ = pipe.Write(picture.Pix) // It fails when the test ends.
				}
			}
		}
	}()
	return func() { toggled <- struct{}{} }
}

func TestSeveralCameras(t *testing.T) {
	t.Parallel()
	rig, parts := synth.DefaultRig(), synth.Parts(2)
	gearOnly, both := teachParts(t, parts[:1]), teachParts(t, parts)
	view := func(part int) frame.Frame { return rig.Scene().Frame(0, parts[part].Sprite(rig.Pose(0))) }
	still := func(part int) string { return writeFrames(t, 1, func(int) frame.Frame { return view(part) }) }
	gear, nut := still(0), still(1)

	t.Run("each source is a station", func(t *testing.T) {
		t.Parallel()
		run := []string{"run", "--model", both, "--station", "s", "--fast", "--source", gear, "--source", nut}
		for code, more := range [][]string{{}, {"--source", gear + ".avi"}} {
			got := map[string]string{}
			for _, d := range printed(t, launchEdge(t, slices.Concat(run, more)...).Ends(code)) {
				got[d.Station] += d.Name()
			}
			if want := map[string]string{"s-1": "gear", "s-2": "nut"}; !maps.Equal(got, want) {
				t.Errorf("with %q the decisions are %v, want %v", more, got, want)
			}
		}
		if log := launchEdge(t, slices.Concat(run, []string{"--broker", "embedded:" + strings.Split(testkit.FreeAddr(t), ":")[1]})...).Ends(0).Stderr(); strings.Count(log, "is listening") != 1 {
			t.Errorf("the cameras do not share one embedded broker:\n%s", log)
		}
	})

	t.Run("a model is held once", func(t *testing.T) {
		t.Parallel()
		pool := newModelPool(2)
		load := func(path string) *infer.Model {
			m, err := pool.share(func() (*infer.Model, error) { return modelpack.Load(path) })
			require(t, err)
			return m
		}
		if first := load(both); load(gearOnly) == first || load(both) != first {
			t.Error("only the same model should be shared")
		}
	})

	t.Run("failing cameras disturb no other", func(t *testing.T) {
		t.Parallel()
		l, dir, address := listen(t), t.TempDir(), testkit.FreeAddr(t)
		install := func(from string) {
			blob, err := os.ReadFile(from)
			require(t, err)
			require(t, os.WriteFile(filepath.Join(dir, "parts.model"), blob, 0o600))
		}
		install(gearOnly)
		pipeCamera(t, filepath.Join(dir, "steady"), view(1))
		hang := pipeCamera(t, filepath.Join(dir, "hangs"), view(1))
		require(t, syscall.Mkfifo(filepath.Join(dir, "silent"), 0o600))
		file := filepath.Join(dir, "edge.yaml")
		require(t, os.WriteFile(file, fmt.Appendf(nil, `model: parts.model
broker: %s
http: %s
state: .
expect: gear
trigger-timeout: 20s
cameras:
  - {station: steady, source: %s/steady, raw: bgr, size: 320x240, mode: trigger}
  - {station: hangs, source: %[3]s/hangs, raw: bgr, size: 320x240, mode: trigger}
  - {station: ends, source: %s}
  - {station: missing, source: missing.avi}
  - {station: silent, source: %[3]s/silent, fast: yes}
`, l.broker.URL, address, dir, gear), 0o600))
		launchEdge(t, "check", file).Ends(1, "line 11: camera missing:")

		edge := launchEdge(t, "run", "--config", file)
		says := func(station, topic, text string) {
			t.Helper()
			l.WaitFor(publish.Topic(station, topic), func(m testkit.Message) bool { return bytes.Contains(m.Payload, []byte(text)) })
		}
		shows := func(path, text string) {
			t.Helper()
			testkit.Eventually(t, path+" to show "+text, func() bool { return strings.Contains(testline.Fetch(address, path), text) })
		}
		asked := 0
		verdict := func(station string) string {
			asked++
			request := fmt.Sprintf(`"request":"%d"`, asked)
			l.Publish(publish.Topic(station, publish.TopicTrigger), "{"+request+`,"expect":"nut"}`, false)
			var d publish.Decision
			answer := l.WaitFor(publish.Topic(station, "decision"), func(m testkit.Message) bool { return bytes.Contains(m.Payload, []byte(request)) })
			require(t, json.Unmarshal(answer.Payload, &d))
			return string(d.Verdict) + " " + d.Reason
		}
		says("ends", "decision", `"verdict":"pass"`)
		says("ends", "status", publish.Offline)
		says("missing", "health", "missing.avi")
		says("missing", "status", publish.Offline)
		shows("/healthz?station=hangs", `"ready":true`)
		hang()
		shows("/healthz?station=hangs", `"camera":"down"`)
		shows("/healthz?station=steady", `"ready":true`)
		shows("/healthz", `{"ready":false,"stations":{"ends":`)
		if down, up := verdict("hangs"), verdict("steady"); down != "none camera_down" || up != "fail unknown_object" {
			t.Errorf("the hung camera answers %q, and the other %q", down, up)
		}
		shows("/metrics", `turnsight_ready{station="steady"} 1`)
		shows("/metrics", `turnsight_ready{station="hangs"} 0`)
		shows("/api/cameras", `"station":"hangs","path":"/cameras/2/"`)
		t.Run("in a browser", func(t *testing.T) {
			webtest.Open(t, "http://"+address).See("Fire trigger", "missing").Screenshot("cameras").
				Use("ends").See("has stopped").Until(`location.pathname === "/cameras/3/"`).Screenshot("camera-ended")
		})

		install(both)
		edge.Signal(syscall.SIGHUP)
		testkit.Eventually(t, "the reloads", func() bool { return strings.Count(edge.Stderr(), "models loaded") == 3 })
		hang()
		shows("/healthz?station=hangs", `"ready":true`)
		for _, station := range []string{"hangs", "steady"} {
			if got := verdict(station); got != "pass " {
				t.Errorf("after SIGHUP %s answers %q", station, got)
			}
		}
		edge.Kill()
		says("steady", "status", publish.Offline)
		says("hangs", "status", publish.Offline)
	})
}
