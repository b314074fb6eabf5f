package web_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp/kb"

	"turnsight/internal/web"
	"turnsight/internal/web/webtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a server, and a client that reaches it over loopback.
type site struct {
	*web.Server
	dir, address string
	log          bytes.Buffer
	client       *http.Client
}

func serve(t *testing.T, host, dir string) *site {
	s := &site{Server: must(web.Listen(host+":0", dir)), dir: dir}
	t.Cleanup(s.Close)
	pages := http.NewServeMux()
	pages.Handle("/", web.Files(fstest.MapFS{"index.html": {Data: []byte("<p>the camera</p>")}}))
	pages.Handle("/api/ask", web.JSON(func(r *http.Request) (any, error) {
		_, err := web.Read[struct{ Name string }](r)
		return "served", err
	}))
	probes := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "probed") })
	s.Serve(pages, probes, slog.New(slog.NewTextHandler(&s.log, nil)))
	s.address = "127.0.0.1:" + must(url.Parse(s.URL())).Port()
	trusted := x509.NewCertPool()
	certificate, _ := os.ReadFile(filepath.Join(dir, web.CertificateFile))
	trusted.AppendCertsFromPEM(certificate)
	s.client = &http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return s
}

func (s *site) token(file string) string {
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(s.dir, file)))))
}

// expect sends "METHOD SCHEME PATH BODY", and wants the status and body to start with want.
func (s *site) expect(t *testing.T, request, want string, headers ...string) {
	t.Helper()
	words := append(strings.SplitN(request, " ", 4), "")
	r := must(http.NewRequest(words[0], words[1]+"://"+s.address+words[2], io.MultiReader(strings.NewReader(words[3]))))
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	answer, err := s.client.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	if got := fmt.Sprint(answer.StatusCode, " ", string(must(io.ReadAll(answer.Body)))); !strings.HasPrefix(got, want) {
		t.Errorf("%.60s with %q gives %.200q, want %q", request, headers, got, want)
	}
}

func TestLoopbackIsOpenToItsOwnPagesOnly(t *testing.T) {
	s := serve(t, "127.0.0.1", t.TempDir())
	s.expect(t, "POST http /api/ask", `200 "served"`, "Origin", "http://"+s.address, "Sec-Fetch-Site", "same-origin")
	s.expect(t, "GET http /api/ask", `200 "served"`, "Host", "localhost:8080")
	s.expect(t, "GET http /", "200 <p>", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	for _, method := range []string{"GET", "POST"} {
		for _, headers := range [][]string{
			{"Host", "elsewhere.test"}, {"Host", "localhost.elsewhere.test"},
			{"Origin", "http://elsewhere.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image"}, {"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"},
		} {
			s.expect(t, method+" http /api/ask", "403", headers...)
		}
	}
	s.expect(t, "GET http /", "403", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe")
	s.expect(t, "GET http /healthz", "200 probed", "Host", "any-name.test")
	s.expect(t, `POST http /api/ask {"nmae":""}`, "400")
	s.expect(t, `POST http /api/ask {"name":"`+strings.Repeat("x", web.MaxBodyBytes), "413")
	if entries := must(os.ReadDir(s.dir)); len(entries) > 0 {
		t.Errorf("loopback made %v", entries)
	}
}

func TestTheNetworkNeedsTLSAndAToken(t *testing.T) {
	s := serve(t, "0.0.0.0", filepath.Join(t.TempDir(), "web"))
	silent := must(net.Dial("tcp", s.address)) // It must hold up no one.
	defer func() { _ = silent.Close() }()
	view, teach := "Bearer "+s.token(web.ViewTokenFile), "Bearer "+s.token(web.TeachTokenFile)
	for _, scheme := range []string{"http", "https"} {
		s.expect(t, "GET "+scheme+" /metrics", "200 probed", "Host", "any-name.test")
	}
	s.expect(t, "GET http /", "307")
	s.expect(t, "GET http /api/ask", "403", "Authorization", teach)
	s.expect(t, "POST http /session", "403")
	s.expect(t, "GET https /", "401 <!doctype")
	s.expect(t, "GET https /api/ask", "401")
	s.expect(t, "GET https /api/ask", "401", "Authorization", "Bearer ")
	s.expect(t, "GET https /api/ask", "401", "Authorization", teach+"A")
	s.expect(t, "GET https /api/ask", `200 "served"`, "Authorization", view)
	s.expect(t, "POST https /api/ask", "403", "Authorization", view)
	s.expect(t, "POST https /api/ask", `200 "served"`, "Authorization", strings.ToLower(teach))
	s.expect(t, "GET https /api/ask", "403", "Authorization", teach, "Host", "elsewhere.test")
	s.expect(t, "GET https /api/ask", "403", "Authorization", teach, "Origin", "https://elsewhere.test")

	for _, entry := range must(os.ReadDir(s.dir)) {
		if mode := must(entry.Info()).Mode(); mode != 0o600 || strings.Contains(s.log.String(), s.token(entry.Name())) {
			t.Errorf("%s has mode %v, and the log says %s", entry.Name(), mode, &s.log)
		}
	}
	again := serve(t, "0.0.0.0", s.dir)
	again.client = s.client // which trusts the first certificate
	again.expect(t, "POST https /api/ask", `200 "served"`, "Authorization", teach)
}

func TestEditedSecretsAreCheckedAtTheStart(t *testing.T) {
	const token = "abcdefghij0123456789"
	for _, c := range [][3]string{
		{web.ViewTokenFile, "\ufeffanother" + token + "\r\n", ""},
		{web.ViewTokenFile, "\xff\xfe" + strings.Join(strings.Split(token, ""), "\x00") + "\x00", "are the same"}, // UTF-16
		{web.ViewTokenFile, token, "are the same"},
		{web.ViewTokenFile, "", "20 to 200"},
		{web.CertificateFile, "junk", "delete it"},
	} {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, web.TeachTokenFile), []byte(token), 0o600))
		must(0, os.WriteFile(filepath.Join(dir, c[0]), []byte(c[1]), 0o600))
		server, err := web.Listen("0.0.0.0:0", dir)
		if err == nil {
			server.Close()
		}
		if (err == nil) != (c[2] == "") || !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%q gives %v", c, err)
		}
	}
}

func TestLimitRefusesAtOnce(t *testing.T) {
	var limited http.Handler
	inner := httptest.NewRecorder()
	limited = web.Limit(1, "viewers", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { limited.ServeHTTP(inner, r) }))
	for range 2 {
		outer := httptest.NewRecorder()
		limited.ServeHTTP(outer, httptest.NewRequest(http.MethodGet, "/", nil))
		if outer.Code != http.StatusOK || inner.Code != http.StatusTooManyRequests {
			t.Errorf("the first gets %d and the second %d", outer.Code, inner.Code)
		}
	}
}

func TestSigningInFromTheKeyboard(t *testing.T) {
	s := serve(t, "0.0.0.0", t.TempDir())
	b := webtest.Open(t, "http://"+s.address).See("Sign in").Screenshot("signin")
	b.TabTo("Token").Press("wrong" + kb.Enter).See("neither the view token").Screenshot("signin-refused")
	b.Press(s.token(web.ViewTokenFile) + kb.Enter).See("the camera")
	if got := webtest.Eval[string](b, `fetch("/session").then((r) => r.json()).then(({role}) => role + document.cookie)`); got != "view" {
		t.Errorf("the role and the cookies that a script can read are %q", got)
	}
	webtest.Eval[int](b, `fetch("/session", {method: "DELETE"}).then((r) => r.status)`)
	b.Visit("https://" + s.address).See("Sign in")
}
