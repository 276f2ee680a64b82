package flight_test

import (
	"fmt"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func beginJob(t *testing.T, name string) *events.EventJob {
	e := new(events.EventJob)
	e.SetName(name)
	e.Begin()
	t.Cleanup(e.Close)
	return e
}

func namesOf(list []jfr.Event) (names []string) {
	for _, e := range list {
		names = append(names, e.Field("name").Text())
	}
	return names
}

func callerOf(e jfr.Event) string {
	frames, _ := e.Field("stackTrace").Frames()
	return filepath.Ext(frames[0].Function)
}

func TestADumpListsWhatIsInFlight(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		rec := start(t, options)
		var e events.EventJob
		e.SetTraceID([16]byte{15: 7})
		e.SetName("before")
		e.SetTenant(events.InternTenant(events.Tenant{Name: "acme"}))
		e.SetEmail("secret")
		began := time.Now()
		e.Begin()
		e.SetName("after")
		beginJob(t, "younger")
		time.Sleep(2 * time.Millisecond)
		data := dump(t, rec)
		listed := untyped(t, data, "test.JobInFlight")
		tt.Equal(t, "names", namesOf(listed), []string{"before", "younger"})
		first := listed[0]
		id, _ := first.Field("eventThread").Thread()
		tt.Equal(t, "the first", fmt.Sprintln(first.Field("traceId").Text(), first.Field("tenant").Field("name").Text(), first.Field("email").IsWithheld(), id > 0, callerOf(listed[1])),
			"00000000000000000000000000000007 acme true true .beginJob\n")
		if age := first.Duration(); age < 2*time.Millisecond || age > time.Since(began)+time.Millisecond || first.StartTime().Before(began.Add(-time.Millisecond)) || first.StartTime().After(time.Now()) {
			t.Errorf("it began at %v, and is listed from %v for %v", began, first.StartTime(), age)
		}
		e.Commit()
		tt.Equal(t, "after its commit", namesOf(tt.Must(rec.InFlight())), []string{"younger"})
		tt.Equal(t, "committed", namesOf(untyped(t, dump(t, rec), "test.Job")), []string{"after"})
		tt.Equal(t, "events", rec.Stats().Events, 1)
		if options.Path != "" && tt.IsPlain() {
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) { jdk.Agrees(t, save(t, data)) })
		}
	})
}

func TestTheEndOfEachChunkListsWhatIsInFlight(t *testing.T) {
	options := flight.Options{Path: tempPath(t), ChunkSize: 64 << 10}
	rec := start(t, options)
	beginJob(t, "hung")
	commitNumbers(0, 50_000)
	tt.Check(t, rec.Stop())
	if listed := len(untyped(t, onDisk(options), "test.JobInFlight")); listed != int(rec.Stats().Chunks) || listed < 3 {
		t.Errorf("%d chunks list it %d times", rec.Stats().Chunks, listed)
	}
}

