package httpevents_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eventgen/eventgen/instrument/httpevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

func serve(t *testing.T, version int, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = version == 2, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func optionalMethods(w http.ResponseWriter) string {
	_, flushes := w.(http.Flusher)
	_, hijacks := w.(http.Hijacker)
	_, pushes := w.(http.Pusher)
	_, copies := w.(io.ReaderFrom)
	c := http.NewResponseController(w)
	return fmt.Sprint(flushes, hijacks, pushes, copies, c.SetWriteDeadline(time.Now().Add(time.Minute)), c.SetReadDeadline(time.Time{}), c.EnableFullDuplex())
}

func routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.PathValue("id")) })
	mux.HandleFunc("/methods", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Has", optionalMethods(w)) })
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		tt.Must(io.Copy(w, struct{ io.Reader }{bytes.NewReader(tt.Must(io.ReadAll(r.Body)))}))
	})
	mux.HandleFunc("/hints", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	mux.HandleFunc("/panic", func(http.ResponseWriter, *http.Request) { panic("secret") })
	return mux
}

// exchange returns all that a client sees.
func exchange(client *http.Client, url string, body io.Reader) string {
	request := tt.Must(http.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == nil], url, body))
	response, err := client.Do(request)
	if err != nil {
		return "failed"
	}
	defer response.Body.Close()
	response.Header.Del("Date")
	return fmt.Sprint(response.Proto, response.Status, response.Header, string(tt.Must(io.ReadAll(response.Body))), response.Request == request)
}

func TestBothSidesSeeTheSameAndAreRecorded(t *testing.T) {
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("HTTP/", version), func(t *testing.T) {
			rec, plain, watched := flighttest.Record(t), serve(t, version, routes()), serve(t, version, httpevents.Handler(routes()))
			client := &http.Client{Transport: httpevents.Transport(watched.Client().Transport)}
			for _, path := range []string{"/panic", "/users/alice", "/methods", "/echo", "/hints", "/missing"} {
				body := func() io.Reader {
					return map[string]io.Reader{"/echo": struct{ io.Reader }{strings.NewReader("of no known length")}}[path]
				}
				tt.Equal(t, path, exchange(client, watched.URL+path, body()), exchange(plain.Client(), plain.URL+path, body()))
			}
			watched.Close()
			var served, asked []string
			for _, e := range flighttest.Events[httpevents.EventRequest](rec) {
				served = append(served, fmt.Sprint(e.GetMethod(), " ", e.GetRoute(), " ", e.GetStatus(), e.GetRequestSize(), e.GetResponseSize(), e.GetError()))
			}
			tt.Equal(t, "served", served, []string{"GET /panic 0 0 0panic", "GET /users/{id} 200 0 5", "GET /methods 200 0 0", "POST /echo 200 18 18", "GET /hints 503 0 0", "GET  404 0 19"})
			calls := flighttest.Events[httpevents.EventClientRequest](rec)
			for _, e := range calls {
				asked = append(asked, fmt.Sprint(e.GetStatus(), e.GetResponseSize(), e.HasError()))
			}
			tt.Equal(t, "asked", asked, []string{"0 0 true", "200 5 false", "200 0 false", "200 18 false", "503 0 false", "404 19 false"})
			if wait := calls[0].GetConnectionWait(); wait <= 0 || wait > calls[0].Duration() {
				t.Errorf("dialling took %v", wait)
			}
		})
	}
}

func TestAStreamIsFlushedAndHasItsRouteWhileItHangs(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{}))
	defer rec.Stop()
	mux, release := http.NewServeMux(), make(chan struct{})
	mux.HandleFunc("GET /feeds/{name}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "first")
		tt.Check(t, http.NewResponseController(w).Flush())
		<-release
	})
	server := serve(t, 2, httpevents.Handler(mux))
	defer close(release)
	response := tt.Must((&http.Client{Transport: httpevents.Transport(server.Client().Transport)}).Get(server.URL + "/feeds/news"))
	defer response.Body.Close()
	tt.Equal(t, "line", tt.Must(bufio.NewReader(response.Body).ReadString('\n')), "first\n")
	work := tt.Must(rec.InFlight())
	tt.Equal(t, "in flight", []string{work[0].Type.Name, work[1].Field("route").Text()}, []string{"http.ClientRequestInFlight", "/feeds/{name}"})
}

func TestAnUpgradeWorksBothWaysAndEndsTheRequest(t *testing.T) {
	rec := flighttest.Record(t)
	server := serve(t, 1, httpevents.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, buffered, err := w.(http.Hijacker).Hijack()
		tt.Check(t, err)
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		_, _ = io.Copy(conn, buffered) // until the client closes
	})))
	response := tt.Must((&http.Client{Transport: httpevents.Transport(server.Client().Transport)}).Get(server.URL))
	defer response.Body.Close()
	fmt.Fprintln(response.Body.(io.Writer), "ping")
	tt.Equal(t, "echo", tt.Must(bufio.NewReader(response.Body).ReadString('\n')), "ping\n")
	tt.Equal(t, "hijacked", flighttest.Events[httpevents.EventRequest](rec)[0].GetHijacked(), true)
}

