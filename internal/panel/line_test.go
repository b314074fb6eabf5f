package panel_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"turnsight/internal/publish"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/testline"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var rig = synth.Rig{Width: 400, Height: 224, Radius: 44, Tilt: 30, Backdrop: synth.Studio()}

// turning returns a video of a part on a turntable, in steps of 30 degrees.
func turning(part synth.Solid, steps int) (video [][]byte) {
	scene := rig.Scene()
	for i := range steps {
		picture := scene.Frame(i, part.Sprite(rig.Pose(float64(30*i)))).Pix
		video = append(video, picture, picture)
	}
	return video
}

func nothing() [][]byte { return [][]byte{rig.Scene().Frame(0).Pix} }

// line is the real daemon, between a video in a named pipe, which every build can read, and a broker.
type line struct {
	*testkit.Subscriber
	t       *testing.T
	broker  *testkit.Broker
	video   atomic.Pointer[[][]byte]
	daemon  *testkit.Process
	dir     string
	address string
}

func newLine(t *testing.T, config string) *line {
	l := &line{t: t, broker: testkit.Mosquitto(t), dir: t.TempDir(), address: testkit.FreeAddr(t)}
	l.Subscriber = testkit.Subscribe(t, l.broker.URL, "turnsight/#")
	l.play(nothing())
	pipe := filepath.Join(l.dir, "video")
	must(0, syscall.Mkfifo(pipe, 0o600))
	go l.film(pipe)
	config += fmt.Sprintf("\nsource: %s\nraw: bgr\nsize: 400x224\nfps: 15\nbroker: %s\nhttp: %s\nstation: press-1\nstate: state\nhold: 300ms\nmin-fps: 0\ntrigger-timeout: 20s\n", pipe, l.broker.URL, l.address)
	must(0, os.WriteFile(filepath.Join(l.dir, "edge.yaml"), []byte(config), 0o600))
	l.start()
	return l
}

// film plays the present video over and over. With none, the camera is unplugged.
func (l *line) film(pipe string) {
	for i := 0; l.t.Context().Err() == nil; time.Sleep(time.Second / 15) {
		out, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		for ; err == nil && l.t.Context().Err() == nil; time.Sleep(time.Second / 15) {
			video := *l.video.Load()
			if i++; video == nil {
				break
			}
			_, err = out.Write(video[i%len(video)])
		}
		_ = out.Close() // It may never have opened.
	}
}

func (l *line) start(args ...string) {
	l.daemon = testkit.Launch(l.t, "./cmd/edge", append([]string{"run", "--config", filepath.Join(l.dir, "edge.yaml")}, args...)...)
	daemon := l.daemon
	l.t.Cleanup(func() {
		if l.t.Failed() {
			l.t.Log(daemon.Stderr())
		}
	})
	testkit.Eventually(l.t, "frames", func() bool { return strings.Contains(testline.Fetch(l.address, "/api/status"), `"size":[400`) })
}

func (l *line) url(path string) string { return "http://" + l.address + "/" + path }

func (l *line) play(video [][]byte) { l.video.Store(&video) }

// clear takes everything out of view, and waits until the station has forgotten it.
func (l *line) clear() {
	l.play(nothing())
	from := len(l.Messages(topic("frame")))
	testkit.Eventually(l.t, "an empty picture", func() bool {
		frames := testline.Decode[publish.Frame](l.t, l.Messages(topic("frame"))[from:])
		empty := 0
		for ; empty < len(frames) && len(frames[len(frames)-1-empty].Objects) == 0; empty++ {
		}
		return empty > 8
	})
}

// show sets a part down, and returns its decision as MQTT delivers it.
func (l *line) show(part synth.Solid) publish.Decision {
	l.clear()
	n := len(l.Messages(topic("decision")))
	l.play(turning(part, 1))
	return testline.Decode[publish.Decision](l.t, l.Wait(topic("decision"), n+1))[n]
}

func topic(name string) string { return publish.Topic("press-1", name) }

// call sends "METHOD PATH BODY" to a URL's API, and returns the status and the body.
func call(t testing.TB, base, request string) (int, string) {
	t.Helper()
	words := append(strings.SplitN(request, " ", 3), "")
	answer, err := http.DefaultClient.Do(must(http.NewRequest(words[0], base+"api/"+words[1], strings.NewReader(words[2]))))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	return answer.StatusCode, string(must(io.ReadAll(answer.Body)))
}

// ask is call for a request that must succeed.
func ask[T any](t testing.TB, base, request string) (answer T) {
	t.Helper()
	status, body := call(t, base, request)
	if err := json.Unmarshal([]byte(body), &answer); err != nil || status != http.StatusOK {
		t.Fatalf("%s gives %d %s: %v", request, status, body, err)
	}
	return answer
}

type status struct {
	Model, Program string
	Classes        []string
	Regions        [][4]int
	Version        int
}

func (l *line) status() status { return ask[status](l.t, l.url(""), "GET status") }