func TestHowAnEventLeavesTheList(t *testing.T) {
	for name, c := range map[string]struct {
		setting string
		end     func(*events.EventJob, *flight.Recording)
		// want counts the events that are in flight, committed and abandoned.
		want string
	}{
		"Commit":               {"", func(e *events.EventJob, _ *flight.Recording) { e.Commit(); e.Close() }, "0 1 0"},
		"a yes":                {"", func(e *events.EventJob, _ *flight.Recording) { e.ShouldCommit() }, "1 0 0"},
		"End":                  {"", func(e *events.EventJob, _ *flight.Recording) { e.End() }, "1 0 0"},
		"a no":                 {"Job#threshold=1h", func(e *events.EventJob, _ *flight.Recording) { e.ShouldCommit(); e.Close() }, "0 0 0"},
		"a refused Commit":     {"Job#throttle=0/s", func(e *events.EventJob, _ *flight.Recording) { e.Commit(); e.Close() }, "0 0 0"},
		"Keep after a no":      {"Job#threshold=1h", func(e *events.EventJob, _ *flight.Recording) { e.ShouldCommit(); e.Keep(); e.Commit(); e.Close() }, "0 1 0"},
		"Close":                {"Job#threshold=1h", func(e *events.EventJob, _ *flight.Recording) { e.Close(); e.Close() }, "0 0 1"},
		"Close after a yes":    {"", func(e *events.EventJob, _ *flight.Recording) { e.ShouldCommit(); e.Close() }, "0 0 1"},
		"a second Begin":       {"", func(e *events.EventJob, _ *flight.Recording) { e.Begin() }, "1 0 0"},
		"Close while disabled": {"", func(e *events.EventJob, r *flight.Recording) { disableJobs(r); e.Close() }, "0 0 0"},
		"Begin while disabled": {"", func(e *events.EventJob, r *flight.Recording) { disableJobs(r); e.Begin() }, "0 0 0"},
		"Commit when disabled": {"", func(e *events.EventJob, r *flight.Recording) { disableJobs(r); e.Commit() }, "0 0 0"},
		"a copy commits": {"", func(e *events.EventJob, _ *flight.Recording) {
			copied := *e
			copied.Commit()
			copied.Begin() // which gets the same slot
			e.Close()
			*e = copied
		}, "1 1 0"},
		"a hook panics": {"", func(e *events.EventJob, _ *flight.Recording) {
			defer func() { _ = recover() }()
			defer events.HookJob(func(events.EventJob) { panic("in the hook") })()
			defer e.Close()
			e.Commit()
		}, "0 1 0"},
	} {
		t.Run(name, func(t *testing.T) {
			rec := start(t, flight.Options{}, c.setting)
			c.end(beginJob(t, name), rec)
			data := dump(t, rec)
			tt.Equal(t, "counts", fmt.Sprint(len(untyped(t, data, "test.JobInFlight")), len(untyped(t, data, "test.Job")), len(untyped(t, data, "test.JobAbandoned"))), c.want)
		})
	}
}

func TestAPlainEventInFlightKeepsTheRulesOnItsShortcuts(t *testing.T) {
	const times = 5
	on := "Step#enabled=true"
	for name, c := range map[string]struct {
		setting string
		end     func(*events.EventStep, func(setting string))
		// want counts the events that are in flight, committed and abandoned.
		want [3]int
	}{
		"nothing":          {"", func(*events.EventStep, func(string)) {}, [3]int{times, 0, 0}},
		"Commit":           {"", func(e *events.EventStep, _ func(string)) { e.Commit() }, [3]int{0, times, 0}},
		"Commit and Close": {"", func(e *events.EventStep, _ func(string)) { e.Commit(); e.Close() }, [3]int{0, times, 0}},
		"a threshold":      {"Step#threshold=1h", func(e *events.EventStep, _ func(string)) { e.Commit(); e.Close() }, [3]int{}},
		"Keep":             {"Step#threshold=1h", func(e *events.EventStep, _ func(string)) { e.Keep(); e.Commit() }, [3]int{0, times, 0}},
		"Close":            {"", func(e *events.EventStep, _ func(string)) { e.Close() }, [3]int{0, 0, times}},
		"a second Begin":   {"", func(e *events.EventStep, _ func(string)) { e.Begin(); e.Commit() }, [3]int{0, times, 0}},
		"enabled anew":     {"", func(e *events.EventStep, set func(string)) { set("Step#enabled=false"); set(on); e.Commit() }, [3]int{}},
		"a new route":      {"", func(e *events.EventStep, set func(string)) { set("Step#threshold=1ns"); e.Commit() }, [3]int{0, times, 0}},
		"a copy commits": {"", func(e *events.EventStep, _ func(string)) {
			copied := *e
			copied.Commit()
			copied.Begin() // which gets the same slot
			e.Commit()
			*e = copied
		}, [3]int{times, 2 * times, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			rec := start(t, flight.Options{}, on, c.setting)
			for range times {
				commitNumbers(0, 1) // a shortcut needs the P to have a block
				e := new(events.EventStep)
				e.SetName(name)
				e.Begin()
				t.Cleanup(e.Close)
				c.end(e, func(setting string) { tt.Check(t, rec.Configure(tt.Must(flight.ParseSettings(setting)))) })
			}
			data := dump(t, rec)
			for i, kind := range []string{"test.StepInFlight", "test.Step", "test.StepAbandoned"} {
				tt.Equal(t, kind, strings.Join(namesOf(untyped(t, data, kind)), ""), strings.Repeat(name, c.want[i]))
			}
		})
	}
}

