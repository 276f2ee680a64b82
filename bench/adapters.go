package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/XSAM/otelsql"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/eventgen/eventgen/instrument/httpevents"
	"github.com/eventgen/eventgen/instrument/sqlevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

// adapterSuite times what each adapter adds around a server, a transport or a driver that does nothing.
func adapterSuite() {
	defer record(flight.Options{Dir: filepath.Join(scratch, "adapters")})()
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(tracetest.NewNoopExporter()))
	defer func() { check(provider.Shutdown(context.Background())) }()
	options := []otelhttp.Option{otelhttp.WithTracerProvider(provider), otelhttp.WithPropagators(propagation.TraceContext{})}

	header("Added CPU time", "eventgen, ns", "allocations", "Peer, ns", "allocations", "Ratio", "Target")
	compare := func(name string, bare, ours, theirs load) {
		costs := race(bare, ours, theirs)
		added, peer := costs[1].cpu-costs[0].cpu, costs[2].cpu-costs[0].cpu
		row(name, figure(added), figure(costs[1].allocations-costs[0].allocations), figure(peer), figure(costs[2].allocations-costs[0].allocations), figure(added/peer), atMost(added/peer, 0.25))
	}
	mux := http.NewServeMux()
	for _, pattern := range []string{"GET /users/{id}/orders", "POST /users/{id}/orders", "GET /products/{id}", "GET /health", "/static/"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { must(io.WriteString(w, "ok")) })
	}
	for _, traceparent := range []string{"", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"} {
		name := map[bool]string{true: "A request, beside `otelhttp`", false: "With a `traceparent`"}[traceparent == ""]
		compare(name, serving(mux, traceparent), serving(httpevents.Handler(mux), traceparent), serving(otelhttp.NewHandler(mux, "", options...), traceparent))
	}
	compare("A client's request", asking(nowhere{}), asking(httpevents.Transport(nowhere{})), asking(otelhttp.NewTransport(nowhere{}, options...)))

	bare, ours, theirs := sql.OpenDB(nowhere{}), sqlevents.OpenDB(nowhere{}), otelsql.OpenDB(nowhere{}, otelsql.WithTracerProvider(provider))
	defer func() { check(errors.Join(bare.Close(), ours.Close(), theirs.Close())) }()
	const short = "SELECT id, name FROM users WHERE id = $1"
	const long = "SELECT o.id, o.total, c.name, c.region FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.state = 'open' AND o.total > 100.50 " +
		"AND c.region IN ('north', 'east', 'west') AND o.created_at > $1 ORDER BY o.created_at DESC LIMIT 50 /* controller='orders' */"
	compare("A query, beside `otelsql`", querying(bare, short), querying(ours, short), querying(theirs, short))
	compare("One of 260 bytes, with literals", querying(bare, long), querying(ours, long), querying(theirs, long))
	compare("An Exec", executing(bare, short), executing(ours, short), executing(theirs, short))
	compare("An Exec of 260 bytes", executing(bare, long), executing(ours, long), executing(theirs, long))
	var changing, unlike []string
	for i := range 1000 {
		n := strconv.Itoa(i)
		changing = append(changing, strings.NewReplacer("100.50", n, "open", "open"+n, "east", n, "50", n, "'orders'", "'"+n+"'").Replace(long))
		unlike = append(unlike, strings.Replace(changing[i], "orders o", "orders_"+n+" o", 1))
	}
	compare("The same, with other literals each time", executing(bare, changing...), executing(ours, changing...), executing(theirs, changing...))
	compare("The same, on 1,000 tables in turn", executing(bare, unlike...), executing(ours, unlike...), executing(theirs, unlike...))
}

// A sink has the optional methods that the adapters wrap in net/http's own writer.
type sink struct {
	http.Hijacker
	io.ReaderFrom
	header http.Header
}

func (s *sink) Header() http.Header                { return s.header }
func (*sink) WriteHeader(int)                      {}
func (*sink) Write(b []byte) (int, error)          { return len(b), nil }
func (*sink) WriteString(text string) (int, error) { return len(text), nil }
func (*sink) Flush()                               {}
func (*sink) FlushError() error                    { return nil }

func serving(handler http.Handler, traceparent string) load {
	w, r := &sink{header: http.Header{}}, httptest.NewRequest(http.MethodGet, "/users/42/orders?page=2", nil)
	if traceparent != "" {
		r.Header.Set("Traceparent", traceparent)
	}
	return inGo(func(n int) {
		for range n {
			handler.ServeHTTP(w, new(*r)) // one that no mux has seen
		}
	})
}

func asking(transport http.RoundTripper) load {
	r := must(http.NewRequest(http.MethodGet, "http://partner.test/prices/42", nil))
	return inGo(func(n int) {
		for range n {
			body := must(transport.RoundTrip(r)).Body
			must(io.Copy(io.Discard, body))
			check(body.Close())
		}
	})
}

func querying(db *sql.DB, text string) load {
	return inGo(func(n int) {
		for range n {
			rows := must(db.QueryContext(context.Background(), text, 42))
			rows.Next()
			check(rows.Err())
		}
	})
}

func executing(db *sql.DB, texts ...string) load {
	return inGo(func(n int) {
		for i := range n {
			must(db.ExecContext(context.Background(), texts[i%len(texts)], 42))
		}
	})
}

// nowhere is a transport and a driver that answer at once, with nothing.
type nowhere struct{}

func (n nowhere) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: n}, nil
}
func (nowhere) Read([]byte) (int, error)                       { return 0, io.EOF }
func (nowhere) Close() error                                   { return nil }
func (n nowhere) Driver() driver.Driver                        { return n }
func (n nowhere) Open(string) (driver.Conn, error)             { return n, nil }
func (n nowhere) Connect(context.Context) (driver.Conn, error) { return n, nil }
func (nowhere) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (nowhere) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (nowhere) Columns() []string                              { return nil }
func (nowhere) Next([]driver.Value) error                      { return io.EOF }

func (n nowhere) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return n, nil
}

func (nowhere) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(1), nil
}
