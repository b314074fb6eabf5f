package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"turnsight/infer"
	"turnsight/internal/publish/broker"
)

// Publisher sends a station's messages. Its methods are safe for concurrent
// use, never wait for the broker or the disk (but see Options.Lossless), and
// keep nothing that they are passed.
type Publisher struct {
	options Options
	log     *slog.Logger
	boot    string
	// link is nil when there is no broker.
	link *link

	// mu is held from a message's stamp until it is queued, so seq orders each topic.
	mu         sync.Mutex
	model      string
	seq, count uint64
	printErr   error
}

// Open starts to publish. An absent broker is no error: it is logged and
// retried, and decisions wait in the outbox.
func Open(options Options) (*Publisher, error) {
	options = options.withDefaults()
	if err := options.Check(); err != nil {
		return nil, err
	}
	p := &Publisher{options: options, log: options.Log, boot: newID()}
	if options.Broker.URL == "" {
		p.log.Warn("no broker is set, so nothing is published and decisions are printed; use --broker URL or --broker embedded")
		return p, nil
	}
	p.link = &link{Publisher: p}
	if err := p.link.open(); err != nil {
		return nil, err
	}
	return p, nil
}

// newID returns 60 random bits, few enough to fit in the 23 characters that
// every broker accepts as a client id.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

// Station returns the station's name.
func (p *Publisher) Station() string { return p.options.Station }

// URL returns the broker's address without secrets, or nothing if there is none.
func (p *Publisher) URL() string {
	if p.link == nil {
		return ""
	}
	return p.link.dialer.String()
}

// SetModel sets the model's hash for the messages that follow.
func (p *Publisher) SetModel(hash string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.model = hash
}

// Watching says that the station sees the line, and that every part which
// appeared before since has had its decision. Call it before processing each
// frame, with the time at which the oldest undecided track or trigger began, or
// else the frame's time. It writes nothing. The first call publishes the gap
// since the last run.
func (p *Publisher) Watching(since time.Time) {
	if p.link == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link.watching(since)
}

// Remember keeps a note for the next run. It reaches the disk no later than the next decision.
func (p *Publisher) Remember(note []byte) {
	if p.link != nil {
		p.link.outbox.SetNote(string(note))
	}
}

// Recall returns the last run's note, and whether there was a last run.
func (p *Publisher) Recall() (note []byte, restarted bool) {
	if p.link == nil {
		return nil, false
	}
	return []byte(p.link.past.Note), !p.link.past.Mark.IsZero()
}

// HasBroker reports whether anything but decisions goes anywhere.
func (p *Publisher) HasBroker() bool { return p.link != nil }

// Frame publishes f, unless the broker is absent or behind.
func (p *Publisher) Frame(f Frame) {
	if p.link == nil {
		return
	}
	conn := p.link.conn.Load()
	if conn == nil {
		p.link.framesUnsent.Add(1)
		return
	}
	if f.Objects == nil {
		f.Objects = []Tracked{}
	}
	f.Captured = wallTime(f.Captured)
	p.mu.Lock()
	payload := p.encode(&f.Envelope, &f)
	p.mu.Unlock()
	p.link.offerFrame(conn, payload)
}

// Decision puts d in the outbox, or prints it if there is no broker.
func (p *Publisher) Decision(d Decision) {
	d.Captured, d.LatencyMS, d.ClassID = wallTime(d.Captured), round(max(d.LatencyMS, 0), 3), 0
	d.Late = d.latency() > p.options.LateAfter
	if d.Part != nil {
		d.Reason = cmp.Or(d.Reason, d.Part.Reason)
		if d.Class != nil {
			d.ClassID = infer.ClassID(*d.Class)
		}
	}
	if p.link != nil && p.options.Lossless {
		p.link.awaitRoom()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count++
	d.Count = p.count
	payload := p.encode(&d.Envelope, &d)
	if p.link != nil {
		p.link.addDecision(&d, payload)
	} else if _, err := p.options.Stdout.Write(append(payload, '\n')); err != nil {
		p.printErr = fmt.Errorf("printing decisions: %w", err)
	}
}

// Gap reports that the station was blind from g.Start to g.End. Take both from
// time.Now, and the span is right even if the clock was set in between.
func (p *Publisher) Gap(g Gap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.link != nil {
		p.link.addGap(g)
	}
}

// Health publishes h. Call it each second: it is also how two stations with
// one name find each other.
func (p *Publisher) Health(h Health) {
	if p.link == nil {
		return
	}
	h.FPS, h.Delivery = round(h.FPS, 1), p.Delivery()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link.offer(broker.Message{Topic: p.topic(TopicHealth), Payload: p.encode(&h.Envelope, &h), Retained: true})
	if p.link.node != nil {
		p.link.node.Update(healthMetrics(&h)...)
	}
}

// Ready tells controllers whether to send parts. Call it each second, and at
// once on a change. While the outbox is full it says false regardless.
func (p *Publisher) Ready(ready bool) {
	if p.link == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	ready = ready && p.link.overflow == nil
	p.link.offer(broker.Message{Topic: p.topic(TopicReady), Payload: strconv.AppendBool(nil, ready)})
	if p.link.node != nil {
		p.link.node.Update(readyMetric(ready))
	}
}

// Commands delivers the commands in order of arrival. It is never closed.
// Answer a trigger with Decision, and the others with Reply.
func (p *Publisher) Commands() <-chan Command {
	if p.link == nil {
		return nil
	}
	return p.link.inbox.commands
}

// Reply answers c: it was carried out if failure is nil.
func (p *Publisher) Reply(c Command, failure error) {
	if p.link == nil {
		return
	}
	r := Reply{Command: c.Topic, Digest: digest(c.Payload), Request: c.Request, Program: c.Program, OK: failure == nil}
	if failure != nil {
		r.Error = failure.Error()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link.offer(broker.Message{Topic: p.topic(TopicReply), Payload: p.encode(&r.Envelope, &r), QoS: 1})
}

// Delivery returns the state of the way to the broker.
func (p *Publisher) Delivery() Delivery {
	if p.link == nil {
		return Delivery{}
	}
	return p.link.delivery()
}

// Flush waits until the broker has everything. If ctx ends first, the error is
// an *Undelivered.
func (p *Publisher) Flush(ctx context.Context) error {
	if p.link == nil {
		return nil
	}
	return p.link.flush(ctx)
}

// Close flushes until ctx ends, goes offline and releases everything. Call it
// once. Its error holds an *Undelivered if the broker lacks anything.
func (p *Publisher) Close(ctx context.Context) error {
	if p.link == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.printErr
	}
	p.Ready(false)
	return errors.Join(p.link.flush(ctx), p.link.close())
}

func (p *Publisher) topic(name string) string { return Topic(p.options.Station, name) }

// encode stamps envelope, which is part of message, and returns message as
// JSON. The caller holds mu.
func (p *Publisher) encode(envelope *Envelope, message any) []byte {
	p.seq++
	*envelope = Envelope{SchemaVersion, p.options.Station, p.boot, p.seq, wallTime(time.Now()), p.model}
	payload, err := json.Marshal(message)
	if err != nil {
		// NewObject, XY and wallTime leave no value that JSON cannot carry.
		panic(err)
	}
	return payload
}

// wallTime returns t as it is published: in UTC, to the microsecond that most
// parsers stop at, and within the years of RFC 3339.
func wallTime(t time.Time) time.Time {
	if t = t.UTC().Truncate(time.Microsecond); t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}
