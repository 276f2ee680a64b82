//go:build unix

package explain_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

func start(t *testing.T, options flight.Options, settings string) *flight.Recording {
	options.Settings = tt.Must(flight.ParseSettings("test.Step#enabled=true" + settings))
	rec := tt.Must(flight.Start(options))
	t.Cleanup(func() { _ = rec.Stop() }) // most tests have stopped it
	return rec
}

func dump(t *testing.T, rec *flight.Recording) string {
	var file bytes.Buffer
	tt.Check(t, rec.Dump(&file))
	return tt.Write(t, t.TempDir(), "dump.jfr", file.String())
}

// playScenes ends a generation in the midst of all waits.
func playScenes(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "scenes.jfr")
	rec := start(t, flight.Options{Path: path, Trace: new(flight.TraceOptions)}, "")
	var wg sync.WaitGroup
	for name, prepare := range scenes {
		wg.Go(func() { within(name, prepare(&wg)) })
	}
	time.Sleep(pause / 2)
	tt.Check(t, rec.Dump(io.Discard))
	wg.Wait()
	tt.Check(t, rec.Stop())
	return path
}

type part struct {
	State, Function string
	Duration        time.Duration
	By              *struct {
		Role, Function string
		Event          struct{ Name string }
		Parts          []part
	}
}

type explained struct {
	Event   struct{ Duration time.Duration }
	Summary string
	Parts   []part
	Within  []struct {
		Texts          []string
		ConnectionWait time.Duration
	}
	text string
}

func explainAll(t *testing.T, filter *query.Filter, top int, paths ...string) (all []explained) {
	t.Helper()
	q := ask.Open(t, filter, paths...)
	trace := explain.Open(q)
	result := trace.Explain(top, view.SpellEvent)
	var lines, text strings.Builder
	tt.Check(t, errors.Join(trace.Err(), q.Err(), view.ExplainJSON(&lines, result), view.ExplainText(&text, result)))
	for line := range strings.Lines(lines.String()) {
		x := explained{text: text.String()}
		tt.Check(t, json.Unmarshal([]byte(line), &x))
		var total time.Duration
		for _, p := range x.Parts {
			total += p.Duration
		}
		tt.Equal(t, "the sum of the parts", total, x.Event.Duration)
		all = append(all, x)
	}
	return all
}

// chainOf follows the longest parts.
func chainOf(parts []part) string {
	short := func(function string) string { return function[strings.LastIndexByte(function, '.')+1:] }
	p := parts[0]
	text := p.State + " in " + short(p.Function)
	if p.By == nil {
		return text
	}
	if text += ", " + p.By.Role; len(p.By.Parts) == 0 {
		return text
	}
	return text + " by " + strings.TrimSpace(short(p.By.Function)+" "+p.By.Event.Name) + ": " + chainOf(p.By.Parts)
}

const workersChain = "channel in askWorker, ended by serveJobs job: lock in takeLock, ended by holdLock holder: sleep in nap"

