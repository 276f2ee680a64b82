package buffer

import (
	"math/bits"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Ticket gives an event one slot, the same on every [Board], until it is handed back. No two are ever
// equal, so a copy of an event cannot free the slot of a later one. 0 is no ticket.
type Ticket uint64

const (
	// MinTickets is how many events can always have a ticket at once.
	MinTickets = 4096
	// Slots also counts those for the tickets that Ps keep.
	Slots = MinTickets + keepers*kept

	// Each of the first Ps keeps a few tickets that were handed back on it, for its next events. That spares those all atomic operations.
	keepers, kept = 64, 2
	// nextUse leads from a ticket to the next for its slot.
	nextUse = 1 << 16
)

var tickets struct {
	// taken has a bit for each slot that an event has or a P keeps.
	taken [Slots / 64]struct {
		bits atomic.Uint64
		_    [56]byte
	}
	// uses has, for each slot, nextUse for each time that it has been handed back.
	uses [Slots]Ticket
	// Only a goroutine that is pinned to a P touches its element. Its search for a slot begins at word.
	ofP [keepers]struct {
		kept        [kept]Ticket
		count, word uint64
		_           [32]byte
	}
}

// Slot returns the number of the ticket's slot.
func (t Ticket) Slot() int { return int(t % nextUse) }

// TakeTicket is for a caller that has pinned p. It returns 0 if all slots are taken.
//
//go:norace
func TakeTicket(p int) Ticket {
	if p < keepers && tickets.ofP[p].count > 0 {
		own := &tickets.ofP[p]
		own.count--
		return own.kept[own.count%kept]
	}
	return searchTicket(p)
}

// searchTicket has each P begin at a word of its own, so that they seldom share a cache line.
//
//go:norace
func searchTicket(p int) Ticket {
	const words = uint64(len(tickets.taken))
	first := uint64(p)
	if p < keepers {
		first += tickets.ofP[p].word
	}
	for i := first; i < first+words; {
		word := &tickets.taken[i%words].bits
		switch taken := word.Load(); {
		case ^taken == 0:
			i++
		case word.CompareAndSwap(taken, taken|(taken+1)):
			if p < keepers {
				tickets.ofP[p].word = (i - uint64(p)) % words
			}
			slot := 64*int(i%words) + bits.TrailingZeros64(^taken)
			return tickets.uses[slot] + nextUse + Ticket(slot)
		}
	}
	return 0
}

// IsValid reports whether it is a ticket that has not been handed back.
//
//go:norace
func (t Ticket) IsValid() bool { return t/nextUse == tickets.uses[t.Slot()]/nextUse+1 }

// HandBack frees the slot of a valid ticket that is on no board, for a caller that has pinned p.
//
//go:norace
func (t Ticket) HandBack(p int) {
	tickets.uses[t.Slot()] += nextUse
	if p < keepers && tickets.ofP[p].count < kept {
		own := &tickets.ofP[p]
		own.kept[own.count%kept] = t + nextUse
		own.count++
	} else {
		tickets.taken[t.Slot()/64].bits.And(^(1 << (t.Slot() % 64)))
	}
}

// takenSlots yields those that may have an event.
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
