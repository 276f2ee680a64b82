package flight

import (
	"bytes"
	"fmt"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/traceback"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// MaxInFlight is how many events of a process can always be listed as in flight at once. A few more may be.
const MaxInFlight = buffer.MinTickets

// boardFor makes the recording's board when a type first needs it. The caller holds the registry's lock.
func (r *Recording) boardFor(e *registry.Event) *buffer.Board {
	if !e.Schema.InFlight {
		return nil
	}
	if r.board.Load() == nil {
		board, err := buffer.NewBoard(r.bufferConfig.Shared)
		if r.board.Store(board); err != nil {
			_ = r.problems.note(fmt.Errorf("reserving memory for the events in flight: %w", err)) // the recording keeps the error
		}
	}
	return r.board.Load()
}

// InFlight returns the events that have begun and not ended, oldest first, as a dump lists them. Each has
// its age as its duration. It leaves the recording as it is.
func (r *Recording) InFlight() ([]jfr.Event, error) {
	if !r.isRunning() {
		return nil, ErrNotRunning
	}
	var written bytes.Buffer
	d := r.newDump(&r.lane, sys.UnixNow())
	if d.Work = chunk.Observe(r.board.Load()); d.Work.IsEmpty() {
		return nil, nil
	}
	if err := d.Write(&written, nil); err != nil {
		return nil, err
	}
	var list []jfr.Event
	for e, err := range jfr.Events(&written) {
		if err != nil {
			return nil, err
		}
		if e.Type.Annotations.Has(jfr.InFlightAnnotation) {
			list = append(list, e)
		}
	}
	return list, d.Failed
}

// RecordGoroutines records the stacks of all goroutines as an eventgen.Goroutines event, and returns them. That stops
// the world, for about 8 µs for each goroutine. Arguments and pprof labels are left out, unless Sensitive is Show.
func (r *Recording) RecordGoroutines() (string, error) {
	if !r.isRunning() {
		return "", ErrNotRunning
	}
	stacks := traceback.All(r.options.Sensitive == Show, r.bufferConfig.Size/4)
	r.buffer.WriteSlowly(buffer.Event{
		Shape: registry.All().Shapes.Of(registry.GoroutinesID), Start: sys.UnixNow(), Texts: len(stacks), Fill: func(record buffer.Record) { record.String(stacks) },
	}, nil)
	return stacks, nil
}

// watchWork sets the trigger off for events that are still in flight, until it is removed.
func (t *trigger) watchWork(removed <-chan struct{}) {
	ticker := time.NewTicker(min(max(t.Over/8, 5*time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-removed:
			return
		case <-t.r.quit:
			return
		case <-ticker.C:
			if overdue := t.overdue(); len(overdue) > 0 {
				if ring := t.claim((*store.Store).MarkEnd, overdue...); ring != nil {
					ring()
				}
			}
		}
	}
}

// overdue returns the tickets of the watched events that have lasted too long, and have had no dump.
func (t *trigger) overdue() (tickets []buffer.Ticket) {
	board, now := t.r.board.Load(), sys.Now()
	if board == nil || now < t.quietUntil.Load() {
		return nil
	}
	for w := range board.Work {
		if time.Duration(now-w.Began()) <= t.Over || t.hasDumped(w.Ticket) {
			continue
		}
		if events, i := registry.All().Events, w.TypeID()-registry.FirstEventID; i < uint64(len(events)) && t.watches(events[i]) {
			tickets = append(tickets, w.Ticket)
		}
	}
	return tickets
}

func (t *trigger) hasDumped(ticket buffer.Ticket) bool {
	return ticket != 0 && t.dumped[ticket.Slot()].Load() == uint64(ticket)
}
