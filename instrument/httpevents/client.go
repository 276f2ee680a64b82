package httpevents

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/instrument/internal/failure"
)

// Transport records each request that base makes. nil stands for http.DefaultTransport. It sends no header of its own.
func Transport(base http.RoundTripper) http.RoundTripper {
	return &transport{cmp.Or(base, http.DefaultTransport)}
}

type transport struct{ base http.RoundTripper }

// CloseIdleConnections is for the method of http.Client.
func (t *transport) CloseIdleConnections() {
	if base, ok := t.base.(interface{ CloseIdleConnections() }); ok {
		base.CloseIdleConnections()
	}
}

// A call is one request. The transport runs its hooks on goroutines of its own, and Close may cut a Read short.
type call struct {
	event EventClientRequest
	hooks httptrace.ClientTrace
	// waitingSince is nil unless the call waits for a connection.
	waitingSince atomic.Pointer[time.Time]
	waited, read atomic.Int64
	hasEnded     atomic.Bool
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !(EventClientRequest{}).Enabled() || r.URL == nil {
		return t.base.RoundTrip(r)
	}
	c := new(call)
	watched, e, hasReturned := c.begin(r), &c.event, false
	defer func() {
		if !hasReturned {
			e.Close()
		}
	}()
	response, err := t.base.RoundTrip(watched)
	hasReturned = true
	c.stopWaiting()
	e.SetConnectionWait(time.Duration(c.waited.Load()))
	if response != nil && response.Request == watched {
		response.Request = r
	}
	if err = settleTimeout(r, err); err != nil || response == nil {
		c.end(err)
		return response, err
	}
	e.End()
	e.SetUntilHeaders(e.Duration())
	if e.SetStatus(uint16(response.StatusCode)); response.StatusCode >= http.StatusInternalServerError {
		e.Keep()
	}
	if _, isUpgraded := response.Body.(io.Writer); isUpgraded || response.Body == nil || response.Body == http.NoBody {
		c.end(nil)
		return response, nil
	}
	body := &responseBody{ReadCloser: response.Body, call: c, request: r}
	response.Body, body.cleanup = body, runtime.AddCleanup(body, (*call).abandon, c)
	return response, nil
}

func (c *call) begin(r *http.Request) (watched *http.Request) {
	c.hooks.GetConn = func(string) { c.waitingSince.CompareAndSwap(nil, new(time.Now())) }
	c.hooks.GotConn = func(httptrace.GotConnInfo) { c.stopWaiting() }
	e := &c.event
	e.SetContext(r.Context())
	e.SetMethod(cmp.Or(r.Method, http.MethodGet))
	e.SetHost(r.URL.Host)
	e.SetPath(r.URL.Path)
	if r.ContentLength > 0 || r.Body == nil || r.Body == http.NoBody {
		e.SetRequestSize(uint64(max(0, r.ContentLength)))
	}
	e.Begin()
	return r.WithContext(httptrace.WithClientTrace(r.Context(), &c.hooks))
}

// settleTimeout gives the error of http.Client.Timeout that the program would get from a bare transport. For any other, a
// client ends the request both by a deadline and by closing Cancel, and its error depends on which comes first.
func settleTimeout(r *http.Request, err error) error {
	cancel := r.Cancel //nolint:staticcheck // the client has set it
	if err == nil || cancel == nil {
		return err
	}
	switch deadline, hasDeadline := r.Context().Deadline(); {
	case !hasDeadline || time.Now().Before(deadline):
	case strings.HasPrefix(err.Error(), "net/http: request canceled"): // which has no exported name
		return context.DeadlineExceeded
	case errors.Is(err, context.DeadlineExceeded):
		select {
		case <-cancel:
		case <-time.After(5 * time.Millisecond): // it was the program's own deadline
		}
	}
	return err
}

func (c *call) stopWaiting() {
	if since := c.waitingSince.Swap(nil); since != nil {
		c.waited.Add(int64(time.Since(*since)))
	}
}

func (c *call) end(err error) {
	if !c.hasEnded.Swap(true) {
		c.event.End()
		c.event.SetResponseSize(uint64(c.read.Load()))
		failure.Note(&c.event, err)
		c.event.Commit()
	}
}

// abandon is for a body that the program has dropped without closing it. A commit may wait, and a cleanup must not.
func (c *call) abandon() {
	if !c.hasEnded.Swap(true) {
		go c.event.Close()
	}
}

type responseBody struct {
	io.ReadCloser
	call    *call
	request *http.Request
	cleanup runtime.Cleanup
}

func (b *responseBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.call.read.Add(int64(n)); err == io.EOF { //nolint:errorlint // a reader gives it as it is
		b.call.end(nil)
	} else if err = settleTimeout(b.request, err); err != nil {
		b.call.end(err)
	}
	runtime.KeepAlive(b)
	return n, err
}

func (b *responseBody) Close() error {
	b.cleanup.Stop()
	b.call.end(nil)
	return b.ReadCloser.Close()
}
