package publish_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"turnsight/internal/publish"
	"turnsight/internal/publish/outbox"
	"turnsight/internal/testkit"
)

// distinct drops duplicates as a consumer would, by boot and seq.
func distinct(decisions []publish.Decision) (tracks []int) {
	seen := map[publish.Envelope]bool{}
	for _, d := range decisions {
		if id := (publish.Envelope{Boot: d.Boot, Seq: d.Seq}); !seen[id] {
			seen[id], tracks = true, append(tracks, d.Track)
		}
	}
	return tracks
}

func wantTracks(t *testing.T, got []int, n int) {
	t.Helper()
	for i := range max(n, len(got)) {
		if i >= n || i >= len(got) || got[i] != i {
			t.Fatalf("want tracks 0 to %d in order, got %v", n-1, got)
		}
	}
}

func TestOrderHoldsWhileConnectionsAreCut(t *testing.T) {
	t.Parallel() // it mostly waits to reconnect
	const parts = 1200
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("decision")), newCable(t, b.Addr)
	s := open(t, cable.addr, publish.Options{})
	for i := range parts {
		if s.Decision(decision(i)); i%200 == 199 {
			// Lose acknowledgements, so that some decisions have to be sent again.
			sub.WaitFor(topic("decision"), holding(`"track":`+strconv.Itoa(i-190)+","))
			cable.cut()
		}
	}
	check(t, s.close(testkit.Patience))
	sub.WaitFor(topic("decision"), holding(`"track":1199,`))
	wantTracks(t, distinct(decode[publish.Decision](t, sub.Messages(""))), parts)
}

func TestDecisionsOutliveTheBrokerAndAreLate(t *testing.T) {
	const lateAfter = 500 * time.Millisecond
	b := testkit.Mosquitto(t, "persistence true")
	sub := testkit.Subscribe(t, b.URL, topic("#"))
	s := open(t, b.URL, publish.Options{LateAfter: lateAfter})
	sub.Wait(topic("status"), 1)
	b.Kill()
	s.waitConnected(t, false)
	for i := range 50 {
		s.Decision(decision(i))
		s.Frame(oneFrame(i))
		s.Ready(true)
	}
	equal(t, "delivery", s.Delivery(), publish.Delivery{OutboxDepth: 50, FramesUnsent: 50})
	time.Sleep(lateAfter)
	b.Restart()
	sub.WaitSubscribed()
	check(t, s.close(testkit.Patience))

	got := decode[publish.Decision](t, sub.Wait(topic("decision"), 50))
	wantTracks(t, distinct(got), 50)
	equal(t, "a decision looks current", slices.ContainsFunc(got, func(d publish.Decision) bool { return !d.Late }), false)
	sub.WaitFor(topic("status"), holding("offline"))
	equal(t, "stale messages", payloads(sub.Messages(topic("class")))+payloads(sub.Messages(topic("frame"))), "")
	equal(t, "stale ready", slices.ContainsFunc(sub.Messages(topic("ready")), holding("true")), false)
}

// A camera is found to be down, and its open objects decided, well after their last frame.
func TestADecisionLongAfterItsFrameIsLate(t *testing.T) {
	b := testkit.Mosquitto(t)
	sub := testkit.Subscribe(t, b.URL, topic("#"))
	s := open(t, b.URL, publish.Options{})
	d := decision(0)
	d.LatencyMS = 1500
	s.Decision(d)
	check(t, s.close(testkit.Patience))
	sub.WaitFor(topic("status"), holding("offline"))
	equal(t, "late", decode[publish.Decision](t, sub.Wait(topic("decision"), 1))[0].Late, true)
	equal(t, "class", payloads(sub.Messages(topic("class"))), "")
}

func TestAStalledBrokerStallsNothing(t *testing.T) {
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("decision")), newCable(t, b.Addr)
	classes := testkit.Subscribe(t, b.URL, topic("class"))
	s := open(t, cable.addr, publish.Options{LateAfter: time.Millisecond})
	cable.stall.Lock()
	// Far more than the sockets hold. If a call waited, the cable would never be let go.
	big := oneFrame(0)
	big.Objects = slices.Repeat(big.Objects, 500)
	for i := range 400 {
		s.Frame(big)
		s.Decision(decision(i))
	}
	if d := s.Delivery(); d.FramesUnsent == 0 || d.OutboxDepth != 400 {
		t.Errorf("want frames dropped and every decision kept, got %+v", d)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	says(t, s.Flush(ctx), "400 of the decisions")
	cable.stall.Unlock()
	check(t, s.close(testkit.Patience))
	sub.WaitFor("", holding(`"track":399,`))
	wantTracks(t, distinct(decode[publish.Decision](t, sub.Messages(""))), 400)
	equal(t, "classes of decisions that the broker got late", len(classes.Messages("")), 0)
}