func disableJobs(rec *flight.Recording) {
	tt.Must(0, rec.Configure(tt.Must(flight.ParseSettings("Job#enabled=false"))))
}

func panickingJob() {
	defer func() { _ = recover() }()
	var e events.EventJob
	e.Begin()
	defer e.Close()
	e.SetName("set later")
	e.SetEmail("shown")
	panic("stop")
}

func TestAnAbandonedEventHasItsLastFieldsAndReachesNoHook(t *testing.T) {
	hooked := false
	defer events.HookJob(func(events.EventJob) { hooked = true })()
	rec := start(t, flight.Options{Sensitive: flight.Show})
	panickingJob()
	e := untyped(t, dump(t, rec), "test.JobAbandoned")[0]
	frames, _ := e.Field("stackTrace").Frames()
	tt.Contains(t, fmt.Sprint(e.Field("name").Text(), " ", e.Field("email").Text(), " ", hooked, frames), "set later shown false", "gopanic", "panickingJob")
}

func TestLongFieldsAreCutToFitASlot(t *testing.T) {
	rec, hashing := start(t, flight.Options{}), start(t, flight.Options{Sensitive: flight.Hash})
	beginJob(t, strings.Repeat("a", 390))
	long := beginJob(t, "a"+strings.Repeat("ü", 1<<20))
	long.SetEmail(strings.Repeat("e", 1000))
	long.Begin()
	var batch events.EventBatch
	batch.SetItems(slices.Repeat([]string{"0123456789"}, 1000))
	batch.SetTopic(strings.Repeat("t", 1<<20))
	batch.Begin()
	defer batch.Close()
	listed := tt.Must(rec.InFlight())
	tt.Equal(t, "names", namesOf(listed[:2]), []string{strings.Repeat("a", 390), "a" + strings.Repeat("ü", 159) + "…"})
	tt.Equal(t, "the items and the topic", fmt.Sprint(listed[2].Field("items").Len(), listed[2].Field("topic").Kind()), fmt.Sprint(32, jfr.Null))
	tt.Equal(t, "the caller", callerOf(listed[1]), ".TestLongFieldsAreCutToFitASlot")
	hash := tt.Must(hashing.InFlight())[1].Field("email").Text()
	long.Commit()
	tt.Equal(t, "the hash of a long secret", hash, untyped(t, dump(t, hashing), "test.Job")[0].Field("email").Text())
}

func TestOverflowIsCountedAndEvictsNothing(t *testing.T) {
	rec := start(t, flight.Options{})
	var last *events.EventJob
	const begun = flight.MaxInFlight + 200
	for i := range begun {
		last = beginJob(t, strconv.Itoa(i))
	}
	last.Close()
	data := dump(t, rec)
	listed := namesOf(untyped(t, data, "test.JobInFlight"))
	tt.Equal(t, "enough are listed, with the first, and the last is abandoned", fmt.Sprint(len(listed) >= flight.MaxInFlight, slices.Contains(listed, "0"), len(untyped(t, data, "test.JobAbandoned"))), "true true 1")
	unlisted := uint64(begun - len(listed))
	tt.Equal(t, "unlisted", []uint64{rec.Stats().Unlisted, sum(untyped(t, data, "eventgen.InFlightOverflow"), "count")}, []uint64{unlisted, unlisted})
}

func TestAListIsWholeWhileValuesComeAndGo(t *testing.T) {
	rec := start(t, flight.Options{})
	hung := beginJob(t, "hung")
	hung.SetTenant(events.InternTenant(events.Tenant{Name: "hung"}))
	hung.Begin()
	var workers sync.WaitGroup
	var busy atomic.Int32
	for worker := range 3 {
		busy.Add(1)
		workers.Go(func() {
			defer busy.Add(-1)
			for i := range tt.Scale(20_000, 1500) {
				var e events.EventJob
				e.SetName(fmt.Sprintf("%d %0300d", worker, i))
				e.SetTenant(events.InternTenant(events.Tenant{Name: e.GetName()}))
				e.Begin()
				e.Commit()
			}
		})
	}
	for last := false; !last; {
		last = busy.Load() == 0
		listed := tt.Must(rec.InFlight())
		for _, e := range listed {
			tt.Equal(t, "the tenant", e.Field("tenant").Field("name").Text(), e.Field("name").Text())
		}
		tt.Equal(t, "the oldest", callerOf(listed[0]), ".TestAListIsWholeWhileValuesComeAndGo")
	}
	workers.Wait()
}

