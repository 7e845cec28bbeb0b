package vitro

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// StartCPUProfile is that of [runtime/pprof], but shows managed methods and their lines where Go's shows _ExternalCode. The profile
// covers the Go program and all its runtimes, and stop writes it. Only one profile of either kind can be under way.
func StartCPUProfile(w io.Writer) (stop func() error, err error) {
	finish, err := startProfile()
	if err != nil {
		return nil, err
	}
	return sync.OnceValue(func() error { return finish(w) }), nil
}

// ServeCPUProfile answers with such a profile, in place of the Profile of [net/http/pprof]. It lasts for the request's
// parameter "seconds", or for 30.
func ServeCPUProfile(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.ParseUint(cmp.Or(r.FormValue("seconds"), "30"), 10, 16)
	if err != nil || seconds == 0 {
		http.Error(w, "seconds must be a whole number from 1 to 65535", http.StatusBadRequest)
		return
	}
	length := time.Duration(seconds) * time.Second
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.WriteTimeout > 0 {
		// It fails only where there is no deadline to move.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + server.WriteTimeout))
	}
	var profile bytes.Buffer
	stop, err := StartCPUProfile(&profile)
	if err == nil {
		select {
		case <-time.After(length):
		case <-r.Context().Done():
		}
		err = stop()
	}
	if err != nil {
		http.Error(w, "no CPU profile: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = profile.WriteTo(w) // The client has gone.
}
