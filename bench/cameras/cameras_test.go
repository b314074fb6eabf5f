package cameras

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
)

const (
	classes = 50
	// passes makes about 2,000 frames, beside which the start is short.
	passes = 100
)

// BenchmarkCameras plays a 320x240 belt flat out on each camera, from start to exit, and publishes every
// frame to a real Mosquitto. The pixels are bare, so that no decoder's time or memory is counted.
func BenchmarkCameras(b *testing.B) {
	rig, parts := synth.DefaultRig(), synth.Parts(classes)
	model, belt := testline.Teach(b, rig, parts, 8), rig.Belt(parts, synth.BeltOptions{Count: passes, Seed: 1})
	video := record(b, belt)
	testkit.Build(b, "./cmd/edge")
	for _, cameras := range []int{1, 4} {
		b.Run(fmt.Sprint(cameras), func(b *testing.B) {
			broker := testkit.Mosquitto(b, "max_queued_messages 0", "set_tcp_nodelay true")
			decisions := testkit.Subscribe(b, broker.URL, "turnsight/+/decision")
			args := []string{"run", "--model", model, "--broker", broker.URL, "--raw", "bgr", "--size", "320x240", "--fast"}
			for range cameras {
				args = append(args, "--source", video)
			}
			var peak float64
			var busy time.Duration
			for b.Loop() {
				edge := testkit.Launch(b, "./cmd/edge", args...)
				peak = max(peak, peakMB(edge.Process.Pid))
				busy += edge.Ends(0).ProcessState.UserTime() + edge.ProcessState.SystemTime()
			}
			frames, want := float64(b.N*cameras*belt.Len), b.N*cameras*passes
			b.ReportMetric(frames/b.Elapsed().Seconds(), "frames/s")
			b.ReportMetric(float64(busy.Microseconds())/frames, "cpu-µs/frame")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(0, "ns/op")
			if got := len(decisions.Wait("", want)); got != want {
				b.Errorf("%d decisions for %d parts", got, want)
			}
		})
	}
}

func record(b *testing.B, belt *synth.Belt) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "belt.bgr"))
	for f := range belt.Frames() {
		if err == nil {
			_, err = file.Write(f.Pix)
		}
	}
	if err := errors.Join(err, file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// peakMB follows a process's resident memory until it exits. The peak that wait gives would include its parent's.
func peakMB(pid int) (peak float64) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/status"))
		_, after, _ := strings.Cut(string(status), "VmHWM:")
		var kB float64
		if _, err := fmt.Sscan(after, &kB); err != nil {
			return peak
		}
		peak = kB * 1024 / 1e6
	}
}
