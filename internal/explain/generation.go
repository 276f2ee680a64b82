package explain

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/exp/trace"
)

// A history is what one generation of the trace says. Times are in Unix nanoseconds.
type history struct {
	start, end int64
	// isWhole is false if the generation goes on after end.
	isWhole    bool
	goroutines map[int64]*goroutine
	// Samples are in order of time.
	samples []Sample
	pauses  []pause
	// stacks and ids, which are those of goroutines, are what steps refer to. The first of each stands for none.
	stacks []*Stack
	ids    []int64
}

type goroutine struct {
	id    int64
	place int32 // in ids
	// steps are in order of time. Each lasts until the next, and the first is from the generation's start.
	steps []step
	// collecting is not 0 while the goroutine works for the collector. It is where that began, or noStack.
	collecting stackID
	origin     stackID
}

type stackID = int32

const noStack stackID = 1

// A step is a change of state. There are millions, so it is small and holds no pointer.
type step struct {
	start int64
	// waker ended a wait, or created the goroutine, at wakerStack.
	waker int32
	// stack is where the goroutine waited, or where it stopped running.
	stack, wakerStack stackID
	allocated         uint16 // in pages
	state             State
	flags             stepFlags
}

const pageSize = 8 << 10

type stepFlags uint8

const (
	// hasProcessor tells work for the collector from a wait for it.
	hasProcessor stepFlags = 1 << iota
	// isInterrupted says that the goroutine did not choose where it stopped running.
	isInterrupted
)

// A Sample is where the CPU profiler has found a goroutine, which is 0 for the runtime's own work.
type Sample struct {
	Time, Goroutine int64
	Stack           *Stack
}

// A pause is a time in which a goroutine has stopped the world.
type pause struct {
	start, end, goroutine int64
	stack                 *Stack
}

// A parser reads one generation, which is most of the work of explaining. So it can stop early, and go on if that was too early.
type parser struct {
	*history
	reader   *trace.Reader
	all      *stacks
	stackIDs map[trace.Stack]stackID
	// from is the time before which only the last steps of each goroutine matter.
	from int64
	// offset leads from the trace's clock to the wall's.
	offset   int64
	heapSize uint64
	// recent spares most events a search of the goroutines.
	recent [1 << 12]*goroutine
}

func newParser(data []byte, all *stacks, from int64) (*parser, error) {
	reader, err := trace.NewReader(bytes.NewReader(data))
	empty := &history{goroutines: map[int64]*goroutine{}, stacks: make([]*Stack, noStack+1), ids: []int64{0}}
	return &parser{history: empty, reader: reader, all: all, stackIDs: map[trace.Stack]stackID{}, from: from}, err
}

// goroutine returns nil for one that has had no step.
func (p *parser) goroutine(id int64) *goroutine {
	slot := &p.recent[uint64(id)%uint64(len(p.recent))]
	if *slot == nil || (*slot).id != id {
		*slot = p.goroutines[id]
	}
	return *slot
}

// readPast returns the history up to the first event after a time. A later call leaves that history as it is.
func (p *parser) readPast(until int64) (_ *history, err error) {
	defer func() { // the reader trusts some of its input
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	p.history = new(*p.history)
	p.goroutines, p.pauses = maps.Clone(p.goroutines), slices.Clone(p.pauses)
	clear(p.recent[:])
	for id, g := range p.goroutines {
		p.goroutines[id] = new(*g)
		p.goroutines[id].steps = slices.Clone(g.steps)
	}
	for !p.isWhole && (p.start == 0 || p.end <= until) {
		e, err := p.reader.ReadEvent()
		if p.isWhole = err == io.EOF; err == nil { //nolint:errorlint // the reader gives it as it is
			p.add(&e)
		} else if !p.isWhole {
			return nil, err
		}
	}
	for _, g := range p.goroutines {
		g.steps = slices.Clone(g.steps) // without the room to grow
	}
	return p.history, nil
}

func (p *parser) idOf(s trace.Stack) stackID {
	if s == trace.NoStack {
		return 0
	}
	id, isKnown := p.stackIDs[s]
	if !isKnown {
		if stack := p.all.of(s); stack != nil {
			id, p.stacks = stackID(len(p.stacks)), append(p.stacks, stack)
		}
		p.stackIDs[s] = id
	}
	return id
}

func (p *parser) add(e *trace.Event) {
	now := int64(e.Time()) + p.offset
	switch kind := e.Kind(); kind {
	case trace.EventSync:
		if clock := e.Sync().ClockSnapshot; clock != nil && p.start == 0 {
			p.offset = clock.Wall.UnixNano() - int64(clock.Trace)
			p.start = int64(e.Time()) + p.offset
			now = p.start
		}
	case trace.EventStateTransition:
		if change := e.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			p.change(e, &change, now)
		}
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		p.addRange(e, kind, now)
	case trace.EventStackSample:
		p.samples = append(p.samples, Sample{now, max(0, int64(e.Goroutine())), p.stacks[p.idOf(e.Stack())]})
	case trace.EventMetric:
		if m := e.Metric(); m.Name == "/memory/classes/heap/objects:bytes" {
			if g, size := p.goroutine(int64(e.Goroutine())), m.Value.Uint64(); g != nil && size > p.heapSize && p.heapSize > 0 {
				g.last().allocated = uint16(min(uint64(g.last().allocated)+size/pageSize-p.heapSize/pageSize, math.MaxUint16))
			}
			p.heapSize = m.Value.Uint64()
		}
	}
	p.end = now
}

