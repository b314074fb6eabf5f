package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"turnsight/internal/publish/broker"
	"turnsight/internal/publish/outbox"
)

const (
	// window is how many outbox entries may await acknowledgement at once. It is
	// within the default limit of every common broker (Mosquitto's is 20).
	window = 16
	// An acknowledgement is overdue after stallTrips of the usual round trip plus stallSlack, which allows for a busy scheduler.
	stallTrips, stallSlack = 4, 5 * time.Millisecond
	// tripGain averages the round trip over about eight of them, as TCP does.
	tripGain = 0.125
	// leastPatience outlasts one TCP retransmission, so that a short LateAfter does not make a lost packet cost the connection.
	leastPatience = 500 * time.Millisecond
	// twinMemory is how long a name conflict lasts after the twin's last health message.
	twinMemory = 5 * time.Second
)

// session makes one connection and returns what ended it.
func (l *link) session(ctx context.Context, connected func()) error {
	// The id is not the station's name, so that twins do not throw each other off the broker.
	conn, err := l.dialer.Dial(ctx, "turnsight-"+l.boot, l.status(Offline))
	if err != nil {
		return err
	}
	defer l.conn.Store(nil)
	// What was queued for the last connection is stale.
	l.framesUnsent.Add(drain(l.frames))
	drain(l.notices)
	l.conn.Store(conn)
	if err := l.greet(conn); err != nil {
		conn.Cut(err)
		return conn.Err()
	}
	l.log.Info("connected to the broker", "url", l.URL(), "topics", l.topic("#"))
	connected()
	// Not waited for: paho can hold a Post for seconds after the connection has gone.
	go l.send(conn)
	<-conn.Done()
	return conn.Err()
}

func drain[T any](queue chan T) (count uint64) {
	for ; ; count++ {
		select {
		case <-queue:
		default:
			return count
		}
	}
}

func (l *link) status(state string) broker.Message {
	return broker.Message{Topic: l.topic(TopicStatus), Payload: []byte(state), QoS: 1, Retained: true}
}

// greet subscribes before it says online, so a station that is online hears commands.
func (l *link) greet(conn *broker.Conn) error {
	for _, topic := range []string{TopicTrigger, TopicProgram, TopicModel} {
		if err := l.listen(conn, topic, 1, func(m broker.Message) { l.receive(topic, m) }); err != nil {
			return err
		}
	}
	if err := l.listen(conn, TopicHealth, 0, l.detectTwin); err != nil {
		return err
	}
	if l.options.HomeAssistant {
		for _, m := range discovery(l.options.Station) {
			if err := conn.Publish(m); err != nil {
				return err
			}
		}
	}
	if err := conn.Publish(l.status(Online)); err != nil {
		return err
	}
	// Last, or the echo of online would hold up its own acknowledgement for 40 ms under Nagle's algorithm.
	return l.listen(conn, TopicStatus, 0, l.correctStatus)
}

// listen subscribes to one of the station's topics, if the broker allows it.
func (l *link) listen(conn *broker.Conn, topic string, qos byte, handle func(broker.Message)) error {
	err := conn.Subscribe(l.topic(topic), qos, handle)
	if errors.Is(err, broker.ErrForbidden) {
		l.log.Warn("the station cannot listen to one of its topics", "error", err)
		return nil
	}
	return err
}

// correctStatus answers an offline that is not this connection's: a twin's, or
// the will of a run that lost power, which the broker notices only later.
func (l *link) correctStatus(m broker.Message) {
	if string(m.Payload) == Offline {
		l.offer(l.status(Online))
	}
}

// detectTwin notices live health from another boot.
func (l *link) detectTwin(m broker.Message) {
	var other Envelope
	if m.Retained || json.Unmarshal(m.Payload, &other) != nil || other.Boot == "" || other.Boot == l.boot {
		return
	}
	l.mu.Lock()
	known := time.Since(l.twinSeen) < twinMemory
	l.twinSeen = time.Now()
	l.mu.Unlock()
	if !known {
		l.log.Error("name conflict: another station is publishing under this name; give each its own --station", "station", l.options.Station)
	}
}

