package chunk

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// AddWork takes in what the events in flight refer to, and returns them as notes. The times are in
// Unix nanoseconds. If the list is damaged, it has only the count of the unlisted.
func (m *Maker) AddWork(list buffer.List, now int64, age func(buffer.Work) int64) (notes []byte) {
	if len(list.Work) > 0 {
		var events Events
		m.declare()
		events.convert(list.Segment(age), m.declared.Shapes)
		m.Add(&events)
		notes = events.Bytes
	}
	if list.Unlisted > 0 {
		notes = appendNote(notes, note(unlistedNote, now).Long(list.Unlisted))
	}
	return notes
}

// A Moment is the events that this process had in flight at one time. The zero value has none.
type Moment struct {
	list  buffer.List
	clock int64
}

// Observe returns what is on a board, which may be nil.
func Observe(board *buffer.Board) Moment { return Moment{board.List(), sys.Now()} }

// Only returns the moment with just the events that keep wants.
func (at Moment) Only(keep func(buffer.Work) bool) Moment {
	at.list.Work = slices.DeleteFunc(at.list.Work, func(w buffer.Work) bool { return !keep(w) })
	return at
}

// IsEmpty reports whether no event is listed.
func (at Moment) IsEmpty() bool { return len(at.list.Work) == 0 }

// AddMoment is AddWork for this process.
func (m *Maker) AddMoment(at Moment) []byte {
	return m.AddWork(at.list, sys.WallTime(at.clock), func(w buffer.Work) int64 { return at.clock - w.Began() })
}
