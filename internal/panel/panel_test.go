package panel_test

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"turnsight/frame"
	"turnsight/internal/panel"
	"turnsight/internal/panel/history"
	"turnsight/internal/panel/teach"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/track"
	"turnsight/internal/web"
	"turnsight/internal/web/webtest"
	"turnsight/learn"
	"turnsight/modelpack"
)

var teaching = panel.Options{Teaching: true, History: 100}

func belt(parts ...synth.Solid) (video [][]byte) {
	for f := range rig.Belt(parts, synth.BeltOptions{Count: 4, Speed: 16}).Frames() {
		video = append(video, slices.Clone(f.Pix))
	}
	return video
}

func lessonOf(t testing.TB, b *bench) teach.State {
	return ask[struct{ Lesson teach.State }](t, b.url, "GET lesson").Lesson
}

// TestOnABelt teaches by passing parts, and then takes the station through what needs a model.
func TestOnABelt(t *testing.T) {
	b := newBench(t, "127.0.0.1", "", teaching)
	ask[any](t, b.url, `POST lesson {"class":"gear"}`)
	b.play(belt(synth.Part(0)))
	testkit.Eventually(t, "enough views", func() bool { return lessonOf(t, b).Phase == teach.Ready })
	ask[any](t, b.url, "POST lesson/save")
	b.play(belt(synth.Part(0), synth.Part(3)))
	type decision struct {
		history.Entry
		Crop, Teachable bool
		Why             teach.Why
	}
	list := func(class string) []decision {
		return ask[struct{ Decisions []decision }](t, b.url, "GET history?class="+class).Decisions
	}
	testkit.Eventually(t, "both kinds of part", func() bool { return len(list("gear")) > 2 && len(list("unknown")) > 2 })

	t.Run("a stranger is pictured, though it is decided as it leaves", func(t *testing.T) {
		d := ask[decision](t, b.url, fmt.Sprint("GET history/", list("unknown")[0].ID))
		if near := d.Why.Nearest; !d.Crop || !d.Teachable || near.Class != "gear" || near.Novelty < 2 || near.JPEG == nil || d.Why.RunnerUp != nil {
			t.Errorf("the decision is %+v, and its nearest %.80v", d.Entry, near)
		}
	})

	t.Run("bad requests are refused by name", func(t *testing.T) {
		for request, want := range map[string]string{
			`PUT regions {"regions":[[1,2,3]]}`: "422 X,Y,W,H", `PUT regions {"regions":[[0,0,999,9]]}`: "422 outside", `PUT regions {}`: "422 reset",
			`PUT program {"program":"x"}`: "422 no program", `POST trigger {"expcet":[]}`: "400 expcet", `POST lesson {"class":""}`: "422 class name",
			`POST lesson/save`: "404 nothing is being taught", `POST drafts {"remove":"gear"}`: "422 only class", `POST drafts {"restore":9}`: "404 no such version",
			`POST drafts {"decision":1,"class":"x"}`: "404 no longer kept", `POST drafts {}`: "422 send one of", `GET versions/..%2f..%2frecord.json`: "404 no such version",
		} {
			code, words, _ := strings.Cut(want, " ")
			if status, body := call(t, b.url, request); fmt.Sprint(status) != code || !strings.Contains(body, words) {
				t.Errorf("%s gives %d %s, want %s", request, status, body, want)
			}
		}
	})

	t.Run("a viewer who never reads holds nothing up", func(t *testing.T) {
		address := must(url.Parse(b.url))
		conn := must(net.Dial("tcp", address.Host))
		defer func() { _ = conn.Close() }()
		must(0, conn.(*net.TCPConn).SetReadBuffer(1))
		must(conn.Write([]byte(strings.Repeat("GET "+address.Path+"api/live HTTP/1.1\r\nHost: localhost\r\n\r\n", 500))))
		for from := b.shown.Load(); b.shown.Load() < from+100; {
			ask[any](t, b.url, "GET live")
		}
	})

	t.Run("viewers are bounded", func(t *testing.T) {
		b.play(nil) // Each now waits for a frame.
		var viewers sync.WaitGroup
		var refused atomic.Int32
		for range 40 {
			viewers.Go(func() {
				for began := time.Now(); refused.Load() == 0 && time.Since(began) < testkit.Patience; {
					if status, _ := call(t, b.url, "GET live"); status == http.StatusTooManyRequests {
						refused.Add(1)
					}
				}
			})
		}
		if viewers.Wait(); refused.Load() == 0 {
			t.Error("40 viewers were served at once")
		}
	})
}

