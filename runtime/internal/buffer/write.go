package buffer

import (
	"slices"
	"unsafe"
	"weak"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Head is what the runtime knows of an event, besides its fields.
type Head struct {
	Shape *Shape
	// Start is in Unix nanoseconds.
	Start, Duration int64
	Goroutine       uint64
	// Stack is zero if the event has none.
	Stack pool.ID
	// An event under a throttle is Weighted. Its Weight is 0 if it was let past.
	Weighted bool
	Weight   uint64
}

// size returns that of the record, whose texts take so many bytes.
func (h *Head) size(texts int, refs []pool.Ref) int {
	return h.Shape.Size + sizeIf(h.Weighted, 8) + PlaceSize*len(refs) + texts
}

// Write adds an event, or counts it as lost. fill stores the fields, of which texts bytes are in
// strings and arrays. It runs pinned, and perhaps not at all.
//
// Write returns false, and has done neither, if the event needs [Buffer.WriteSlowly]: it refers
// to a value that the table lacks, or cannot share a block.
//
//go:norace
func (b *Buffer) Write(h *Head, texts int, refs []pool.Ref, fill func(Record)) bool {
	return b.write(h, h.size(texts, refs), refs, fill, true)
}

//go:norace
func (b *Buffer) write(h *Head, size int, refs []pool.Ref, fill func(Record), mayYield bool) bool {
	hasValues := len(refs) > 0 || h.Stack != pool.ID{}
	for {
		slot := sys.Pin()
		blk := b.BlockFor(slot, size)
		var x *index
		if blk != nil && hasValues {
			x = blk.claimTable(b.index.Load(), size)
		}
		if blk != nil && (x != nil || !hasValues) {
			fields, found := h.put(blk.end(), x, refs)
			if found {
				fill(fields)
				blk.Publish(size)
			} else {
				sys.Publish(&blk.published, blk.published&^busy)
			}
			sys.Unpin(slot)
			return found
		}
		sys.Unpin(slot)
		// An event that is too large must not wait for a block.
		if uint(size) > uint(b.blockSize-overrun) || slot >= maxSlots || slices.ContainsFunc(refs, pool.Ref.IsTooLarge) {
			return false
		}
		if mayYield {
			b.yieldToReader()
		}
		if !b.renew(size) {
			return true
		}
	}
}

// claimTable marks the block as busy, so that it keeps its table, and returns that table's index.
// If the block has been sealed, it returns nil and leaves no mark.
//
//go:norace
func (blk *Block) claimTable(current *index, size int) *index {
	idle := blk.published
	sys.Announce(&blk.published, idle|busy)
	if blk.hasRoom(size) && blk.table == current.table {
		return current
	}
	sys.Publish(&blk.published, idle)
	return nil
}

// put stores a record up to its fields. It reports false if the index lacks one of its values.
//
//go:norace
func (h *Head) put(p unsafe.Pointer, x *index, refs []pool.Ref) (fields Record, found bool) {
	fields, found = h.Shape.putHead(p, uint32(2*len(refs)+sizeIf(h.Weighted, 1)), h.Start, h.Duration, h.Goroutine), true
	if h.Shape.HasStack {
		var place uint32
		if h.Stack != (pool.ID{}) {
			place = x.find(&h.Stack)
			found = place != 0
		}
		put(unsafe.Add(p, h.Shape.stackAt), place)
	}
	if h.Weighted {
		fields = fields.Long(h.Weight)
	}
	for _, ref := range refs {
		var place uint32
		if c := ref.Constant(); c != nil {
			place = x.find(&c.ID)
			found = found && place != 0
		}
		fields = fields.Int(place)
	}
	return fields, found
}

// renew gives the caller's P a fresh block. It returns false if the event is lost.
//
//go:norace
func (b *Buffer) renew(size int) bool {
	sys.HideSync()
	stalled := b.stalled.Load()
	sys.ShowSync()
	if stalled { // and then without the lock, for which every commit would queue
		b.Lose(Stalled)
		return false
	}
	unneeded := b.take(b.blockSize)
	if unneeded == nil {
		return false
	}
	slot := sys.Pin()
	// By now the caller may be on another P, or another goroutine may have renewed this one's block.
	if slot < maxSlots && b.BlockFor(slot, size) == nil {
		unneeded, b.slots[slot] = b.slots[slot], unneeded
	}
	sys.Unpin(slot)
	if unneeded != nil {
		b.retire(unneeded)
	}
	return true
}

// WriteSlowly adds an event that Write has left, or counts it as lost. stack is the constant
// for the event's stack, if it has one.
//
//go:norace
func (b *Buffer) WriteSlowly(h Head, stack *pool.Constant, texts int, refs []pool.Ref, fill func(Record)) {
	// The limit is on JFR's bytes, so the offsets of holes do not count, nor does the width of numbers.
	if holes := sizeIf(h.Shape.Layout == string(Encoded), len(refs)); texts < 0 || texts-PlaceSize*holes > pool.MaxSize {
		b.Lose(TooLarge)
		return
	}
	if stack != nil {
		h.Stack = stack.ID
	}
	sys.HideSync()
	b.slow.Lock()
	sys.ShowSync()
	// While the lock is held the table stays the current one, so the values cannot go missing again.
	size := h.size(texts, refs)
	stored := b.storeValues(stack, refs)
	alone := stored && !b.write(&h, size, refs, fill, false)
	if alone {
		b.writeAlone(&h, size, refs, fill)
	}
	sys.HideSync()
	b.slow.Unlock()
	sys.ShowSync()
	if alone {
		b.yieldToReader()
	}
}

// writeAlone gives a record a chain of blocks. The caller holds the slow lock, and is not pinned.
//
//go:norace
func (b *Buffer) writeAlone(h *Head, size int, refs []pool.Ref, fill func(Record)) {
	chain := b.take(size + overrun)
	if chain == nil {
		return
	}
	scratch := b.scratch.Value()
	if scratch == nil || len(*scratch) < size+overrun {
		scratch = new(make([]byte, size+size/8+overrun))
		b.scratch = weak.Make(scratch) // so the collector takes it once large events stop
	}
	sys.HideSync()
	x := b.index.Load()
	sys.ShowSync()
	// Only Close can have replaced the table, and then nobody needs the event.
	if fields, found := h.put(unsafe.Pointer(&(*scratch)[0]), x, refs); found {
		fill(fields)
		chain.spread((*scratch)[:size])
		b.mu.Lock()
		chain.Publish(size)
		b.mu.Unlock()
	}
	b.retire(chain)
}