func (g *goroutine) last() *step { return &g.steps[len(g.steps)-1] }

func (p *parser) change(e *trace.Event, change *trace.StateTransition, now int64) {
	from, to := change.Goroutine()
	id, next := int64(change.Resource.Goroutine()), step{start: now, stack: p.idOf(change.Stack)}
	g := p.goroutine(id)
	if g == nil {
		g, p.ids = &goroutine{id: id, place: int32(len(p.ids))}, append(p.ids, id)
		if p.goroutines[id] = g; from == trace.GoUndetermined { // which the tracer may tell as late as at the end
			next.start = p.start
		} else {
			g.steps, g.origin = append(make([]step, 0, 8), step{start: p.start, state: absent}), next.stack
		}
	}
	if len(g.steps) > 0 {
		switch last := g.last(); {
		case from == trace.GoWaiting && (last.state == Network || last.state == Sleep): // whoever has polled is no cause
		case from == trace.GoWaiting || from == trace.GoNotExist:
			last.wakerStack = p.idOf(e.Stack())
			if waker := p.goroutine(int64(e.Goroutine())); waker != nil {
				last.waker = waker.place
			}
		case last.state == Running:
			if last.stack = next.stack; to == trace.GoRunnable {
				last.flags |= isInterrupted
			}
		}
		if to == trace.GoRunnable && next.stack == 0 {
			next.stack = g.last().stack
		}
	}
	switch to {
	case trace.GoRunning:
		next.state, next.flags = Running, hasProcessor
		if g.collecting != 0 {
			next.state, next.stack = GC, g.collecting
		}
	case trace.GoRunnable:
		next.state = Runnable
	case trace.GoSyscall:
		next.state = Syscall
	case trace.GoWaiting:
		next.state = stateOfWait(change.Reason, p.stacks[next.stack])
	default:
		next.state = absent
	}
	if n := len(g.steps); n == cap(g.steps) && n >= 8 && now < p.from {
		g.steps = slices.Delete(g.steps, 1, n-2)
	} else if n == cap(g.steps) { // append would grow a long list by a quarter, and copy it five times as often
		g.steps = slices.Grow(g.steps, max(4, n))
	}
	g.steps = append(g.steps, next)
}

func (p *parser) addRange(e *trace.Event, kind trace.EventKind, now int64) {
	r, id := e.Range(), int64(e.Goroutine())
	if r.Scope.Kind == trace.ResourceGoroutine {
		id = int64(r.Scope.Goroutine())
	}
	switch g := p.goroutine(id); {
	case strings.HasPrefix(r.Name, "stop-the-world"):
		if kind == trace.EventRangeBegin {
			p.pauses = append(p.pauses, pause{now, now, id, p.stacks[p.idOf(e.Stack())]})
		} else if len(p.pauses) > 0 {
			p.pauses[len(p.pauses)-1].end = now
		}
	case g == nil || r.Name != "GC mark assist" && r.Name != "GC incremental sweep":
	case kind == trace.EventRangeEnd:
		if g.collecting = 0; g.last().state == GC && g.last().flags&hasProcessor != 0 {
			g.steps = append(g.steps, step{start: now, state: Running, flags: hasProcessor})
		}
	case kind == trace.EventRangeActive && r.Scope.Kind == trace.ResourceGoroutine:
		if g.collecting = noStack; g.last().state == Running || g.last().state == Unknown {
			g.last().state = GC
		}
	case kind == trace.EventRangeBegin && g.last().state == Running:
		g.collecting = max(noStack, p.idOf(e.Stack()))
		g.last().stack, g.last().flags = g.collecting, hasProcessor|isInterrupted
		g.steps = append(g.steps, step{start: now, state: GC, stack: g.collecting, flags: hasProcessor})
	}
}