func TestUnwatchedFramesAllocateAndWriteNothing(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	p := must(panel.Open(panel.Options{Dir: dir, History: 100}, station.Options{
		Source: &projector{}, Hold: time.Second, Log: log,
		Library:   must(station.OpenLibrary(loader{}, []station.Program{{}}, "", dir, "bench")),
		Publisher: must(publish.Open(publish.Options{Log: log})),
	}))
	sight := &station.Sight{Frame: rig.Scene().Frame(0), Objects: make([]track.Object, 3), Deciding: true}
	// In each run, three objects come, stay for a second and go.
	allocations := func() float64 {
		return testing.AllocsPerRun(20, func() {
			for i := range sight.Objects {
				sight.Objects[i].Box, sight.Objects[i].Track = frame.Box{X: 20 + 120*i, Y: 50, W: 80, H: 80}, sight.Objects[2].Track+1+i
			}
			for range 30 {
				sight.Frame.Time = sight.Frame.Time.Add(time.Second / 30)
				p.Station.Observer.Saw(sight)
			}
		})
	}
	warm, steady := allocations(), allocations()
	if p.Close(); warm == 0 || steady > 0 || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("%g allocations a run at first, then %g, and the folder holds %v", warm, steady, must(os.ReadDir(dir)))
	}
}

func TestTeachingOffChangesNothing(t *testing.T) {
	b := newBench(t, "127.0.0.1", "", panel.Options{History: 1})
	for _, request := range []string{
		`POST lesson {"class":"x"}`, "POST lesson/save", "POST lesson/resume", "DELETE lesson", `POST drafts {"restore":1}`, "POST drafts/x/apply", `PUT regions {"regions":[]}`,
	} {
		if status, body := call(t, b.url, request); status != http.StatusForbidden || !strings.Contains(body, "--teach") {
			t.Errorf("%s gives %d %s", request, status, body)
		}
	}
}

func TestAViewerOnTheNetworkUnderAPrefix(t *testing.T) {
	t.Parallel()
	b := newBench(t, "0.0.0.0", "", teaching)
	b.period.Store(int64(time.Second / 15))
	b.play(turning(synth.Part(0), 1))
	page := webtest.Open(t, "https://127.0.0.1:"+must(url.Parse(b.url)).Port()+"/cameras/2/")
	page.TabTo("Token").Press(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(b.state, web.ViewTokenFile))))) + kb.Enter)
	page.See("View only", "No broker").Until(`document.querySelector(".tag.unknown")`).Screenshot("viewer-live")
	page.Use("Teach").See("You are signed in to watch").Screenshot("viewer-teach").Use("Sign out").See("Sign in")
}

// BenchmarkSave times the Save of a 51st class, until the station runs the new model: when the
// page says that it is ready, and when it is pressed early, so that all the learning is still to do.
func BenchmarkSave(t *testing.B) {
	const classes, views = 50, 24
	dir, parts := t.TempDir(), synth.Parts(classes)
	must(0, rig.WriteViews(dir, parts, views))
	model := filepath.Join(t.TempDir(), "parts.model")
	must(0, modelpack.Save(model, must(learn.FromFolder(t.Context(), dir, learn.Options{}))))
	b := newBench(t, "127.0.0.1", model, teaching)
	b.period.Store(int64(time.Second / 30))
	b.play(turning(synth.Part(classes+1), 12))
	for _, moment := range []string{"ready", "early"} {
		t.Run(moment, func(t *testing.B) {
			for t.Loop() {
				t.StopTimer()
				ask[any](t, b.url, `POST lesson {"class":"new"}`)
				testkit.Eventually(t, "the views", func() bool {
					time.Sleep(100 * time.Millisecond)
					lesson := lessonOf(t, b)
					if moment == "early" {
						return lesson.Phase == teach.Gathering && len(lesson.Views) >= 4
					}
					return lesson.Phase == teach.Ready
				})
				t.StartTimer()
				ask[any](t, b.url, "POST lesson/save")
				known := ask[status](t, b.url, "GET status").Classes
				t.StopTimer()
				if len(known) != classes+1 {
					t.Fatalf("the station knows %q", known)
				}
				ask[any](t, b.url, "POST drafts/"+ask[teach.Draft](t, b.url, `POST drafts {"restore":1}`).ID+"/apply")
				t.StartTimer()
			}
		})
	}
}
