package registry

import (
	"math/bits"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Commit writes an event to the listeners that want it, and runs its hooks. fill stores the
// fields, once for each listener. texts is the length of their strings and arrays of bytes, and
// refs has their references.
//
// The usual event is written right here, since each further call would add a tenth to its cost.
//
//go:noinline
func (e *Event) Commit(s *State, texts int, refs []pool.Ref, fill func(buffer.Record)) {
	if b := e.only.Load(); b != nil && s.flags&^accepted == 0 && len(refs) == 0 {
		moment := sys.Read()
		if now, ok := moment.UnixNanos(); ok {
			size, goroutine := e.shape.Size+texts, moment.Goroutine()
			slot := sys.Pin()
			if blk := b.BlockFor(slot, size); blk != nil {
				s.flags = 0
				fill(blk.Open(&e.shape, now, 0, goroutine))
				blk.Publish(size)
				sys.Unpin(slot)
				return
			}
			sys.Unpin(slot)
		}
	}
	if e.Accept(s) {
		e.deliver(s, texts, refs, fill)
	}
}

// CommitEncoded is Commit for an event whose fields have no fixed width. It frees the encoder.
//
//go:noinline
func (e *Event) CommitEncoded(s *State, fields *pool.Encoder) {
	texts := len(fields.Data) + buffer.PlaceSize*len(fields.Holes)
	if fields.IsTooLarge() {
		texts = 1 << 30 // so each buffer counts the loss, and none calls fill
	}
	e.deliver(s, texts, fields.Refs, func(r buffer.Record) { r.Encoded(&fields.Encoded) })
	fields.Free()
}

// deliver acts on the verdict on an event that was accepted.
func (e *Event) deliver(s *State, texts int, refs []pool.Ref, fill func(buffer.Record)) {
	// The application's stack starts above deliver, its caller, and the generated commit and Commit.
	const ownFrames = 4
	h := buffer.Head{Shape: &e.shape}
	h.Start, h.Duration = s.interval()
	if e.shape.HasThread {
		h.Goroutine = sys.Goroutine()
	}
	route, sinks, isKept := s.route, s.takenBy, s.flags&kept != 0
	s.flags, s.route = 0, nil // an event that is kept for reuse must not keep a buffer alive
	var stackID pool.ID
	for ; sinks != 0; sinks &= sinks - 1 {
		sink := &route.sinks[bits.TrailingZeros32(sinks)]
		h.Stack, h.Weighted, h.Weight = pool.ID{}, sink.Throttle != nil, 0
		if sink.Stack {
			if stackID == (pool.ID{}) {
				stackID = pool.StackID(ownFrames)
			}
			h.Stack = stackID
		}
		if h.Weighted && !isKept && !sink.isAlarming(h.Duration) {
			h.Weight = sink.Throttle.Weigh()
		}
		if !sink.Buffer.Write(&h, texts, refs, fill) {
			var stack *pool.Constant
			if sink.Stack {
				stack = pool.Stack(stackID, ownFrames)
			}
			sink.Buffer.WriteSlowly(h, stack, texts, refs, fill)
		}
		for _, alarm := range sink.Alarms {
			if time.Duration(h.Duration) > alarm.Over {
				alarm.Ring()
			}
		}
	}
	if hooks := e.hooks.All(); len(hooks) > 0 {
		runHooks(hooks, s, &h)
	}
}