func TestDecisionsBehindAStallAreLate(t *testing.T) {
	const lateAfter = 100 * time.Millisecond
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("decision")), newCable(t, b.Addr)
	s := open(t, cable.addr, publish.Options{LateAfter: lateAfter})
	cable.stall.Lock()
	s.Decision(decision(0))
	testkit.Eventually(t, "the first decision to be sent", cable.holding.Load)
	time.Sleep(lateAfter)
	s.Decision(decision(1))
	time.Sleep(2 * lateAfter)
	cable.stall.Unlock()
	equal(t, "late", decode[publish.Decision](t, sub.Wait("", 2))[1].Late, true)
}

// A broker that has stopped reading leaves the decision in the station's socket, behind the frames.
func TestADecisionStuckInTheSocketIsTakenBack(t *testing.T) {
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("decision")), newCable(t, b.Addr)
	s := open(t, cable.addr, publish.Options{})
	cable.stall.Lock()
	big := oneFrame(0)
	big.Objects = slices.Repeat(big.Objects, 500)
	for range 10 {
		s.Frame(big)
	}
	testkit.Eventually(t, "the frames to be sent", cable.holding.Load)
	time.Sleep(300 * time.Millisecond)
	for i := range 20 {
		s.Decision(decision(i))
	}
	s.waitConnected(t, false)
	says(t, s.log, "within --late-after")
	cable.stall.Unlock()
	got := decode[publish.Decision](t, sub.Wait("", 20))
	wantTracks(t, distinct(got), 20)
	equal(t, "a decision looks current", slices.ContainsFunc(got, func(d publish.Decision) bool { return !d.Late }), false)
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	t.Parallel() // it waits out broker.Patience
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("decision")), newCable(t, b.Addr)
	s := open(t, cable.addr, publish.Options{LateAfter: time.Nanosecond})
	cable.deaf.Store(true)
	s.Decision(decision(0))
	sub.Wait("", 1)
	s.waitConnected(t, false)
	equal(t, "depth with no acknowledgement", s.Delivery().OutboxDepth, 1)
	cable.deaf.Store(false)
	got := decode[publish.Decision](t, sub.Wait("", 2))
	equal(t, "the duplicate's envelope", got[1].Envelope, got[0].Envelope)
	equal(t, "the duplicate is late", got[1].Late, true)
}

func TestCloseKeepsItsDeadlineWithAStalledBroker(t *testing.T) {
	t.Parallel()
	cable := newCable(t, testkit.Mosquitto(t).Addr)
	state := t.TempDir()
	s := open(t, cable.addr, publish.Options{StateDir: state, SparkplugGroup: "g"})
	cable.stall.Lock()
	defer cable.stall.Unlock()
	s.Decision(decision(0))
	err := s.close(time.Millisecond)
	says(t, err, "1 of the decisions", "they wait in "+state, "does not answer")
}

func TestAFullOutboxSaysWhatItDropped(t *testing.T) {
	b := testkit.Mosquitto(t)
	sub, cable := testkit.Subscribe(t, b.URL, topic("#")), newCable(t, b.Addr)
	s := open(t, cable.addr, publish.Options{OutboxLimit: 20})
	cable.stall.Lock()
	var sent []publish.Decision
	for i := range 50 {
		sent = append(sent, decision(i))
		s.Decision(sent[i])
	}
	s.Ready(true)
	s.Health(publish.Health{Camera: "up"})
	says(t, s.log, "level=ERROR", "the outbox is full")
	cable.stall.Unlock()

	gap := decode[publish.Gap](t, sub.Wait(topic("gap"), 1))[0]
	equal(t, "reason", gap.Reason, publish.GapOutboxFull)
	equal(t, "dropped", gap.Dropped, 30)
	equal(t, "the gap covers the loss", covers(gap, sent[20].Captured) && covers(gap, sent[49].Captured), true)
	equal(t, "ready while full", payloads(sub.Wait(topic("ready"), 1)), "false")
	equal(t, "health", decode[publish.Health](t, sub.Wait(topic("health"), 1))[0].Delivery, publish.Delivery{OutboxDepth: 20, OutboxDropped: 30})
	s.Decision(decision(20))
	wantTracks(t, distinct(decode[publish.Decision](t, sub.Wait(topic("decision"), 21))), 21)
}

func covers(g publish.Gap, at time.Time) bool {
	at = at.Truncate(time.Microsecond)
	return !at.Before(g.Start) && !at.After(g.End)
}

