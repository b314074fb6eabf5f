package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"time"
)

// handshakeRecord is the first byte of TLS, and of no HTTP method.
const handshakeRecord = 0x16

// twoWay takes TLS and plain connections on one port, as scrapers speak plain HTTP.
type twoWay struct {
	net.Listener
	config *tls.Config
	sorted chan accepted
	open   context.Context
	close  context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func newTwoWay(inner net.Listener, config *tls.Config) *twoWay {
	l := &twoWay{Listener: inner, config: config, sorted: make(chan accepted)}
	l.open, l.close = context.WithCancel(context.Background())
	go func() {
		for l.open.Err() == nil {
			if conn, err := inner.Accept(); err != nil {
				l.deliver(accepted{err: err})
			} else {
				go l.sort(conn) // A silent peer holds up no other.
			}
		}
	}()
	return l
}

func (l *twoWay) sort(conn net.Conn) {
	_ = conn.SetReadDeadline(time.Now().Add(patience)) // If it fails, so does the read.
	peeked := &peekedConn{conn, bufio.NewReader(conn)}
	first, err := peeked.reader.Peek(1)
	if conn = peeked; err == nil && first[0] == handshakeRecord {
		conn = tls.Server(peeked, l.config)
	}
	if err != nil || !l.deliver(accepted{conn: conn}) {
		_ = conn.Close()
	}
}

func (l *twoWay) deliver(a accepted) bool {
	select {
	case l.sorted <- a:
		return true
	case <-l.open.Done():
		return false
	}
}

func (l *twoWay) Accept() (net.Conn, error) {
	select {
	case a := <-l.sorted:
		return a.conn, a.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *twoWay) Close() error {
	l.close()
	return l.Listener.Close()
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