func TestAnEventInFlightAllocatesNothing(t *testing.T) {
	tt.PlainOnly(t)
	start(t, flight.Options{})
	tenant, items := events.InternTenant(events.Tenant{Name: "acme"}), []string{strings.Repeat("x", 1000)}
	tt.Equal(t, "allocations", testing.AllocsPerRun(100, func() {
		var job events.EventJob
		var batch events.EventBatch
		job.SetTenant(tenant)
		batch.SetItems(items)
		job.Begin()
		defer job.Close()
		batch.Begin()
		defer batch.Close()
		job.Commit()
	}), 0)
}

func TestAHangMakesItsOwnDumpOnce(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		rec, dumps := start(t, options, "Job#threshold=1h"), make(chan string, 10)
		tt.Must(rec.AddTrigger(flight.Trigger{
			Event: "Job", Over: 20 * time.Millisecond, Dir: t.TempDir(), MinInterval: time.Millisecond, Goroutines: true,
			Done: func(path string, err error) { dumps <- tt.Must(path, err) },
		}))
		var other events.EventBatch
		other.Begin()
		defer other.Close()
		first := beginJob(t, "first")
		data := []byte(tt.Read(t, <-dumps))
		if listed := untyped(t, data, "test.JobInFlight"); len(listed) != 1 || listed[0].Duration() < 20*time.Millisecond {
			t.Errorf("the dump lists %q", namesOf(listed))
		}
		tt.Contains(t, untyped(t, data, "eventgen.Goroutines")[0].Field("traceback").Text(), "TestAHangMakesItsOwnDumpOnce")
		time.Sleep(30 * time.Millisecond)
		first.Commit()
		beginJob(t, "second")
		data = []byte(tt.Read(t, <-dumps))
		tt.Contains(t, fmt.Sprint(namesOf(untyped(t, data, "test.Job")), namesOf(untyped(t, data, "test.JobInFlight"))), "[first] [", "second]")
		tt.Check(t, rec.Stop())
		tt.Equal(t, "further dumps", len(dumps), 0)
	})
}

func TestGoroutinesShareAStackAndShowNoLabels(t *testing.T) {
	omitting, showing, end := start(t, flight.Options{}), start(t, flight.Options{Sensitive: flight.Show}), make(chan struct{})
	defer close(end)
	pprof.SetGoroutineLabels(pprof.WithLabels(t.Context(), pprof.Labels("user", "a]:\nsecret")))
	defer pprof.SetGoroutineLabels(t.Context())
	for range 50 {
		go func() { <-end }()
	}
	var stacks string
	tt.Eventually(t, "all wait", func() bool {
		stacks = tt.Must(omitting.RecordGoroutines())
		return strings.Count(stacks, "created by "+tt.Module+"/runtime/flight_test.TestGoroutinesShare") == 1
	})
	tt.Equal(t, "labels or arguments are shown", strings.Contains(stacks, "secret") || strings.Contains(stacks, "(0x"), false)
	tt.Contains(t, tt.Must(showing.RecordGoroutines()), "secret", "(0x")
}

// beginAtDepth has a new stack, for which the recorder makes calls that need more room than the goroutine has.
func beginAtDepth(depth int, name string) {
	if depth > 0 {
		beginAtDepth(depth-1, name)
		return
	}
	var e events.EventJob
	e.SetName(name)
	e.SetTenant(events.InternTenant(events.Tenant{Name: name}))
	e.Begin()
	e.Commit()
}

func TestAStackThatMovesDuringBeginDoesNoHarm(t *testing.T) {
	rec, showing := start(t, flight.Options{}), start(t, flight.Options{Sensitive: flight.Show})
	var all sync.WaitGroup
	jobs := tt.Scale(3000, 100)
	for i := range jobs {
		all.Go(func() { beginAtDepth(i%300, strconv.Itoa(i)) })
	}
	all.Wait()
	tt.Equal(t, "events", []uint64{rec.Stats().Events, showing.Stats().Events, uint64(len(tt.Must(rec.InFlight())))}, []uint64{uint64(jobs), uint64(jobs), 0})
}