func TestEachWaitIsFollowedToItsCause(t *testing.T) {
	path := playScenes(t)
	for name, want := range map[string]string{
		"worker":    workersChain,
		"convoy":    "lock in takeLock, ended by holdLock head: sleep in nap",
		"nested":    "lock in takeLock, ended by holdBoth: lock in holdBoth, ended by holdLock inner: sleep in nap",
		"file":      "syscall in withFileLock, suspected by withFileLock: sleep in nap",
		"abandoned": "channel in giveUp, outlasted by nap: sleep in nap",
		"cancelled": "channel in awaitCancel, ended by func1: sleep in nap",
		"limited":   "sleep in wait, competed",
		"network":   "network in readSocket",
		"syscall":   "syscall in waitForChild",
		"timeout":   "channel in giveUp, cancelled",
		"fan-out":   "lock in fanOut, ended by nap: sleep in nap",
	} {
		x := explainAll(t, ask.Where("name="+name), 5, path)
		if tt.Equal(t, "explanations of "+name, len(x), 1); chainOf(x[0].Parts) != want {
			t.Errorf("%s: got %q, want %q\n%s", name, chainOf(x[0].Parts), want, x[0].text)
		}
	}
	tt.Contains(t, explainAll(t, ask.Where("name=limited"), 1, path)[0].Summary, "probably behind explain_test.", " more), which waited there too")
	for _, p := range explainAll(t, ask.Where("name=bursts"), 1, path)[0].Parts {
		if p.State == "running" && strings.HasSuffix(p.Function, ".doze") && p.Duration > pause/20 {
			t.Errorf("%v of running are put down to the function that only sleeps", p.Duration)
		}
	}
	tt.Contains(t, explainAll(t, ask.Where("name=repeats"), 1, path)[0].Summary, `it slept in `, `during 20 × test.Step "lookup"`)

	t.Run("spans fill any interval", func(t *testing.T) {
		trace, random := explain.Open(ask.Open(t, ask.Only(), path)), rand.New(rand.NewPCG(1, 2))
		run := trace.Runs()[0]
		trace.Load(run, run.Interval)
		for range 2000 {
			from := run.Start - 1e8 + random.Int64N(run.End-run.Start)
			to := from + 1 + random.Int64N(run.End-run.Start)
			for s := range run.Backward(run.Goroutines()[random.IntN(len(run.Goroutines()))], from, to) {
				if s.End != to || s.Start >= s.End {
					t.Fatalf("%+v does not end at %d", s, to)
				}
				to = s.Start
			}
			tt.Equal(t, "start", to, from)
		}
	})
	t.Run("parsing only what is needed changes no span", func(t *testing.T) {
		all, some := explain.Open(ask.Open(t, ask.Only(), path)), explain.Open(ask.Open(t, ask.Only(), path))
		run, part, random := all.Runs()[0], some.Runs()[0], rand.New(rand.NewPCG(3, 4))
		all.Load(run, run.Interval)
		known := func(spans iter.Seq[explain.Span]) []explain.Span { // the others take their stacks from as far back as is loaded
			return slices.DeleteFunc(slices.Collect(spans), func(s explain.Span) bool { return s.State == explain.Unknown })
		}
		for range 40 {
			from := run.Start + random.Int64N(run.End-run.Start)
			to := from + 1 + random.Int64N(int64(pause/2))
			release := some.Load(part, explain.Interval{Start: from, End: to})
			for _, id := range run.Goroutines() {
				tt.Equal(t, "spans", known(part.Backward(id, from, to)), known(run.Backward(id, from, to)))
			}
			release()
		}
	})
	t.Run("damage", func(t *testing.T) {
		const header = " trace\x00\x00\x00" // after which a byte names each generation's first batch
		data := strings.ReplaceAll(tt.Read(t, path), header+"\x01", header+"\xff")
		trace := explain.Open(ask.Open(t, ask.Only(), tt.Write(t, t.TempDir(), "damaged.jfr", data)))
		tt.Equal(t, "explanations", len(trace.Explain(3, view.SpellEvent).Explanations), 3)
		tt.Fails(t, trace.Err(), "cannot be read")
	})
	t.Run("exports", func(t *testing.T) {
		tt.Contains(t, ask.Render(t, export.Perfetto, ask.Open(t, ask.Where("name=worker"), path)), `(state)"`, `"name":"channel","cat":"state"`, `explain_test.serveJobs"}`)
		tt.Fails(t, export.CPUProfile(io.Discard, ask.Open(t, ask.Only(), path)), "no CPU samples")
	})
}

