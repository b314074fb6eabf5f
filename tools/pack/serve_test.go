package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"turnsight/internal/synth"
	"turnsight/internal/testkit"
	"turnsight/internal/web"
)

// served is a running `pack serve`.
type served struct {
	*testkit.Process
	t      *testing.T
	url    string
	client http.Client
}

func serve(t *testing.T, scheme string, args ...string) *served {
	s := &served{Process: testkit.Launch(t, "./tools/pack", append([]string{"serve"}, args...)...), t: t}
	testkit.Eventually(t, "the address in the log", func() bool {
		found := regexp.MustCompile(`address=\S+:(\d+)\s`).FindStringSubmatch(s.Stderr())
		if found != nil {
			s.url = scheme + "://127.0.0.1:" + found[1] + "/api/"
		}
		return found != nil
	})
	return s
}

// ask fails unless the answer has the status. The header is a name and a value.
func (s *served) ask(status int, method, path, body string, header ...string) string {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	check(s.t, err)
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	response, err := s.client.Do(r)
	check(s.t, err)
	answer, err := io.ReadAll(response.Body)
	if check(s.t, err, response.Body.Close()); response.StatusCode != status {
		s.t.Fatalf("%s %s gives %s %s, want %d", method, path, response.Status, answer, status)
	}
	return string(answer)
}

func (s *served) run(job string) (answer string) {
	s.ask(http.StatusOK, http.MethodPost, job, "")
	testkit.Eventually(s.t, "the end of the job", func() bool {
		answer = s.ask(http.StatusOK, http.MethodGet, job, "")
		return !strings.Contains(answer, `"running"`)
	})
	return answer
}

func TestThePageAndTheCommandLineGiveOneModel(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("views/key/smudge.png", []byte("not a picture"))
	s := serve(t, "http", d.path("views"), "--http", "0", "-o", d.path("page.model"), "--views", "2")
	wantText(t, s.Stderr(), "url=http://127.0.0.1:")
	s.ask(http.StatusForbidden, http.MethodPost, "edits", `{"leave_out":["key"]}`, "Origin", "https://shop.example")
	s.ask(http.StatusOK, http.MethodPost, "edits", `{"leave_out":["key/smudge.png","key/001.png"]}`)
	s.ask(http.StatusOK, http.MethodPost, "edits", `{"rename":"f-plate","to":"l-bracket"}`)
	wantText(t, s.run("build"), `"classes":2`)
	download := s.ask(http.StatusOK, http.MethodGet, "model", "")
	s.Signal(os.Interrupt).Ends(0)

	d.pack("build views -o line.model --views 2")
	if model := d.read("line.model"); string(model) != download || !bytes.Equal(model, d.read("page.model")) {
		t.Error("the page's model differs from that of pack build")
	}
	d.want("pictures scored", d.json("eval page.model views").perClass("pictures"), "[3,8]")
}

func TestServeTheThesisRecipe(t *testing.T) {
	t.Parallel()
	d := &desk{T: t, dir: t.TempDir()}
	check(t, turntable.WriteViews(d.path("views"), threeParts, 12))
	s := serve(t, "http", d.path("views"), "--http", "0", "--recipe", "thesis")
	s.ask(http.StatusOK, http.MethodPost, "edits", `{"rename":"f-plate","to":"l-bracket"}`)
	wantText(t, s.run("confusions"), `"unit":"object"`, `"pictures":2`, `"class":"l-bracket"`)
}

func TestServeForClutter(t *testing.T) {
	t.Parallel()
	d := &desk{T: t, dir: t.TempDir()}
	check(t, synth.DefaultRig().WriteViews(d.path("views"), threeParts, 1))
	s := serve(t, "http", d.path("views"), "--http", "0", "--scene", "clutter")
	s.ask(http.StatusOK, http.MethodPost, "edits", `{"leave_out":["f-plate"]}`)
	wantText(t, s.ask(http.StatusUnprocessableEntity, http.MethodPost, "confusions", ""), "not cross-validated")
	wantText(t, s.run("build"), `"classes":2`)
	d.pack("build views -o line.model --scene clutter")
	if string(d.read("line.model")) != s.ask(http.StatusOK, http.MethodGet, "model", "") {
		t.Error("the page's model differs from that of pack build")
	}
}

func TestServeOnTheNetworkTakesTokens(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	s := serve(t, "https", d.path("views"), "--http", "0.0.0.0:0", "--secrets", d.path("secrets"))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(d.read("secrets/" + web.CertificateFile))
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	bearer := func(file string) []string {
		return []string{"Authorization", "Bearer " + strings.TrimSpace(string(d.read("secrets/"+file)))}
	}
	s.ask(http.StatusUnauthorized, http.MethodGet, "views?file=key/000.png", "")
	s.ask(http.StatusOK, http.MethodGet, "views?file=key/000.png", "", bearer(web.ViewTokenFile)...)
	s.ask(http.StatusForbidden, http.MethodPost, "edits", `{"leave_out":["key"]}`, bearer(web.ViewTokenFile)...)
	s.ask(http.StatusOK, http.MethodPost, "edits", `{"leave_out":["key"]}`, bearer(web.TeachTokenFile)...)
}

func TestServeRefusesAtOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.exits(2, "serve nowhere --http 0", "nowhere")
	d.exits(2, "serve views --http 0 -o parts.json", "not JSON")
	d.exits(1, "serve views --http 0 -o views/key/000.png", "the name of a picture")
	d.exits(1, "serve views --http 0 -o nowhere/parts.model", "no such folder")
}
