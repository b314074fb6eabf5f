package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"
)

// downloadPatience is for the largest model over poor Wi-Fi.
const downloadPatience = 10 * time.Minute

var errTooLarge = Errorf(http.StatusRequestEntityTooLarge, "the request is too large; the limit is %d bytes", MaxBodyBytes)

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// Errorf returns an error that is answered with the given status. Any other gets 422.
func Errorf(status int, format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), status}
}

// Fail answers {"error": TEXT}.
func Fail(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if known, ok := errors.AsType[statusError](err); ok {
		status = known.status
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

// JSON is a handler that answers with its result, or with {} if that is nil. It may take as long as it needs.
type JSON func(*http.Request) (any, error)

func (handle JSON) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := handle(r)
	if result == nil {
		result = struct{}{}
	}
	if allow(w, patience); err != nil {
		Fail(w, err)
	} else {
		writeJSON(w, http.StatusOK, result)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		Fail(w, Errorf(http.StatusInternalServerError, "%w", err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // The peer has hung up.
}

// allow gives the peer that long, from now, to read the answer.
func allow(w http.ResponseWriter, span time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(span)) // A test's recorder has no deadline.
}

// Read decodes a request's JSON body. It refuses unknown keys, and takes no body for {}.
func Read[T any](r *http.Request) (value T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return value, errTooLarge
	} else if err != nil && !errors.Is(err, io.EOF) {
		return value, Errorf(http.StatusBadRequest, "the body is not the JSON that this path takes: %.200s", err)
	}
	return value, nil
}

// Attach makes the answer that follows a file to save under the given name.
func Attach(w http.ResponseWriter, name, contentType string) {
	allow(w, downloadPatience)
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// Limit answers at most n requests at a time, and refuses the rest at once. what names them, as "viewers".
func Limit(n int, what string, next http.Handler) http.Handler {
	places := make(chan struct{}, n)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "1")
			Fail(w, Errorf(http.StatusTooManyRequests, "too many %s at once; the limit is %d, so try again shortly", what, n))
		}
	})
}
