package flight

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/trace"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/tracing"
)

// TraceOptions say what a recording keeps of Go's execution trace.
type TraceOptions struct {
	// Over is the duration, by default 100 ms, beyond which an event keeps the trace around it. The event must have a goroutine.
	Over time.Duration
	// Events is a name or a glob, as in a Setting, for the types that count. By default all do.
	Events string
	// MaxSize bounds the trace that is kept, apart from the recording's own size. The default is 64 MiB.
	MaxSize int64
	// CPU also samples the processor. That takes the process's one CPU profiler, so /debug/pprof/profile fails meanwhile.
	CPU bool
	// Recorder is for an application that runs the process's one flight recorder itself. It keeps that
	// running until the trace is stopped, and should give it a MinAge of 5 seconds or more.
	Recorder *trace.FlightRecorder
}

func (o *TraceOptions) check() error {
	switch {
	case o == nil:
	case o.Over < 0:
		return fmt.Errorf("the trace's Over is %v; it must not be negative", o.Over)
	case o.MaxSize != 0 && o.MaxSize < minSize:
		return fmt.Errorf("the trace's MaxSize is %d bytes; the least is 64 KiB", o.MaxSize)
	}
	return nil
}

func (o *TraceOptions) clone() *TraceOptions {
	if o == nil {
		return nil
	}
	return new(*o)
}

// ErrTraced is the error of Trace for a recording that is being traced.
var ErrTraced = errors.New("the recording is being traced already")

// Trace keeps Go's execution trace around slow events, and up to each dump and Stop, for eventgen explain. It goes on
// until stop is called or the recording stops, and what it has kept stays. goruntime.Trace also adds the runtime's events.
func (r *Recording) Trace(options TraceOptions) (stop func(), err error) {
	if !r.isRunning() {
		return nil, ErrNotRunning
	}
	t, err := openTracer(options)
	if err != nil {
		return nil, err
	}
	return r.follow(t)
}

// A tracer is what one call of Trace has taken from the process.
type tracer struct {
	TraceOptions
	window *tracing.Window
	// slow gets copies of the slow events. It has a listener, and so takes the place of a recording.
	slow     *buffer.Buffer
	listener registry.Listener
	// found tells of a slow event, and quit is closed at the end.
	found, quit chan struct{}
	// undo is in the order of taking.
	undo []func()
}

// openTracer gives up on a tracer that hangs, as it does while a client of /debug/pprof/trace has stopped reading.
func openTracer(options TraceOptions) (*tracer, error) {
	t := &tracer{TraceOptions: options, found: make(chan struct{}, 1), quit: make(chan struct{})}
	t.Over, t.MaxSize, t.Events = cmp.Or(t.Over, 100*time.Millisecond), cmp.Or(t.MaxSize, 64<<20), cmp.Or(t.Events, "*")
	opened, gone := make(chan error), make(chan struct{})
	defer close(gone)
	go func() {
		err := t.open()
		if err != nil {
			t.close()
		}
		select {
		case opened <- err:
		case <-gone:
			t.close()
		}
	}()
	watch := new(stall.Pulse).Enter().Watch(tracePatience)
	defer watch.Stop()
	if err, ok := watch.Await(opened); !ok || err != nil {
		return nil, fmt.Errorf("tracing: %w", cmp.Or(err, errTraceHangs))
	}
	return t, nil
}

func (t *tracer) open() (err error) {
	if err := t.check(); err != nil {
		return err
	}
	if _, err := settings.Match(t.Events, registry.All().Events); err != nil && t.Events != "*" {
		return err
	}
	if _, err := running.reserve(); err != nil {
		return err
	}
	t.undo = append(t.undo, func() { running.remove(nil) })
	if t.slow, err = buffer.New(buffer.Config{Policy: buffer.Overwrite, Size: int(min(max(t.MaxSize/16, minSize), 1<<20))}); err != nil {
		return err
	}
	t.undo = append(t.undo, func() {
		t.slow.Close()
		t.slow.Release(t.slow.Drain(true)...)
	})
	if t.window, err = tracing.Open(t.Recorder, min(max(t.MaxSize/2, 16<<20), 256<<20)); err != nil {
		return err
	}
	t.undo = append(t.undo, t.window.Close)
	if t.CPU {
		stop, err := tracing.Sample()
		if err != nil {
			return err
		}
		t.undo = append(t.undo, stop)
	}
	return nil
}

func (t *tracer) close() {
	for _, undo := range t.undo {
		undo()
	}
	t.undo = nil
}

// follow takes over a tracer, also if it fails.
func (r *Recording) follow(t *tracer) (stop func(), err error) {
	r.keeper.CompareAndSwap(nil, r.newKeeper())
	k := r.keeper.Load()
	if err := k.begin(t); err != nil {
		t.close()
		return nil, err
	}
	return sync.OnceFunc(func() { k.do(func() error { return k.end(t) }) }), nil
}

// IsTraced reports whether the recording is taking the execution trace.
func (r *Recording) IsTraced() bool {
	return r.exists() && r.keeper.Load() != nil && r.keeper.Load().tracer.Load() != nil
}

// StopTrace ends that, whoever has started it.
func (r *Recording) StopTrace() {
	if r.IsTraced() {
		k := r.keeper.Load()
		k.do(func() error { return k.end(k.tracer.Load()) })
	}
}
