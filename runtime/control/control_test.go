package control_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/control"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/verbose"
)

// A client sends "METHOD path", and returns the status and the body as one text.
type client func(request, body string, header ...string) string

func serve(t *testing.T, options control.Options) client {
	server := httptest.NewTestServer(t, http.StripPrefix("/debug/flight/", control.Handler(options)))
	connection := server.Client()
	t.Cleanup(func() {
		for _, rec := range flight.Recordings() {
			tt.Check(t, rec.Stop())
		}
	})
	return func(request, body string, header ...string) string {
		method, path, _ := strings.Cut(request, " ")
		r := tt.Must(http.NewRequest(method, server.URL+"/debug/flight/"+path, strings.NewReader(body)))
		if len(header) > 0 {
			r.Header.Set(header[0], header[1])
		}
		response := tt.Must(connection.Do(r))
		defer response.Body.Close()
		return strconv.Itoa(response.StatusCode) + " " + string(tt.Must(io.ReadAll(response.Body)))
	}
}

func TestRequestsTurnTheTraceOnAndOff(t *testing.T) {
	send := serve(t, control.Options{MaxSize: 8 << 20})
	tt.Contains(t, send("POST recordings", "name=probe,trace.maxsize=9MiB"), "400 ", "8388608 bytes")
	tt.Contains(t, send("POST recordings", "name=probe,trace=true"), "200 ", `"traced": true`)
	tt.Contains(t, send("POST recordings/probe/trace", ""), "409 ")
	tt.Contains(t, send("POST recordings/probe/trace", "off"), "200 ", `"traced": false`)
	tt.Contains(t, send("GET recordings/probe/dump", ""), " trace\x00")
	tt.Contains(t, send("POST recordings/probe/trace", "ovre=1s"), "400 ", "trace.over")
	tt.Contains(t, send("POST recordings/probe/trace", "events=Nothing"), "400 ", "Nothing")
	tt.Contains(t, send("POST recordings/probe/trace", "cpu=true"), "400 ", "imports package goruntime")
	tt.Contains(t, send("POST recordings/probe/trace", "over=1s,maxsize=1MiB"), "200 ", `"traced": true`)
}

func TestStartConfigureDumpAndStop(t *testing.T) {
	send := serve(t, control.Options{})
	tt.Contains(t, send("GET ", ""), "200 ", "recordings/ID/dump")
	tt.Contains(t, send("GET events", ""), `"name": "test.Work"`, `"threshold": "1 ms"`)
	tt.Contains(t, send("POST recordings", "name=probe&maxsize=1MiB,Numbered#enabled=false"), "200 ", `"maxSize": 1048576`)
	var e events.EventNumbered
	e.Commit()
	tt.Contains(t, send("POST recordings/probe/settings", "Numbered%23enabled=true,Work#threshold=5 s"), "200 ", `"threshold": "5 s"`)
	e.SetN(7)
	e.Commit()
	var got []int64
	for e, err := range flight.Read[events.EventNumbered](strings.NewReader(strings.TrimPrefix(send("GET recordings/probe/dump", ""), "200 "))) {
		tt.Check(t, err)
		got = append(got, e.GetN())
	}
	tt.Equal(t, "numbers", got, []int64{7})
	tt.Contains(t, send("GET recordings", ""), `"name": "probe"`, `"kind": "memory"`)
	tt.Contains(t, send("POST recordings/"+flight.Recordings()[0].ID()+"/stop", ""), "200 ")
	tt.Equal(t, "recordings", send("GET recordings/", ""), "200 []\n")
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	send := serve(t, control.Options{MaxRecordings: 1, MaxSize: 1 << 20})
	tt.Must(flight.Start(flight.Options{Name: "app", Path: filepath.Join(t.TempDir(), "app.jfr")}))
	jfc := tt.Write(t, t.TempDir(), "a.jfc", `<configuration version="2.0"/>`)
	for _, c := range [][3]string{
		{"POST recordings", "path=" + dir + "/x.jfr", `400 a request cannot give "path"`},
		{"POST recordings", "label.a%2Cdir=" + dir, "holds a separator"},
		{"POST recordings", "label.pid=1", "400 a request cannot give the label pid"},
		{"POST recordings", "label%2Epid%3D1", "400 a request cannot give the label pid"},
		{"POST recordings", "settings=" + jfc, `400 a request cannot give "settings"`},
		{"POST recordings", "maxsize=2MiB", "400 maxsize"},
		{"POST recordings", "maxsize=0", "400 maxsize"},
		{"POST recordings", "name=app", "409 "},
		{"POST recordings", strings.Repeat("x", 100_000), "413 "},
		{"GET recordings/app/stop", "", "405 "},
		{"GET recordings/app/settings?Work%23enabled=false", "", "405 "},
		{"POST recordings/app/stop", "", "403 "},
		{"POST recordings/app/settings", "Wrok#enabled=true", "the nearest is test.Work"},
		{"GET recordings/%1b/dump", "", `404 no recording has the id or name "\x1b"`},
	} {
		tt.Contains(t, send(c[0], c[1]), c[2])
	}
	tt.Contains(t, send("POST recordings", "", "Origin", "https://elsewhere.example"), "403 ")
	tt.Contains(t, send("POST recordings", "", "Sec-Fetch-Site", "cross-site"), "403 ")
	tt.Equal(t, "recordings", len(flight.Recordings()), 1)
	tt.Equal(t, "files", len(tt.Must(os.ReadDir(dir))), 0)

	tt.Contains(t, send("POST recordings", "name=one"), "200 ")
	tt.Contains(t, send("POST recordings", ""), "429 ")
	tt.Contains(t, send("POST recordings/one/stop", ""), "200 ")
	tt.Contains(t, send("POST recordings", ""), "200 ")
}

