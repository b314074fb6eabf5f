package station_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/calibration"
	"turnsight/internal/publish"
	"turnsight/internal/signing"
	"turnsight/internal/station"
	"turnsight/internal/testkit"
)

func summary(d publish.Decision) string {
	return strings.TrimSpace(fmt.Sprint(d.Verdict, " ", d.Name(), " ", d.Reason))
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.programs[0].TriggerOnly, r.programs[0].Regions = true, []frame.Box{{W: 110, H: 80}}
	r.start()
	for i, c := range []struct {
		scene        []block
		expect, want string
	}{
		{nil, `"nut"`, "none unknown no_object"},
		{[]block{{red, 20}}, `"nut"`, "pass nut"},
		{[]block{{red, 20}}, `""`, "none nut no_expectation"},
		{[]block{{blue, 20}}, `"nut"`, "fail bolt wrong_class"},
		{[]block{{green, 20}}, `"bolt"`, "fail unknown unknown_object"},
		{[]block{{red, 0}}, `"nut"`, "fail unknown cut"},
		{[]block{{red, 20}, {red, 60}}, `"nut"`, "fail nut extra_object"},
		{[]block{{red, 20}, {red, 60}}, `["nut","nut"]`, "pass nut"},
		{[]block{{red, 20}}, `["nut","bolt"]`, "fail nut missing_object"},
		{[]block{{red, 20}, {green, 60}}, `"nut"`, "fail unknown unknown_object"},
		{[]block{{red, 20}, {blue, 105}}, `"nut"`, "fail bolt wrong_class"},
		{[]block{{red, 20}, {blue, 125}}, `"nut"`, "pass nut"},
	} {
		r.camera.show(picture(1, c.scene...))
		d := r.trigger(fmt.Sprintf(`{"request":"part-%d","expect":%s}`, i, c.expect))
		if summary(d) != c.want || d.Request != fmt.Sprint("part-", i) {
			t.Errorf("%v expecting %s gives %q for %s, want %q", c.scene, c.expect, summary(d), d.Request, c.want)
		}
	}
}

func TestVerdictIgnoresFramesExposedBeforeTheTrigger(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 20})
	r.camera.delay, r.options.CameraDelay, r.programs[0].TriggerOnly = 300*time.Millisecond, 300*time.Millisecond, true
	r.start()
	r.camera.show(picture(1, block{blue, 20}))
	if d := r.trigger(`{"expect":"nut"}`); summary(d) != "fail bolt wrong_class" {
		t.Errorf("verdict is %q", summary(d))
	}
}

func TestRepeatedTrigger(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 20})
	r.programs[0].TriggerOnly, r.camera.frozen = true, true
	r.start()
	const payload = `{"request":7,"expect":"nut"}`
	for _, p := range []string{payload, payload, `{"request":7,"expect":"bolt"}`, "{}", "{}"} {
		r.Publish(topic("cmd/trigger"), p, false)
	}
	r.camera.change(func() { r.camera.frozen = false })
	var got []string
	for _, m := range r.Wait(topic("decision"), 5) {
		d := decode[publish.Decision](r, m)
		got = append(got, fmt.Sprint(d.Verdict, " ", d.Repeat))
	}
	if want := "pass false, pass true, fail false, none false, none false"; strings.Join(got, ", ") != want {
		t.Errorf("answers are %q, want %s", got, want)
	}

	r.camera.show(picture(1, block{blue, 20}))
	time.Sleep(3100 * time.Millisecond) // the counter has wrapped
	if d := r.trigger(payload); d.Verdict != publish.Fail || d.Repeat {
		t.Errorf("a later trigger with the same payload gives %+v", d)
	}
}

func TestTriggerTimesOutAndIsAnsweredAtTheEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.camera.frozen, r.options.TriggerTimeout = true, 100*time.Millisecond
	if d := r.start().trigger("{}"); summary(d) != "none unknown timeout" {
		t.Errorf("verdict is %q", summary(d))
	}
	r.options.TriggerTimeout = time.Minute
	r.start().Publish(topic("cmd/trigger"), `{"request":"last"}`, false)
	ask[publish.Reply](r, "cmd/program", `{"program":"none"}`, "reply") // so the trigger has arrived
	r.stop()
	if d := await(r, "decision", func(d publish.Decision) bool { return d.Request == "last" }); d.Verdict != publish.None {
		t.Errorf("verdict is %q", summary(d))
	}
}

