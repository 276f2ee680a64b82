package chunk

import (
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

// A Converter turns segments into events. Segments do not depend on each other, so it converts
// them on as many Ps as there are, up to the size of its window, while its caller writes those
// that are done. The zero value is ready, and one goroutine uses it at a time.
type Converter struct{ window [16]*Events }

// All returns the events of each segment, in order. They are valid until the loop goes on. The
// loop may release a segment once it has been given it, and all of them after it has ended.
func (c *Converter) All(segments []buffer.Segment) iter.Seq[*Events] {
	return func(yield func(*Events) bool) {
		types := registry.All().Events // which, being read after the segments, has all their types
		for some := range slices.Chunk(segments, min(len(c.window), 4*runtime.GOMAXPROCS(0))) {
			if !c.round(some, types, yield) {
				return
			}
		}
	}
}

// round converts a window's worth. Helpers and the caller each claim the next segment that
// nobody has. So the caller never waits for a helper that has not started, as on a busy host.
func (c *Converter) round(segments []buffer.Segment, types []*registry.Event, yield func(*Events) bool) (goOn bool) {
	const maxKept = 1 << 20
	var claimed atomic.Int32
	done := make([]chan struct{}, len(segments))
	for i := range segments {
		done[i] = make(chan struct{}, 1)
		if c.window[i] == nil {
			c.window[i] = new(Events)
		}
	}
	work := func() bool {
		i := int(claimed.Add(1)) - 1
		if i >= len(segments) {
			return false
		}
		c.window[i].convert(segments[i], types)
		done[i] <- struct{}{}
		return true
	}
	for range min(runtime.GOMAXPROCS(0), len(segments)/2) - 1 {
		go func() {
			for work() {
			}
		}()
	}
	awaited := 0
	await := func() *Events {
		for len(done[awaited]) == 0 && work() {
		}
		<-done[awaited]
		awaited++
		return c.window[awaited-1]
	}
	// A loop that breaks off, or panics, still waits for the rest: helpers may be reading those segments.
	defer func() {
		for awaited < len(segments) {
			await()
		}
		for _, events := range c.window[:awaited] {
			events.Segment = buffer.Segment{}
			if cap(events.Bytes) > maxKept {
				events.Bytes = nil
			}
		}
	}()
	for range segments {
		if !yield(await()) {
			return false
		}
	}
	return true
}
