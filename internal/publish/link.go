package publish

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"turnsight/internal/publish/broker"
	"turnsight/internal/publish/embedded"
	"turnsight/internal/publish/outbox"
	"turnsight/internal/publish/sparkplug"
)

const (
	// startWait is how long Open waits for its first attempt to connect, so that
	// a file's first frames find the broker.
	startWait = 3 * time.Second
	// goodbyeWait is how long Close waits for the broker to take the last status.
	goodbyeWait = 2 * time.Second
	// frameQueue is two seconds of a camera's frames. Older ones help nobody.
	frameQueue = 64
	// noticeQueue holds a burst of replies.
	noticeQueue = 1024
	// pollEvery is how often the few callers that do wait look at the queues.
	pollEvery = time.Millisecond
)

// link is the part of a Publisher that exists only with a broker. It owns the
// outbox, the connections and their goroutines.
type link struct {
	*Publisher
	dialer   *broker.Dialer
	embedded *embedded.Broker
	outbox   *outbox.Outbox
	// node is nil without Sparkplug.
	node *sparkplug.Node
	// scratch is the temporary state folder, if there is one.
	scratch string
	inbox   inbox

	frames  chan []byte
	notices chan broker.Message
	// added wakes the sender when the outbox grows.
	added chan struct{}
	// leave is closed to make the sender say goodbye.
	leave chan struct{}

	// conn is nil while there is no connection, and failure then says why.
	conn              atomic.Pointer[broker.Conn]
	failure           atomic.Pointer[error]
	stop              context.CancelFunc
	sessions, nodeRun sync.WaitGroup

	framesUnsent atomic.Uint64

	// Publisher.mu guards the rest.
	ledger
	// twinSeen is when another station with this name was last heard.
	twinSeen time.Time
}

func (l *link) open() (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(err, l.release())
		}
	}()
	l.frames, l.notices = make(chan []byte, frameQueue), make(chan broker.Message, noticeQueue)
	l.added, l.leave = make(chan struct{}, 1), make(chan struct{})
	l.inbox.init()
	if err := l.openOutbox(); err != nil {
		return err
	}
	address := l.options.Broker
	if embedded.Named(address.URL) {
		if l.embedded, err = Embed(address.URL, l.log); err != nil {
			return err
		}
		address.URL = l.embedded.URL
	}
	if l.dialer, err = broker.NewDialer(address); err != nil {
		return err
	}
	if l.dialer.ExposesPassword() {
		l.log.Warn("the broker's password crosses the network unencrypted; use mqtts://", "url", l.URL())
	}
	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	if group := l.options.SparkplugGroup; group != "" {
		l.node = newNode(group, l.options.Station)
		l.nodeRun.Go(func() { l.node.Run(ctx, l.dialer, l.log.With("connection", "sparkplug")) })
	}
	firstAttempt, tried := context.WithTimeout(ctx, startWait)
	defer tried()
	l.sessions.Go(func() {
		broker.Keep(ctx, l.log, func() error {
			defer tried()
			err := l.session(ctx, tried)
			l.failure.Store(&err)
			return err
		})
	})
	if <-firstAttempt.Done(); errors.Is(firstAttempt.Err(), context.DeadlineExceeded) {
		l.log.Warn("the broker has not answered yet; check its address", "url", l.URL())
	}
	return nil
}

// Embed starts the broker that "embedded" or "embedded:PORT" names. Open does
// that by itself, so this is for publishers that share one.
func Embed(name string, log *slog.Logger) (*embedded.Broker, error) {
	port, err := embedded.Port(name)
	if err != nil {
		return nil, err
	}
	b, err := embedded.Start(port)
	if err == nil {
		log.Info("the embedded broker is listening", "url", b.URL)
	}
	return b, err
}

func (l *link) openOutbox() (err error) {
	dir := l.options.StateDir
	if dir == "" {
		if dir, err = os.MkdirTemp("", "turnsight-state-"); err != nil {
			return fmt.Errorf("state folder: %w; give --state a writable folder", err)
		}
		l.scratch = dir
	}
	l.outbox, l.past, err = outbox.Open(filepath.Join(dir, url.PathEscape(l.options.Station)+".outbox"), l.log)
	if err == nil {
		l.reportDamage()
	}
	return err
}

