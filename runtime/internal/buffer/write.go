package buffer

import (
	"math"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Header holds what the runtime puts before an event's own fields.
type Header struct {
	Type *Prefix
	// Start is in Unix nanoseconds, or is Unstamped.
	Start    int64
	Duration int64
	// Stack is a reference, or the zero value.
	Stack Field

	goroutine uint64
	// weight is one more than the number that follows the fields, or 0 for none.
	weight uint64
}

func (h *Header) stamp() {
	if h.Start == Unstamped {
		h.Start = sys.WallTime(sys.Now())
	}
}

// Unstamped is the start of an event for which Write reads the clock.
const Unstamped = math.MinInt64

// A Prefix is the part of a header that all events of a type share.
type Prefix struct {
	id                               uint64 // as a varint
	idSize                           uintptr
	HasDuration, HasThread, HasStack bool
}

// NewPrefix returns the prefix of the type with the given id, below 1<<28.
func NewPrefix(id uint64, duration, thread, stack bool) Prefix {
	word, size := shortVarint(id)
	return Prefix{word, size, duration, thread, stack}
}

// Write adds an event of the calling goroutine, or counts it as lost.
func (b *Buffer) Write(h *Header, fields []Field) { b.write(h, fields) }

// WriteSampled is Write for an event under a throttle. Its weight follows its fields,
// and is 0 if the event was let past the throttle.
func (b *Buffer) WriteSampled(h Header, fields []Field, weight uint64) {
	h.weight = 1 + weight
	b.write(&h, fields)
}

//go:norace
func (b *Buffer) write(h *Header, fields []Field) {
	if h.Type.HasThread {
		h.goroutine = sys.Goroutine()
	}
	sys.ShowWrites()
	sys.HideSync()
	slot := sys.Pin()
	written := uint(slot) < maxSlots && b.slots[slot] != nil && b.slots[slot].append(h, fields)
	sys.Unpin(slot)
	sys.ShowSync()
	if !written {
		b.writeToNewBlock(h, fields)
		b.yieldToReader()
	}
}

//go:norace
func (b *Buffer) writeToNewBlock(h *Header, fields []Field) {
	h.stamp() // before any wait
	need := measure(fields)
	if need.exact > MaxEventSize {
		b.Lose(TooLarge)
		return
	}
	constants := need.constants + 1 // and the stack
	if maxHeaderSize+need.reserved <= int64(min(b.blockSize/2, maxSharedSize)) {
		fresh := b.take(b.blockSize, constants)
		if fresh == nil || b.install(fresh, h, fields) {
			return
		}
	}
	if own := b.take(sizeClass(maxHeaderSize+int(need.exact)+overwrite), constants); own != nil {
		own.fill(h, fields)
		b.register(own)
		b.retire(own, len(own.data))
	}
}

// install writes an event, to a fresh block if the P's own still has no room. It
// reports false on a P that can own no block.
//
//go:norace
func (b *Buffer) install(fresh *block, h *Header, fields []Field) bool {
	b.register(fresh)
	sys.HideSync()
	done, slot := fresh, sys.Pin()
	owns := uint(slot) < maxSlots
	// Another goroutine may have installed a block while this one waited.
	if owns && (b.slots[slot] == nil || !b.slots[slot].append(h, fields)) {
		fresh.append(h, fields)
		done, b.slots[slot] = b.slots[slot], fresh
	}
	sys.Unpin(slot)
	sys.ShowSync()
	b.retire(done, b.blockSize)
	return owns
}
