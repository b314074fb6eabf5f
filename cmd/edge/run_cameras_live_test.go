//go:build opencv

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
)

func TestAnAbortedOrAbsentCameraDisturbsNoOther(t *testing.T) {
	t.Parallel()
	rig, parts := synth.DefaultRig(), synth.Parts(1)
	gear := testline.JPEG(rig.Scene().Frame(0, parts[0].Sprite(rig.Pose(0))))
	film := func() *testline.Camera {
		return testline.NewCamera(t, time.Second/10, func(int) []byte { return gear })
	}
	l, first, second, absent := listen(t), film(), film(), film()
	absent.Fail(testline.Cut)
	edge := l.run(t, teachParts(t, parts), first.URL, "--source", second.URL, "--source", absent.URL)
	l.Wait("turnsight/s-1/decision", 1)
	l.Wait("turnsight/s-2/decision", 1)

	absent.Fail(testline.Working)
	l.Wait("turnsight/s-3/decision", 1)
	connections := func() int { return first.Connections() + second.Connections() + absent.Connections() }
	before := connections()
	var children []string // Each camera is decoded in one.
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", edge.Process.Pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // A thread may have ended.
		children = append(children, strings.Fields(string(text))...)
	}
	if len(children) != 3 {
		t.Fatalf("the daemon has the children %q, want one for each camera", children)
	}
	child, _ := strconv.Atoi(children[0])
	require(t, syscall.Kill(child, syscall.SIGABRT))
	testkit.Eventually(t, "the camera's return", func() bool { return connections() > before })

	edge.Signal(syscall.SIGTERM).Ends(0)
	for _, station := range []string{"s-1", "s-2", "s-3"} {
		l.WaitFor(publish.Topic(station, publish.TopicStatus), func(m testkit.Message) bool { return string(m.Payload) == publish.Offline })
		if n := len(l.Messages(publish.Topic(station, publish.TopicDecision))); n != 1 {
			t.Errorf("%s has %d decisions for one part", station, n)
		}
	}
	if n := connections() - before; n != 1 {
		t.Errorf("one abort made %d new connections", n)
	}
}
