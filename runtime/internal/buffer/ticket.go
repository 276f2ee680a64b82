package buffer

import (
	"math/bits"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Ticket gives an event one slot, the same on every [Board], until it is handed back. No two are ever
// equal, so a copy of an event cannot free the slot of a later one. 0 is no ticket.
type Ticket uint64

// Slots is how many events can have a ticket at once.
const Slots = 64 * 64

var tickets struct {
	// taken has a bit for each slot. Each P begins its search at a word of its own, and so
	// mostly gets back the slot that is in its cache.
	taken [Slots / 64]struct {
		bits atomic.Uint64
		_    [56]byte
	}
	// uses counts, for each slot, the times that it has been handed back.
	uses [Slots]uint64
}

// Slot returns the number of the ticket's slot.
func (t Ticket) Slot() int { return int(t % Slots) }

//go:norace
func currentTicket(slot int) Ticket { return Ticket((tickets.uses[slot]+1)*Slots + uint64(slot)) }

// TakeTicket returns 0 if all slots are taken.
//
//go:norace
func TakeTicket() (t Ticket) {
	p := sys.Pin()
	for i := 0; i < len(tickets.taken) && t == 0; {
		at := int(uint(p+i) % uint(len(tickets.taken)))
		word := &tickets.taken[at].bits
		switch taken := word.Load(); {
		case ^taken == 0:
			i++
		case word.CompareAndSwap(taken, taken|(taken+1)):
			t = currentTicket(64*at + bits.TrailingZeros64(^taken))
		}
	}
	sys.Unpin(p)
	return t
}

// IsValid reports whether the ticket has not been handed back.
//
//go:norace
func (t Ticket) IsValid() bool { return t == currentTicket(t.Slot()) }

// HandBack frees the slot of a valid ticket, which is on no board.
//
//go:norace
func (t Ticket) HandBack() {
	tickets.uses[t.Slot()]++
	sys.HideSync()
	tickets.taken[t.Slot()/64].bits.And(^(1 << (t.Slot() % 64)))
	sys.ShowSync()
}

// takenSlots yields those that have a ticket.
//
//go:norace
func takenSlots(yield func(slot int) bool) {
	for at := range tickets.taken {
		sys.HideSync()
		taken := tickets.taken[at].bits.Load()
		sys.ShowSync()
		for ; taken != 0; taken &= taken - 1 {
			if !yield(64*at + bits.TrailingZeros64(taken)) {
				return
			}
		}
	}
}
