// Package query selects and groups the events of a set of recordings. Events go in;
// selections, groups and their figures come out. It knows nothing of how they are shown.
package query

import (
	"io"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Query is recordings under a filter. It may be read several times.
type Query struct {
	*fileset.Set
	Filter *Filter

	mu       sync.Mutex // guards the rest
	declared declarations
	paths    []*Path
}

// declarations are what the chunks that have been read say exists.
type declarations struct {
	types  map[string]*declaration
	labels map[string]bool
}

type declaration struct {
	index         int
	category, was []string
	fields        map[string]bool
}

// Open is [fileset.Open] with a filter.
func Open(paths []string, stdin io.Reader, filter *Filter) (*Query, error) {
	set, err := fileset.Open(paths, stdin)
	if err != nil {
		return nil, err
	}
	return &Query{Set: set, Filter: filter, declared: declarations{map[string]*declaration{}, map[string]bool{}}}, nil
}

// Unmatched returns, once all has been read, the slips in the filter and in the paths.
func (q *Query) Unmatched() error {
	if !q.Readable() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.Filter.unmatched(&q.declared, q.paths)
}

// Path returns the path of a field that the caller will follow. If it suits no type,
// Unmatched says so.
func (q *Query) Path(text string) *Path {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.paths = append(q.paths, newPath(text))
	return q.paths[len(q.paths)-1]
}

// A Chunk is one of the query's, in memory.
type Chunk struct {
	*fileset.Chunk
	filter *Filter
	// classes are by jfr.Type.Index.
	classes []Class
}

// A Class is an event type within one chunk.
type Class struct {
	*jfr.Type
	// Number is the same for a type's name in all chunks, and counts from 0.
	Number int
	Timed  bool
	// IsNote says that its events are about the recording, and not the program.
	IsNote bool

	stackField int // its place, or -1
	// The filter is bound when the first event comes, so that a type with no events
	// neither causes nor hides the error for a condition that does not suit.
	bound, selected, allPass bool
	tests                    []test
}

func (q *Query) chunk(from *fileset.Chunk) *Chunk {
	c := &Chunk{Chunk: from, filter: q.Filter, classes: make([]Class, len(from.Types))}
	q.mu.Lock()
	defer q.mu.Unlock()
	for key := range from.Recording.Labels {
		q.declared.labels[key] = true
	}
	for i, t := range from.Types {
		if !t.IsEvent() {
			continue
		}
		d := q.declared.types[t.Name]
		if d == nil {
			d = &declaration{index: len(q.declared.types), category: t.Category(), fields: map[string]bool{}}
			q.declared.types[t.Name] = d
		}
		if was := t.Annotations.Was(); len(was) > len(d.was) {
			d.was = was
		}
		for _, f := range t.Fields {
			d.fields[f.Name] = true
			for _, old := range f.Annotations.Was() {
				d.fields[old] = true
			}
		}
		if threadField(t) >= 0 {
			d.fields[threadName] = true
		}
		c.classes[i] = Class{Type: t, Number: d.index, Timed: t.HasDuration(), IsNote: fileset.IsNote(t), stackField: t.FieldIndex(StackField)}
	}
	return c
}

// ClassOf returns the class of one of the chunk's events.
func (c *Chunk) ClassOf(e jfr.Event) *Class { return &c.classes[e.Type.Index] }

// Selects reports whether one of the chunk's events passes the filter.
func (c *Chunk) Selects(e jfr.Event) bool { return c.classes[e.Type.Index].allPass || c.test(e) }

func (c *Chunk) test(e jfr.Event) bool {
	class := c.ClassOf(e)
	if !class.bound {
		class.tests, class.selected = c.filter.testsFor(c.Chunk, e.Type)
		class.bound, class.allPass = true, class.selected && len(class.tests) == 0
	}
	for i := 0; class.selected && i < len(class.tests); i++ {
		if !class.tests[i](e) {
			return false
		}
	}
	return class.selected
}

// An Event is one that passed the filter.
type Event struct {
	jfr.Event
	Class    *Class
	Start    int64 // Unix nanoseconds
	Duration time.Duration
	// Weight is how many events it stands for.
	Weight uint64
}

// End returns the time at which the event ended, which is no earlier than its start.
func (e *Event) End() int64 { return max(e.Start, e.Start+int64(e.Duration)) }

// Selected returns the events that pass the filter, in the order of the file. Each is
// valid until the next.
func (c *Chunk) Selected() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		var selected Event
		for events := range c.Slices() {
			for _, e := range events {
				if c.selectInto(&selected, e) && !yield(&selected) {
					return
				}
			}
		}
	}
}

