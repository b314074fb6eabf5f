package testline

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"turnsight/frame"
	"turnsight/internal/synth"
)

// quality is a camera's finest setting. The published latencies, which include decoding, were measured with it.
const quality = 98

// JPEG encodes a frame as a camera would.
func JPEG(f frame.Frame) []byte {
	var picture bytes.Buffer
	_ = jpeg.Encode(&picture, synth.Image(f), &jpeg.Options{Quality: quality}) // a buffer takes everything
	return picture.Bytes()
}

// Fault is a way in which a Camera fails.
type Fault int

// The faults.
const (
	Working Fault = iota
	// Cut closes the connection and refuses new ones.
	Cut
	// Hung keeps connections open and sends nothing.
	Hung
)

// Camera is an MJPEG camera on loopback, for one viewer at a time. It goes on
// filming when nobody watches.
type Camera struct {
	URL string

	mu      sync.Mutex
	viewer  net.Conn
	viewers int
	fault   Fault
	filmed  []time.Time
}

// NewCamera sends film(0), film(1) and so on, one each period, until t ends.
func NewCamera(t testing.TB, period time.Duration, film func(index int) []byte) *Camera {
	c := &Camera{}
	server := httptest.NewServer(http.HandlerFunc(c.admit))
	c.URL = server.URL + "/video.mjpg"
	var filming sync.WaitGroup
	t.Cleanup(func() {
		c.Fail(Cut)
		filming.Wait()
		server.Close()
	})
	filming.Go(func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for index := 0; t.Context().Err() == nil; index++ {
			picture := film(index)
			<-ticker.C
			c.send(picture)
		}
	})
	return c
}

func (c *Camera) admit(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fault == Cut {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	c.dismiss()
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = fmt.Fprint(conn, "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
		c.viewer, c.viewers = conn, c.viewers+1
	}
}

func (c *Camera) dismiss() {
	if c.viewer != nil {
		_ = c.viewer.Close()
		c.viewer = nil
	}
}

func (c *Camera) send(picture []byte) {
	part := fmt.Appendf(nil, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(picture), picture)
	c.mu.Lock()
	c.filmed = append(c.filmed, time.Now())
	viewer, fault := c.viewer, c.fault
	c.mu.Unlock()
	if viewer != nil && fault == Working {
		_, _ = viewer.Write(part) // the viewer may have been killed
	}
}

// Fail starts a fault, or with Working ends it.
func (c *Camera) Fail(fault Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fault = fault; fault == Cut {
		c.dismiss()
	}
}

// Connections returns how many viewers there have been.
func (c *Camera) Connections() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.viewers
}

// Filmed returns the time of each frame so far.
func (c *Camera) Filmed() []time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.filmed)
}

// Loop encodes a belt once, and returns a film that plays it over and over.
func Loop(belt *synth.Belt) func(index int) []byte {
	var pictures [][]byte
	for f := range belt.Frames() {
		pictures = append(pictures, JPEG(f))
	}
	return func(index int) []byte { return pictures[index%len(pictures)] }
}