// offer queues a message that is worth nothing later, so it is dropped if the
// broker is absent or far behind.
func (l *link) offer(m broker.Message) {
	if l.conn.Load() == nil {
		return
	}
	select {
	case l.notices <- m:
	default:
	}
}

func (l *link) offerFrame(conn *broker.Conn, payload []byte) {
	if l.options.Lossless {
		select {
		case l.frames <- payload:
			return
		case <-conn.Done():
		}
	}
	select {
	case l.frames <- payload:
	default:
		l.framesUnsent.Add(1)
	}
}

// awaitRoom lets a connected broker catch up, so that no decision is late or dropped.
func (l *link) awaitRoom() {
	for l.conn.Load() != nil && l.outbox.Len() >= min(l.options.OutboxLimit, 4*window) {
		time.Sleep(pollEvery)
	}
}

func (l *link) delivery() Delivery {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := Delivery{
		Connected:       l.conn.Load() != nil,
		OutboxDepth:     l.outbox.Len(),
		OutboxDropped:   l.dropped,
		FramesUnsent:    l.framesUnsent.Load(),
		CommandsRefused: l.inbox.refused.Load(),
		NameConflict:    time.Since(l.twinSeen) < twinMemory,
	}
	if err := l.outbox.Err(); err != nil {
		d.OutboxError = err.Error()
	}
	return d
}

// Undelivered is the error of a flush that ran out of time.
type Undelivered struct {
	// Count is the number of decisions and gaps that the broker has not acknowledged.
	Count int
	// StateDir is where they wait for the next run. If it is empty they are lost.
	StateDir string
	Cause    error
}

func (u *Undelivered) Error() string {
	fate := "set --state to keep them for the next run"
	if u.StateDir != "" {
		fate = "they wait in " + u.StateDir + " for the next run"
	}
	return fmt.Sprintf("%d of the decisions and gaps were not delivered (%s): %v", u.Count, fate, u.Cause)
}

func (u *Undelivered) Unwrap() error { return u.Cause }

func (l *link) flush(ctx context.Context) error {
	for {
		d := l.delivery()
		switch {
		case d.OutboxDepth == 0 && (!d.Connected || len(l.frames)+len(l.notices) == 0 || ctx.Err() != nil):
			return nil
		case ctx.Err() != nil:
			cause := fmt.Errorf("the broker at %s does not answer; check that it is running", l.dialer)
			if failure := l.failure.Load(); failure != nil && !d.Connected {
				cause = *failure
			}
			return &Undelivered{Count: d.OutboxDepth, StateDir: l.options.StateDir, Cause: cause}
		}
		time.Sleep(pollEvery)
	}
}

func (l *link) close() error {
	l.mu.Lock()
	l.endOverflow()
	l.mu.Unlock()
	// If the goodbye takes too long the connection is cut, and the will says the same.
	impatience := time.AfterFunc(goodbyeWait, l.stop)
	defer impatience.Stop()
	if conn := l.conn.Load(); conn != nil {
		close(l.leave)
		if l.node != nil {
			l.node.Leave()
			l.nodeRun.Wait()
		}
		<-conn.Done()
	}
	l.stop()
	l.sessions.Wait()
	l.nodeRun.Wait()
	return l.release()
}

func (l *link) release() error {
	var errs []error
	if l.embedded != nil {
		errs = append(errs, l.embedded.Close())
	}
	if l.outbox != nil {
		// A full disk does no harm if all was delivered: the next run's gap just starts earlier.
		if err := l.outbox.Close(); err != nil && l.outbox.Len() > 0 {
			errs = append(errs, fmt.Errorf("what was not delivered could not be stored either: %w", err))
		}
	}
	if l.scratch != "" {
		errs = append(errs, os.RemoveAll(l.scratch))
	}
	return errors.Join(errs...)
}