func TestOuterHandlersAndTheServerStillSeeThePatternAndTheForm(t *testing.T) {
	flighttest.Record(t)
	t.Setenv("TMPDIR", t.TempDir())
	mux, patterns := http.NewServeMux(), make(chan string, 1)
	mux.HandleFunc("POST /upload/{name}", func(_ http.ResponseWriter, r *http.Request) { tt.Check(t, r.ParseMultipartForm(1)) })
	server := serve(t, 1, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var beside sync.WaitGroup // for the race detector
		beside.Go(func() { tt.Equal(t, "path", r.URL.Path, "/upload/a") })
		httpevents.Handler(mux).ServeHTTP(w, r)
		beside.Wait()
		patterns <- r.Pattern + " " + r.PathValue("name")
	}))
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	fmt.Fprint(tt.Must(form.CreateFormFile("file", "a.txt")), "too large for memory")
	tt.Check(t, form.Close())
	tt.Check(t, tt.Must(server.Client().Post(server.URL+"/upload/a", form.FormDataContentType(), &body)).Body.Close())
	tt.Equal(t, "pattern", <-patterns, "POST /upload/{name} a")
	tt.Eventually(t, "the form's file is deleted", func() bool { return len(tt.Must(os.ReadDir(os.TempDir()))) == 0 })
}

func TestARequestAndItsCallsShareATraceID(t *testing.T) {
	rec := flighttest.Record(t)
	partner := serve(t, 1, routes())
	client := &http.Client{Transport: httpevents.Transport(partner.Client().Transport)}
	handler := httpevents.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tt.Check(t, tt.Must(client.Do(tt.Must(http.NewRequestWithContext(r.Context(), http.MethodGet, partner.URL, nil)))).Body.Close())
	}))
	const valid = "00-ab000000000000000000000000000000-cd00000000000000-01"
	for i, header := range []string{valid, "", strings.Replace(valid, "ab", "00", 1), valid} {
		if i == 3 {
			event.SetTraceExtractor(func(context.Context) ([16]byte, [8]byte) { return [16]byte{7}, [8]byte{8} })
			defer event.SetTraceExtractor(nil)
		}
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Header.Set("Traceparent", header)
		handler.ServeHTTP(httptest.NewRecorder(), request)
	}
	served, ids := flighttest.Events[httpevents.EventRequest](rec), map[[16]byte]bool{{}: true}
	for i, call := range flighttest.Events[httpevents.EventClientRequest](rec) {
		tt.Equal(t, "ids", fmt.Sprint(call.GetTraceID(), call.GetSpanID()), fmt.Sprint(served[i].GetTraceID(), served[i].GetSpanID()))
		ids[call.GetTraceID()] = true
	}
	tt.Equal(t, "ids", []any{len(ids), served[0].GetTraceID(), served[0].GetParentSpanID(), served[3].GetTraceID()}, []any{5, [16]byte{0xab}, [8]byte{0xcd}, [16]byte{7}})
}

type failing struct{}

func (failing) RoundTrip(r *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("asking for %s: %w", r.URL, context.DeadlineExceeded)
}

func TestOnlyFailuresPassAThresholdAndNothingPrivateIsRecorded(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{Settings: tt.Must(flight.ParseSettings("http.*#threshold=1h,http.*#throttle=0/s"))}))
	server := serve(t, 1, httpevents.Handler(routes()))
	for _, path := range []string{"/users/secret", "/panic?secret", "/hints?secret"} {
		exchange(server.Client(), server.URL+path, nil)
	}
	closed := tt.Must(net.Listen("tcp", "127.0.0.1:0"))
	tt.Check(t, closed.Close())
	for _, base := range []http.RoundTripper{failing{}, new(http.Transport)} {
		exchange(&http.Client{Transport: httpevents.Transport(base)}, "http://secret:secret@"+closed.Addr().String()+"/secret?secret", nil)
	}
	server.Close()
	var file bytes.Buffer
	tt.Check(t, rec.Stop())
	tt.Check(t, rec.Dump(&file))
	tt.Contains(t, file.String(), "/panic", "/hints", "context deadline exceeded", "refused")
	tt.Equal(t, "a secret, and a quick success", []bool{strings.Contains(file.String(), "secret"), strings.Contains(file.String(), "/users/")}, []bool{false, false})
}

func TestAClientsTimeoutGivesTheUsualError(t *testing.T) {
	rec := flighttest.Record(t)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	client := &http.Client{Transport: httpevents.Transport(server.Client().Transport), Timeout: 2 * time.Millisecond}
	for range 20 {
		_, err := client.Get(server.URL)
		tt.Equal(t, err.Error(), strings.Contains(err.Error(), "request canceled"), false)
	}
	for _, e := range flighttest.Events[httpevents.EventClientRequest](rec) {
		tt.Equal(t, "kind", e.GetError(), "context deadline exceeded")
	}
}

func TestARouteBehindOtherHandlersAndATrailerThatWasNotAnnounced(t *testing.T) {
	rec := flighttest.Record(t)
	httpevents.Handler(http.TimeoutHandler(httpevents.Route(routes()), time.Minute, "")).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/users/1", nil))
	tt.Equal(t, "route", flighttest.Events[httpevents.EventRequest](rec)[0].GetRoute(), "/users/{id}")

	const chunked = "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nSum: 7\r\n\r\n"
	httpevents.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tt.Equal(t, "body and trailer", string(tt.Must(io.ReadAll(r.Body)))+r.Trailer.Get("Sum"), "a7")
	})).ServeHTTP(httptest.NewRecorder(), tt.Must(http.ReadRequest(bufio.NewReader(strings.NewReader(chunked)))))
}

type canned struct{}

func (canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("unread"))}, nil
}

func TestABodyThatIsNeverClosedFreesItsSlot(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{}))
	defer rec.Stop()
	tt.Must(httpevents.Transport(canned{}).RoundTrip(httptest.NewRequest(http.MethodGet, "/", nil)))
	tt.Eventually(t, "it is recorded as abandoned", func() bool {
		runtime.GC()
		return rec.Stats().Events == 1 && len(tt.Must(rec.InFlight())) == 0
	})
}
