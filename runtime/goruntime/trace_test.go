package goruntime_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/flighttest"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

func itemsIn(path string) int {
	set := tt.Must(fileset.Open([]string{path}, nil))
	defer set.Close()
	return len(set.TraceItems())
}

func commitFor(d time.Duration) {
	var e events.EventCall
	e.SetStartTime(time.Now().Add(-d))
	e.Keep()
	e.Commit()
}

func TestOnlyASlowEventBringsTheTraceToDisk(t *testing.T) {
	for _, text := range []string{"dir=", "path="} {
		var flag flight.Flag
		place := filepath.Join(t.TempDir(), "recording")
		tt.Check(t, flag.Set(text+place+",trace.over=1s,trace.events=test.Call"))
		rec := tt.Must(flight.Start(flag.Options))
		commitFor(time.Second / 2)
		time.Sleep(150 * time.Millisecond)
		tt.Equal(t, "items after a quick event", itemsIn(place), 0)
		commitFor(2 * time.Second)
		tt.Eventually(t, "a generation and the event's copy are there", func() bool { return itemsIn(place) >= 2 })
		tt.Check(t, rec.Stop())
		tt.Equal(t, "the tracer runs", trace.IsEnabled(), false)
	}
}

func TestTheProcessesOwnToolsGoOnWorking(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{}))
	own := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	tt.Check(t, own.Start())
	_, err := goruntime.Trace(rec, goruntime.TraceOptions{})
	tt.Fails(t, err, "give the application's as the Recorder")

	stop := tt.Must(goruntime.Trace(rec, goruntime.TraceOptions{Recorder: own, CPU: true}))
	w := httptest.NewRecorder()
	httppprof.Trace(w, httptest.NewRequest(http.MethodGet, "/debug/pprof/trace?seconds=0.01", nil))
	tt.Contains(t, w.Body.String()[:16], " trace")
	stop()
	tt.Must(own.WriteTo(io.Discard))
	own.Stop()
	tt.Check(t, pprof.StartCPUProfile(io.Discard))
	defer pprof.StopCPUProfile()
	_, err = goruntime.Trace(rec, goruntime.TraceOptions{CPU: true})
	tt.Fails(t, err, "already in use")
	tt.Equal(t, "the tracer runs", trace.IsEnabled(), false)

	var file bytes.Buffer
	tt.Check(t, rec.Stop())
	tt.Check(t, rec.Dump(&file))
	tt.Contains(t, file.String(), " trace\x00")
}

// A stuckClient has stopped reading /debug/pprof/trace, which stalls the tracer for all.
type stuckClient struct{ isStuck, release chan struct{} }

func (c stuckClient) Write(b []byte) (int, error) {
	select {
	case <-c.isStuck:
		<-c.release
	default:
	}
	return len(b), nil
}

func TestATracerThatHangsHoldsUpNoDumpAndNoStop(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{Timeout: 50 * time.Millisecond, Trace: new(flight.TraceOptions)}))
	client := stuckClient{make(chan struct{}), make(chan struct{})}
	tt.Check(t, trace.Start(client))
	close(client.isStuck)
	commitFor(0)
	var file bytes.Buffer
	tt.Check(t, rec.Dump(&file))
	tt.Fails(t, rec.Stop(), "hangs")
	tt.Contains(t, file.String(), "test.Call")
	close(client.release)
	trace.Stop()
	tt.Eventually(t, "the tracer is given back", func() bool { return !trace.IsEnabled() })
}

func TestATightMemoryLimitIsRecorded(t *testing.T) {
	rec := flighttest.Record(t, "go.GoroutineLeak#enabled=false")
	defer goruntime.Register()()
	live := make([]byte, 32<<20)
	runtime.GC()
	tt.Equal(t, "events with no limit", len(flighttest.Events[goruntime.EventMemoryPressure](rec)), 0)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(40 << 20))
	runtime.GC()
	rec.Fire("MemoryPressure")
	got := flighttest.Events[goruntime.EventMemoryPressure](rec)[0]
	tt.Equal(t, "limit, and the live heap in it", []any{got.GetLimit(), got.GetLiveHeap() >= uint64(len(live))}, []any{uint64(40 << 20), true})
	runtime.KeepAlive(live)
}