func (r *rig) get(path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	r.station.Monitor.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func TestCameraOutage(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 80})
	r.programs[0].Regions = []frame.Box{{X: 70, W: 50, H: 80}}
	r.start().Wait(topic("decision"), 1)
	if w := r.get("/healthz"); w.Code != http.StatusOK {
		t.Errorf("/healthz gives %d %s", w.Code, w.Body)
	}

	r.camera.change(func() { r.camera.state = capture.State{Phase: capture.Down, Err: errors.New("unplugged")} })
	down := await(r, "health", func(h publish.Health) bool { return h.Camera == "down" && h.CameraError == "unplugged" })
	await(r, "ready", func(ready bool) bool { return !ready })
	if d := r.trigger(`{"expect":"nut"}`); summary(d) != "none unknown camera_down" {
		t.Errorf("verdict is %q", summary(d))
	}
	if w := r.get("/healthz"); w.Code != http.StatusServiceUnavailable || !strings.Contains(w.Body.String(), "unplugged") {
		t.Errorf("/healthz gives %d %s", w.Code, w.Body)
	}

	r.camera.show(picture(2, block{red, 80})) // it comes back at another size
	back := time.Now().Truncate(time.Microsecond)
	r.camera.change(func() { r.camera.state = capture.State{Phase: capture.Up} })
	await(r, "gap", func(g publish.Gap) bool {
		return g.Reason == "camera" && g.Start.Before(down.Time) && !g.End.Before(back)
	})
	if d := r.trigger(`{"expect":"nut"}`); summary(d) != "pass nut" || d.Count != 3 {
		t.Errorf("decision %d is %q; want the region to follow the picture, and no second count of the part", d.Count, summary(d))
	}
	testkit.Eventually(t, "the metrics", func() bool {
		metrics := r.get("/metrics").Body.String()
		return strings.Contains(metrics, "turnsight_ready 1\n") && strings.Contains(metrics, `turnsight_decisions_total{class="nut",verdict="pass"} 1`)
	})
}

func TestPauseBetweenFramesIsAGap(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.Wait(topic("frame"), 20)
	r.camera.change(func() { r.camera.frozen = true })
	time.Sleep(time.Second)
	r.camera.change(func() { r.camera.frozen = false })
	await(r, "gap", func(g publish.Gap) bool { return g.Reason == "camera" && g.End.Sub(g.Start) >= time.Second })
}

func TestADroppedBacklogIsAGap(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.Wait(topic("frame"), 40)
	r.camera.change(func() { r.camera.skipped = 500 })
	await(r, "gap", func(g publish.Gap) bool { return g.Reason == "camera" && g.End.Sub(g.Start) >= 3*time.Second })
}

func TestContinuousVerdictInMillimetres(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{blue, 20})
	r.programs[0].Expect = []string{"nut"}
	r.options.Calibration = &calibration.Calibration{FrameSize: [2]int{320, 160}, Homography: [9]float64{0.25, 0, 0, 0, 0.25, 0, 0, 0, 1}}
	d := await(r.start(), "decision", func(publish.Decision) bool { return true })
	if summary(d) != "fail bolt wrong_class" || d.Centre != (publish.XY{30, 40}) || *d.CentreMM != (publish.XY{15, 20}) {
		t.Errorf("decision is %q at %v, %v mm", summary(d), d.Centre, d.CentreMM)
	}
}

func TestProgramsSwitchAndSurviveARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 20}, block{blue, 100})
	r.programs[0].TriggerOnly = true
	r.programs = append(r.programs,
		station.Program{Name: "left", TriggerOnly: true, Expect: []string{"nut"}, Regions: []frame.Box{{W: 60, H: 80}}},
		station.Program{Name: "right", TriggerOnly: true, Expect: []string{"pin"}, Regions: []frame.Box{{X: 80, W: 60, H: 80}}, Model: r.write("right", "pin,?,?")})
	r.start()
	for program, want := range map[string]string{"left": "pass nut", "right": "pass pin"} {
		r.Publish(topic("cmd/program"), fmt.Sprintf(`{"program":%q}`, program), false)
		if d := r.trigger(`{"request":1}`); summary(d) != want || d.Program != program {
			t.Errorf("%s gives %q under %q", program, summary(d), d.Program)
		}
		await(r, "reply", func(reply publish.Reply) bool { return reply.OK && reply.Program == program })
		if d := r.start().trigger("{}"); summary(d) != want {
			t.Errorf("after a restart %s gives %q", program, summary(d))
		}
	}
	if reply := ask[publish.Reply](r, "cmd/program", `{"program":"top"}`, "reply"); reply.OK || !strings.Contains(reply.Error, `["left" "right"]`) {
		t.Errorf("reply is %+v", reply)
	}
}

