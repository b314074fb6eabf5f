package station_test

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"testing"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/signing"
)

func TestTeachingIsNoReplayAndAllowsNone(t *testing.T) {
	t.Parallel()
	public, key, _ := ed25519.GenerateKey(nil)
	r := newRig(t, block{red, 20})
	r.options.ModelKey, r.programs[0].Model, r.programs[0].Expect = public, "", []string{"bolt", "nut"}
	teach := func(after, model, refusal string) {
		t.Helper()
		_, err := r.station.Teach("", after, []byte(model))
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Fatalf("teaching %s gives %v, want %q", model, err, refusal)
		}
		if got := r.start().nextFrame().Model; refusal == "" && got != model {
			t.Fatalf("after a restart %s runs, want %s", got, model)
		}
	}
	push := func() publish.Reply {
		return ask[publish.Reply](r, "cmd/model", string(signing.Seal(key, signing.Order{Station: "s", Serial: 7}, []byte("bolt,pin,nut"))), "reply")
	}
	r.start()
	teach("", "bolt,?,?", "") // The expected classes may come one at a time.
	teach("", "bolt,?,nut", "changed in the meantime")
	teach("bolt,?,?", "pin,?,nut", `"bolt" is expected`)
	if reply := push(); !reply.OK {
		t.Fatalf("a station with no model file refuses a push: %s", reply.Error)
	}
	teach("bolt,pin,nut", "bolt,?,nut", "")
	if reply := push(); !strings.Contains(reply.Error, "replay") {
		t.Errorf("after teaching, a replay gets %+v", reply)
	}
	r.programs[0].Model = r.write("own", "bolt,washer,nut")
	if got := r.start().nextFrame().Model; got != "bolt,washer,nut" {
		t.Errorf("a new model file loses to %s", got)
	}
}

func TestDrawnRegionsHoldUntilTheSettingsChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, block{red, 20}, block{blue, 100}).start()
	verdict := func(want string) {
		t.Helper()
		r.nextFrame()
		if d, err := r.station.Trigger([]string{"nut"}); err != nil || string(d.Verdict) != want {
			t.Errorf("with %v the verdict is %s, %s: %v", r.station.Setup().Regions, d.Verdict, d.Reason, err)
		}
	}
	verdict("fail")
	for _, bad := range [][]frame.Box{{{X: 150, W: 20, H: 20}}, {{X: -1, W: 5, H: 5}}, {{}}, slices.Repeat([]frame.Box{{W: 5, H: 5}}, 33)} {
		if r.station.SetRegions("", bad) == nil {
			t.Errorf("%v is taken", bad)
		}
	}
	must(0, r.station.SetRegions("", []frame.Box{{W: 60, H: 80}}))
	verdict("pass")

	r.camera.change(func() { r.camera.scenes = []frame.Frame{picture(2, block{red, 20}, block{blue, 100})} })
	r.start()
	if verdict("pass"); !slices.Equal(r.station.Setup().Regions, []frame.Box{{W: 120, H: 160}}) {
		t.Errorf("in a picture of twice the size the regions are %v", r.station.Setup().Regions)
	}
	r.programs[0].Regions = []frame.Box{{X: 160, W: 160, H: 160}}
	r.start()
	verdict("fail")

	r.stop()
	if _, err := r.station.Trigger(nil); err == nil {
		t.Error("a stopped station takes a trigger")
	}
}
