package registry

import (
	"sync"
	"time"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Commit writes an event to the listeners that want it, and runs its hooks. fill stores the
// fields, once for each listener. texts is the length of their strings and arrays of bytes, and
// refs has their references.
//
// Each call on the way adds a tenth to the cost of a commit. So an event that needs nothing but
// room in its P's blocks is appended right here, and only the others go through deliver.
//
//go:noinline
func (e *Event) Commit(s *State, texts int, refs []pool.Ref, fill func(buffer.Record)) {
	// The commonest case comes first: one listener that takes all, and an event with no times and no
	// verdict. The rest of this function would do the same for it, in a tenth more time.
	if b := e.only.Load(); b != nil && s.flags == 0 && len(refs) == 0 {
		moment := sys.Read()
		if line := moment.Line(); line != nil {
			start, goroutine := line.WallTime(line.At(moment)), moment.Goroutine()
			slot := sys.Pin()
			if blk, size := b.BlockOf(slot), e.shape.Size+texts; blk.HasRoom(size) {
				fill(blk.Open(&e.shape, start, 0, goroutine))
				blk.Publish(size)
				sys.Unpin(slot)
				return
			}
			sys.Unpin(slot)
		}
	}
	// The next is the same but for a Begin, and gains a quarter. One shortcut for both would slow the first by a twelfth.
	route, endsHere := e.route.Load(), s.flags == begun
	if endsHere && route != nil && route.only != nil && len(refs) == 0 {
		moment, sink := sys.Read(), route.only
		if line := moment.Line(); line != nil {
			duration := max(0, line.At(moment)-s.start)
			if s.start < sink.Since || duration < int64(sink.Threshold) {
				s.flags = 0
				return
			}
			slot := sys.Pin()
			if blk, size := sink.Buffer.BlockOf(slot), e.shape.Size+texts; blk.HasRoom(size) {
				fill(blk.Open(&e.shape, line.WallTime(s.start), duration, moment.Goroutine()))
				blk.Publish(size)
				if s.flags = 0; e.Schema.InFlight { // now, which spares Land a pin of its own
					e.inFlightOf(s).landOn(slot)
				}
				sys.Unpin(slot)
				return
			}
			sys.Unpin(slot)
		}
	}
	var takenBy uint32
	switch {
	case s.flags == 0 && route != nil && route.isSimple: // as in Decide, but nobody will ask for the verdict
		if !route.takesUntimed() {
			return
		}
		takenBy = allSinks
	case e.Accept(s):
		route, takenBy = s.route, s.takenBy
	default:
		return
	}
	if route == nil { // only a tracer wanted it
		s.flags = 0
		return
	}
	if !route.isPlain || len(refs) > 0 || s.flags&(startGiven|endGiven|abandoned) != 0 || s.flags&(begun|ended) == ended {
		s.route, s.takenBy = route, takenBy
		var event buffer.Event
		event.Shape, event.Texts, event.Refs, event.Fill = &e.shape, texts, refs, fill
		route.deliver(e, sys.Borrow(s), onStack(&event))
		return
	}

	var start, duration int64
	var goroutine uint64
	if s.flags&begun == 0 {
		moment := sys.Read()
		if line := moment.Line(); line != nil {
			start = line.WallTime(line.At(moment))
		} else {
			start = sys.UnixNow()
		}
		goroutine = moment.Goroutine()
	} else {
		start, duration, goroutine = sys.WallTime(s.start), max(0, s.end-s.start), s.goroutine
		if !endsHere || goroutine == 0 { // or else Decide has just read it
			goroutine = sys.ReadTimeless().Goroutine()
		}
	}
	s.flags = 0
	for i := range route.sinks {
		if takenBy>>(uint(i)%MaxSinks)&1 == 0 {
			continue
		}
		slot := sys.Pin()
		if blk, size := route.sinks[i].Buffer.BlockOf(slot), e.shape.Size+texts; blk.HasRoom(size) {
			fill(blk.Open(&e.shape, start, duration, goroutine))
			blk.Publish(size)
			sys.Unpin(slot)
		} else {
			sys.Unpin(slot)
			route.write(route.sinks[i].Buffer, onStack(&buffer.Event{Shape: &e.shape, Texts: texts, Fill: fill, Start: start, Duration: duration, Goroutine: goroutine}))
		}
	}
}

// onStack keeps the compiler from moving an event to the heap, with all that it points at, when it is
// passed to a function value. Nothing keeps an event after its commit.
func onStack(event *buffer.Event) *buffer.Event {
	return (*buffer.Event)(sys.Hide(unsafe.Pointer(event)))
}

func write(b *buffer.Buffer, event *buffer.Event) {
	if !b.Write(event) {
		b.WriteSlowly(*event, nil)
	}
}

// deliver acts on the verdict on an event that was accepted.
func (e *Event) deliver(s *State, event *buffer.Event) {
	var moment sys.Moment
	var line *sys.Line
	if s.flags&(anyStart|anyEnd) == 0 {
		moment = sys.Read()
		line = moment.Line()
	} else {
		moment = sys.ReadTimeless()
	}
	switch {
	case line != nil:
		event.Start = line.WallTime(line.At(moment))
	case s.flags&(begun|ended) == begun|ended && len(s.route.sinks) > 0: // so the clock is started
		event.Start, event.Duration = sys.WallTime(s.start), max(0, s.end-s.start)
	default:
		event.Start, event.Duration = s.interval()
	}
	isAbandoned := s.flags&abandoned != 0
	if isAbandoned {
		event.Shape = e.variant(buffer.AbandonedBit)
	}
	if event.Shape.HasThread && sys.HasQuickIDs() {
		event.Goroutine = moment.Goroutine()
	} else if event.Shape.HasThread {
		event.Goroutine = sys.Goroutine()
	}
	route, takenBy, isKept := s.route, s.takenBy, s.flags&kept != 0
	s.flags = 0
	for i := 0; i < len(route.sinks); i++ {
		if takenBy>>(uint(i)%MaxSinks)&1 == 0 {
			continue
		}
		sink := &route.sinks[i]
		event.HasStack, event.Weighted = sink.Stack, sink.Throttle != nil && !isAbandoned
		if sink.Stack && event.Stack == (pool.ID{}) {
			var walked bool
			event.Stack[0], event.Stack[1], walked = sys.Walk() // pool.StackID, less a call
			if !walked {
				event.Stack = pool.StackID(ownFrames)
			}
		}
		if event.Weighted {
			event.Weight = sink.weigh(isKept, event.Duration)
		}
		if event.WhileSafe = nil; len(sink.Alarms) > 0 {
			event.WhileSafe = sink.arm(event, e.inFlightOf(s))
		}
		if sink.Redactor != nil {
			e.disclose(s, sink, *event)
		} else if event.WhileSafe != nil || !sink.Buffer.Write(event) {
			writeSlowly(sink, event, ownFrames)
		}
		if event.WhileSafe != nil { // unless the buffer has called it
			event.WhileSafe()
		}
	}
	if hooks := e.hooks.All(); len(hooks) > 0 && !isAbandoned {
		if inFlight := e.inFlightOf(s); inFlight != nil { // now, since a hook may panic, and gets a copy
			e.Land(inFlight)
		}
		runHooks(hooks, s, event)
	}
}

// ownFrames lie between deliver and the application: Commit, and the generated commit and Commit.
const ownFrames = 4

// disclose writes an event with its sensitive fields, in the sink's form.
//
//go:noinline
func (e *Event) disclose(s *State, sink *Sink, event buffer.Event) {
	whole := pool.NewEncoder()
	e.Schema.Disclose(s, whole)
	w := sink.Redactor.Redact(whole)
	event.Shape, event.Texts, event.Refs, event.Fill = e.variant(event.Shape.Type&buffer.AbandonedBit|buffer.EncodedBit), buffer.EncodedSize(w), w.Refs, func(r buffer.Record) { r.Encoded(w) }
	if event.WhileSafe != nil || !sink.Buffer.Write(onStack(&event)) {
		writeSlowly(sink, onStack(&event), ownFrames+1)
	}
	w.Free()
}

// writeSlowly is told how many frames lie between itself and the application, and so are the functions like it.
//
//go:noinline
func writeSlowly(sink *Sink, event *buffer.Event, frames int) {
	sink.Buffer.WriteSlowly(*event, stackOf(event, frames+1))
}

// stackOf returns the constant for an event's stack, or nil.
func stackOf(event *buffer.Event, frames int) *pool.Constant {
	if !event.HasStack {
		return nil
	}
	return pool.Stack(Builtins, event.Stack, frames+1)
}

// weigh returns the weight of an event under the sink's throttle. One that was let past stands for no other.
func (s *Sink) weigh(isKept bool, duration int64) uint64 {
	if isKept || s.isAlarming(duration) {
		return 0
	}
	return s.Throttle.Weigh()
}

// arm returns nil, or a function whose first call rings the alarms that the event sets off.
func (s *Sink) arm(event *buffer.Event, inFlight *InFlightState) func() {
	var rings []func()
	var ticket buffer.Ticket
	if inFlight != nil {
		ticket = inFlight.ticket
	}
	for _, alarm := range s.Alarms {
		if time.Duration(event.Duration) <= alarm.Over {
			continue
		}
		if ring := alarm.Arm(uint64(event.Shape.Type), event.Start, ticket); ring != nil {
			rings = append(rings, ring)
		}
	}
	if rings == nil {
		return nil
	}
	return ringOnce(rings)
}

func ringOnce(rings []func()) func() {
	return sync.OnceFunc(func() {
		for _, ring := range rings {
			ring()
		}
	})
}
