package flighttest_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

func TestEverythingIsRecordedAndPeriodicEventsOnDemand(t *testing.T) {
	defer events.RegisterEdgePeriodic(new(events.EventEdge).Commit)()
	rec := flighttest.Record(t)
	var work events.EventWork
	work.Begin()
	work.Commit()
	new(events.EventQuiet).Commit()
	for range 500 {
		new(events.EventSampled).Commit()
	}
	tt.Equal(t, "under its threshold", len(flighttest.Events[events.EventWork](rec)), 1)
	tt.Equal(t, "disabled by default", len(flighttest.Events[events.EventQuiet](rec)), 1)
	tt.Equal(t, "over its throttle", len(flighttest.Events[events.EventSampled](rec)), 500)
	tt.Equal(t, "before Fire", len(flighttest.Events[events.EventEdge](rec)), 0)
	rec.Fire("Edge")
	tt.Equal(t, "after Fire", len(flighttest.Events[events.EventEdge](rec)), 1)
}

// A spy is a test whose failure is noted instead.
type spy struct {
	testing.TB
	failure string
}

func (s *spy) Fatal(args ...any) {
	s.failure = fmt.Sprint(args...)
	runtime.Goexit()
}

func failureOf(t *testing.T, test func(testing.TB)) string {
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { test(s) })
	wg.Wait()
	return s.failure
}

func TestAParallelTestIsRefused(t *testing.T) {
	t.Parallel()
	t.Run("child", func(t *testing.T) {
		tt.Contains(t, failureOf(t, func(t testing.TB) { flighttest.Record(t) }), "remove t.Parallel")
	})
}

func TestSlipsFailTheTest(t *testing.T) {
	tt.Contains(t, failureOf(t, func(t testing.TB) { flighttest.Record(t, "Wrok#enabled=false") }), "the nearest is test.Work")
	tt.Contains(t, failureOf(t, func(t testing.TB) { flighttest.Record(t).Fire("Work") }), "periodic")
}
