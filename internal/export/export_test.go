package export

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
)

func exportPprof(t *testing.T, q *query.Query, weight string) *profile.Profile {
	t.Helper()
	return tt.Must(profile.ParseData([]byte(ask.Render(t, func(w io.Writer, q *query.Query) error { return Pprof(w, q, weight) }, q))))
}

type traceRecord struct {
	Ph, Name string
	Pid, Tid int
	Args     struct {
		Name   string
		Serial int64
	}
}

// timelineOf returns the records of a Perfetto export, by their phase.
func timelineOf(t *testing.T, q *query.Query) map[string][]traceRecord {
	t.Helper()
	var trace struct{ TraceEvents []traceRecord }
	tt.Check(t, json.Unmarshal([]byte(ask.Render(t, Perfetto, q)), &trace))
	byPhase := map[string][]traceRecord{}
	for _, r := range trace.TraceEvents {
		byPhase[r.Ph] = append(byPhase[r.Ph], r)
	}
	return byPhase
}

func distinct[K comparable](records []traceRecord, key func(traceRecord) K) int {
	seen := map[K]bool{}
	for _, r := range records {
		seen[key(r)] = true
	}
	return len(seen)
}

func TestAProfileKeepsFractions(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() {
		for range 3 {
			e := scene.Call("", 0)
			e.SetShare(0.125)
			e.Commit()
		}
	})
	p := exportPprof(t, ask.Open(t, ask.Only(), path), "share")
	tt.Equal(t, "the values", p.Sample[0].Value, []int64{3, 375_000_000})
	tt.Equal(t, "the unit", p.SampleType[1].Unit, "billionths")
	tt.Fails(t, Pprof(io.Discard, ask.Open(t, ask.Only(), path), "key"), "not a number")
}

func TestAProfileOfASampleSaysThatItEstimates(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() {
		for range 5000 {
			new(events.EventSampled).Commit()
		}
	})
	p := exportPprof(t, ask.Open(t, ask.Only("Sampled"), path), "count")
	tt.Equal(t, "the count", p.Sample[0].Value, []int64{5000})
	tt.Contains(t, strings.Join(p.Comments, "\n"), "test.Sampled: estimated from a sample")
}

func TestEventsThatTakeNoTimeGetAFlameGraph(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() {
		var e events.EventWork
		e.SetStartTime(time.Unix(1e9, 0))
		e.SetEndTime(time.Unix(1e9, 0))
		e.Commit()
	}, "Work#threshold=0")
	tt.Contains(t, ask.Render(t, view.Report, ask.Open(t, ask.Only(), path)), "Stack traces by count", `<div class="flame">`)
}

const threadsInJava = `import jdk.jfr.*;
import java.nio.file.Path;
import java.time.Duration;
public class Threads {
    @Name("demo.Step") static class Step extends Event { Class<?> type = String.class; }
    static volatile long sink;
    static void spin() {
        new Step().commit();
        for (long end = System.nanoTime() + 600_000_000L; System.nanoTime() < end;) for (int i = 0; i < 100_000; i++) sink += i;
    }
    public static void main(String[] args) throws Exception {
        Recording r = new Recording();
        r.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
        r.enable("jdk.ThreadCPULoad").withPeriod(Duration.ofMillis(100));
        r.start();
        for (int i = 0; i < 3; i++) Thread.startVirtualThread(() -> new Step().commit()).join();
        r.dump(Path.of(args[0], "early.jfr"));
        Thread[] twins = {new Thread(Threads::spin, "twin"), new Thread(Threads::spin, "twin")};
        for (Thread t : twins) t.start();
        for (Thread t : twins) t.join();
        r.dump(Path.of(args[0], "late.jfr"));
    }
}`

func TestAJVMsThreadsStayApart(t *testing.T) {
	tt.PlainOnly(t)
	jdk := slices.MaxFunc(tt.JDKs(t), func(a, b tt.JDK) int { return a.Version - b.Version })
	if jdk.Version < 21 {
		tt.Missing(t, "a JDK with virtual threads")
	}
	dir := t.TempDir()
	jdk.Run(t, "java", tt.Write(t, t.TempDir(), "Threads.java", threadsInJava), dir)

	for _, by := range []string{"eventThread", "eventThread.id"} {
		values := map[string]bool{}
		for _, row := range view.Summarize(ask.Open(t, ask.Only("Step"), dir), by).Rows {
			values[*row.Value] = true
		}
		if len(values) != 5 || values["0"] {
			t.Errorf("by %s, the groups are %q", by, slices.Sorted(maps.Keys(values)))
		}
	}
	tt.Equal(t, "events of a class", view.Summarize(ask.Open(t, ask.Where("type=java.lang.String"), dir), "").Events, 5)

	var samples int
	for _, e := range jdk.Events(t, filepath.Join(dir, "late.jfr"), "--events", "jdk.ExecutionSample") {
		if e.Value("sampledThread.javaName") == `"twin"` {
			samples++
		}
	}
	ofTwins := func(eventType string) map[string][]traceRecord {
		filter := ask.Where("eventThread.name=twin")
		filter.Events = []string{eventType}
		return timelineOf(t, ask.Open(t, filter, dir))
	}
	sampled := ofTwins("ExecutionSample")["i"]
	tt.Equal(t, "samples of the twins", len(sampled), samples)
	tt.Equal(t, "their tracks", distinct(sampled, func(r traceRecord) int { return r.Tid }), 2)
	tt.Equal(t, "their counters", distinct(ofTwins("ThreadCPULoad")["C"], func(r traceRecord) string { return r.Name }), 2)
	tt.Equal(t, "processes", distinct(timelineOf(t, ask.Open(t, ask.Only(), dir))["M"], func(r traceRecord) int { return r.Pid }), 1)
}