func TestRestart(t *testing.T) {
	b, state := testkit.Mosquitto(t), t.TempDir()
	sub := testkit.Subscribe(t, b.URL, topic("#"))
	options := publish.Options{StateDir: state, LateAfter: time.Hour}
	lastSeen := time.Now().Add(-time.Hour)

	first := open(t, testkit.FreeAddr(t), options)
	first.Watching(lastSeen.Add(-time.Hour))
	first.Decision(decision(0))
	first.Watching(lastSeen)
	_, err := publish.Open(publish.Options{Broker: publish.Broker{URL: b.URL}, Station: "s", StateDir: state})
	says(t, err, "already running", "--station")
	open(t, b.URL, publish.Options{Station: "neighbour", StateDir: state})
	if _, ok := errors.AsType[*publish.Undelivered](first.close(0)); !ok {
		t.Error("Close did not report the decision")
	}
	// A run whose camera never starts does not shorten the gap.
	_ = open(t, testkit.FreeAddr(t), options).close(0)

	last := open(t, b.URL, options)
	firstFrame := time.Now()
	last.Watching(firstFrame)
	last.Watching(time.Now())
	last.Decision(decision(1))
	check(t, last.close(testkit.Patience))
	got := decode[publish.Decision](t, sub.Wait(topic("decision"), 2))
	wantTracks(t, distinct(got), 2)
	equal(t, "late", [2]bool{got[0].Late, got[1].Late}, [2]bool{true, false})
	equal(t, "same boot", got[0].Boot == got[1].Boot, false)
	sub.WaitFor(topic("status"), holding("offline"))
	equal(t, "classes", len(sub.Messages(topic("class"))), 1)
	gaps := decode[publish.Gap](t, sub.Messages(topic("gap")))
	if len(gaps) != 1 || gaps[0].Reason != publish.GapRestart || !covers(gaps[0], lastSeen) || !covers(gaps[0], firstFrame) || covers(gaps[0], lastSeen.Add(-time.Minute)) {
		t.Errorf("want one gap from %v to %v, got %+v", lastSeen, firstFrame, gaps)
	}
}

func TestARestartWithTheClockSetBack(t *testing.T) {
	b, state := testkit.Mosquitto(t), t.TempDir()
	sub := testkit.Subscribe(t, b.URL, topic("gap"))
	// To a board that boots in 1970, its last run lies 56 years ahead.
	box, _, err := outbox.Open(filepath.Join(state, "s.outbox"), slog.Default())
	check(t, err)
	box.SetMark(time.Now().AddDate(56, 0, 0))
	check(t, box.Close())

	open(t, b.URL, publish.Options{StateDir: state}).Watching(time.Now())
	gap := decode[publish.Gap](t, sub.Wait("", 1))[0]
	if gap.End.Before(gap.Start) || !gap.ClockJumped {
		t.Errorf("got %+v", gap)
	}
}

func TestADamagedOutboxIsAGap(t *testing.T) {
	b, state := testkit.Mosquitto(t), t.TempDir()
	sub := testkit.Subscribe(t, b.URL, topic("#"))
	check(t, os.WriteFile(filepath.Join(state, "s.outbox"), []byte(strings.Repeat("junk", 9000)), 0o600))
	s := open(t, b.URL, publish.Options{StateDir: state})
	s.Decision(decision(0))
	says(t, s.log, "the outbox is damaged")
	gap := decode[publish.Gap](t, sub.Wait(topic("gap"), 1))[0]
	equal(t, "reason", gap.Reason, publish.GapOutboxDamaged)
	equal(t, "start", gap.Start.Unix(), 0)
	sub.Wait(topic("decision"), 1)
}

func TestAnIdleLineWritesNothing(t *testing.T) {
	b, state := testkit.Mosquitto(t), t.TempDir()
	s := open(t, b.URL, publish.Options{StateDir: state})
	s.Watching(time.Now())
	s.Decision(decision(0))
	// However slow the disk, the writes for that decision end, and none follows.
	var last []byte
	changed := time.Now()
	testkit.Eventually(t, "a spell with no write", func() bool {
		s.Watching(time.Now())
		s.Frame(oneFrame(0))
		s.Health(publish.Health{Camera: "up"})
		s.Ready(true)
		if now, err := os.ReadFile(filepath.Join(state, "s.outbox")); err != nil || !slices.Equal(now, last) {
			last, changed = now, time.Now()
		}
		return time.Since(changed) > 1500*time.Millisecond
	})
}

func TestReconnectingLeaksNothing(t *testing.T) {
	cable := newCable(t, testkit.Mosquitto(t).Addr)
	before := runtime.NumGoroutine()
	s := open(t, cable.addr, publish.Options{SparkplugGroup: "g"})
	for i := range 3 {
		s.Decision(decision(i))
		cable.cut()
		testkit.Eventually(t, "a new connection", func() bool { return strings.Count(s.log.String(), "connected to the broker") > i+1 })
	}
	check(t, s.close(testkit.Patience))
	testkit.Eventually(t, "the goroutines to end", func() bool { return runtime.NumGoroutine() <= before })
}
