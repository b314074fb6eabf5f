// Package web is what the browser interfaces of edge and pack share: a server
// that is safe by default, helpers for a JSON API, a stylesheet and JavaScript.
//
// On loopback the server speaks plain HTTP and asks for no token. On any other
// address it speaks TLS, and takes one token for looking and another for
// changing. A handler needs no checks of its own, as long as GET changes nothing.
package web

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

const (
	// MaxBodyBytes bounds what a request may send: thousands of names.
	MaxBodyBytes   = 1 << 20
	maxHeaderBytes = 64 << 10
	// maxConnections is the six each of some forty browsers.
	maxConnections = 256
	// patience is how long a peer may take to ask, to read an answer, or to ask again.
	patience = 20 * time.Second
	// closeWait lets the answers that are being written go out.
	closeWait = time.Second
)

// Server is a bound address.
type Server struct {
	listener net.Listener
	host     string   // as it was asked for
	secrets  *secrets // nil on loopback
	http     http.Server
}

// Listen binds HOST:PORT. Unless that is loopback, it reads a certificate and
// two tokens from the folder secretsDir, and makes those that are missing.
func Listen(address, secretsDir string) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --http a free port", err)
	}
	s := &Server{listener: netutil.LimitListener(listener, maxConnections)}
	s.host, _, _ = net.SplitHostPort(address) // Listen has read it.
	if s.bound().IP.IsLoopback() {
		return s, nil
	}
	if s.secrets, err = loadSecrets(secretsDir, s.host); err != nil {
		_ = listener.Close()
		return nil, err
	}
	s.listener = newTwoWay(s.listener, &tls.Config{Certificates: []tls.Certificate{s.secrets.certificate}})
	return s, nil
}

func (s *Server) bound() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL returns the address for a browser.
func (s *Server) URL() string {
	if s.secrets == nil {
		return "http://" + s.bound().String() + "/"
	}
	host := s.host
	if s.bound().IP.IsUnspecified() {
		host, _ = os.Hostname() // It fails only without /proc.
	}
	return "https://" + net.JoinHostPort(strings.ToLower(host), fmt.Sprint(s.bound().Port)) + "/"
}

// Serve answers in the background until Close, and logs where. pages is guarded.
// probes, which may be nil, answers /healthz and /metrics to anyone, also without TLS.
func (s *Server) Serve(pages, probes http.Handler, log *slog.Logger) {
	mux := http.NewServeMux()
	mux.Handle("/", s.guard(pages))
	if probes != nil {
		mux.Handle("/healthz", probes)
		mux.Handle("/metrics", probes)
	}
	s.http = http.Server{
		Handler: http.MaxBytesHandler(mux, MaxBodyBytes), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: patience,
		// Each browser hangs up on a new certificate at first.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go func() { _ = s.http.Serve(s.listener) }() // It ends only when closed.
	about := []any{"url", s.URL(), "address", s.bound().String()}
	if s.secrets != nil {
		about = append(about, "sign_in_with", s.secrets.where(), "certificate_sha256", s.secrets.fingerprint())
	}
	log.Info("serving the web interface", about...)
}

// Close stops listening and ends every connection.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	_, _, _ = s.http.Shutdown(ctx), s.http.Close(), s.listener.Close() // Each may find the others' work done.
}