func TestRebuiltGoToolTraceGivesTheSameTotals(t *testing.T) {
	tt.Rebuilds(t)
	path, dir := playScenes(t), t.TempDir()
	var raw bytes.Buffer
	tt.Must(export.RawTrace(&raw, ask.Open(t, ask.Only(), path)))
	tt.Write(t, dir, "raw.trace", raw.String())

	trace, ours := explain.Open(ask.Open(t, ask.Only(), path)), map[string]time.Duration{}
	var goroutines []int64
	trace.Each(func(explain.Stretch) bool { return true }, func(s explain.Stretch) { goroutines = append(goroutines, s.Goroutines()...) })
	run, kinds := trace.Runs()[0], map[explain.State]string{explain.Network: "net", explain.Lock: "sync", explain.Channel: "sync", explain.Syscall: "syscall", explain.Runnable: "sched"}
	trace.Load(run, run.Interval)
	slices.Sort(goroutines)
	for _, id := range slices.Compact(goroutines) {
		spans := slices.DeleteFunc(slices.Collect(run.Backward(id, run.Start, run.End+1e9)), func(s explain.Span) bool { return s.State == explain.Unknown })
		hasRun := false // that tool counts only what it sees end, from a goroutine's first run on
		for i, s := range slices.Backward(spans) {
			if hasRun = hasRun || s.State == explain.Running; hasRun && i > 0 {
				ours[kinds[s.State]] += time.Duration(s.End - s.Start)
			}
		}
	}
	for _, kind := range []string{"net", "sync", "syscall", "sched"} {
		var theirs time.Duration
		for _, s := range tt.Must(profile.ParseData([]byte(tt.Run(t, dir, "go", "tool", "trace", "-pprof="+kind, "raw.trace")))).Sample {
			theirs += time.Duration(s.Value[1])
		}
		if t.Log(kind, ours[kind], theirs); theirs == 0 || (ours[kind]-theirs).Abs() > theirs/100+100*time.Microsecond {
			t.Errorf("%s: explain has %v, and go tool trace %v", kind, ours[kind], theirs)
		}
	}
}

func waitForNobody() { <-make(chan struct{}) }

func TestWorkInFlightIsExplained(t *testing.T) {
	rec := start(t, flight.Options{}, ",go.GoroutineLeak#enabled=true")
	remove := goruntime.Register()
	defer remove()
	tt.Must(rec.Trace(flight.TraceOptions{Over: time.Hour}))
	var wg sync.WaitGroup
	mu, release := new(sync.Mutex), make(chan struct{})
	for range 2 {
		taken := make(chan struct{})
		wg.Go(func() { within("stuck", func() { holdLock(mu, taken, func() { <-release }) }) })
		time.Sleep(pause / 4)
	}
	go within("leaked", waitForNobody)
	time.Sleep(pause / 2)
	first, second := dump(t, rec), dump(t, rec)
	close(release)
	wg.Wait()

	stuck := explainAll(t, ask.Where("name=stuck"), 5, first, second)
	tt.Equal(t, "events, each once", len(stuck), 2)
	tt.Contains(t, chainOf(stuck[1].Parts), "lock in holdLock, suspected by ", " stuck: channel in ")
	tt.Contains(t, stuck[1].Summary, "was still in flight after", "probably held by")
	tt.Contains(t, explainAll(t, ask.Where("name=leaked"), 1, second)[0].Summary, "waitForNobody", "has leaked")
}

func TestAHangIsExplainedFromTheFilesOfARunningProgram(t *testing.T) {
	places := []flight.Options{{Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "a.jfr")}}
	for _, options := range places {
		options.Trace = new(flight.TraceOptions)
		start(t, options, "")
	}
	release := make(chan struct{})
	defer close(release)
	go within("hung", func() { <-release })
	for _, options := range places {
		var summary string
		for began := time.Now(); !strings.Contains(summary, "waited") && time.Since(began) < time.Minute; time.Sleep(pause / 4) {
			trace := explain.Open(ask.Open(t, ask.Where("name=hung"), options.Dir+options.Path))
			var text strings.Builder
			tt.Check(t, view.ExplainText(&text, trace.Explain(1, view.SpellEvent)))
			summary = text.String()
		}
		tt.Contains(t, summary, `"hung" was still in flight`, "waited for a channel")
	}
}

func TestADeadlockIsHintedAtInAFileThatStopHasEnded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jfr")
	rec := start(t, flight.Options{Path: path, Trace: new(flight.TraceOptions)}, "")
	var wg sync.WaitGroup
	first, second, taken := new(sync.Mutex), new(sync.Mutex), make(chan struct{})
	second.Lock()
	wg.Go(func() { holdBoth(first, second, taken) })
	<-taken
	wg.Go(func() { within("stuck", func() { takeLock(first) }) })
	time.Sleep(pause / 2)
	tt.Check(t, rec.Stop())
	second.Unlock()
	wg.Wait()
	tt.Contains(t, explainAll(t, ask.Where("name=stuck"), 1, path)[0].Summary, "still held", "explain_test.holdBoth", "may be a deadlock")
}

