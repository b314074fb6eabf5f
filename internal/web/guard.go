package web

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Role is what a request may do.
type Role string

// A Viewer may only GET. On loopback everyone is a Teacher.
const (
	Viewer  Role = "view"
	Teacher Role = "teach"
)

// signedInFor lets a display on the line stay signed in. Browsers keep no cookie much longer.
const signedInFor = 365 * 24 * time.Hour

// contentPolicy runs no script but the embedded ones, and reaches no other site.
const contentPolicy = "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// guard lets through only this server's own pages and those who hold a token.
func (s *Server) guard(pages http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.signedIn(pages))
	mux.Handle("GET /shared/", Files(nil))
	mux.HandleFunc("GET /session", func(w http.ResponseWriter, r *http.Request) { s.describeSession(w, s.role(r)) })
	if s.secrets != nil {
		mux.HandleFunc("POST /session", s.signIn)
		mux.HandleFunc("DELETE /session", func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, s.cookie("", -1))
			s.describeSession(w, "")
		})
	}
	names := machineNames(s.host)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch host := strings.ToLower(strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")); {
		case !s.answersTo(host, names):
			Fail(w, Errorf(http.StatusForbidden, "%.80q is not a name of this machine; use its address, or %s", host, s.URL()))
		case fromAnotherSite(r):
			Fail(w, Errorf(http.StatusForbidden, "another site's page may not use this interface; open %s itself", s.URL()))
		case s.secrets != nil && r.TLS == nil && isRead(r) && !isAPI(r):
			http.Redirect(w, r, "https://"+r.Host+r.URL.EscapedPath(), http.StatusTemporaryRedirect)
		case s.secrets != nil && r.TLS == nil:
			Fail(w, Errorf(http.StatusForbidden, "this address needs TLS; use https://"))
		case r.ContentLength > MaxBodyBytes:
			Fail(w, errTooLarge)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// answersTo refuses a name that another site could have pointed at this machine.
func (s *Server) answersTo(host string, names []string) bool {
	ip := net.ParseIP(host)
	if s.secrets == nil {
		return ip.IsLoopback() || host == "localhost" || strings.EqualFold(host, s.host)
	}
	return ip != nil || slices.Contains(names, host) || s.secrets.certificate.Leaf.VerifyHostname(host) == nil
}

// fromAnotherSite is stricter than http.CrossOriginProtection, as a GET shows the camera. A link may lead to a page.
func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if _, host, _ := strings.Cut(origin, "://"); !strings.EqualFold(host, r.Host) {
			return true
		}
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return !isRead(r) || isAPI(r) || r.Header.Get("Sec-Fetch-Dest") != "document"
}

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func isAPI(r *http.Request) bool { return strings.Contains(r.URL.Path, "/api/") }

func (s *Server) signedIn(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch role := s.role(r); {
		case role == "" && isRead(r) && !isAPI(r):
			page, _ := shared.ReadFile("shared/signin.html") // It is embedded.
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = w.Write(page) // The peer has hung up.
		case role == "":
			w.Header().Set("WWW-Authenticate", "Bearer")
			Fail(w, Errorf(http.StatusUnauthorized, "sign in, or send the header `Authorization: Bearer TOKEN`"))
		case role == Viewer && !isRead(r):
			Fail(w, Errorf(http.StatusForbidden, "the view token changes nothing; sign in with the teach token"))
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

func (s *Server) role(r *http.Request) Role {
	if s.secrets == nil {
		return Teacher
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.secrets.roleOf(token)
	}
	if cookie, err := r.Cookie(s.cookie("", 0).Name); err == nil {
		return s.secrets.roleOf(cookie.Value)
	}
	return ""
}

// cookie is named by the port, as browsers share one machine's cookies among its ports.
func (s *Server) cookie(token string, seconds int) *http.Cookie {
	return &http.Cookie{
		Name: fmt.Sprint("__Host-turnsight-", s.bound().Port), Value: token, Path: "/", MaxAge: seconds,
		Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	given, err := Read[struct{ Token string }](r)
	role := s.secrets.roleOf(given.Token)
	if err == nil && role == "" {
		err = Errorf(http.StatusForbidden, "that is neither the view token nor the teach token")
	}
	if err != nil {
		Fail(w, err)
		return
	}
	http.SetCookie(w, s.cookie(tidyToken(given.Token), int(signedInFor.Seconds())))
	s.describeSession(w, role)
}

func (s *Server) describeSession(w http.ResponseWriter, role Role) {
	writeJSON(w, http.StatusOK, map[string]any{"role": role, "tokens": s.secrets != nil})
}
