package buffer

import (
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// An Event is an event on its way into buffers.
type Event struct {
	Shape *Shape
	// Fill stores the fields. It runs pinned, and perhaps not at all. Texts of their bytes are in
	// strings and arrays, and Refs has their references.
	Fill  func(Record)
	Texts int
	Refs  []pool.Ref

	// Start is in Unix nanoseconds.
	Start, Duration int64
	Goroutine       uint64
	// Stack counts only if the event HasStack.
	Stack    pool.ID
	HasStack bool
	// An event under a throttle is Weighted. Its Weight is 0 if it was let past.
	Weighted bool
	Weight   uint64

	// WhileSafe, unless it is nil, is for [Buffer.WriteSlowly]. In a ring that calls it once the event is written, and
	// before any flood can overwrite it. It may read the buffer, and must not write to it.
	WhileSafe func()

	// holdsSlow says that the committer has the slow lock, and so must not yield.
	holdsSlow bool
}

// size returns that of the record.
func (e *Event) size() int {
	return e.Shape.Size + sizeIf(e.Weighted, 8) + PlaceSize*len(e.Refs) + e.Texts
}

// Write adds an event, or counts it as lost.
//
// Write returns false, and has done neither, if the event needs [Buffer.WriteSlowly]: it refers
// to a value that the table lacks, or cannot share a block.
//
//go:norace
func (b *Buffer) Write(e *Event) bool {
	size := e.size()
	slot := sys.Pin()
	blk := b.BlockOf(slot)
	switch {
	case !blk.HasRoom(size):
	case len(e.Refs) == 0 && !e.Weighted && !e.Shape.HasStack:
		e.Fill(blk.Open(e.Shape, e.Start, e.Duration, e.Goroutine))
		blk.Publish(size)
		sys.Unpin(slot)
		return true
	default:
		x := b.index.Load()
		if !blk.claimTable(x, size) {
			break
		}
		fields, found := e.put(blk.end(), x)
		if found {
			e.Fill(fields)
			blk.Publish(size)
		} else {
			sys.Publish(&blk.published, blk.published&^busy)
		}
		sys.Unpin(slot)
		return found
	}
	opened := blk.opened
	sys.Unpin(slot)
	return slot < maxSlots && b.writeToNewBlock(e, slot, opened)
}

// writeToNewBlock is Write for a slot whose block, opened at the given time, has no room.
//
//go:norace
func (b *Buffer) writeToNewBlock(e *Event, slot int, opened int64) bool {
	// An event that is too large must not wait for a block.
	if uint(e.size()) > uint(b.blockSize-overrun) || slices.ContainsFunc(e.Refs, pool.Ref.IsTooLarge) {
		return false
	}
	const floodPace = 8 // nanoseconds for each byte, or two million small events a second
	isFlood := sys.WallTime(sys.Now())-opened < floodPace*int64(b.blockSize)
	if !e.holdsSlow {
		b.yieldToReader()
	}
	if !b.renew(e.size(), &b.renewing[slot%len(b.renewing)], isFlood) {
		b.lose(e, b.shortage())
		return true
	}
	return b.Write(e)
}

// claimTable marks the block as busy, so that it keeps its table, which must be that of the index.
// If the block has been sealed, it returns false and leaves no mark.
//
//go:norace
func (blk *Block) claimTable(current *index, size int) bool {
	idle := blk.published
	sys.Announce(&blk.published, idle|busy)
	if blk.HasRoom(size) && blk.table == current.table {
		return true
	}
	sys.Publish(&blk.published, idle)
	return false
}

// put stores a record up to its fields. It reports false if the index lacks one of its values.
//
//go:norace
func (e *Event) put(p unsafe.Pointer, x *index) (fields Record, found bool) {
	fields, found = e.Shape.putHead(p, uint32(2*len(e.Refs)+sizeIf(e.Weighted, 1)), e.Start, e.Duration, e.Goroutine), true
	if e.Shape.HasStack {
		var place uint32
		if e.HasStack {
			place = x.find(&e.Stack)
			found = place != 0
		}
		put(unsafe.Add(p, e.Shape.StackAt), place)
	}
	if e.Weighted {
		fields = fields.Long(e.Weight)
	}
	for _, ref := range e.Refs {
		var place uint32
		if c := ref.Constant(); c != nil {
			place = x.find(&c.ID)
			found = found && place != 0
		}
		fields = fields.Int(place)
	}
	return fields, found
}

// renew gives the caller's P a fresh block. It returns false if there is no room.
//
//go:norace
func (b *Buffer) renew(size int, turn *sync.Mutex, isFlood bool) bool {
	sys.HideSync()
	stalled := b.stalled.Load()
	sys.ShowSync()
	if stalled { // and then without the lock, for which every commit would queue
		return false
	}
	sys.HideSync()
	turn.Lock()
	sys.ShowSync()
	defer func() {
		sys.HideSync()
		turn.Unlock()
		sys.ShowSync()
	}()
	slot := sys.Pin()
	isRenewed := b.BlockOf(slot).HasRoom(size)
	sys.Unpin(slot)
	if isRenewed { // by the goroutine whose turn it was
		return true
	}
	unneeded := b.take(b.blockSize)
	if unneeded == nil {
		return false
	}
	if isFlood && b.config.Policy != Overwrite {
		// The block is in the cache of the reader's core. Commits would fetch it a line at a time, which
		// between distant cores doubles their cost. One sweep over it fetches many lines at once.
		clear(unneeded.data)
	}
	slot = sys.Pin()
	// By now the caller may be on another P, whose block has room.
	if slot < maxSlots && !b.BlockOf(slot).HasRoom(size) {
		unneeded, b.slots[slot] = b.slots[slot], unneeded
	}
	sys.Unpin(slot)
	if unneeded != &noBlock {
		b.retire(unneeded)
	}
	return true
}

// WriteSlowly adds an event that Write has left, or counts it as lost. stack is the constant
// for the event's stack, if it has one.
//
//go:norace
func (b *Buffer) WriteSlowly(e Event, stack *pool.Constant) {
	// The limit is on JFR's bytes, so the offsets of holes do not count, nor does the width of numbers.
	if holes := sizeIf(e.Shape.Layout == string(Encoded), len(e.Refs)); e.Texts < 0 || e.Texts-PlaceSize*holes > pool.MaxSize {
		b.lose(&e, TooLarge)
		return
	}
	if stack != nil {
		e.Stack = stack.ID
	}
	sys.HideSync()
	b.slow.Lock()
	sys.ShowSync()
	// While the lock is held the table stays the current one, so the values cannot go missing again.
	e.holdsSlow = true
	stored := b.storeValues(&e, stack)
	alone := stored && (e.WhileSafe != nil && b.config.Policy == Overwrite || !b.Write(&e))
	if alone {
		b.writeAlone(&e)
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
func (b *Buffer) writeAlone(e *Event) {
	size := e.size()
	chain := b.take(size + overrun)
	if chain == nil {
		b.lose(e, b.shortage())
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
	if fields, found := e.put(unsafe.Pointer(&(*scratch)[0]), x); found {
		e.Fill(fields)
		chain.spread((*scratch)[:size])
		b.mu.Lock()
		chain.Publish(size)
		b.mu.Unlock()
		if e.WhileSafe != nil { // a block stays open until it is retired, or the holder of the slow lock seals it
			e.WhileSafe()
		}
	}
	b.retire(chain)
}
