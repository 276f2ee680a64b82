package registry

import (
	"sync/atomic"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// InFlightState is the State of an event that recordings can see from Begin on.
type InFlightState struct {
	TimedEventState
	// posted is not nil from Begin until the event has its verdict or is closed. Its sinks have the boards.
	posted *route
	// ticket is 0 if the event has no slot.
	ticket buffer.Ticket
}

// TimedEventState is the name under which an InFlightState has its TimedState.
type TimedEventState = TimedState

// inFlightOf returns nil unless the type is InFlight.
func (e *Event) inFlightOf(s *State) *InFlightState {
	if !e.Schema.InFlight {
		return nil
	}
	return (*InFlightState)(unsafe.Pointer(s))
}

// Restart is the gate of such an event's Begin. It reports whether to call Open.
func (e *Event) Restart(s *InFlightState) bool {
	s.flags = missed
	return On && (atomic.LoadUint32(&e.gate) != 0 || s.posted != nil)
}

// Open frees the slot of an earlier Begin, starts the event's interval, and shows it on the listeners' boards.
// It takes the arguments of Commit, but fill is nil if the fields have no fixed width.
//
//go:noinline
func (e *Event) Open(s *InFlightState, texts int, refs []pool.Ref, fill func(buffer.Record)) {
	if e.Land(s); !e.Enabled() {
		return
	}
	// As in Commit, the commonest case comes first: one recording, and an event that needs nothing but a slot.
	route, moment := e.route.Load(), sys.Read()
	if line := moment.Line(); line != nil && route != nil && route.onlyBoard != nil && len(refs) == 0 && fill != nil {
		if shape := e.inFlightShape; shape.FitsSlot(shape.Size + texts) {
			s.flags, s.start, s.posted = begun, line.At(moment), route
			p := sys.Pin()
			if s.ticket = buffer.TakeTicket(p); s.ticket != 0 {
				fill(route.onlyBoard.Open(s.ticket, shape, line.WallTime(s.start), s.start, moment.Goroutine()))
				route.onlyBoard.Publish(s.ticket, shape.Size+texts)
			} else {
				route.onlyBoard.Skip()
			}
			sys.Unpin(p)
			return
		}
	}
	if s.begin(); route != nil {
		var event buffer.Event
		s.posted, event.Shape, event.Texts, event.Refs, event.Fill = route, e.inFlightShape, texts, refs, fill
		e.post(sys.Borrow(s), onStack(&event))
	}
}

//go:noinline
func (e *Event) post(s *InFlightState, event *buffer.Event) {
	const frames = 4 // between post and the application: itself, Open, and the generated begin and Begin
	if len(s.posted.sinks) == 0 {
		return
	}
	event.Start, event.Duration, event.Goroutine = sys.WallTime(s.start), s.start, sys.Goroutine()
	p := sys.Pin()
	s.ticket = buffer.TakeTicket(p)
	sys.Unpin(p)
	for i := range s.posted.sinks {
		sink := &s.posted.sinks[i]
		if sink.Board == nil {
			continue
		}
		if event.HasStack = sink.Stack; sink.Stack && event.Stack == (pool.ID{}) {
			event.Stack = pool.StackID(frames)
		}
		switch {
		case s.ticket == 0:
			sink.Board.Skip()
		case event.Fill == nil || sink.Redactor != nil || !event.FitsSlot():
			e.postEncoded(s, sink, *event, frames+1)
		case !sink.Board.Post(s.ticket, event):
			postSlowly(sink.Board, s.ticket, event, frames)
		}
	}
}

// postEncoded shows an event in the sink's form. If it does not fit, its texts and arrays are cut, ever shorter.
//
//go:noinline
func (e *Event) postEncoded(s *InFlightState, sink *Sink, event buffer.Event, frames int) {
	event.Shape = e.variant(buffer.InFlightBit | buffer.EncodedBit)
	for _, limit := range [...]int{buffer.FieldRoom, 320, 192, 128, 64, 32, 16, 8, 1} {
		w := pool.NewEncoder().Cutting(limit, sink.Redactor)
		if sink.Redactor == nil {
			e.Schema.Encode(&s.EventState, w.Withholding())
		} else {
			e.Schema.Encode(&s.EventState, w)
			w = sink.Redactor.Redact(w)
		}
		fits := postIfItFits(sink.Board, s.ticket, event, w, frames+1)
		if w.Free(); fits {
			return
		}
	}
	sink.Board.Skip()
}

//go:noinline
func postIfItFits(board *buffer.Board, ticket buffer.Ticket, event buffer.Event, w *pool.Encoder, frames int) bool {
	event.Texts, event.Refs, event.Fill = buffer.EncodedSize(w), w.Refs, func(r buffer.Record) { r.Encoded(w) }
	fits := event.FitsSlot()
	if fits && !board.Post(ticket, onStack(&event)) {
		postSlowly(board, ticket, onStack(&event), frames)
	}
	return fits
}

//go:noinline
func postSlowly(board *buffer.Board, ticket buffer.Ticket, event *buffer.Event, frames int) {
	board.PostSlowly(ticket, *event, stackOf(event, frames+1))
}

// Land frees the event's slot, if it has one. A commit calls it last, so that a reader always finds the event somewhere.
func (*Event) Land(s *InFlightState) {
	if On && s.posted != nil {
		s.land()
	}
}

//go:noinline
func (s *InFlightState) land() {
	p := sys.Pin()
	s.landOn(p)
	sys.Unpin(p)
}

// landOn is Land for a caller that has pinned p.
func (s *InFlightState) landOn(p int) {
	if s.ticket.IsValid() { // or else it has none, or a copy of the event has freed it
		for i := range s.posted.sinks {
			if board := s.posted.sinks[i].Board; board != nil {
				board.Clear(s.ticket)
			}
		}
		s.ticket.HandBack(p)
	}
	s.posted, s.ticket = nil, 0
}

// Refuse is Land after a no from ShouldCommit, and returns false.
func (e *Event) Refuse(s *InFlightState) bool {
	e.Land(s)
	return false
}

// Abandon is the gate of Close. It reports whether the event is open, and if so makes the next commit record it as abandoned.
func (e *Event) Abandon(s *InFlightState) bool { return On && s.posted != nil && e.abandon(s) }

//go:noinline
func (e *Event) abandon(s *InFlightState) bool {
	if s.ticket != 0 && !s.ticket.IsValid() {
		return false
	}
	if s.flags&endImplied != 0 {
		s.flags &^= anyEnd
	}
	s.flags = s.flags&^(accepted|refused) | kept | abandoned
	return e.Pass(&s.EventState)
}
