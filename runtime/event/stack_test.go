package event_test

import (
	"runtime"
	"sync"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

// A witness commits events, and notes what runtime.Callers says on the same line.
type witness struct{ stacks [][]event.Frame }

//go:noinline
func (w *witness) note() *events.EventWork {
	callers := make([]uintptr, 200)
	var stack []event.Frame
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more && len(stack) < 64; {
		var f runtime.Frame
		f, more = frames.Next()
		stack = append(stack, event.Frame{Function: f.Function, File: f.File, Line: f.Line})
	}
	w.stacks = append(w.stacks, stack)
	return new(events.EventWork)
}

func (w *witness) commit()           { w.note().Commit() }
func inlined(w *witness)             { w.commit() }
func inlinedTwice(w *witness)        { inlined(w) }
func generic[T any](w *witness, _ T) { inlinedTwice(w) }

func throughInterface[C interface{ Commit() }](note func() C) { note().Commit() }

type (
	inner    struct{ w *witness }
	embedder struct{ inner }
)

func (i inner) run() { i.w.commit() }

//go:noinline
func recurse(w *witness, depth int) {
	if depth == 0 {
		w.commit()
	} else {
		recurse(w, depth-1)
	}
}

var nowhere *int

func afterFault(w *witness) {
	defer func() {
		w.commit()
		_ = recover()
	}()
	*nowhere = 1
}

func TestStacksEqualRuntimeCallers(t *testing.T) {
	rec := flighttest.Record(t)
	w := &witness{}
	for range 3 { // the first time fills the cache
		w.commit()
		inlinedTwice(w)
		generic(w, 1)
		generic(w, "text")
		throughInterface(w.note)
		var wrapped interface{ run() } = &embedder{inner{w}}
		wrapped.run()
		bound := wrapped.run
		bound()
		func() { defer w.commit() }()
		afterFault(w)
		for range func(yield func() bool) { yield() } {
			w.commit()
		}
		for _, depth := range []int{1, 2, 59, 60, 61, 62, 300} {
			recurse(w, depth)
		}
		var wg sync.WaitGroup
		wg.Go(w.commit)
		wg.Wait()
	}
	got := flighttest.Events[events.EventWork](rec)
	tt.Equal(t, "events", len(got), len(w.stacks))
	for i, e := range got {
		tt.Equal(t, "stack", e.Stack(), w.stacks[i])
	}
}

func TestCurrentStackAndThread(t *testing.T) {
	rec := flighttest.Record(t)
	var e events.EventRefs
	e.SetWorker(event.CurrentThread())
	func() { e.SetCaller(event.CurrentStack(1)) }()
	e.Commit()
	got := flighttest.Events[events.EventRefs](rec)[0]
	tt.Equal(t, "thread", got.GetWorker(), event.CurrentThread())
	tt.Equal(t, "first frame", got.GetCaller().OrZero().Frames[0].Method.OrZero().Name, "TestCurrentStackAndThread")
}
