package flight

import (
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/eventgen/eventgen/internal/ahead"
	"github.com/eventgen/eventgen/internal/radix"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Read returns the events of one generated type in a recording, in order of start
// time within each chunk:
//
//	for e, err := range flight.Read[events.EventRequest](file) {
//
// Events and fields match by name, so a recording made before a field was added or
// removed still reads. After an error, the caller may go on to what follows.
// From a regular file, the next chunk is read while the loop's body runs.
func Read[E any, P event.Loadable[E]](r io.Reader) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		var decoder event.Decoder
		var loaded, none E
		batches := inTimeOrder(r, P(&loaded).Type().Name())
		if ahead.Suits(r) {
			batches = ahead.Joined(batches)
		}
		for events, err := range batches {
			for _, e := range events {
				failed := decoder.Decode(e.Event, P(&loaded))
				if failed != nil {
					loaded = none
				}
				if !yield(loaded, failed) {
					return
				}
			}
			if err != nil && !yield(none, err) {
				return
			}
		}
	}
}

// ReadFile is [Read] for the file at a path, or for the files of a recording's Dir.
func ReadFile[E any, P event.Loadable[E]](path string) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		paths := []string{path}
		if files, _ := (folder{dir: path}).list(); len(files) > 0 {
			paths = nil
			for _, stored := range files {
				if stored.suffix != temporarySuffix {
					paths = append(paths, filepath.Join(path, stored.Name()))
				}
			}
		}
		more := true
		for i := 0; i < len(paths) && more; i++ {
			file, err := os.Open(paths[i])
			if err != nil {
				more = yield(*new(E), err)
				continue
			}
			Read[E, P](file)(func(e E, err error) bool {
				more = yield(e, err)
				return more
			})
			_ = file.Close() // it was only read
		}
	}
}

type timedEvent struct {
	jfr.Event
	start int64
}

// inTimeOrder returns the named events of each chunk, with any damage. Two batches
// take turns, so each is valid until the one after the next is asked for.
func inTimeOrder(r io.Reader, name string) iter.Seq2[[]timedEvent, error] {
	return func(yield func([]timedEvent, error) bool) {
		var batch, inUse []timedEvent
		var sorter radix.Sorter[timedEvent]
		for c, damage := range jfr.Chunks(r) {
			if damage == nil {
				for e, err := range c.Events() {
					if damage = err; err == nil && e.Type.Name == name {
						start, _ := e.Interval()
						batch = append(batch, timedEvent{e, start})
					}
				}
			}
			if sorter.Sort(batch, func(e *timedEvent) int64 { return e.start }); !yield(batch, damage) {
				return
			}
			clear(inUse) // which would keep an old chunk alive
			batch, inUse = inUse[:0], batch
		}
	}
}