func TestDumpsAndPanicsHaveTheTraceOfWhatHasJustHappened(t *testing.T) {
	for _, options := range []flight.Options{{}, {Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "a.jfr")}} {
		options.Trace = &flight.TraceOptions{Over: time.Millisecond}
		rec := start(t, options, "")
		within("first", func() { time.Sleep(pause / 20) })
		tt.Contains(t, explainAll(t, ask.Where("name=first"), 1, dump(t, rec))[0].Summary, "of that it")
		for _, name := range []string{"second", "third"} {
			if place := options.Dir + options.Path; place != "" {
				within(name, func() { time.Sleep(pause / 20) })
				func() {
					defer func() { _ = recover() }()
					defer rec.DumpOnPanic("")
					panic("on purpose")
				}()
				tt.Contains(t, explainAll(t, ask.Where("name="+name), 1, place)[0].Summary, "of that it")
			}
		}
		stopped := make(chan error)
		go func() { stopped <- rec.Stop() }()
		tt.Contains(t, explainAll(t, ask.Where("name=first"), 1, dump(t, rec))[0].Summary, "of that it")
		tt.Check(t, <-stopped)
	}
}

func TestWhatNoTraceCoversIsUnknown(t *testing.T) {
	rec := start(t, flight.Options{}, "")
	within("early", func() { within("query", nap) })
	bare := explainAll(t, ask.Where("name=early"), 1, dump(t, rec))[0]
	tt.Equal(t, "parts", bare.Parts, []part{{State: "unknown", Duration: bare.Event.Duration}})
	tt.Contains(t, bare.text, `of it in test.Step "query"; no trace covers it.`, "-record trace=true")

	tt.Must(rec.Trace(flight.TraceOptions{}))
	within("late", func() { time.Sleep(pause / 8) })
	late := explainAll(t, ask.Only("Step"), 1, dump(t, rec))[0]
	tt.Contains(t, late.text, `test.Step "late" took`, `Passed over, since no trace covers it: test.Step "early"`)
}

func TestALimitIsNamedOnlyIfItCanAccountForTheTime(t *testing.T) {
	rec := start(t, flight.Options{Trace: new(flight.TraceOptions)}, "")
	within("asleep", func() { time.Sleep(pause / 4) })
	within("busy", func() { spin(pause / 8) })
	var throttling goruntime.EventCPUThrottling
	throttling.SetInterval(time.Minute)
	throttling.SetLimit(0.5)
	throttling.SetPeriods(10)
	throttling.SetThrottledPeriods(4)
	throttling.Commit()
	var pressure goruntime.EventMemoryPressure
	pressure.SetInterval(time.Minute)
	pressure.SetLimit(64 << 20)
	pressure.SetLimiter(true)
	pressure.Commit()
	path := dump(t, rec)
	tt.Contains(t, explainAll(t, ask.Where("name=busy"), 1, path)[0].Summary, "limit of 0.5 cores throttled the process in 4 of 10 periods", "of 64.0 MiB", "limiter")
	asleep := explainAll(t, ask.Where("name=asleep"), 1, path)[0]
	tt.Equal(t, asleep.Summary, strings.Contains(asleep.Summary, "limit"), asleep.Parts[0].Duration < asleep.Event.Duration/5*4)
}

// churn makes about 100 KiB of trace.
func churn() {
	for range 10_000 {
		runtime.Gosched()
	}
}

