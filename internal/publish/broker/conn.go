package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	// connectTimeout allows for a TLS handshake over a mobile link.
	connectTimeout = 10 * time.Second
	// keepAlive lets a broker publish the will within 15 s of a power cut.
	keepAlive = 10 * time.Second
	// Patience is how long a broker may leave a write, ping or message unanswered.
	Patience = 10 * time.Second
	// firstRetry and lastRetry bound the doubling wait between attempts to connect.
	firstRetry, lastRetry = 100 * time.Millisecond, 2 * time.Second
	// remindEvery is how often an unchanged failure to connect is logged again.
	remindEvery = time.Minute
	// goodbyeMS is how many milliseconds a DISCONNECT packet may take to send.
	goodbyeMS = 250
)

// Message is one MQTT message.
type Message struct {
	Topic    string
	Payload  []byte
	QoS      byte
	Retained bool
}

// Conn is one connection, with a clean session: nothing is queued for it while
// it is away. It never reconnects, as paho would then resend out of order.
type Conn struct {
	client mqtt.Client
	// life ends with the connection, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc
}

// Dial connects. The connection is cut when ctx ends, and the broker then
// publishes will, if that has a topic.
func (d *Dialer) Dial(ctx context.Context, clientID string, will Message) (*Conn, error) {
	user, password, err := d.credentials()
	if err != nil {
		return nil, err
	}
	c := &Conn{}
	c.life, c.end = context.WithCancelCause(ctx)
	options := mqtt.NewClientOptions().AddBroker(d.String()).SetProtocolVersion(4).
		SetClientID(clientID).SetUsername(user).SetPassword(password).
		SetAutoReconnect(false).SetConnectTimeout(connectTimeout).
		SetKeepAlive(keepAlive).SetPingTimeout(Patience).SetWriteTimeout(Patience).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { c.end(err) }).
		SetCustomOpenConnectionFn(func(*url.URL, mqtt.ClientOptions) (net.Conn, error) {
			socket, err := d.open(c.life)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(c.life, func() {
				// First, or the goodbye could get out and cancel the will.
				hangUp(socket, errors.Is(context.Cause(c.life), ErrOverdue))
				// paho takes a closed socket for its own doing, and would keep its goroutines.
				c.client.Disconnect(goodbyeMS)
			})
			return clip(socket, MaxPayload), nil
		})
	if will.Topic != "" {
		options.SetBinaryWill(will.Topic, will.Payload, will.QoS, will.Retained)
	}
	c.client = mqtt.NewClient(options)
	if err := c.wait(c.client.Connect()); err != nil {
		c.end(err)
		return nil, d.explain(err)
	}
	return c, nil
}

// open returns a socket. Go turns Nagle's algorithm off on each.
func (d *Dialer) open(ctx context.Context) (net.Conn, error) {
	config, err := d.tlsConfig()
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: connectTimeout}
	switch d.url.Scheme {
	case "mqtt":
		return dialer.DialContext(ctx, "tcp", d.url.Host)
	case "mqtts":
		return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", d.url.Host)
	}
	return mqtt.NewWebsocket(d.url.String(), config, connectTimeout, nil, nil)
}

// hangUp closes a socket. The kernel goes on sending what it holds, for minutes, unless told to discard it.
func hangUp(socket net.Conn, discard bool) {
	if layer, wraps := socket.(interface{ NetConn() net.Conn }); wraps && discard { // TLS or a WebSocket
		hangUp(layer.NetConn(), true)
	} else if tcp, ok := socket.(*net.TCPConn); ok && discard {
		_ = tcp.SetLinger(0) // it may be closed already
	}
	_ = socket.Close()
}

