package fileset

import (
	"bytes"
	"cmp"
	"container/heap"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/eventgen/eventgen/runtime/internal/ahead"
	"github.com/eventgen/eventgen/runtime/internal/radix"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Batch is events of one chunk, with no other event between them in time. It stays
// valid for as long as the caller keeps it.
type Batch[S any] struct {
	Chunk *Chunk
	// State is what the caller's Chooser gave for the chunk.
	State S
	// EndsChunk says that no later batch needs the chunk, so that its memory is free as
	// soon as the caller lets go.
	EndsChunk bool

	entries []radix.Entry[jfr.Place]
}

// Len returns the number of events.
func (b Batch[S]) Len() int { return len(b.entries) }

// At returns an event.
func (b Batch[S]) At(i int) jfr.Event { return b.Chunk.EventAt(b.entries[i].Value) }

// Split returns the first n events, and the rest.
func (b Batch[S]) Split(n int) (first, rest Batch[S]) {
	first, rest = b, b
	first.entries, rest.entries = b.entries[:n], b.entries[n:]
	return first, rest
}

// A Chooser says which events of a chunk are wanted, and gives the caller's state for the
// chunk. It may be called more than once for a chunk, and from two goroutines at once.
type Chooser[S any] func(*Chunk) (state S, wanted func(jfr.Event) bool)

// InOrder returns the wanted events in order of their start times, across all files.
//
// It first finds the earliest event of each chunk, and then holds a chunk in memory from
// that time until its last event. Only chunks that overlap in time are held at once.
func (s *Set) InOrder[S any](choose Chooser[S]) iter.Seq[Batch[S]] {
	return func(yield func(Batch[S]) bool) {
		pieces := s.byEarliestEvent()
		s.beginPass(pieces)
		m := merger[S]{set: s, choose: choose}
		early := m.loader
		early.spare, s.buffers = s.buffers[0], [maxWorkers][]byte{}
		loaded, stop := ahead.Start(func(send func(*cursor[S]) bool) {
			for _, p := range pieces {
				if !send(early.open(p, math.MinInt64)) {
					return
				}
			}
		})
		defer func() {
			stop()
			for range loaded { // the caller may be about to close the set
				continue
			}
		}()
		for rank, p := range pieces {
			if !m.emitBefore(p.earliest, yield) {
				return
			}
			m.add(<-loaded, rank)
		}
		m.emitBefore(math.MaxInt64, yield)
	}
}

func (s *Set) byEarliestEvent() []*piece {
	s.settle()
	pieces := s.needed()
	if !s.measured && len(pieces) > 1 {
		s.each(pieces, Workers(), func(_ int, c *Chunk) {
			earliest := int64(math.MaxInt64 - 1)
			for events := range c.Slices() {
				earliest = earliestStart(earliest, events)
			}
			c.piece.earliest = earliest
		})
	}
	s.measured = true
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.earliest, b.earliest) })
	return pieces
}

func earliestStart(earliest int64, events []jfr.Event) int64 {
	for i := range events {
		earliest = min(earliest, events[i].Start())
	}
	return earliest
}

// A cursor is a chunk's events that are still to come, in order of time.
type cursor[S any] struct {
	Batch[S]
	// next is the start of the first of them. If the chunk is not in memory, that is all
	// that is known, and piece says where it lies.
	next  int64
	piece *piece
	rank  int // among chunks with events at the same time
}

// A loader makes cursors, on one goroutine.
type loader[S any] struct {
	set    *Set
	choose Chooser[S]
	sorter radix.Sorter[jfr.Place]
	// spare is the memory of a chunk that no cursor refers to.
	spare []byte
	// lastCount foretells the number of events in the next chunk.
	lastCount int
}

// open returns the wanted events of a piece that start at or after from.
func (l *loader[S]) open(p *piece, from int64) *cursor[S] {
	c := l.set.load(p, &l.spare)
	if c == nil {
		return &cursor[S]{}
	}
	state, wanted := l.choose(c)
	entries := make([]radix.Entry[jfr.Place], 0, l.lastCount+l.lastCount/16)
	for events := range c.Slices() {
		entries = appendEntries(entries, events, from, wanted)
	}
	l.lastCount = len(entries)
	if len(entries) == 0 {
		return &cursor[S]{}
	}
	opened := &cursor[S]{Chunk: c, State: state, entries: l.sorter.Sort(entries)}
	// Overlapping dumps each add a few events, which would keep many whole chunks in memory.
	if p.hasCopies && opened.fillsLessThan(4) {
		opened = l.compact(opened.Batch)
	}
	opened.piece = p
	if opened.Chunk == c {
		l.spare = nil
	}
	return opened
}

func appendEntries(entries []radix.Entry[jfr.Place], events []jfr.Event, from int64, wanted func(jfr.Event) bool) []radix.Entry[jfr.Place] {
	for i := range events {
		if start := events[i].Start(); start >= from && wanted(events[i]) {
			entries = append(entries, radix.Entry[jfr.Place]{Key: start, Value: events[i].Place()})
		}
	}
	return entries
}

// A merger holds the cursors that have events left, as a heap.
type merger[S any] struct {
	loader[S]
	cursors []*cursor[S]
	held    int // bytes of their chunks
}

