package event_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unique"
	"unsafe"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flighttest"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func names(rec *flighttest.Recording) string {
	var list []string
	for _, e := range flighttest.Events[events.EventWork](rec) {
		list = append(list, e.GetName())
	}
	return strings.Join(list, " ")
}

func TestThresholdKeepAndReuse(t *testing.T) {
	rec := flighttest.Record(t, "Work#threshold=1h")
	start := time.Now()
	var e events.EventWork
	lasting := func(name string, d time.Duration) {
		start = start.Add(time.Second)
		e.SetName(name)
		e.SetStartTime(start)
		e.SetEndTime(start.Add(d))
	}
	lasting("short", time.Hour-1)
	if e.ShouldCommit() {
		t.Error("an event below the threshold should commit")
	}
	lasting("long", time.Hour) // the no does not stick
	e.Commit()
	lasting("kept", 1)
	e.Keep()
	e.Commit()
	lasting("unkept", 1) // Keep was for one event
	e.Commit()
	lasting("negative", -time.Second)
	e.Keep()
	e.Commit()
	e.SetName("unbegun")
	e.Commit()
	e.SetName("quick")
	e.Begin()
	e.Commit()

	tt.Equal(t, "events", names(rec), "unbegun long kept negative")
	var durations []time.Duration
	for _, e := range flighttest.Events[events.EventWork](rec) {
		durations = append(durations, e.Duration())
	}
	tt.Equal(t, "durations", durations, []time.Duration{0, time.Hour, 1, 0})
}

func TestShouldCommitEndsTheInterval(t *testing.T) {
	rec := flighttest.Record(t)
	var e events.EventWork
	before := time.Now()
	e.Begin()
	time.Sleep(5 * time.Millisecond)
	e.ShouldCommit()
	limit := time.Since(before)
	time.Sleep(20 * time.Millisecond)
	e.Commit()
	got := flighttest.Events[events.EventWork](rec)[0]
	if d := got.Duration(); d < 4900*time.Microsecond || d > limit+time.Millisecond || got.StartTime().Sub(before).Abs() > limit {
		t.Errorf("the event lasts %v from %v; want at most %v from %v", d, got.StartTime(), limit, before)
	}
	tt.Equal(t, "goroutine", got.Goroutine(), sys.Goroutine())
}

func TestAnEventBegunWhileDisabledIsDropped(t *testing.T) {
	var e events.EventWork
	if e.Begin(); e.Enabled() || e.ShouldCommit() {
		t.Fatal("an event is enabled with no recording")
	}
	rec := flighttest.Record(t)
	e.SetName("early")
	e.Commit()
	e.SetName("late")
	e.Begin()
	e.Commit()
	tt.Equal(t, "events", names(rec), "late")
}

func TestDurationsAreTruncatedAndClamped(t *testing.T) {
	rec := flighttest.Record(t)
	var e events.EventUnits
	e.SetNanos(-1)
	e.SetMicros(-1999)
	e.SetMillis(math.MaxInt64)
	e.SetSeconds(2999 * time.Millisecond)
	e.Commit()
	got := flighttest.Events[events.EventUnits](rec)[0]
	tt.Equal(t, "durations", []time.Duration{got.GetNanos(), got.GetMicros(), got.GetMillis(), got.GetSeconds()},
		[]time.Duration{0, -time.Microsecond, math.MaxInt32 * time.Millisecond, 2 * time.Second})
	if !got.GetAt().IsZero() || !got.GetEpoch().IsZero() {
		t.Errorf("the zero time reads as %v and %v", got.GetAt(), got.GetEpoch())
	}
}

func TestOptionalFieldsTellZeroFromAbsent(t *testing.T) {
	rec := flighttest.Record(t)
	var e events.EventMaybe
	e.SetU8(0)
	e.SetI32(math.MinInt32)
	e.SetF64(math.NaN())
	e.SetText("")
	e.SetWait(0)
	e.SetF32(1)
	e.ClearF32()
	e.Commit()
	got := flighttest.Events[events.EventMaybe](rec)[0]
	tt.Equal(t, "set", []bool{got.HasU8(), got.HasI32(), got.HasF64(), got.HasText(), got.HasWait()}, []bool{true, true, true, true, true})
	tt.Equal(t, "unset", []bool{got.HasU64(), got.HasF32(), got.HasColor(), got.HasTenant()}, make([]bool, 4))
	tt.Equal(t, "i32", got.GetI32(), math.MinInt32)
}

type countingError struct{ calls *int }

func (e countingError) Error() string { *e.calls++; return "counted" }

