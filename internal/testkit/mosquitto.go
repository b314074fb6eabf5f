package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Broker is a Mosquitto process that lives until its test ends.
type Broker struct {
	// Addr is 127.0.0.1:PORT, and URL is the same after tcp://.
	Addr, URL string
	// Dir is the broker's working folder. It holds mosquitto.log.
	Dir string

	t       testing.TB
	program string
	cmd     *exec.Cmd
}

// Mosquitto starts a broker that lets anyone in, on a free loopback port. Each
// of extraConfig is a line of mosquitto.conf, and follows the listener's. With
// "persistence true" the broker saves its sessions in Dir at every change, so
// that they outlive Kill.
//
// Without Mosquitto t is skipped, or fails if CI is "true".
func Mosquitto(t testing.TB, extraConfig ...string) *Broker {
	t.Helper()
	b := &Broker{Addr: FreeAddr(t), Dir: t.TempDir(), t: t, program: findMosquitto(t)}
	b.URL = "tcp://" + b.Addr
	host, port, err := net.SplitHostPort(b.Addr)
	check(t, err)
	me, err := user.Current()
	check(t, err)
	config := append([]string{
		"user " + me.Username, // or root's broker changes user and cannot read Dir
		"log_dest file mosquitto.log",
		"autosave_interval 1",
		"autosave_on_changes true",
		"max_queued_messages 0", // no limit: a slow subscriber must not look like a lossy publisher
		"set_tcp_nodelay true",
		fmt.Sprintf("listener %s %s", port, host),
		"allow_anonymous true",
	}, extraConfig...)
	check(t, os.WriteFile(filepath.Join(b.Dir, "mosquitto.conf"), []byte(strings.Join(config, "\n")+"\n"), 0o600))
	t.Cleanup(b.Kill)
	b.Restart()
	return b
}

// Kill ends the broker with SIGKILL, if it is running, and waits until it is gone.
func (b *Broker) Kill() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // fails only if it has ended already
		_ = b.cmd.Wait()         // reports the kill
		b.cmd = nil
	}
}

// Restart kills the broker, starts it on the same port and waits until it listens.
func (b *Broker) Restart() {
	b.t.Helper()
	b.Kill()
	cmd := exec.Command(b.program, "-c", "mosquitto.conf")
	cmd.Dir, cmd.Stderr = b.Dir, b.t.Output()
	// A test that panics or times out runs no cleanup.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(b.t, cmd.Start())
	b.cmd = cmd
	Eventually(b.t, "Mosquitto to listen on "+b.Addr, func() bool {
		conn, err := net.Dial("tcp", b.Addr)
		return err == nil && conn.Close() == nil
	})
}

// FreeAddr returns a loopback address on which nothing listens.
func FreeAddr(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return listener.Addr().String()
}

// findMosquitto looks outside an ordinary user's PATH too, where Debian installs it.
func findMosquitto(t testing.TB) string {
	t.Helper()
	return Program(t, "mosquitto", "/usr/sbin/mosquitto")
}

// Program returns the path of the first of names that is installed. If none is, t is skipped, or fails if CI is "true".
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	stop := t.Skip
	if os.Getenv("CI") == "true" {
		stop = t.Fatal
	}
	stop(names[0], "is not installed; `make test` installs it")
	return ""
}
