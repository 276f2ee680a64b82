package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A Trace is the execution trace in a query's recordings. It holds few generations in memory at a time.
type Trace struct {
	q *query.Query
	// timelines are by process.
	timelines map[string]*Timeline
	copies    []*fileset.TraceItem
	stacks    stacks
	// loading is held for a use of the query, which does one thing at a time.
	loading sync.Mutex

	mu     sync.Mutex // guards damage
	damage []error
}

// Open finds the generations.
func Open(q *query.Query) *Trace {
	t := &Trace{q: q, timelines: map[string]*Timeline{}}
	for _, item := range q.TraceItems() {
		switch item.Kind {
		case jfr.SlowEvents:
			t.copies = append(t.copies, item)
		case jfr.Generation:
			if t.timelines[item.Process] == nil {
				t.timelines[item.Process] = new(Timeline)
			}
			t.timelines[item.Process].generations = append(t.timelines[item.Process].generations, &generation{TraceItem: item})
		}
	}
	return t
}

// IsEmpty reports whether there is none.
func (t *Trace) IsEmpty() bool { return len(t.timelines) == 0 }

// ErrNoTrace says how to get one.
var ErrNoTrace = errors.New("these recordings have no execution trace: record with -record trace=true, flight.Options.Trace or goruntime.Trace")

// Err tells of the first generations that could not be parsed.
func (t *Trace) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return errors.Join(t.damage[:min(len(t.damage), 3)]...)
}

func inParallel[T any](list []T, do func(T)) {
	queue := make(chan T, len(list))
	for _, one := range list {
		queue <- one
	}
	close(queue)
	var wg sync.WaitGroup
	for range fileset.Workers() {
		wg.Go(func() {
			for one := range queue {
				do(one)
			}
		})
	}
	wg.Wait()
}

// A Stretch is a part of a process's timeline.
type Stretch struct {
	*Timeline
	Interval
	Process    string
	Recording  jfr.Recording
	generation *generation // the first
}

// Types returns those that the stretch's recording declares.
func (t *Trace) Types(s Stretch) []*jfr.Type { return t.q.TypesBesideTrace(s.generation.TraceItem) }

// AllSamples returns those of a stretch that Each gives. They may lie a little outside it, since the tracer takes them in late.
func (s Stretch) AllSamples() []Sample {
	if h := s.generation.whole(); h != nil {
		return h.samples
	}
	return nil
}

// Each gives visit each generation that is wanted, in order of process and time. A stretch is valid only during the call.
func (t *Trace) Each(wanted func(Stretch) bool, visit func(Stretch)) {
	for _, process := range slices.Sorted(maps.Keys(t.timelines)) {
		timeline := t.timelines[process]
		stretchOf := func(i int) Stretch {
			return Stretch{timeline, Interval{timeline.generations[i].Start, timeline.endOf(i)}, process, timeline.generations[i].Recording, timeline.generations[i]}
		}
		var stretches []Stretch
		var needs []need
		for i := range timeline.generations {
			if s := stretchOf(i); wanted(s) {
				stretches, needs = append(stretches, s), append(needs, timeline.needOf(s.Interval))
			}
		}
		for i, s := range stretches {
			if ahead := fileset.Workers(); i%ahead == 0 {
				inParallel(needs[i:min(i+ahead, len(needs))], t.load)
			}
			visit(s)
			needs[i].release()
		}
	}
}

// Runs returns the stretches in which no generation is missing.
func (t *Trace) Runs() (runs []Stretch) {
	for _, process := range slices.Sorted(maps.Keys(t.timelines)) {
		timeline := t.timelines[process]
		for i, g := range timeline.generations {
			if !timeline.continues(i) {
				runs = append(runs, Stretch{timeline, Interval{Start: g.Start}, process, g.Recording, g})
			}
			runs[len(runs)-1].End = timeline.endOf(i)
		}
	}
	return runs
}

// Raw gives write the generations of a run as one trace.
func (t *Trace) Raw(run Stretch, write func([]byte) error) error {
	const headerSize = 16
	first, end := run.overlapping(run.Start, run.End)
	for i, g := range run.generations[first:end] {
		data := t.q.LoadTrace([]*fileset.TraceItem{g.TraceItem})[0]
		if len(data) < headerSize {
			return fmt.Errorf("the trace from %s can no longer be read", spell.Time(g.Start))
		}
		if err := write(data[min(i, 1)*headerSize:]); err != nil {
			return err
		}
	}
	return nil
}

// Inside returns, by process and goroutine, the times that the trace covers and that lie inside the selected events.
func (t *Trace) Inside() map[string]map[int64]Intervals {
	type inside = map[string]map[int64]Intervals
	add := func(all inside, process string, goroutine int64, more ...Interval) {
		if all[process] == nil {
			all[process] = map[int64]Intervals{}
		}
		all[process][goroutine] = append(all[process][goroutine], more...)
	}
	all := inside{}
	for _, part := range gather(t, func() inside { return inside{} }, func(part inside, c *query.Chunk) {
		timeline, goroutines := t.timelines[c.Process], newGoroutines(c)
		for e := range c.Selected() {
			if e.Duration > 0 && goroutines.has(e.Type) && timeline.covered(e.Start, e.End()) > 0 {
				add(part, c.Process, goroutines.of(e.Event), Interval{e.Start, e.End()})
			}
		}
	}) {
		for process, goroutines := range part {
			for id, intervals := range goroutines {
				add(all, process, id, intervals...)
			}
		}
	}
	for _, goroutines := range all {
		for id, intervals := range goroutines {
			goroutines[id] = intervals.merged()
		}
	}
	return all
}

// gather is Gather for the query's chunks and the copies of slow events, so an event may come twice.
func gather[P any](t *Trace, start func() P, visit func(P, *query.Chunk)) []P {
	parts := t.q.Gather(start, visit)
	for batch := range slices.Chunk(t.copies, 64) {
		for i, data := range t.q.LoadTrace(batch) {
			t.q.Copies(batch[i], data, func(c *query.Chunk) { visit(parts[0], c) })
		}
	}
	return parts
}