// selectInto fills in an event, if it passes the filter.
func (c *Chunk) selectInto(selected *Event, e jfr.Event) bool {
	if !c.Selects(e) {
		return false
	}
	selected.Event, selected.Class, selected.Weight = e, c.ClassOf(e), 1
	selected.Start, selected.Duration = e.Interval()
	if e.IsSampled() {
		selected.Weight = fileset.Represents(e)
	}
	return true
}

// Gather reads the chunks on several goroutines. Each has a part, which start makes and
// visit adds to. The parts are the same in every run, and the caller merges them.
func (q *Query) Gather[P any](start func() P, visit func(P, *Chunk)) []P {
	parts := make([]P, fileset.Workers())
	for i := range parts {
		parts[i] = start()
	}
	q.Scan(func(worker int, c *fileset.Chunk) { visit(parts[worker], q.chunk(c)) })
	return parts
}

// InTurn reads the chunks one after another, in order of their starts.
func (q *Query) InTurn(visit func(*Chunk)) {
	q.ScanInTurn(func(c *fileset.Chunk) { visit(q.chunk(c)) })
}

// Traced is [fileset.Set.ScanTrace] for the query's chunks.
func (q *Query) Traced(visit func(*Chunk)) {
	q.ScanTrace(func(c *fileset.Chunk) { visit(q.chunk(c)) })
}

// Copies is [fileset.Set.ScanCopies] for the query's chunks.
func (q *Query) Copies(item *fileset.TraceItem, data []byte, visit func(*Chunk)) {
	q.ScanCopies(item, data, func(c *fileset.Chunk) { visit(q.chunk(c)) })
}

// Before is [fileset.Set.ScanBack] for the query's chunks.
func (q *Query) Before(crash fileset.Crash, visit func(c *Chunk, isLast bool) int64) {
	q.ScanBack(crash, func(c *fileset.Chunk, isLast bool) int64 { return visit(q.chunk(c), isLast) })
}

// Rewrite is [fileset.Set.Rewrite] for the query's chunks. It returns the first error of visit, and then visits no more.
func (q *Query) Rewrite(w io.Writer, visit func(*Chunk, io.Writer) error) error {
	var failure atomic.Pointer[error]
	q.Set.Rewrite(w, func(c *fileset.Chunk, w io.Writer) {
		if failure.Load() != nil {
			return
		}
		if err := visit(q.chunk(c), w); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Sorted returns the events that pass the filter, in order of time. prepare gives the
// caller's state for each chunk, and may run on any goroutine.
func (q *Query) Sorted[S any](prepare func(*Chunk) S) iter.Seq[fileset.Batch[S]] {
	return q.InOrder(func(from *fileset.Chunk) (S, func(jfr.Event) bool) {
		c := q.chunk(from)
		return prepare(c), c.Selects
	})
}

// Slot returns the element for a class in a list that grows as needed.
func Slot[T any](list *[]*T, c *Class) *T {
	if c.Number >= len(*list) {
		*list = append(*list, make([]*T, c.Number+1-len(*list))...)
	}
	if (*list)[c.Number] == nil {
		(*list)[c.Number] = new(T)
	}
	return (*list)[c.Number]
}