// explain adds the way out to a failure to connect.
func (d *Dialer) explain(err error) error {
	var remedy string
	var untrusted *tls.CertificateVerificationError
	var op *net.OpError
	switch {
	case errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword), errors.Is(err, packets.ErrorRefusedNotAuthorised):
		remedy = "check the user name, and the password in its file or in " + PasswordVariable
	case errors.As(err, &untrusted):
		remedy = "check the CA file, the host name and this machine's clock"
	case errors.As(err, &op) && op.Op == "dial":
		remedy = "check the address and start the broker (`mosquitto`), or try `edge run --broker embedded`"
	case d.secure():
		remedy = "check that this port serves MQTT over TLS, and whether it needs a client certificate"
	default:
		remedy = "check that this port serves MQTT; one with TLS needs mqtts://"
	}
	cause := strings.TrimPrefix(err.Error(), packets.ErrorNetworkError.Error()+" : ")
	return fmt.Errorf("cannot connect to the broker at %s: %s; %s", d, cause, remedy)
}

// Keep runs session again and again until ctx ends, and logs why it fails. A
// session dials, serves the connection and returns what ended it.
func Keep(ctx context.Context, log *slog.Logger, session func() error) {
	wait := firstRetry
	var logged time.Time
	for {
		began := time.Now()
		err := session()
		if ctx.Err() != nil {
			return
		}
		if lost := (lostError{}); errors.As(err, &lost) || time.Since(logged) > remindEvery {
			log.Error("no broker; retrying", "error", err)
			logged = time.Now()
			if lost.error != nil {
				logged = time.Time{} // the next failure has the remedy
			}
		}
		if time.Since(began) > lastRetry {
			wait = firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
			wait = min(2*wait, lastRetry)
		}
	}
}

// lostError is the end of a connection that had been made.
type lostError struct{ error }

func (e lostError) Error() string {
	return "the connection to the broker was lost (" + e.error.Error() + "); see the broker's log"
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err says why the connection ended, and is nil while it lasts.
func (c *Conn) Err() error {
	if cause := context.Cause(c.life); cause != nil {
		return lostError{cause}
	}
	return nil
}

// Cut ends the connection without a goodbye, so that the will is published.
func (c *Conn) Cut(cause error) { c.end(cause) }

// Close says goodbye, so that the will is not published.
func (c *Conn) Close() {
	c.client.Disconnect(goodbyeMS)
	c.end(net.ErrClosed)
}

// Receipt is done once a message is written (QoS 0) or acknowledged (QoS 1).
type Receipt = mqtt.Token

// Post sends m without waiting for an answer. It blocks for up to Patience if
// the socket is full, even after the connection has ended.
func (c *Conn) Post(m Message) Receipt {
	return c.client.Publish(m.Topic, m.QoS, m.Retained, m.Payload)
}

// Publish sends m and waits for its receipt, or for the connection to end.
func (c *Conn) Publish(m Message) error {
	posted := make(chan Receipt, 1)
	go func() { posted <- c.Post(m) }()
	select {
	case receipt := <-posted:
		return c.wait(receipt)
	case <-c.Done():
		return context.Cause(c.life)
	}
}

// ErrNoAnswer means that the broker outlasted Patience.
var ErrNoAnswer = errors.New("it stopped answering")

// ErrOverdue, given to Cut, takes back whatever has not yet left this machine.
var ErrOverdue = errors.New("it did not acknowledge a decision within --late-after")

// ErrForbidden means that the broker refused a subscription.
var ErrForbidden = errors.New("the broker refuses the subscription; allow it in the broker's access list")

// Subscribe passes a topic's messages to handle, which must not block. A
// payload longer than MaxPayload is cut short, but is still longer than that.
func (c *Conn) Subscribe(topic string, qos byte, handle func(Message)) error {
	token := c.client.Subscribe(topic, qos, func(_ mqtt.Client, m mqtt.Message) {
		handle(Message{m.Topic(), m.Payload(), m.Qos(), m.Retained()})
	})
	impatience := time.AfterFunc(Patience, func() { c.Cut(ErrNoAnswer) })
	defer impatience.Stop()
	if err := c.wait(token); err != nil {
		return err
	}
	const refused = 0x80
	if token.(*mqtt.SubscribeToken).Result()[topic] == refused {
		return fmt.Errorf("%s: %w", topic, ErrForbidden)
	}
	return nil
}

func (c *Conn) wait(token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-c.Done():
		return context.Cause(c.life)
	}
}
