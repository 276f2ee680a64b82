package buffer

import (
	"cmp"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Board shows a recording's events that are in flight. Each has a slot with a copy of its record as of its
// beginning, so nothing points at the event. Only the holder of a slot's [Ticket] writes to it. It stores the
// record and then the ticket, and a reader that finds the same ticket before and after its copy has a whole one.
type Board struct {
	region *sys.Region
	memory *boardMemory
	values boardValues
	// unlisted repeats the count in memory, which others may damage.
	unlisted atomic.Uint64
}

// boardMemory is a stored format.
type boardMemory struct {
	// unlisted counts the events that found no slot.
	unlisted uint64
	_        [56]byte
	slots    [Slots]slot
}

type slot struct {
	ticket, size uint64
	// The record has a reading of the clock in place of its duration, and handles in place of places.
	record [slotSize - 16]byte
}

const (
	slotSize = 512
	// FieldRoom is what a slot has for an event's fields and references, after the longest head.
	FieldRoom = 440
	// These are offsets in a record that has a goroutine and a duration.
	startAt, durationAt, handlesAt = 8, HeadSize + 8, HeadSize + 16
)

// NewBoard returns an empty board. Its memory is private if shared is nil, or has no room.
func NewBoard(shared Shared) (b *Board, err error) {
	const size = int(unsafe.Sizeof(boardMemory{}))
	b = &Board{}
	if shared != nil {
		b.region, b.values.region = shared.Map(BoardSlots, size), shared.Map(BoardValues, int(unsafe.Sizeof(valueLogs{})))
	}
	if b.region == nil {
		if b.region, err = sys.Map(size); err != nil {
			return nil, err
		}
	}
	b.memory = (*boardMemory)(unsafe.Pointer(&b.region.Bytes[0]))
	b.values.begin()
	return b, nil
}

// FitsSlot reports whether the event's fields are within FieldRoom.
func (e *Event) FitsSlot() bool { return e.Shape.FitsSlot(e.size()) }

// FitsSlot reports whether the fields of a record of so many bytes are.
func (s *Shape) FitsSlot(size int) bool { return uint(size-s.RestAt) <= FieldRoom }

// Post shows an event that fits a slot. It returns false if the event needs [Board.PostSlowly], since it
// refers to a value that the board lacks.
//
//go:norace
func (b *Board) Post(t Ticket, e *Event) bool {
	s := &b.memory.slots[t.Slot()]
	p := sys.Pin()
	x := b.values.index.Load()
	fields, found := e.put(unsafe.Pointer(&s.record), x)
	if found {
		e.Fill(fields)
		s.size = uint64(e.size())
		if len(e.Refs) == 0 && !e.HasStack {
			sys.Publish(&s.ticket, uint64(t))
		} else { // either a sweep of the values sees this ticket, or this goroutine sees the sweep
			sys.Announce(&s.ticket, uint64(t))
			found = x == b.values.index.Load()
		}
	}
	sys.Unpin(p)
	return found
}

// PostSlowly shows an event that Post has left. stack is the constant for its stack, if it has one.
func (b *Board) PostSlowly(t Ticket, e Event, stack *pool.Constant) {
	p := sys.Pin()
	b.Clear(t)
	sys.Unpin(p)
	b.values.mu.Lock()
	defer b.values.mu.Unlock()
	if b.values.isFull() {
		b.values.sweep(b.Work)
	}
	if stack != nil {
		e.Stack = stack.ID
		b.values.add(stack)
	}
	for _, ref := range e.Refs {
		b.values.add(ref.Constant())
	}
	b.Post(t, &e)
}

// Open begins the record of an event that fits a slot, and has no stack or reference. Like Publish and Clear, it is for a caller that is pinned.
//
//go:norace
func (b *Board) Open(t Ticket, s *Shape, start, began int64, goroutine uint64) Record {
	return s.putHead(unsafe.Pointer(&b.memory.slots[t.Slot()].record), 0, start, began, goroutine)
}

// Publish shows readers the record that has been stored.
//
//go:norace
func (b *Board) Publish(t Ticket, size int) {
	s := &b.memory.slots[t.Slot()]
	s.size = uint64(size)
	sys.Publish(&s.ticket, uint64(t))
}

// Clear takes an event off the board.
//
//go:norace
func (b *Board) Clear(t Ticket) { sys.Publish(&b.memory.slots[t.Slot()].ticket, 0) }

// Skip counts an event that has no slot.
//
//go:norace
func (b *Board) Skip() {
	sys.HideSync()
	b.unlisted.Add(1)
	atomic.AddUint64(&b.memory.unlisted, 1)
	sys.ShowSync()
}

// Unlisted returns how many events have been skipped. It is 0 for a nil board.
func (b *Board) Unlisted() uint64 {
	if b == nil {
		return 0
	}
	return b.unlisted.Load()
}

// A Work is an event that is in flight.
type Work struct {
	Ticket Ticket
	record []byte
}

func (w Work) at(offset int) unsafe.Pointer { return unsafe.Pointer(&w.record[offset]) }

// TypeID returns that of the event, once it is committed.
func (w Work) TypeID() uint64 { return uint64(Get[uint32](w.at(0)) % (1 << idBits)) }

// Start returns when it began, in Unix nanoseconds.
func (w Work) Start() int64 { return Get[int64](w.at(startAt)) }

// Began returns the reading of the clock for that.
func (w Work) Began() int64 { return Get[int64](w.at(durationAt)) }

// Work yields a copy of each event on the board, which is valid until the next.
//
//go:norace
func (b *Board) Work(yield func(Work) bool) {
	var found slot
	for i := range takenSlots {
		s := &b.memory.slots[i]
		sys.Pause()
		ticket := sys.Observe(&s.ticket)
		sys.Move(unsafe.Pointer(&found), unsafe.Pointer(s), slotSize)
		isWhole := ticket != 0 && sys.Confirm(&s.ticket, ticket)
		sys.Resume()
		if w, ok := found.work(); ok && isWhole && !yield(w) {
			return
		}
	}
}

func (s *slot) work() (Work, bool) {
	if s.ticket == 0 || s.size < handlesAt || s.size > uint64(len(s.record)) {
		return Work{}, false
	}
	return Work{Ticket(s.ticket), s.record[:s.size]}, true
}

// A List is the events that were on a board at one moment.
type List struct {
	Work []Work
	// Unlisted counts the events that had found no slot by then.
	Unlisted uint64
	values   map[uint32]*pool.Constant
}

// List returns the events on the board. A nil board has none.
func (b *Board) List() (l List) {
	if b == nil {
		return l
	}
	b.values.mu.Lock()
	defer b.values.mu.Unlock()
	l.Unlisted, l.values = b.Unlisted(), map[uint32]*pool.Constant{}
	for w := range b.Work {
		l.Work = append(l.Work, Work{w.Ticket, slices.Clone(w.record)})
		for handle := range w.handles {
			l.values[handle] = b.values.byHandle[handle]
		}
	}
	return l
}

// Segment returns the records, oldest first, each with its age as its duration. It needs no release.
func (l List) Segment(age func(Work) int64) Segment {
	var data []byte
	for _, w := range slices.SortedFunc(slices.Values(l.Work), func(a, b Work) int { return cmp.Compare(a.Start(), b.Start()) }) {
		data = append(data, w.record...)
		put(unsafe.Pointer(&data[len(data)-len(w.record)+durationAt]), max(0, age(w)))
	}
	return Segment{Events: len(l.Work), Values: Values{Constants: l.values}, MayLackValues: true, block: &Block{data: append(data, make([]byte, overrun)...)}, to: len(data)}
}

// ReadList returns what a dead process had on its board, given the parts BoardSlots and BoardValues. The
// latter may be nil. pools stands for those of that process.
func ReadList(slots, values Extent, pools []*pool.Pool) (l List, err error) {
	memory, err := read[boardMemory](slots)
	if err != nil {
		return l, err
	}
	l.Unlisted = memory.unlisted
	for i := range memory.slots {
		if w, ok := memory.slots[i].work(); ok {
			l.Work = append(l.Work, w)
		} else if memory.slots[i].ticket != 0 {
			return l, ErrDamaged
		}
	}
	if values != nil && len(l.Work) > 0 {
		l.values, err = readValues(values, pools)
	}
	return l, err
}
