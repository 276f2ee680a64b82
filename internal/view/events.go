package view

import (
	"container/heap"
	"iter"
	"slices"
	"time"

	"github.com/eventgen/eventgen/internal/ahead"
	"github.com/eventgen/eventgen/internal/radix"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// An event is one that passed the filter.
type event struct {
	jfr.Event
	start    int64
	duration time.Duration
	class    *class
}

// A class is an event type within one chunk.
type class struct {
	*jfr.Type
	chunk *chunk
	// index numbers the type's name across all chunks, from 0.
	index    int
	isNote   bool
	selected bool
	tests    []test
	// layout is worked out when the first event is printed.
	layout *layout
}

// selectFrom calls yield with the events of a chunk that pass the filter, in the
// order of the file. Each is valid during its call.
func (in *Input) selectFrom(c *chunk, yield func(*event) bool) bool {
	classes := map[*jfr.Type]*class{}
	var recent [64]*class
	selected, mayRepeat := new(event), in.hasOtherDumps(c)
	for e, err := range c.Events() {
		if err != nil {
			in.fail(c.file.blame(err))
			break
		}
		slot := &recent[e.Type.ID%uint64(len(recent))]
		if *slot == nil || (*slot).Type != e.Type {
			if classes[e.Type] == nil {
				classes[e.Type] = in.classify(c, e.Type)
			}
			*slot = classes[e.Type]
		}
		class := *slot
		if class.isNote {
			in.facts.note(e)
		}
		if !class.selected || mayRepeat && in.repeats.hasEvent(c, e) {
			continue
		}
		selected.Event, selected.class = e, class
		if selected.start, selected.duration = e.Interval(); in.filter.passes(selected) && !yield(selected) {
			return false
		}
	}
	return true
}

func (in *Input) classify(c *chunk, t *jfr.Type) *class {
	class := &class{Type: t, chunk: c, index: in.facts.index(t.Name), isNote: isNote(t)}
	class.tests, class.selected = in.filter.forType(c.Chunk, t)
	return class
}

// all returns the events in the order of the files.
func (in *Input) all() iter.Seq[*event] {
	return func(yield func(*event) bool) {
		chunks, stop := ahead.Start(checked(in.chunksOf(in.files)))
		defer stop()
		for c := range chunks {
			if !in.selectFrom(c, yield) {
				return
			}
		}
	}
}

// checked walks each chunk once. That checks its events, and the next walk is quicker.
func checked(chunks iter.Seq[*chunk]) iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		for c := range chunks {
			c.Events()(func(jfr.Event, error) bool { return true })
			if !yield(c) {
				return
			}
		}
	}
}

// A stream is files that follow each other, with one chunk in memory.
type stream struct {
	files []*file
	order int
	// next is the start of the next event, also before the stream is opened.
	next    int64
	pending []event
	batches <-chan []event
	stop    func()
}

// inTimeOrder sorts each chunk's events, and merges the files.
func (in *Input) inTimeOrder() iter.Seq[*event] {
	return func(yield func(*event) bool) {
		streams := in.streams()
		heap.Init(&streams)
		for len(streams) > 0 {
			s := streams[0]
			if s.batches == nil {
				s.batches, s.stop = ahead.Start(in.sortedChunks(s.files))
				defer s.stop()
			} else if yield(&s.pending[0]) {
				s.pending = s.pending[1:]
			} else {
				return
			}
			if len(s.pending) == 0 {
				s.pending = <-s.batches
			}
			if len(s.pending) == 0 {
				heap.Pop(&streams)
			} else if s.next = s.pending[0].start; len(streams) > 1 {
				heap.Fix(&streams, 0)
			}
		}
	}
}

// sortedChunks has two batches take turns, so each is valid until the one after
// the next is asked for. That is as far as package ahead goes.
func (in *Input) sortedChunks(files []*file) iter.Seq[[]event] {
	return func(yield func([]event) bool) {
		var batch, inUse []event
		var sorter radix.Sorter[event]
		for c := range in.chunksOf(files) {
			stale := batch
			batch = batch[:0]
			in.selectFrom(c, func(e *event) bool {
				if len(batch) == cap(batch) {
					batch = slices.Grow(batch, 2*len(batch)) // append would copy five times as much
				}
				batch = append(batch, *e)
				return true
			})
			if clear(stale[min(len(stale), len(batch)):]); len(batch) == 0 {
				continue
			}
			entries := make([]radix.Entry[event], len(batch))
			for i, e := range batch {
				entries[i] = radix.Entry[event]{Key: e.start, Value: e}
			}
			for i, entry := range sorter.Sort(entries) {
				batch[i] = entry.Value
			}
			if !yield(batch) {
				return
			}
			batch, inUse = inUse, batch
		}
	}
}

// streams chains the files of each recording folder, and notes when each stream
// begins, so that the merge holds a chunk only for those that overlap in time.
func (in *Input) streams() streamHeap {
	type tail struct {
		stream *stream
		end    time.Time
	}
	var streams streamHeap
	tails := map[string]tail{}
	for i, f := range in.files {
		s := &stream{files: []*file{f}, order: i, next: -1 << 63}
		var first *jfr.Chunk
		if len(in.files) > 1 && f.isRegular() {
			first = in.firstChunk(f)
		}
		if first == nil {
			streams = append(streams, s)
			continue
		}
		id := first.Recording.ID
		if t, ok := tails[id]; ok && !first.Start().Before(t.end) {
			s = t.stream
			s.files = append(s.files, f)
		} else {
			s.next, streams = earliest(first), append(streams, s)
		}
		if delete(tails, id); id != "" && int64(first.Size()) == f.info.Size() {
			tails[id] = tail{s, first.Start().Add(first.Duration())}
		}
	}
	return streams
}

// firstChunk leaves any damage to be reported when the file's turn comes.
func (in *Input) firstChunk(f *file) *jfr.Chunk {
	r, err := in.open(f)
	if err != nil {
		return nil
	}
	defer r.Close()
	for c, err := range jfr.Chunks(r) {
		if err == nil {
			return c
		}
	}
	return nil
}

func earliest(c *jfr.Chunk) int64 {
	first := c.Start().UnixNano()
	for e, err := range c.Events() {
		if err == nil {
			start, _ := e.Interval()
			first = min(first, start)
		}
	}
	return first
}

type streamHeap []*stream

func (h streamHeap) Len() int      { return len(h) }
func (h streamHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *streamHeap) Push(s any)   { *h = append(*h, s.(*stream)) }

func (h streamHeap) Less(i, j int) bool {
	return h[i].next < h[j].next || h[i].next == h[j].next && h[i].order < h[j].order
}

func (h *streamHeap) Pop() any {
	last := (*h)[len(*h)-1]
	last.pending, *h = nil, (*h)[:len(*h)-1]
	return last
}
