package chunk

import (
	"cmp"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
)

// window is how many segments a Converter may be ahead of its caller.
const window = 16

// A Converter turns segments into events. Segments do not depend on each other, so helpers convert
// them on other Ps, up to the window, while the caller writes those that are done.
// The zero value is ready, and one goroutine at a time calls All.
type Converter struct {
	slots   [window]Events
	current atomic.Pointer[conversion]
}

// Assist converts up to two segments for the call of All that is under way, if there is one. Any
// goroutine may call it. A committer that does so for each block that it fills gains on the backlog,
// and unlike a helper needs no waking and no P of its own.
func (c *Converter) Assist() {
	if job := c.current.Load(); job != nil && job.convertNext() {
		job.convertNext()
	}
}

// A conversion is one call of All. Segment i has the slot i%window.
//
// Helpers and the caller alike claim the next segment that nobody has. Nothing is handed to a helper
// that is asleep, so on a busy host the caller does the work itself, and does not wait for one to wake.
type conversion struct {
	*Converter
	segments []buffer.Segment
	shapes   buffer.Shapes
	// claimed never passes limit, the first segment whose slot the caller may still be using.
	claimed, limit atomic.Int64
	// done has a token for each slot that is ready. wake has one for each helper that may find work.
	done [window]chan struct{}
	wake chan struct{}
}

// All returns the events of each segment, in order. They are valid until the loop goes on. The
// loop may release a segment once it has been given it, and all of them after it has ended. The
// shapes must have been read after the segments were, to include all of theirs.
func (c *Converter) All(segments []buffer.Segment, shapes buffer.Shapes) iter.Seq[*Events] {
	return func(yield func(*Events) bool) {
		job := &conversion{Converter: c, segments: segments, shapes: shapes, wake: make(chan struct{}, window)}
		for i := range min(window, len(segments)) {
			job.done[i] = make(chan struct{}, 1)
		}
		job.limit.Store(int64(min(window, len(segments))))
		// Half of the Ps stay with the application. With two, waking a helper costs more than it saves.
		for range min(runtime.GOMAXPROCS(0)/2, window, len(segments)/2) - 1 {
			go job.help()
		}
		c.current.Store(job)
		awaited := 0
		// Large events are converted here, one at a time, so that only one takes memory.
		var large *Events
		defer func() { job.finish(awaited) }() // also if the loop breaks off, or panics
		for i := range segments {
			for len(job.done[i%window]) == 0 && job.convertNext() {
			}
			<-job.done[i%window]
			awaited++
			events := &c.slots[i%window]
			if segments[i].IsLarge() {
				large = cmp.Or(large, new(Events))
				events = large
				events.convert(segments[i], job.shapes)
			}
			if !yield(events) {
				return
			}
			if i+window < len(segments) {
				job.limit.Add(1)
				callback.Signal(job.wake)
			}
		}
	}
}

// convertNext returns false if there is no segment to claim.
func (job *conversion) convertNext() bool {
	i := job.claimed.Load()
	if i >= job.limit.Load() {
		return false
	}
	if job.claimed.CompareAndSwap(i, i+1) {
		if !job.segments[i].IsLarge() {
			job.slots[i%window].convert(job.segments[i], job.shapes)
		}
		job.done[i%window] <- struct{}{}
	}
	return true
}

func (job *conversion) help() {
	for goOn := true; goOn; _, goOn = <-job.wake {
		for job.convertNext() {
		}
	}
}

// finish ends the helpers, and waits for those that are still reading a segment.
func (job *conversion) finish(awaited int) {
	claimed := int(job.claimed.Swap(int64(len(job.segments))))
	job.current.Store(nil)
	close(job.wake)
	for i := awaited; i < claimed; i++ {
		<-job.done[i%window]
	}
	for i := range job.slots {
		job.slots[i].Segment = buffer.Segment{}
	}
}