// maxHeld is how many bytes of chunks a merger holds before it tries to do with less.
const maxHeld = 32 << 20

func (m *merger[S]) add(c *cursor[S], rank int) {
	if c.Len() == 0 {
		return
	}
	if n := stragglers(c); n > 0 && m.held > maxHeld {
		first, rest := c.Split(n)
		if rest.Len() > 0 {
			heap.Push(m, &cursor[S]{next: rest.entries[0].Key, piece: c.piece, rank: rank})
		}
		c = m.compact(first)
	}
	m.push(c, rank)
}

func (m *merger[S]) push(c *cursor[S], rank int) {
	if c.Len() > 0 {
		c.next, c.rank, m.held = c.entries[0].Key, rank, m.held+c.Chunk.Size()
		heap.Push(m, c)
	}
}

// fillsLessThan reports whether the events take less than one of so many parts of their chunk.
func (c *cursor[S]) fillsLessThan(parts int) bool {
	room := c.Chunk.Size() / parts
	for i := 0; i < c.Len() && room > 0; i++ {
		room -= c.At(i).Size()
	}
	return room > 0
}

// stragglers returns how many of a cursor's first events are not worth holding the whole
// chunk for: all if they are few, and else those that start long before the rest. If each
// chunk had one long event, all would otherwise be in memory at once.
func stragglers[S any](c *cursor[S]) int {
	const few = 8
	if c.Len() < c.Chunk.Size()/1024 && c.fillsLessThan(few) {
		return c.Len()
	}
	bulk, last := c.entries[c.Len()/few].Key, c.entries[c.Len()-1].Key
	return sort.Search(c.Len()/few, func(i int) bool { return uint64(bulk-c.entries[i].Key) <= uint64(last-bulk) })
}

// compact copies some events to a small chunk of their own.
func (l *loader[S]) compact(b Batch[S]) *cursor[S] {
	places := make([]jfr.Place, b.Len())
	for i, entry := range b.entries {
		places[i] = entry.Value
	}
	slices.Sort(places)
	var file bytes.Buffer
	if err := b.Chunk.Copy(&file, func(e jfr.Event) (kept bool) {
		kept = len(places) > 0 && places[0] == e.Place()
		if kept {
			places = places[1:]
		}
		return kept
	}); err != nil {
		return &cursor[S]{Batch: b}
	}
	for small, err := range jfr.Chunks(&file) {
		if err != nil {
			break
		}
		small.Recording = b.Chunk.Recording
		l.set.rename(small)
		c := &Chunk{small, b.Chunk.File, b.Chunk.Process, l.set, &piece{}}
		entries := make([]radix.Entry[jfr.Place], 0, b.Len())
		for e := range c.Events() {
			entries = append(entries, radix.Entry[jfr.Place]{Key: e.Start(), Value: e.Place()})
		}
		state, _ := l.choose(c)
		return &cursor[S]{Chunk: c, State: state, entries: l.sorter.Sort(entries)}
	}
	return &cursor[S]{Batch: b}
}

// emitBefore yields the events that start before limit, or for the greatest limit all,
// and reports whether yield wants more.
func (m *merger[S]) emitBefore(limit int64, yield func(Batch[S]) bool) bool {
	for len(m.cursors) > 0 && (m.cursors[0].next < limit || limit == math.MaxInt64) {
		c := m.cursors[0]
		if c.Chunk == nil {
			heap.Pop(m)
			m.push(m.open(c.piece, c.next), c.rank)
			continue
		}
		// The second in line is one of the first's two children in the heap.
		until := limit
		for _, other := range m.cursors[1:min(3, len(m.cursors))] {
			until = min(until, other.next)
		}
		var batch Batch[S]
		batch, c.Batch = c.Split(countBefore(c.entries, until))
		if c.Len() == 0 {
			batch.EndsChunk, m.held = true, m.held-c.Chunk.Size()
			heap.Pop(m)
		} else {
			c.next = c.entries[0].Key
			heap.Fix(m, 0)
		}
		if !yield(batch) {
			return false
		}
	}
	return true
}

// countBefore returns how many entries start before limit, and at least 1. Where chunks
// interleave that is few, so it looks near the front first.
func countBefore(entries []radix.Entry[jfr.Place], limit int64) int {
	reach := 1
	for reach < len(entries) && entries[reach].Key < limit {
		reach *= 2
	}
	from := reach/2 + 1
	return from + sort.Search(min(reach, len(entries))-from, func(i int) bool { return entries[from+i].Key >= limit })
}

func (m *merger[S]) Len() int      { return len(m.cursors) }
func (m *merger[S]) Swap(i, j int) { m.cursors[i], m.cursors[j] = m.cursors[j], m.cursors[i] }
func (m *merger[S]) Push(c any)    { m.cursors = append(m.cursors, c.(*cursor[S])) }

func (m *merger[S]) Less(i, j int) bool {
	a, b := m.cursors[i], m.cursors[j]
	return a.next < b.next || a.next == b.next && a.rank < b.rank
}

func (m *merger[S]) Pop() any {
	last := len(m.cursors) - 1
	m.cursors[last], m.cursors = nil, m.cursors[:last]
	return nil
}
