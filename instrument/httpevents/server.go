// Package httpevents records the requests that a program serves and makes. EVENTS.md in this folder lists the events.
//
//	http.ListenAndServe(":8080", httpevents.Handler(mux))
//	client := &http.Client{Transport: httpevents.Transport(nil)}
package httpevents

//go:generate go run ../../cmd/eventgen --out . --docs EVENTS.md

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/felixge/httpsnoop"

	"github.com/eventgen/eventgen/instrument/internal/failure"
	"github.com/eventgen/eventgen/instrument/internal/traceparent"
	"github.com/eventgen/eventgen/runtime/eventimpl"
)

// Handler records each request that next serves, and gives its context a trace id if that has none. nil
// stands for http.DefaultServeMux. If next is a ServeMux itself, a request has its route even while it hangs.
func Handler(next http.Handler) http.Handler {
	if next == nil {
		next = http.DefaultServeMux
	}
	mux, _ := next.(*http.ServeMux)
	return &handler{next, mux}
}

type handler struct {
	next http.Handler
	mux  *http.ServeMux
}

// An exchange is one request, with all that it needs in one allocation.
type exchange struct {
	event   EventRequest
	context eventimpl.TraceContext
	finder  finder
	request http.Request
	// A handler may read and write on goroutines that outlive it, and hijack on any.
	status        atomic.Int32
	read, written atomic.Int64
	writeErr      atomic.Pointer[error]
	pattern       atomic.Pointer[string]
	hasEnded      atomic.Bool
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !(EventRequest{}).Enabled() {
		h.next.ServeHTTP(w, r)
		return
	}
	x := new(exchange)
	x.begin(r, h.mux)
	hasReturned := false
	defer func() { // with no recover, which would change the panic
		handBack(r, &x.request)
		x.end(hasReturned, false)
	}()
	h.next.ServeHTTP(x.watch(w), &x.request)
	hasReturned = true
}

// handBack gives a request what the handler has noted in its copy, and touches no other field, which a goroutine may be reading.
// Outer handlers look for the match of a mux, and the server deletes the files of a form.
func handBack(r, inner *http.Request) {
	if inner.Pattern != r.Pattern {
		r.Pattern = inner.Pattern
		for _, rest, ok := strings.Cut(r.Pattern, "{"); ok; _, rest, ok = strings.Cut(rest, "{") {
			if name, _, _ := strings.Cut(rest, "}"); name != "$" {
				name = strings.TrimSuffix(name, "...")
				r.SetPathValue(name, inner.PathValue(name))
			}
		}
	}
	if inner.MultipartForm != r.MultipartForm || len(inner.Form) != len(r.Form) {
		r.Form, r.PostForm, r.MultipartForm = inner.Form, inner.PostForm, inner.MultipartForm
	}
}

func (x *exchange) begin(r *http.Request, mux *http.ServeMux) {
	var header string
	if values := r.Header["Traceparent"]; len(values) == 1 {
		header = values[0]
	}
	ctx := r.Context()
	ids, isNew := traceparent.Join(ctx, header)
	if isNew {
		x.context.Set(ctx, ids.Trace, ids.Span)
		ctx = &x.context
	}
	x.finder = finder{ctx, x}
	x.request = *r.WithContext(&x.finder)
	if r.ContentLength < 0 && r.Body != nil {
		x.request.Body = &countedBody{r.Body, x, r}
	}
	pattern := r.Pattern
	if mux != nil {
		pattern = patternIn(mux, r)
	}
	e := &x.event
	e.SetTraceID(ids.Trace)
	e.SetSpanID(ids.Span)
	e.SetParentSpanID(ids.Parent)
	e.SetMethod(r.Method)
	e.SetRoute(routeOf(pattern))
	e.SetPath(r.URL.Path)
	e.SetRequestSize(uint64(max(0, r.ContentLength)))
	e.Begin()
}

// end comes at a hijack, or a connection that lives for days would be the slowest request.
func (x *exchange) end(hasReturned, isHijacked bool) {
	if x.hasEnded.Swap(true) {
		return
	}
	e, r := &x.event, &x.request
	if hasReturned && !isHijacked {
		x.send(http.StatusOK)
	}
	if pattern := x.pattern.Load(); pattern != nil {
		e.SetRoute(routeOf(*pattern))
	} else if hasPattern(r) { // from a mux further in
		e.SetRoute(routeOf(r.Pattern))
	}
	e.SetStatus(uint16(x.status.Load()))
	e.SetRequestSize(e.GetRequestSize() + uint64(x.read.Load()))
	e.SetResponseSize(uint64(x.written.Load()))
	e.SetHijacked(isHijacked)
	if err := x.writeErr.Load(); err != nil {
		failure.Note(e, *err)
	} else {
		failure.Note(e, r.Context().Err())
	}
	if !hasReturned {
		e.SetError(failure.Panic)
	}
	if !hasReturned || e.GetStatus() >= http.StatusInternalServerError {
		e.Keep()
	}
	e.Commit()
}

// send notes the first status that is final.
func (x *exchange) send(status int) {
	if (status >= http.StatusOK || status == http.StatusSwitchingProtocols) && x.status.Load() == 0 {
		x.status.Store(int32(status))
	}
}

func (x *exchange) wrote[N int | int64](n N, err error) (N, error) {
	if x.written.Add(int64(n)); err != nil && err != http.ErrBodyNotAllowed { //nolint:errorlint // net/http gives it as it is
		x.writeErr.Store(new(err))
	}
	if n > 0 || err == nil {
		x.send(http.StatusOK)
	}
	return n, err
}

// watch returns a writer that has just the optional methods of w.
func (x *exchange) watch(w http.ResponseWriter) http.ResponseWriter {
	return httpsnoop.Wrap(w, httpsnoop.Hooks{
		WriteHeader: func(next httpsnoop.WriteHeaderFunc) httpsnoop.WriteHeaderFunc {
			return func(status int) { next(status); x.send(status) }
		},
		Write: func(next httpsnoop.WriteFunc) httpsnoop.WriteFunc {
			return func(b []byte) (int, error) { return x.wrote(next(b)) }
		},
		WriteString: func(next httpsnoop.WriteStringFunc) httpsnoop.WriteStringFunc {
			return func(s string) (int, error) { return x.wrote(next(s)) }
		},
		ReadFrom: func(next httpsnoop.ReadFromFunc) httpsnoop.ReadFromFunc {
			return func(r io.Reader) (int64, error) { return x.wrote(next(r)) }
		},
		Flush: func(next httpsnoop.FlushFunc) httpsnoop.FlushFunc {
			return func() { next(); x.send(http.StatusOK) }
		},
		Hijack: func(next httpsnoop.HijackFunc) httpsnoop.HijackFunc {
			return func() (net.Conn, *bufio.ReadWriter, error) {
				conn, buffered, err := next()
				if err == nil {
					x.end(true, true)
				}
				return conn, buffered, err
			}
		},
	})
}

type countedBody struct {
	io.ReadCloser
	exchange *exchange
	original *http.Request
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.exchange.read.Add(int64(n)); err == io.EOF && b.original.Trailer != nil && b.exchange.request.Trailer == nil {
		b.exchange.request.Trailer = b.original.Trailer // where the server puts those that were not announced
	}
	return n, err
}