func TestAValueKeepsWhatIsEscapedOrQuoted(t *testing.T) {
	send := serve(t, control.Options{})
	tt.Contains(t, send("POST recordings?label.url=%2Fq%3Fa%3D1%26name%3Db", `label.a=%22%2Cdir=x,label.b="c,d&e",Work%23threshold%3D5s`), "200 ")
	options := flight.Recordings()[0].Options()
	delete(options.Labels, "pid")
	tt.Equal(t, "labels", options.Labels, map[string]string{"url": "/q?a=1&name=b", "a": `",dir=x`, "b": "c,d&e"})
	tt.Equal(t, "the rest", options.Name+options.Dir+options.Settings.String(), "Work#threshold=5 s")
}

func TestTheProgramsOwnRingIsStoppedOnlyIfItAllows(t *testing.T) {
	tt.Must(flight.Start(flight.Options{Name: "app"}))
	tt.Contains(t, serve(t, control.Options{})("POST recordings/app/stop", ""), "403 ")
	tt.Contains(t, serve(t, control.Options{StopAny: true})("POST recordings/app/stop", ""), "200 ")
	tt.Equal(t, "recordings", len(flight.Recordings()), 0)
}

// A stuckClient takes no byte until it is released.
type stuckClient struct {
	*httptest.ResponseRecorder
	writing, release chan struct{}
}

func (c stuckClient) Write([]byte) (int, error) {
	close(c.writing)
	<-c.release
	return 0, io.ErrClosedPipe
}

func TestDownloadsAreCappedAndAFailedOneIsAborted(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{Name: "app"}))
	defer rec.Stop()
	handler := control.Handler(control.Options{MaxDumps: 1})
	get := func(w http.ResponseWriter) {
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/recordings/app/dump", nil))
	}
	stuck, aborted := stuckClient{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}, make(chan bool)
	go func() {
		defer func() {
			err, _ := recover().(error)
			aborted <- errors.Is(err, http.ErrAbortHandler)
		}()
		get(stuck)
	}()
	<-stuck.writing
	second, third := httptest.NewRecorder(), httptest.NewRecorder()
	get(second)
	close(stuck.release)
	tt.Equal(t, "aborted", <-aborted, true)
	get(third)
	tt.Equal(t, "statuses", []int{second.Code, third.Code}, []int{429, 200})
}

func TestCountersAndVerboseLogs(t *testing.T) {
	send := serve(t, control.Options{})
	events.CounterDepth.Set(-42)
	tt.Contains(t, send("GET counters", ""), `"name": "test.depth"`, `"value": -42`)

	log := tt.Must(verbose.Open(verbose.Options{Name: "gc", Agents: []verbose.Agent{verbose.ToWriter(io.Discard)}}, events.VerboseMaybe()))
	defer log.Close()
	tt.Contains(t, send("POST verbose/gc", "Maybe=off,Mabye=on"), "400 ", "the nearest is test.Maybe")
	tt.Contains(t, send("GET verbose", ""), `"test.Maybe": true`)
	tt.Contains(t, send("POST verbose/gc", "Maybe=off"), `"test.Maybe": false`)
	tt.Equal(t, "enabled", events.EventMaybe{}.Enabled(), false)
	tt.Contains(t, send("POST verbose/other", "Maybe=off"), "404 ")
}

func TestOnlyTheProgramCanLetARequestShowSensitiveFields(t *testing.T) {
	guarded, open := serve(t, control.Options{HashKey: []byte("key")}), serve(t, control.Options{AllowShow: true})
	tt.Contains(t, guarded("POST recordings", "name=a,Sensitive=SHOW"), "403 ", "AllowShow")
	tt.Contains(t, guarded("POST recordings", "name=hashed,sensitive=hash"), "200 ", `"sensitive": "hash"`)
	tt.Contains(t, open("POST recordings", "name=shown,sensitive=show"), "200 ")
	var e events.EventLogin
	e.SetEmail("The quick brown fox jumps over the lazy dog")
	e.Commit()
	tt.Contains(t, guarded("GET recordings/hashed/dump", ""), "200 ", "f7bc83f430538424") // a well-known HMAC
	tt.Contains(t, guarded("GET recordings/shown/dump", ""), "403 ", "AllowShow")
	tt.Contains(t, open("GET recordings/shown/dump", ""), "200 ", "lazy dog")
}

func TestTheWorkInFlightIsListedLive(t *testing.T) {
	send := serve(t, control.Options{})
	tt.Contains(t, send("POST recordings", "name=probe"), `"buffers": "private"`)
	tt.Contains(t, send("GET recordings/probe/inflight", ""), "200 ", `"inFlight": []`)
	var e events.EventJob
	e.SetName("hung\x1b")
	e.SetEmail("secret")
	e.Begin()
	defer e.Close()
	listed := send("GET recordings/probe/inflight", "")
	tt.Contains(t, listed, `"@type": "test.JobInFlight"`, `"duration": `, `"name": "goroutine `, `"name": "hung\u001b"`, `"email": "@withheld"`, "TestTheWorkInFlightIsListedLive")
	tt.Equal(t, "it has all stacks unasked", strings.Contains(listed+send("GET recordings/probe/dump", ""), "[running]"), false)
	tt.Contains(t, send("GET recordings/probe/dump?goroutines=true", ""), "200 ", "[running]")
	tt.Contains(t, send("GET recordings/probe/inflight?goroutines", ""), `"goroutines": "goroutine `)
	tt.Contains(t, send("GET recordings/probe/inflight?goroutines=all", ""), "400 ", "true or false")
	tt.Must(flight.Start(flight.Options{Name: "shown", Sensitive: flight.Show}))
	tt.Contains(t, send("GET recordings/shown/inflight", ""), "403 ")
}
