// Package broker connects to an MQTT broker: its address, TLS, credentials and
// retries. No error or log line of this package holds a secret.
package broker

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"turnsight/internal/disk"
)

// The environment variables that give credentials when no option does.
const (
	UsernameVariable = "TURNSIGHT_MQTT_USERNAME"
	PasswordVariable = "TURNSIGHT_MQTT_PASSWORD"
)

// Options say how to reach a broker. Files are read again for each connection,
// so a renewed certificate or password needs no restart.
type Options struct {
	// URL is [SCHEME://][USER:PASSWORD@]HOST[:PORT]. The schemes are mqtt (or
	// tcp), mqtts (or ssl, tls), ws and wss.
	URL string
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string
	// CertFile and KeyFile hold the client's certificate.
	CertFile, KeyFile string
	Username          string
	PasswordFile      string
}

// Dialer connects to one broker.
type Dialer struct {
	options Options
	// url has one of the schemes mqtt, mqtts, ws and wss, and a port.
	url *url.URL
	// user and password came with the URL.
	user, password string
}

// NewDialer checks the options and the files that they name.
func NewDialer(options Options) (*Dialer, error) {
	d := &Dialer{options: options}
	if err := d.parseURL(); err != nil {
		return nil, err
	}
	if !d.secure() && cmp.Or(options.CAFile, options.CertFile, options.KeyFile) != "" {
		return nil, fmt.Errorf("broker %s: certificates are set but this URL is not encrypted; use mqtts://", d)
	}
	if _, err := d.tlsConfig(); err != nil {
		return nil, err
	}
	if _, _, err := d.credentials(); err != nil {
		return nil, err
	}
	return d, nil
}

// String returns the broker's address, without anything that may be secret.
func (d *Dialer) String() string { return d.url.Scheme + "://" + d.url.Host }

func (d *Dialer) secure() bool { return d.url.Scheme == "mqtts" || d.url.Scheme == "wss" }

// ExposesPassword reports whether a password would leave this machine unencrypted.
func (d *Dialer) ExposesPassword() bool {
	_, password, _ := d.credentials()
	host := d.url.Hostname()
	return password != "" && !d.secure() && host != "localhost" && !net.ParseIP(host).IsLoopback()
}

func (d *Dialer) parseURL() error {
	// The text is never quoted: it is not known which part of a bad URL is the password.
	malformed := errors.New("the broker URL is malformed; write it as mqtt://HOST:1883, or mqtts://HOST:8883 for TLS")
	address := strings.TrimSpace(d.options.URL)
	scheme, rest, found := strings.Cut(address, "://")
	if !found || strings.Contains(scheme, ":") { // any :// is part of the password
		scheme, rest = "mqtt", address
	}
	// url.Parse would take a password with a bare / or # for the host.
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		d.user, d.password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	var port string
	switch scheme = strings.ToLower(scheme); scheme {
	case "mqtt", "tcp":
		scheme, port = "mqtt", "1883"
	case "mqtts", "ssl", "tls":
		scheme, port = "mqtts", "8883"
	case "ws":
		port = "80"
	case "wss":
		port = "443"
	default:
		return malformed
	}
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || parsed.Hostname() == "" {
		return malformed
	}
	port = cmp.Or(parsed.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return malformed
	}
	parsed.Host = net.JoinHostPort(parsed.Hostname(), port)
	d.url = parsed
	return nil
}

// unescape decodes %XX, and keeps text with a bare % as it was typed.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

func (d *Dialer) credentials() (user, password string, err error) {
	user = cmp.Or(d.options.Username, d.user, oneLine(os.Getenv(UsernameVariable)))
	password = cmp.Or(d.password, oneLine(os.Getenv(PasswordVariable)))
	if d.options.PasswordFile != "" {
		text, err := disk.ReadText(d.options.PasswordFile)
		if err != nil {
			// Not the path: people put the password itself here by mistake.
			return "", "", fmt.Errorf("the broker's password file cannot be read: %w; give the path of a file that holds the password", errors.Unwrap(err))
		}
		if password = oneLine(string(text)); password == "" || strings.ContainsAny(password, "\r\n") {
			return "", "", fmt.Errorf("%s: a password file holds the password alone, on one line", d.options.PasswordFile)
		}
	}
	if user == "" && password != "" {
		return "", "", fmt.Errorf("broker %s: there is a password but no user name; set one, or %s", d, UsernameVariable)
	}
	return user, password, nil
}

// oneLine drops what editors put around a line. Spaces may be part of a password.
func oneLine(text string) string { return strings.Trim(text, "\ufeff\r\n") }

func (d *Dialer) tlsConfig() (*tls.Config, error) {
	o := d.options
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		authorities, err := disk.ReadText(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the broker's CA file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s: holds no PEM certificate; convert a DER one with `openssl x509 -inform der`", o.CAFile)
		}
	}
	if (o.CertFile == "") != (o.KeyFile == "") {
		return nil, errors.New("a client certificate and its key go together; set both files")
	}
	if o.CertFile != "" {
		certificate, certificateErr := disk.ReadText(o.CertFile)
		key, keyErr := disk.ReadText(o.KeyFile)
		pair, pairErr := tls.X509KeyPair(certificate, key)
		if err := cmp.Or(certificateErr, keyErr, pairErr); err != nil {
			return nil, fmt.Errorf("client certificate %s: %w; it needs a PEM certificate and its unencrypted PEM key", o.CertFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