func TestAnErrorIsAskedForItsTextOnlyWhenWritten(t *testing.T) {
	calls := 0
	var e events.EventTexts
	e.SetErr(countingError{&calls})
	e.Commit()
	tt.Equal(t, "calls while disabled", calls, 0)
	rec := flighttest.Record(t)
	e.Commit()
	e.SetErr((*fs.PathError)(nil))
	e.Commit()
	got := flighttest.Events[events.EventTexts](rec)
	tt.Equal(t, "texts", []string{got[0].GetErr().Error(), got[1].GetErr().Error()}, []string{"counted", "<nil>"})
}

func TestInterning(t *testing.T) {
	tags := []string{"a", "b"}
	ref := events.InternNode(events.Node{Tags: tags})
	tags[0] = "changed"
	tt.Equal(t, "the copy", ref.OrZero().Tags, []string{"a", "b"})
	if events.InternNode(events.Node{Tags: []string{"a", "b"}}) != ref || events.InternNode(events.Node{Tags: tags}) == ref {
		t.Error("references do not follow their values")
	}
	if _, ok := (event.Ref[events.Node]{}).Value(); ok {
		t.Error("null has a value")
	}
}

func TestEqualValuesStayEqualWhenTheCacheHasForgottenThem(t *testing.T) {
	intern := func() event.Ref[events.Node] {
		return events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: "acme"})})
	}
	first := intern()
	for i := range 50_000 {
		if events.InternTenant(events.Tenant{Name: "acme", Tier: int32(i + 1)}) == first.OrZero().Owner {
			t.Fatalf("tier %d is taken for tier 0", i+1)
		}
	}
	runtime.GC()
	if again := intern(); again != first || !map[event.Ref[events.Node]]bool{first: true}[again] || first.OrZero().Owner.OrZero().Name != "acme" {
		t.Error("the references differ, or have lost their value")
	}
}

func TestAReferenceSurvivesPackageUnique(t *testing.T) {
	rec := flighttest.Record(t)
	var e events.EventRefs
	e.SetTenant(unique.Make(events.InternTenant(events.Tenant{Name: "acme"})).Value())
	runtime.GC()
	e.Commit()
	tt.Equal(t, "the tenant", flighttest.Events[events.EventRefs](rec)[0].GetTenant().OrZero().Name, "acme")
}

func TestValuesThatAreRecordedDifferentlyAreNotShared(t *testing.T) {
	if events.InternPoint(events.Point{Y: 0}) == events.InternPoint(events.Point{Y: math.Copysign(0, -1)}) {
		t.Error("the two zeros have one reference")
	}
	owner := events.InternTenant(events.Tenant{Name: "a"})
	if events.InternNode(events.Node{Owner: owner}) == events.InternNode(events.Node{Owner: events.KeyedTenant(0)}) {
		t.Error("values with other references have one reference")
	}
}

func TestALongSymbolIsReadAnewWhenItsMemoryIsReused(t *testing.T) {
	rec, memory := flighttest.Record(t), bytes.Repeat([]byte("a"), 1000)
	var e events.EventTexts
	e.SetSymbol(unsafe.String(&memory[0], len(memory)))
	for _, middle := range "aabb" {
		memory[500] = byte(middle)
		e.Commit()
	}
	var got string
	for _, e := range flighttest.Events[events.EventTexts](rec) {
		got += e.GetSymbol()[500:501]
	}
	tt.Equal(t, "symbols", got, "aabb")
}

func TestAnInternedValueCopiesItsSymbols(t *testing.T) {
	for _, size := range []int{10, 1000, 100_000} {
		rec, memory := flighttest.Record(t), bytes.Repeat([]byte("c"), size)
		method := event.InternMethod(event.Method{Name: unsafe.String(&memory[0], size)})
		memory[0] = 'd'
		var e events.EventRefs
		e.SetCaller(event.InternStackTrace(event.StackTrace{Frames: []event.StackFrame{{Method: method}}}))
		e.Commit()
		frames := flighttest.Events[events.EventRefs](rec)[0].GetCaller().OrZero().Frames
		tt.Equal(t, "the start of the name", frames[0].Method.OrZero().Name[:2], "cc")
	}
}

func TestInternedValuesAreFreed(t *testing.T) {
	heap := func() uint64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := heap()
	var kept []event.Ref[events.Tenant]
	defer runtime.KeepAlive(&kept)
	for i := range 20_000 {
		large := strings.Repeat("x", 2000)
		if events.InternTenant(events.Tenant{Name: large, Tier: int32(i)}); i%4 == 0 {
			kept = append(kept, events.InternTenant(events.Tenant{Name: large[:4], Tier: int32(i)}))
		}
	}
	if after := heap(); after > before+8<<20 {
		t.Errorf("80 MB of values that nothing refers to hold %d bytes", after-before)
	}
}

