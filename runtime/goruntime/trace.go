package goruntime

import (
	"runtime/pprof"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/internal/tracing"
)

func init() {
	tracing.Profiler.Start, tracing.Profiler.Stop = pprof.StartCPUProfile, pprof.StopCPUProfile
}

// TraceOptions say what is kept of the trace. The zero value keeps 64 MiB, around events that last over 100 ms.
type TraceOptions = flight.TraceOptions

// Trace keeps Go's execution trace in a recording: around slow events, and up to each dump and Stop. From that,
// eventgen explain tells where their time went. It also calls [Register], for the limits that explain names.
//
// It goes on until stop is called. What it has kept by then stays.
func Trace(rec *flight.Recording, options TraceOptions) (stop func(), err error) {
	remove := Register()
	stopTrace, err := rec.Trace(options)
	if err != nil {
		remove()
		return nil, err
	}
	return func() {
		stopTrace()
		remove()
	}, nil
}
