package event_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flighttest"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func TestHooksOpenTheGateAndRunInOrder(t *testing.T) {
	var seen []string
	var last events.EventWork
	removeFirst := events.HookWork(func(e events.EventWork) { seen = append(seen, "first "+e.GetName()); e.SetName("changed") })
	removeSecond := events.HookWork(func(e events.EventWork) { seen, last = append(seen, "second "+e.GetName()), e })
	before := time.Now()
	var e events.EventWork
	e.Begin()
	time.Sleep(2 * time.Millisecond)
	e.SetName("a")
	e.Commit()
	if last.Duration() < 2*time.Millisecond || last.StartTime().Sub(before).Abs() > time.Since(before) || last.Goroutine() != sys.Goroutine() {
		t.Errorf("the hook saw %v from %v on goroutine %d", last.Duration(), last.StartTime(), last.Goroutine())
	}
	removeFirst()
	removeFirst()
	e.SetName("b")
	e.Commit()
	removeSecond()
	e.Commit()
	tt.Equal(t, "calls", seen, []string{"first a", "second a", "second b"})
	tt.Equal(t, "enabled after removal", e.Enabled(), false)
}

func TestAHookSeesWhatARecordingRefuses(t *testing.T) {
	rec := flighttest.Record(t, "Work#threshold=1h")
	calls := 0
	defer events.HookWork(func(events.EventWork) { calls++ })()
	var e events.EventWork
	e.Begin()
	tt.Equal(t, "ShouldCommit", e.ShouldCommit(), true)
	e.Commit()
	e.SetName("kept")
	e.Keep()
	e.Commit()
	tt.Equal(t, "calls", calls, 2)
	tt.Equal(t, "recorded", names(rec), "kept")
}

func deepen(n int) int {
	var frame [256]byte
	if n == 0 {
		return 0
	}
	return deepen(n-1) + int(frame[n%256])
}

func TestAHookMayMoveTheStackAndKeepItsCopy(t *testing.T) {
	var kept []events.EventArrays
	defer events.HookArrays(func(events.EventArrays) { deepen(5000) })()
	defer events.HookArrays(func(e events.EventArrays) { kept = append(kept, e) })()
	for i := range uint64(3) {
		var wg sync.WaitGroup
		wg.Go(func() {
			local := [2]uint64{i, i}
			var e events.EventArrays
			e.SetLongs(local[:])
			e.Commit()
		})
		wg.Wait()
	}
	for i, e := range kept {
		tt.Equal(t, "longs", e.GetLongs(), []uint64{uint64(i), uint64(i)})
	}
}

func TestHooksComeAndGoUnderLoad(t *testing.T) {
	const goroutines, each = 4, 5000
	var calls atomic.Int64
	defer events.HookNumbered(func(events.EventNumbered) { calls.Add(1) })()
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range each {
				remove := events.HookNumbered(func(events.EventNumbered) {})
				new(events.EventNumbered).Commit()
				remove()
			}
		})
	}
	wg.Wait()
	tt.Equal(t, "calls of the lasting hook", calls.Load(), goroutines*each)
}
