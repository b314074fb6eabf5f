package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"turnsight/internal/disk"
)

// The files of the secrets folder.
const (
	ViewTokenFile  = "view.token"
	TeachTokenFile = "teach.token"
	// CertificateFile holds the certificate, any chain, and the key.
	CertificateFile = "tls.pem"
)

// wellFormedToken is too long to guess, and fits a cookie.
var wellFormedToken = regexp.MustCompile(`^[A-Z0-9+/=_.-]{20,200}$`)

type secrets struct {
	dir         string
	view, teach string
	certificate tls.Certificate
}

func loadSecrets(dir, host string) (*secrets, error) {
	s := &secrets{dir: dir}
	for name, token := range map[string]*string{ViewTokenFile: &s.view, TeachTokenFile: &s.teach} {
		text, err := s.readOrMake(name, func() ([]byte, error) { return []byte(rand.Text() + "\n"), nil })
		if err != nil {
			return nil, err
		}
		if *token = tidyToken(string(text)); !wellFormedToken.MatchString(*token) {
			return nil, fmt.Errorf("%s must hold 20 to 200 letters and digits; delete it, and a new token is made", filepath.Join(dir, name))
		}
	}
	if s.view == s.teach {
		return nil, fmt.Errorf("%s are the same, so whoever may look could teach; delete one, and a new token is made", s.where())
	}
	text, err := s.readOrMake(CertificateFile, func() ([]byte, error) { return selfSigned(host) })
	if err != nil {
		return nil, err
	}
	if s.certificate, err = tls.X509KeyPair(text, text); err != nil {
		return nil, fmt.Errorf("%s: %w; it must hold a certificate and its key, or delete it and a new one is made", filepath.Join(dir, CertificateFile), err)
	}
	return s, nil
}

func (s *secrets) readOrMake(name string, create func() ([]byte, error)) ([]byte, error) {
	path := filepath.Join(s.dir, name)
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		if text, err = create(); err == nil {
			err = os.MkdirAll(s.dir, 0o700)
		}
		if err == nil {
			err = disk.Replace(path, text, 0o600)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the web interface's secrets: %w; check the folder's space and permissions", err)
	}
	return text, nil
}

// tidyToken forgives what an editor or a tablet's keyboard does to a token.
func tidyToken(text string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.TrimPrefix(text, "\ufeff")), ""))
}

func (s *secrets) roleOf(token string) Role {
	given := []byte(tidyToken(token))
	switch {
	case subtle.ConstantTimeCompare(given, []byte(s.teach)) == 1:
		return Teacher
	case subtle.ConstantTimeCompare(given, []byte(s.view)) == 1:
		return Viewer
	}
	return ""
}

func (s *secrets) where() string {
	return filepath.Join(s.dir, TeachTokenFile) + " and " + ViewTokenFile
}

func (s *secrets) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(s.certificate.Leaf.Raw))
}

// selfSigned returns a certificate for this machine's names and addresses, and its key.
func selfSigned(host string) ([]byte, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Turnsight"}, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		// A board's clock may say 1970 at its first start. The end is RFC 5280's "never".
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		DNSNames: slices.DeleteFunc(machineNames(host), func(name string) bool { return !plainName.MatchString(name) || net.ParseIP(name) != nil }),
	}
	addresses, _ := net.InterfaceAddrs() // Without them a browser only warns of one thing more.
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			template.IPAddresses = append(template.IPAddresses, network.IP)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...),
		errors.Join(certificateErr, keyErr)
}

var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)

// machineNames lists what this machine is called, with the host that was asked for.
func machineNames(host string) []string {
	name, _ := os.Hostname() // It fails only without /proc.
	name = strings.ToLower(name)
	return []string{"localhost", name, name + ".local", strings.ToLower(host)}
}