// flight is an outbox entry that awaits acknowledgement.
type flight struct {
	outbox.Entry
	posted time.Time
	// current says that it is a decision that left with "late":false.
	current bool
	receipt broker.Receipt
}

// mayPost holds entries back from a broker that has begun to stall. Once in the
// socket they could no longer be marked late.
func (l *link) mayPost(flights []flight, trip time.Duration) bool {
	return len(flights) == 0 || len(flights) < window && time.Since(flights[0].posted) < min(stallTrips*trip+stallSlack, l.options.LateAfter/4)
}

// deadline returns when to give the connection up, and why. A decision that
// turns late on its way is taken back with the connection, and sent again marked.
func (l *link) deadline(flights []flight) (time.Time, error) {
	silence := flights[0].posted.Add(broker.Patience)
	if i := slices.IndexFunc(flights, func(f flight) bool { return f.current }); i >= 0 && !l.options.Lossless {
		if late := later(flights[i].Added.Add(l.options.LateAfter), flights[i].posted.Add(leastPatience)); late.Before(silence) {
			return late, broker.ErrOverdue
		}
	}
	return silence, broker.ErrNoAnswer
}

// send feeds one connection. It starts from the oldest entry of the outbox, so
// the order holds across connections.
func (l *link) send(conn *broker.Conn) {
	var flights []flight
	var sent uint64
	var trip time.Duration
	// A timer, as a Post to a full socket holds this loop up.
	var overdue *time.Timer
	watch := func() {
		if overdue != nil {
			overdue.Stop()
		}
		if len(flights) > 0 {
			at, cause := l.deadline(flights)
			overdue = time.AfterFunc(time.Until(at), func() { conn.Cut(cause) })
		}
	}
	frameTopic := l.topic(TopicFrame)
	for conn.Err() == nil {
		if entry, ok := l.outbox.After(sent); ok && l.mayPost(flights, trip) {
			message := l.message(entry)
			flights, sent = append(flights, flight{Entry: entry, posted: time.Now(), current: bytes.HasSuffix(message.Payload, []byte(notLate))}), entry.ID
			watch()
			flights[len(flights)-1].receipt = conn.Post(message)
			continue
		}
		var landed <-chan struct{}
		if len(flights) > 0 {
			landed = flights[0].receipt.Done()
		}
		select {
		case <-conn.Done():
		case <-l.added:
		case payload := <-l.frames:
			conn.Post(broker.Message{Topic: frameTopic, Payload: payload})
		case notice := <-l.notices:
			conn.Post(notice)
		case <-landed:
			f := flights[0]
			flights, trip = flights[1:], trip+time.Duration(tripGain*float64(time.Since(f.posted)-trip))
			watch()
			l.land(conn, f)
		case <-l.leave:
			if err := conn.Publish(l.status(Offline)); err != nil {
				conn.Cut(err)
			}
			conn.Close()
		}
	}
}

// notLate ends a decision as it is stored: Late is its last field.
const notLate = `"late":false}`

// fresh uses the monotonic clock. An entry from an earlier run is never fresh.
func (l *link) fresh(entry outbox.Entry) bool { return time.Since(entry.Added) <= l.options.LateAfter }

func (l *link) message(entry outbox.Entry) broker.Message {
	payload := entry.Payload
	// An edit of the text keeps fields that another version wrote.
	if rest, found := bytes.CutSuffix(payload, []byte(notLate)); found && !l.fresh(entry) {
		payload = slices.Concat(rest, []byte(`"late":true}`))
	}
	return broker.Message{Topic: l.topic(entry.Topic), Payload: payload, QoS: 1}
}

// land takes an acknowledged entry out of the outbox. Its class goes out only
// now, when it is known that the broker had the decision in time.
func (l *link) land(conn *broker.Conn, f flight) {
	if err := f.receipt.Error(); err != nil {
		conn.Cut(err)
		return
	}
	if f.Label != "" && l.fresh(f.Entry) {
		conn.Post(broker.Message{Topic: l.topic(TopicClass), Payload: []byte(f.Label)})
		l.mirrorDecision(f.Payload)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged(f.ID)
}
