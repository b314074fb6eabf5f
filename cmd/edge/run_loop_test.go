package main

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"turnsight/frame"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
)

func TestALoopedTrialKeepsWhatWasTaught(t *testing.T) {
	t.Parallel()
	rig, address := synth.DefaultRig(), testkit.FreeAddr(t)
	// One still is too few frames to gather a view from, unless it is played again.
	still := writeFrames(t, 1, func(int) frame.Frame { return rig.Scene().Frame(0, synth.Part(0).Sprite(rig.Pose(0))) })
	edge := launchEdge(t, "run", "--source", still, "--loop", "--http", address, "--station", "s")
	post := func(path, body string) bool {
		answer, err := http.Post("http://"+address+"/api/"+path, "application/json", strings.NewReader(body))
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	}
	testkit.Eventually(t, "a lesson", func() bool { return post("lesson", `{"class":"gear"}`) })
	testkit.Eventually(t, "a view to save", func() bool { return post("lesson/save", "") })
	var status struct{ Classes []string }
	require(t, json.Unmarshal([]byte(testline.Fetch(address, "/api/status")), &status))
	edge.Signal(syscall.SIGTERM).Ends(0, "what was taught is in a temporary folder")
	if kept, _ := filepath.Glob(filepath.Join(edge.Home, "turnsight-state-*", "s.models", "*.model")); len(kept) != 1 || len(status.Classes) != 1 {
		t.Errorf("the station knew %q, and left %q", status.Classes, kept)
	}
}
