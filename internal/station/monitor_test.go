package station

import (
	"net"
	"path/filepath"
	"testing"
	"time"
)

func TestSystemdHearsOfSeveralCameras(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	socket, err := net.ListenPacket("unixgram", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.Close() }()
	t.Setenv("NOTIFY_SOCKET", path)
	monitor := NewMonitor(true)
	a, b := monitor.add("a"), monitor.add("b")
	heard := func(other, own Status) string {
		b.last.Store(&other)
		monitor.report(a, own)
		notify("nothing")
		buffer := make([]byte, 100)
		n, _, _ := socket.ReadFrom(buffer)
		text := string(buffer[:n])
		if text != "nothing" {
			_, _, _ = socket.ReadFrom(buffer)
		}
		return text
	}
	soon := time.Now().Add(time.Hour) // however slow the test
	up, down, hung, ended := Status{at: soon, Camera: "up"}, Status{at: soon, Camera: "down"}, Status{Camera: "up"}, Status{Ended: true, Camera: "ended"}
	for _, c := range []struct {
		other, own Status
		want       string
	}{
		{down, up, "WATCHDOG=1\nSTATUS=a up, b down"},
		{ended, up, "WATCHDOG=1\nSTATUS=a up, b ended"},
		{up, ended, "WATCHDOG=1\nSTATUS=a ended, b up"},
		{hung, up, "nothing"},
		{ended, ended, "STOPPING=1\nSTATUS=a ended, b ended"},
	} {
		if got := heard(c.other, c.own); got != c.want {
			t.Errorf("systemd hears %q, want %q", got, c.want)
		}
	}
}
