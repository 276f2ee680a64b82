// Package tracing takes generations from Go's execution tracer, and decides which of them a recording keeps.
//
// The tracer writes a generation about once a second, and each is complete in itself. This package reads only
// their frames and clocks. What happened in them is for the commands to find out.
package tracing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/trace"
	"slices"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Window is the last seconds of the trace.
type Window struct {
	recorder *trace.FlightRecorder
	// users counts those of the window that this package has started.
	users int
}

// mu guards own, and the calls of all recorders, which allow one at a time. Only goroutines that others can give up on wait for it.
var (
	mu  sync.Mutex
	own *Window
)

// Open returns the window of the application's recorder or, for nil, one that all recordings share. The first of those gives its size.
func Open(theirs *trace.FlightRecorder, size int64) (*Window, error) {
	if theirs != nil {
		if !theirs.Enabled() {
			return nil, errors.New("start the Recorder first")
		}
		return &Window{recorder: theirs}, nil
	}
	mu.Lock()
	defer mu.Unlock()
	if own == nil {
		recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: 10 * time.Second, MaxBytes: uint64(size)})
		if err := recorder.Start(); err != nil {
			return nil, fmt.Errorf("%w: a process has only one, so give the application's as the Recorder", err)
		}
		own = &Window{recorder: recorder}
	}
	own.users++
	return own, nil
}

// Close stops a recorder that Open has started, once nobody uses it.
func (w *Window) Close() {
	mu.Lock()
	defer mu.Unlock()
	if w.users--; w.users == 0 {
		w.recorder.Stop()
		own = nil
	}
}

// An Item is a generation, or copies of slow events.
type Item struct {
	jfr.TraceItem
	Data []byte
}

// Snapshot ends the current generation, and returns those in the window that are wanted, oldest first.
func (w *Window) Snapshot(wanted func(jfr.TraceItem) bool) ([]Item, error) {
	const tries, pause = 20, 25 * time.Millisecond // the application may be taking one of its own
	mu.Lock()
	defer mu.Unlock()
	for try := 1; ; try++ {
		s, asked := splitter{wanted: wanted}, time.Now()
		_, err := w.recorder.WriteTo(&s)
		if err == nil {
			s.finish(asked.UnixNano())
			return s.generations, nil
		}
		if try == tries || s.header != nil || !w.recorder.Enabled() {
			return nil, fmt.Errorf("taking the execution trace: %w", err)
		}
		time.Sleep(pause)
	}
}

// These open a batch, or the contents of one. They are the same since Go 1.26.
const (
	eventBatch      = 1
	frequency       = 8
	syncSection     = 50
	clockSnapshot   = 51
	endOfGeneration = 52
)

// A splitter cuts a snapshot into generations. The recorder writes the header, and then each batch by itself.
type splitter struct {
	wanted      func(jfr.TraceItem) bool
	header      []byte
	generations []Item
	// ended is the generation before open. The start of that is its end.
	open, ended draft
}

// A draft reuses its memory, since most generations are not wanted.
type draft struct {
	jfr.TraceItem
	data []byte
}

func (s *splitter) Write(batch []byte) (int, error) {
	switch {
	case s.header == nil:
		s.header = slices.Clone(batch)
	case len(batch) == 1 && batch[0] == endOfGeneration:
		if s.open.Start == 0 {
			return 0, errors.New("this version of eventgen does not know the format of Go's trace")
		}
		s.finish(s.open.Start)
		s.open.data = append(s.open.data, batch...)
		s.ended, s.open = s.open, draft{data: s.ended.data[:0]}
	default:
		if number, start, ok := readClock(batch); ok {
			s.open.Number, s.open.Start = number, start
		}
		s.open.data = append(s.open.data, batch...)
	}
	return len(batch), nil
}

func (s *splitter) finish(end int64) {
	item := s.ended.TraceItem
	item.Kind, item.End, item.Size = jfr.Generation, max(end, item.Start), int64(len(s.header)+len(s.ended.data))
	if item.Start != 0 && s.wanted(item) {
		s.generations = append(s.generations, Item{item, slices.Concat(s.header, s.ended.data)})
	}
}

// readClock returns false unless the batch is the one that gives a generation's start.
func readClock(batch []byte) (generation uint64, unixNanos int64, ok bool) {
	next := func() uint64 { // the bytes that name a part are numbers too
		n, size := binary.Uvarint(batch)
		batch = batch[max(0, size):]
		return n
	}
	if next() != eventBatch {
		return 0, 0, false
	}
	generation, _, _, _ = next(), next(), next(), next() // the thread, a time and the size
	if next() != syncSection || next() != frequency {
		return 0, 0, false
	}
	if next(); next() != clockSnapshot {
		return 0, 0, false
	}
	_, _, seconds, nanos := next(), next(), next(), next() // after the times by two other clocks
	return generation, int64(seconds*1e9 + nanos), true
}
