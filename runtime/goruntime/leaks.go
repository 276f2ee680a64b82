package goruntime

import (
	"runtime/pprof"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/traceback"
)

// A leakFinder repeats its last findings while a new search would take over a twentieth of the
// time, as when a flood ends one chunk after another. The recorder makes its calls one at a time.
type leakFinder struct {
	found []traceback.Group
	next  time.Time
}

func (f *leakFinder) emit() {
	const withIDs, maxIDs = 2, 1000
	if began := time.Now(); began.After(f.next) {
		var stacks strings.Builder
		_ = pprof.Lookup("goroutineleak").WriteTo(&stacks, withIDs) // a Builder takes all
		f.found, f.next = traceback.Leaked(stacks.String()), began.Add(20*time.Since(began))
	}
	for _, leak := range f.found {
		var e EventGoroutineLeak
		e.SetCount(uint64(len(leak.IDs)))
		e.SetGoroutines(strings.Join(leak.IDs[:min(len(leak.IDs), maxIDs)], ","))
		e.SetTraceback(leak.Stack)
		e.Commit()
	}
}