type traceKey struct{}

func TestSetContextUsesTheExtractor(t *testing.T) {
	rec := flighttest.Record(t)
	id := [16]byte{0: 0xab, 15: 1}
	ctx := context.WithValue(t.Context(), traceKey{}, &id)
	var e events.EventTraced
	e.SetContext(ctx)
	e.Commit()
	event.SetTraceExtractor(func(ctx context.Context) ([16]byte, [8]byte) { return *ctx.Value(traceKey{}).(*[16]byte), [8]byte{7} })
	defer event.SetTraceExtractor(nil)
	e.SetContext(ctx)
	e.Commit()
	got := flighttest.Events[events.EventTraced](rec)
	tt.Equal(t, "trace ids", [][16]byte{got[0].GetTraceID(), got[1].GetTraceID()}, [][16]byte{{}, id})
	tt.Equal(t, "span id", got[1].GetSpanID(), [8]byte{7})
}

func TestCommitsDoNotAllocate(t *testing.T) {
	if sys.Race {
		t.Skip("under the race detector, commits share no pools")
	}
	flighttest.Record(t)
	event.SetTraceExtractor(func(context.Context) ([16]byte, [8]byte) { return [16]byte{1}, [8]byte{2} })
	defer event.SetTraceExtractor(nil)
	tenant, longs, points := events.InternTenant(events.Tenant{Name: "acme"}), []uint64{1, 2}, []events.Point{{X: 1}}
	failure, ctx, large := errors.New("failed"), t.Context(), strings.Repeat("x", 1000)
	users := []event.Ref[events.User]{events.InternUser(events.User{Email: "a"})}
	commits := map[string]func(){
		"instant":          func() { var e events.EventNumbered; e.SetN(1); e.Commit() },
		"stack":            func() { var e events.EventWork; e.Begin(); e.SetName(large); e.Commit() },
		"texts":            func() { var e events.EventTexts; e.SetSymbol("s"); e.SetErr(failure); e.Commit() },
		"refs":             func() { var e events.EventRefs; e.SetTenant(tenant); e.SetPoint(points[0]); e.Commit() },
		"arrays":           func() { var e events.EventArrays; e.SetLongs(longs); e.SetPoints(points); e.Commit() },
		"secrets":          func() { var e events.EventLogin; e.SetEmail("a"); e.SetUser(users[0]); e.Commit() },
		"array of secrets": func() { var e events.EventMeeting; e.SetGuests(users); e.Commit() },
		"context":          func() { var e events.EventTraced; e.SetContext(ctx); e.Commit() },
		"intern":           func() { events.InternTenant(events.Tenant{Name: "acme"}) },
	}
	const maxTries = 20
	tries := map[string]int{}
	check := func(when string) {
		for name, commit := range commits {
			// The count is the whole process's, and a stack allocates when it is first seen, so
			// one quiet try is enough. AllocsPerRun rounds down, so each is one long run.
			var counts []float64
			for len(counts) < maxTries && !slices.Contains(counts, 0) {
				counts = append(counts, testing.AllocsPerRun(1, func() {
					for range 10_000 {
						commit()
					}
				}))
			}
			if tries[name] = len(counts); slices.Min(counts) > 0 {
				t.Errorf("%s: runs of 10,000 commits %s allocate %v times", name, when, counts)
			}
		}
	}
	check("to a recording")
	hooked := 0
	defer events.HookWork(func(e events.EventWork) { hooked += len(e.GetName()) })()
	defer events.HookArrays(func(e events.EventArrays) { hooked += len(e.GetLongs()) })()
	check("with hooks")
	tt.Equal(t, "what the hooks saw", hooked, 20_000*(tries["stack"]*len(large)+tries["arrays"]*len(longs)))
	runtime.KeepAlive(tenant)
}

func TestAnEnumsOwnUnknownIsNotAnUnsetOrUndeclaredNumber(t *testing.T) {
	rec := flighttest.Record(t)
	for _, answer := range []events.Answer{events.AnswerUnknown, 0, 99} {
		var e events.EventCall
		e.SetAnswer(answer)
		e.Commit()
	}
	var got []string
	for _, e := range flighttest.Events[events.EventCall](rec) {
		got = append(got, strconv.Itoa(int(e.GetAnswer()))+" "+e.GetAnswer().String())
	}
	tt.Equal(t, "answers", got, []string{"1 unknown", "0 (unknown)", "0 (unknown)"})
}
