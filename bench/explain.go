package main

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/instrument/httpevents"
	"github.com/eventgen/eventgen/instrument/sqlevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

// A busyServer has its clients in the same process, which keep both cores busy.
type busyServer struct {
	*httptest.Server
	db     *sql.DB
	served atomic.Int64
}

func newBusyServer() *busyServer {
	s, mux := &busyServer{db: sqlevents.OpenDB(nowhere{})}, http.NewServeMux()
	s.db.SetMaxIdleConns(64)
	mux.HandleFunc("GET /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		must(s.db.ExecContext(r.Context(), "UPDATE orders SET seen = true WHERE id = $1", r.PathValue("id")))
		must(io.WriteString(w, "ok"))
		s.served.Add(1)
	})
	mux.HandleFunc("GET /slow", func(_ http.ResponseWriter, r *http.Request) { time.Sleep(must(time.ParseDuration(r.URL.RawQuery))) })
	s.Server = httptest.NewServer(httpevents.Handler(mux))
	s.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = 64
	return s
}

func (s *busyServer) get(path string) {
	body := must(s.Client().Get(s.URL + path)).Body
	must(io.Copy(io.Discard, body))
	check(body.Close())
}

func (s *busyServer) close() {
	s.Close()
	check(s.db.Close())
}

// during keeps the server busy for as long as some work takes, and returns the CPU time of a request.
func (s *busyServer) during(work func()) float64 {
	var isDone atomic.Bool
	var wg sync.WaitGroup
	cpu, served := cpuTime(), s.served.Load()
	for range 16 {
		wg.Go(func() {
			for !isDone.Load() {
				s.get("/orders/42")
			}
		})
	}
	work()
	isDone.Store(true)
	wg.Wait()
	return float64(cpuTime()-cpu) / float64(s.served.Load()-served)
}

// traceSuite lets the ways of tracing take turns, forwards and backwards, since the machine's speed drifts.
func traceSuite() {
	const turn, rounds = 4200 * time.Millisecond, 10
	// The tracer's window lies on the heap, and in a tiny one it would make the collector run less often.
	heap := make([]byte, 512<<20)
	defer runtime.KeepAlive(heap)
	s := newBusyServer()
	defer s.close()
	wait := func() { time.Sleep(turn) }
	beSlow := func() {
		for range 6 {
			s.get("/slow?" + (turn / 6).String())
		}
	}
	traced := func(options flight.TraceOptions, work func()) func(*flight.Recording) float64 {
		return func(rec *flight.Recording) float64 {
			defer must(goruntime.Trace(rec, options))()
			return s.during(work)
		}
	}
	ways := []struct {
		name string
		cost func(*flight.Recording) float64
	}{
		{"`runtime/trace` alone, to `io.Discard`", func(*flight.Recording) float64 {
			check(trace.Start(io.Discard))
			defer trace.Stop()
			return s.during(wait)
		}},
		{"No tracer", func(*flight.Recording) float64 { return s.during(wait) }},
		{"`Trace`", traced(flight.TraceOptions{}, wait)},
		{"`Trace`, with a slow request at all times", traced(flight.TraceOptions{}, beSlow)},
		{"The same, with `CPU`", traced(flight.TraceOptions{CPU: true}, beSlow)},
	}
	costs := make([][rounds]float64, len(ways))
	for round := range rounds {
		for i := range ways {
			if round%2 == 1 {
				i = len(ways) - 1 - i
			}
			dir := must(os.MkdirTemp(scratch, ""))
			rec := must(flight.Start(flight.Options{Dir: dir}))
			costs[i][round] = ways[i].cost(rec)
			check(rec.Stop())
			check(os.RemoveAll(dir))
		}
	}
	header("A busy server that records", "CPU for a request, µs", "Ratio", "Target")
	for i, way := range ways {
		each := func(of func(round int) float64) float64 {
			round := -1
			return median(rounds, func() float64 { round++; return of(round) })
		}
		ratio, target := each(func(round int) float64 { return costs[i][round] / costs[0][round] }), ""
		if strings.HasPrefix(way.name, "`Trace") {
			target = atMost(ratio, 1.03)
		}
		row(way.name, figure(each(func(round int) float64 { return costs[i][round] })/1000), figure(ratio), target)
	}
}

// explainSuite records a busy server with a slow request every few seconds, so that the slowest need all of the trace.
func explainSuite() {
	const size = 256 << 20
	s := newBusyServer()
	defer s.close()
	header("`explain --top 10`", "MiB", "Of those, trace", "Covered", "Time, s", "Target", "Memory, MiB", "Target")
	dir, path := filepath.Join(scratch, "explained"), filepath.Join(scratch, "explained.jfr")
	recordings := []*flight.Recording{must(flight.Start(flight.Options{Dir: dir, MaxSize: size, Trace: &flight.TraceOptions{CPU: true}})), must(flight.Start(flight.Options{Path: path, Trace: new(flight.TraceOptions)}))}
	s.during(func() {
		for i := 0; recordings[0].Stats().Bytes < size*3/4; i++ {
			s.get(fmt.Sprintf("/slow?%dms", 600+i*137%400))
			time.Sleep(1500 * time.Millisecond)
		}
	})
	for _, rec := range recordings {
		check(rec.Stop())
	}
	for i, place := range []string{dir, path} {
		var total, traced int64
		for _, file := range append(must(filepath.Glob(filepath.Join(place, "*.jfr"))), place) {
			if total += must(os.Stat(file)).Size(); strings.Contains(file, "-trace-") {
				traced += must(os.Stat(file)).Size()
			}
		}
		var memory float64
		took := median(3, func() (took float64) {
			took, memory = execute("", eventgen(), "explain", "--top", "10", place)
			return took
		})
		covered := strings.Count(string(must(exec.Command(eventgen(), "explain", "--top", "10", place).Output())), "of that it ")
		row([]string{"A `Dir`", "A `Path`"}[i], fmt.Sprint(total>>20), map[bool]string{true: fmt.Sprint(traced >> 20)}[traced > 0], fmt.Sprint(covered), figure(took), atMost(took, 3), figure(memory), atMost(memory, 500))
	}
}