func TestTheSlowestIncidentOutlastsFloodsOfEventsAndOfTrace(t *testing.T) {
	tt.PlainOnly(t)
	const traceSize = 1 << 20
	for kind, options := range map[string]flight.Options{
		"ring": {MaxSize: 256 << 10}, "folder": {Dir: t.TempDir(), MaxSize: 256 << 10}, "file": {Path: filepath.Join(t.TempDir(), "a.jfr")},
	} {
		t.Run(kind, func(t *testing.T) {
			options.Trace = &flight.TraceOptions{Over: 5 * time.Millisecond, MaxSize: traceSize}
			rec := start(t, options, ",test.Step#throttle=0/s")
			within("incident", nap)
			for range 24 {
				tt.Check(t, rec.Dump(io.Discard)) // which takes a snapshot, without the pause between those for slow events
				var e events.EventStep
				e.SetName("lesser")
				e.SetStartTime(time.Now())
				e.SetEndTime(time.Now().Add(10 * time.Millisecond))
				churn()
				e.Commit()
				for range 3000 {
					new(events.EventNumbered).Commit()
				}
			}
			tt.Check(t, rec.Stop())
			paths := []string{dump(t, rec), options.Dir + options.Path}
			for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == "" }) {
				x := explainAll(t, ask.Only("Step"), 1, path)[0]
				tt.Contains(t, x.Summary, `"incident"`, "explain_test.nap")
				var size int64
				for _, item := range ask.Open(t, ask.Only(), path).TraceItems() {
					size += item.Size
				}
				if size > traceSize || size < traceSize/4 {
					t.Errorf("%s has %d bytes of trace", path, size)
				}
			}
		})
	}
}

func TestATriggersDumpExplainsItsEvent(t *testing.T) {
	for _, options := range []flight.Options{{}, {Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "a.jfr")}} {
		options.Trace = new(flight.TraceOptions)
		rec, done := start(t, options, ""), make(chan string, 1)
		tt.Must(rec.AddTrigger(flight.Trigger{Event: "Step", Over: pause / 4, Dir: t.TempDir(), Done: func(path string, _ error) { done <- path }}))
		within("slow", func() { time.Sleep(pause / 2) })
		tt.Contains(t, explainAll(t, ask.Only("Step"), 1, <-done)[0].Summary, "it slept in")
		tt.Check(t, rec.Stop())
	}
}

func TestCopiesKeepTheTraceOnlyIfTheyAreWhole(t *testing.T) {
	for _, options := range []flight.Options{{Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "a.jfr")}} {
		options.Trace = &flight.TraceOptions{Over: time.Millisecond}
		rec := start(t, options, "")
		within("a secret", func() { time.Sleep(pause / 8) })
		tt.Check(t, rec.Stop())
		copyOf := func(filter *query.Filter, write func(io.Writer, *query.Query) error) (path, contents string) {
			contents = ask.Render(t, write, ask.Open(t, filter, options.Dir+options.Path))
			return tt.Write(t, t.TempDir(), "copy.jfr", contents), contents
		}
		repair := func(w io.Writer, q *query.Query) error { _, err := export.Repair(w, q); return err }
		scrub := func(keepsTrace bool) func(io.Writer, *query.Query) error {
			return func(w io.Writer, q *query.Query) error {
				_, err := export.Scrub(w, q, export.ScrubOptions{Fields: []string{"Step.name"}, KeepTrace: keepsTrace})
				return err
			}
		}
		repaired, _ := copyOf(ask.Only(), repair)
		kept, keptBytes := copyOf(ask.Only(), scrub(true))
		_, scrubbed := copyOf(ask.Only(), scrub(false))
		_, excerpt := copyOf(ask.Only("Step"), repair)
		for _, path := range []string{repaired, kept} {
			tt.Contains(t, explainAll(t, ask.Only("Step"), 1, path)[0].Summary, "it slept in")
		}
		tt.Equal(t, "the field in the scrubbed copy", strings.Contains(keptBytes+scrubbed, "a secret"), false)
		tt.Equal(t, "a trace in the others", strings.Contains(scrubbed+excerpt, "time.Sleep"), false)
		if tt.IsPlain() && options.Path != "" {
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
				tt.Contains(t, jdk.Run(t, "jfr", "print", kept), "eventgen.Trace {", "test.Step {")
			})
		}
	}
}

func TestTheFrozenTraceIsStillExplained(t *testing.T) {
	tt.Equal(t, "chain", chainOf(explainAll(t, ask.Where("name=worker"), 1, "testdata/v3.jfr")[0].Parts), workersChain)
}
