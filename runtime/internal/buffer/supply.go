package buffer

import (
	"math/bits"
	"runtime"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// MaxWait is how long commits wait for a reader that makes no progress.
const MaxWait = 100 * time.Millisecond

// bookkeeping is the part of a block that the buffer's lock guards.
type bookkeeping struct {
	previous, next *block
	serial         uint64 // among the blocks that the buffer has handed out
	opened, closed int64  // Unix nanoseconds
	read           uint64 // the value of published up to which Drain has read
	weight         int    // as counted in fullBytes
	readers        int    // segments not yet released
	retired        bool
	dropped        bool // in no list; the last reader recycles it
}

// newBlock makes or completes a block.
//
//go:norace
func newBlock(b *block, size, goroutines, constants int) *block {
	if b == nil {
		b = &block{data: make([]byte, size)}
	}
	if len(b.goroutines) < goroutines {
		b.goroutines = make([]uint64, goroutines)
	}
	if len(b.constants) < constants {
		b.constants = make([]*pool.Constant, constants)
	}
	b.limit = size - overwrite
	return b
}

// sizeClass rounds up by at most a quarter, so that blocks can be used again.
func sizeClass(size int) int {
	step := 1 << (bits.Len(uint(size)) - 3)
	return (size + step - 1) &^ (step - 1)
}

// take hands out an empty block. It returns nil, and has counted the loss, if
// there is no room.
//
//go:norace
func (b *Buffer) take(size, constants int) *block {
	if b.stalled.Load() {
		b.Lose(Stalled)
		return nil
	}
	b.lock()
	if !b.awaitRoom() {
		b.unlock()
		return nil
	}
	b.openBytes += size
	fresh := b.reuse(size)
	goroutines := 1
	if size == b.blockSize {
		goroutines, constants = b.goroutineRoom, max(constants, b.constantRoom)
	}
	lap := b.lap
	b.unlock()

	fresh = newBlock(fresh, size, goroutines, constants)
	fresh.opened, fresh.lap, fresh.column = sys.WallTime(sys.Now()), lap, b.column
	return fresh
}

// register lets readers find a block that was taken.
//
//go:norace
func (b *Buffer) register(fresh *block) {
	sys.ShowWrites()
	b.lock()
	defer b.unlock()
	b.serials++
	fresh.serial = b.serials
	b.open.push(fresh)
}

//go:norace
func (b *Buffer) reuse(size int) *block {
	if last := b.free.last; size == b.blockSize && last != nil {
		b.free.remove(last)
		return last
	}
	for spare := b.spare.last; spare != nil; spare = spare.previous {
		if len(spare.data) == size {
			b.spare.remove(spare)
			b.spareBytes -= size
			return spare
		}
	}
	return nil
}

// awaitRoom applies the policy to a buffer that may be full.
//
//go:norace
func (b *Buffer) awaitRoom() bool {
	for !b.closed.Load() && b.config.Policy != Overwrite && b.fullBytes+b.openBytes >= b.config.Size {
		b.Signal()
		if b.config.Policy == Drop {
			b.Lose(Full)
			return false
		}
		if b.stalled.Load() {
			b.Lose(Stalled)
			return false
		}
		if b.waiters++; b.waiters == 1 {
			b.deadline = time.Now().Add(MaxWait)
			b.watchdog.Reset(MaxWait)
		}
		b.progress.Wait()
		b.waiters--
	}
	return !b.closed.Load()
}

// checkProgress ends the wait once the reader has been still for MaxWait.
//
//go:norace
func (b *Buffer) checkProgress() {
	b.lock()
	defer b.unlock()
	// On a busy host the reader may only be waiting for a P. It gets its turns first,
	// which on any other take no time.
	const turns = 16
	for range turns {
		if b.waiters == 0 || time.Until(b.deadline) > 0 {
			break
		}
		b.unlock()
		runtime.Gosched()
		b.lock()
	}
	if b.waiters == 0 {
		return
	}
	if left := time.Until(b.deadline); left > 0 {
		b.watchdog.Reset(left)
		return
	}
	// Only a full block's release ends a stall, so there must be one.
	if b.full.first == nil {
		b.watchdog.Reset(MaxWait)
		return
	}
	b.stalled.Store(true)
	b.progress.Broadcast()
}

// retire takes back a block that gets no more events, or nil if the block that
// was taken became a P's first. taken is the size that was handed out for it.
//
//go:norace
func (b *Buffer) retire(done *block, taken int) {
	b.lock()
	defer b.unlock()
	b.openBytes -= taken
	if done == nil || done.published == 0 {
		b.progress.Broadcast()
	}
	if done == nil {
		return
	}
	b.open.remove(done)
	if done.published == 0 {
		b.drop(done)
		return
	}
	if len(done.data) == b.blockSize {
		b.goroutineRoom = b.grownRoom(b.goroutineRoom, done.goroutineCount)
		b.constantRoom = b.grownRoom(b.constantRoom, done.constantCount)
	}
	done.retired, done.closed = true, sys.WallTime(sys.Now())
	done.weight = len(done.data) + done.held + 8*int(done.goroutineCount+done.constantCount)
	b.retired += done.published / oneEvent
	b.fullBytes += done.weight
	b.full.push(done)

	if b.config.Policy == Overwrite {
		for b.fullBytes > b.config.Size && b.full.first != done {
			b.overwrittenUntil = b.full.first.closed
			b.remove(b.full.first)
		}
	} else if b.fullBytes >= b.config.Batch {
		b.Signal()
	}
}

func (b *Buffer) grownRoom(room int, used uint64) int {
	if used < uint64(room) {
		return room
	}
	return max(room, min(4*room, b.blockSize/8))
}

// remove gives up a full block.
//
//go:norace
func (b *Buffer) remove(old *block) {
	b.full.remove(old)
	b.fullBytes -= old.weight
	if old.lap == b.lap {
		b.lap = laps.Add(1)
	}
	b.drop(old)
}

// drop recycles a block as soon as no segment reads it.
//
//go:norace
func (b *Buffer) drop(old *block) {
	if old.dropped = true; old.readers > 0 || b.closed.Load() {
		return
	}
	old.reset()
	if len(old.data) == b.blockSize {
		b.free.push(old)
		return
	}
	b.spare.push(old)
	b.spareBytes += len(old.data)
	for b.spareBytes > b.config.Size && b.spare.first != old {
		b.spareBytes -= len(b.spare.first.data)
		b.spare.remove(b.spare.first)
	}
}

// IsHalfFull reports whether full blocks take half of the buffer's size.
//
//go:norace
func (b *Buffer) IsHalfFull() bool {
	b.lock()
	defer b.unlock()
	return b.fullBytes+b.openBytes >= b.config.Size/2
}

// yieldToReader offers the P to a reader that is behind, and may only lack one. That
// costs less than filling the buffer and waiting, which leaves processors idle. After
// a stall, commits must not be held up again.
//
//go:norace
func (b *Buffer) yieldToReader() {
	if b.config.Policy == Wait && !b.stalled.Load() && !b.closed.Load() && b.IsHalfFull() {
		runtime.Gosched()
	}
}

// Signal makes the buffer Ready.
//
//go:norace
func (b *Buffer) Signal() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}
