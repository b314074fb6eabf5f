package panel

import (
	"net"
	"net/http"
	"strconv"

	"turnsight/internal/web"
)

// number reads a whole number of a URL. Anything else is 0, which names nothing.
func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// who is all that is known of a user, as tokens are shared.
func who(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr) // The server wrote it.
	return host
}

// teaching refuses a change while teaching is off.
func (p *Panel) teaching(handle web.JSON) web.JSON {
	return func(r *http.Request) (any, error) {
		if !p.options.Teaching {
			return nil, web.Errorf(http.StatusForbidden, "teaching is off on this station; to turn it on, start the station with --teach")
		}
		return handle(r)
	}
}

// jpeg is a handler that answers with a picture, or with 404 for none.
type jpeg func(*http.Request) []byte

func (find jpeg) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	picture := find(r)
	if picture == nil {
		web.Fail(w, web.Errorf(http.StatusNotFound, "there is no such picture"))
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(picture) // The viewer has left.
}