func TestPushedModels(t *testing.T) {
	t.Parallel()
	public, key, _ := ed25519.GenerateKey(nil)
	_, otherKey, _ := ed25519.GenerateKey(nil)
	r := newRig(t, block{red, 20})
	r.programs[0].Expect = []string{"bolt"}
	push := func(key ed25519.PrivateKey, order signing.Order, model, refusal, running string) {
		t.Helper()
		r.start() // whatever came before must have outlived a restart
		reply := ask[publish.Reply](r, "cmd/model", string(signing.Seal(key, order, []byte(model))), "reply")
		if got := r.nextFrame().Model; reply.OK != (refusal == "") || !strings.Contains(reply.Error, refusal) || got != running {
			t.Errorf("%+v: reply %+v and model %s, want %q and %s", order, reply, got, refusal, running)
		}
	}
	serial := func(n uint64) signing.Order { return signing.Order{Station: "s", Serial: n} }
	push(key, serial(5), "bolt,?,v5", "--model-key", "bolt,?,nut")
	r.options.ModelKey = public
	push(key, serial(5), "bolt,?,v5", "", "bolt,?,v5")
	push(key, serial(7), "bolt,?,v7", "", "bolt,?,v7")
	push(key, serial(5), "bolt,?,v5", "replay", "bolt,?,v7")
	push(otherKey, serial(8), "bolt,?,v8", "signature", "bolt,?,v7")
	push(key, signing.Order{Station: "other", Serial: 8}, "bolt,?,v8", "signed for", "bolt,?,v7")
	push(key, serial(8), "junk", "not a model", "bolt,?,v7")
	push(key, serial(8), "pin,?,v8", `"bolt" is expected`, "bolt,?,v7")
	if stored, _ := filepath.Glob(filepath.Join(r.dir, "s.models", "*.model")); len(stored) != 1 {
		t.Errorf("stored models are %q", stored)
	}
	r.write("own", "bolt,?,file")
	push(key, serial(7), "bolt,?,v7", "replay", "bolt,?,file")

	r.write("s.models/record.json", "{")
	if _, err := station.OpenLibrary(colours{}, r.programs, "", r.dir, "s"); err == nil {
		t.Error("a damaged record was accepted, and with it any replay")
	}
}

func TestReloadLosesNoFrameAndKeepsAGoodModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 20}).start()
	r.Wait(topic("decision"), 1)
	r.write("own", "junk")
	for range 3 {
		r.reload <- syscall.SIGHUP
	}
	if f := r.nextFrame(); f.Model != "bolt,?,nut" {
		t.Errorf("model is %s", f.Model)
	}
	r.write("own", "bolt,?,hex")
	r.reload <- syscall.SIGHUP
	await(r, "frame", func(f publish.Frame) bool { return f.Model == "bolt,?,hex" && f.Objects[0].Name() == "hex" })
	r.Wait(topic("frame"), len(r.Messages(topic("frame")))+10)
	r.camera.change(func() { r.camera.ended = true })
	r.stop()
	r.WaitFor(topic("status"), func(m testkit.Message) bool { return string(m.Payload) == "offline" })
	if frames, decisions := len(r.Messages(topic("frame"))), len(r.Messages(topic("decision"))); frames != r.camera.frames || decisions != 1 {
		t.Errorf("%d messages for %d frames, and %d decisions for one part", frames, r.camera.frames, decisions)
	}
}

func TestSystemdFollowsTheLoop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notify")
	socket, err := net.ListenPacket("unixgram", path)
	if err != nil {
		t.Fatal(err)
	}
	readUntil := func(want string) (before string) {
		t.Helper()
		_ = socket.SetDeadline(time.Now().Add(testkit.Patience))
		for buffer := make([]byte, 256); ; {
			n, _, err := socket.ReadFrom(buffer)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("no %s after %q", want, before)
			}
			if strings.HasPrefix(string(buffer[:n]), want) {
				return before
			}
			before += string(buffer[:n])
		}
	}
	r := newRig(t)
	t.Setenv("NOTIFY_SOCKET", path) // after Mosquitto has started, or it would notify too
	r.camera.state.Phase = capture.Starting
	r.start()
	if before := readUntil("WATCHDOG=1"); before != "" {
		t.Errorf("with no frame yet, systemd was told %q", before)
	}
	r.camera.change(func() { r.camera.state.Phase = capture.Up })
	readUntil("READY=1")

	r.camera.mu.Lock() // the loop hangs
	testkit.Eventually(t, "/healthz to fail", func() bool { return r.get("/healthz").Code == http.StatusServiceUnavailable })
	r.camera.mu.Unlock()
	r.stop()
	readUntil("STOPPING=1")
	_ = socket.Close()
}
