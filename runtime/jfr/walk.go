package jfr

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Events returns the chunk's events in the order of the file, which is not that
// of time. If the chunk is damaged, an *[Error] follows those that can be read.
func (c *Chunk) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) { c.walk(yield) }
}

// walk is Events, and reports whether yield wants more.
func (c *Chunk) walk(yield func(Event, error) bool) bool {
	for events, err := range c.Slices() {
		if err != nil {
			return yield(Event{}, err)
		}
		for _, e := range events {
			if !yield(e, nil) {
				return false
			}
		}
	}
	return true
}

// sliceLength is the most events that [Chunk.Slices] gives at a time.
const sliceLength = 128

// Slices is [Chunk.Events] for a caller who does little with each event, and so would
// spend its time on calls. The caller may change a slice, which is valid until the next.
func (c *Chunk) Slices() iter.Seq2[[]Event, error] {
	return func(yield func([]Event, error) bool) {
		w := &walker{Chunk: c, pos: headerSize, damage: c.damage, plain: c.walked.Load() == walkedPlain}
		for w.pos < c.size {
			if !yield(w.next(), nil) {
				return
			}
		}
		switch {
		case w.damage != nil:
			c.walked.Store(walkedToDamage)
			yield(nil, w.damage)
		case w.sawWeight:
			c.walked.Store(walkedSound)
		default:
			c.walked.Store(walkedPlain)
		}
	}
}

// EventsOf returns the events of the wanted types, in the order of the file. It is quick
// because it does not look into the others. It reports no damage, and after damage it may
// give other events than [Chunk.Events].
func (c *Chunk) EventsOf(wanted func(*Type) bool) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		if !slices.ContainsFunc(c.Types, wanted) {
			return
		}
		unwanted := make([]bool, len(c.eventTypes))
		for id, t := range c.eventTypes {
			unwanted[id] = t != nil && !wanted(t)
		}
		w := &walker{Chunk: c, pos: headerSize}
		for w.hopOver(unwanted); w.pos < c.size; w.hopOver(unwanted) {
			if e, isEvent := w.step(); isEvent && wanted(e.Type) && !yield(e) {
				return
			}
		}
	}
}

// hopOver passes records for as long as they have usual frames and these type ids.
func (w *walker) hopOver(ids []bool) {
	data, pos := w.data, w.pos
	for pos < w.size {
		size, id, body := data.usualFrame(pos)
		if id >= uint64(len(ids)) || !ids[id] || pos+int(size) < body {
			break
		}
		pos += int(size)
	}
	w.pos = pos
}

// A walker goes from record to record, and checks that each event's fields fit in it.
type walker struct {
	*Chunk
	pos              int
	damage           *Error
	plain, sawWeight bool
	events           [sliceLength]Event
}

func (w *walker) next() []Event {
	n := w.takeUsual(0)
	for ; n < len(w.events) && w.pos < w.size; n = w.takeUsual(n) {
		if e, isEvent := w.step(); isEvent {
			w.events[n], n = e, n+1
		}
	}
	return w.events[:n]
}

// step passes one record of any kind, or the damage that lies there.
func (w *walker) step() (e Event, isEvent bool) {
	r, framed := w.frame(w.pos)
	t, tail := w.eventType(r.id), r.end
	if framed && t != nil && !w.plain {
		tail = w.data.skipFields(t.Fields, r.body, r.end)
	}
	if !framed || t == nil || tail > r.end {
		w.pos = w.passOver(r, framed)
		return Event{}, false
	}
	w.pos, w.sawWeight = r.end, w.sawWeight || tail < r.end
	return Event{t, w.Chunk, bounds{int32(r.start), int32(r.body), int32(tail), int32(r.end)}}, true
}

// takeUsual adds events from place n on, for as long as they have usual frames, usual
// fields and no weight, and returns the next place. It makes no call, and so works in registers.
func (w *walker) takeUsual(n int) int {
	pos := w.pos
records:
	for ; uint(n) < sliceLength; n++ {
		c := w.Chunk
		size, id, body := c.data.usualFrame(pos)
		end := pos + int(size)
		if id >= uint64(len(c.eventTypes)) || c.eventTypes[id] == nil || end > c.size || end < body {
			break
		}
		t := c.eventTypes[id]
		// Once the event is stored, few values are left to hold in the loop over its fields.
		w.events[n] = Event{t, c, bounds{int32(pos), int32(body), int32(end), int32(end)}}
		if !w.plain {
			data := c.data[:end]
			for _, wire := range t.wires {
				switch {
				case uint(body) >= uint(len(data)):
					break records
				case wire == wireVarint && data[body] < 0x80:
					body++
				default:
					body += data.usualSize(wire, body)
				}
			}
			if body != end {
				break
			}
		}
		pos = end
	}
	w.pos = pos
	return n
}

// passOver returns where to go on after a record that is no sound event.
func (w *walker) passOver(r record, framed bool) int {
	switch t := w.eventType(r.id); {
	case w.endsAt(r):
		return w.size
	case !framed || r.id > checkpointID:
		if w.damage == nil {
			w.damage = w.errorAt(r.start, w.unsound(r, t, framed))
		}
		// An event of a type that the lost metadata declared says nothing against those after it.
		if mayBeNewer := framed && t == nil && w.openEnded; !mayBeNewer {
			return w.resumeAfter(r.start)
		}
	}
	return r.end
}

// endsAt reports whether r is the pad after the last flush that the header
// knows of. What lies beyond was written after the header was read.
func (c *Chunk) endsAt(r record) bool {
	const padded = 0x80
	isPad := r.id == metadataID && r.body-r.start == padSize && c.data[r.start]&padded != 0 &&
		(r.end == r.body || r.end == c.size)
	return isPad && int64(r.start) > c.header.checkpoint && c.damage == nil
}

func (c *Chunk) unsound(r record, t *Type, framed bool) error {
	switch {
	case !framed && c.openEnded:
		return errors.New("the file is cut short in a record")
	case !framed:
		return errors.New("a record has an impossible size")
	case t == nil:
		return fmt.Errorf("a record has type id %d, which is no event in the metadata", r.id)
	}
	return fmt.Errorf("the fields of a %q event run past its end", t.Name)
}

func (c *Chunk) resumeAfter(pos int) int {
	i, _ := slices.BinarySearchFunc(c.checkpoints, pos+1, func(r record, pos int) int { return r.start - pos })
	if i == len(c.checkpoints) {
		return c.size
	}
	return c.checkpoints[i].end
}
