package control

import (
	"errors"
	"net/http"
	"time"

	"github.com/eventgen/eventgen/runtime/flight"
)

func (h *handler) dump(w http.ResponseWriter, r *http.Request) {
	select {
	case h.dumps <- struct{}{}:
		defer func() { <-h.dumps }()
	default:
		fail(w, refuse(http.StatusTooManyRequests, "%d downloads are under way, which is the limit", cap(h.dumps)))
		return
	}
	rec, _, err := h.prepareReading(r)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="`+rec.ID()+`.jfr"`)
	if r.Method == http.MethodHead {
		return
	}
	out := &download{w: w}
	switch err := rec.Dump(out); {
	case err == nil || errors.Is(err, flight.ErrCallback): // a deadlock is just when a dump is wanted
	case out.begun:
		panic(http.ErrAbortHandler) // or the client would take a part for the whole
	default:
		w.Header().Del("Content-Disposition")
		fail(w, refusal{err, http.StatusInternalServerError})
	}
}

// A download gives up on a client that has stopped reading, since a dump holds on
// to the ring's memory.
type download struct {
	w     http.ResponseWriter
	begun bool
}

func (d *download) Write(p []byte) (int, error) {
	const patience = 30 * time.Second
	d.begun = true
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(patience)) // where the server can
	return d.w.Write(p)
}
