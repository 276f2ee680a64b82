package buffer

import (
	"runtime"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// This file keeps a buffer within its size. Functions that do not take the lock need it held.

// MaxWait is how long commits wait for a reader that hangs in one call to the disk.
const MaxWait = 100 * time.Millisecond

// used returns the bytes that count against the size. Neither a ring nor a reader can free the
// blocks of Ps or the current table, so those count only up to a share. Full blocks then always
// have a quarter of the size.
//
//go:norace
func (b *Buffer) used() int {
	return b.full.size + b.oldTables + min(b.open.size, b.config.Size/4) + min(b.table.cost()+b.index.Load().size(), b.config.Size/2)
}

// makeRoom applies the policy before so many bytes are taken. It returns false if the event cannot be written.
//
//go:norace
func (b *Buffer) makeRoom(size int) bool {
	if b.config.Policy == Overwrite {
		for !b.closed.Load() && b.full.first != nil && b.used()+size > b.config.Size {
			b.overwrite(b.full.first)
		}
		return !b.closed.Load()
	}
	defer b.wakeWaiter()
	// Only full blocks are the reader's to give back, so without any there is nothing to wait for.
	for !b.closed.Load() && b.full.first != nil && b.used() >= b.config.Size {
		b.Signal()
		switch {
		case b.config.Policy == Drop || b.stalled.Load():
			return false
		case b.waiters == 0:
			callback.Signal(b.watched)
		}
		b.waiters++
		b.mu.Unlock()
		sys.HideSync()
		<-b.progress
		sys.ShowSync()
		b.mu.Lock()
		b.waiters--
	}
	return !b.closed.Load()
}

// Shrink lowers the size of a ring.
//
//go:norace
func (b *Buffer) Shrink(size int) {
	sys.HideSync()
	b.slow.Lock()
	sys.ShowSync()
	b.mu.Lock()
	b.config.Size = size
	b.makeRoom(0)
	b.mu.Unlock()
	sys.HideSync()
	b.slow.Unlock()
	sys.ShowSync()
}

// wakeWaiter has one of the commits that wait for room look again.
//
//go:norace
func (b *Buffer) wakeWaiter() {
	if b.waiters > 0 {
		callback.Signal(b.progress)
	}
}

// watchdog times the wait of commits until the buffer is closed. They cannot set a timer themselves:
// one in a testing/synctest bubble would set it by its fake clock, and then all would wait for good.
func (b *Buffer) watchdog() {
	for !b.closed.Load() {
		<-b.watched
		watch := b.config.Reader.Watch(MaxWait)
		for hangs := false; b.keepsWaiting(hangs); hangs = watch.Hangs() {
			<-watch.Tick()
		}
		watch.Stop()
	}
}

// keepsWaiting reports whether commits wait for room. It ends their wait if the reader hangs.
//
//go:norace
func (b *Buffer) keepsWaiting(readerHangs bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Without a full block the waiters are about to wake, and no Release would end a stall.
	if readerHangs && b.waiters > 0 && b.full.first != nil {
		b.stalled.Store(true)
		b.wakeWaiter()
		return false
	}
	return b.waiters > 0
}

// take hands out a chain with room for size bytes of records. Readers can find it from now on.
// It returns nil if there is no room.
//
//go:norace
func (b *Buffer) take(size int) *Block {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.makeRoom(size) {
		return nil
	}
	b.retireGiantTable()
	blk := b.arena.take(size)
	b.serials++
	blk.limit, blk.table, blk.owned = uint64(b.blockSize-overrun), b.table, true
	blk.serial, blk.opened = b.serials, sys.WallTime(sys.Now())
	blk.announce(records, label{serial: blk.serial, table: b.table.serial, opened: blk.opened})
	b.table.blocks++
	b.table.served += blk.size
	b.open.push(blk)
	return blk
}

// retire takes back a block from its owner.
//
//go:norace
func (b *Buffer) retire(blk *Block) {
	b.mu.Lock()
	defer b.mu.Unlock()
	blk.owned = false
	switch _, events := blk.unread(); {
	case blk.list == &b.full: // it was sealed
	case events == 0:
		b.remove(blk)
	default:
		b.queue(blk)
	}
}

// queue moves an open block to the end of the full ones.
//
//go:norace
func (b *Buffer) queue(blk *Block) {
	blk.unlist()
	blk.closed = sys.WallTime(sys.Now())
	b.full.push(blk)
	if b.config.Policy != Overwrite && b.full.size+b.oldTables >= b.config.Batch {
		b.Signal()
	}
}

// overwrite gives up a ring's full block, with its events.
//
//go:norace
func (b *Buffer) overwrite(blk *Block) {
	published, events := blk.unread()
	if events > 0 {
		b.overwritten, b.overwrittenUntil = b.overwritten+events, blk.closed
		b.arena.ledger.overwrittenUntil = blk.closed
	}
	// A record that a P still adds must not pass for one that an earlier dump has.
	b.serials++
	blk.read, blk.serial = published, b.serials
	blk.label.gone = published
	blk.label.serial = blk.serial
	b.remove(blk)
}

// remove takes a block whose records are gone out of its list. If it is sealed and a P still
// owns it, it goes back among the open ones, until that P retires it.
//
//go:norace
func (b *Buffer) remove(blk *Block) {
	blk.unlist()
	// published differs from read if a commit has set the busy bit, or has just added a record.
	// Either may need the table.
	if blk.table != nil && sys.Observe(&blk.published) == blk.read {
		b.dropBlockOf(blk.table)
		blk.table = nil
	}
	switch {
	case blk.owned:
		b.open.push(blk)
	case blk.readers == 0:
		b.arena.give(blk)
	}
}

// IsHalfFull reports whether what waits for the reader takes half of the buffer's size.
//
//go:norace
func (b *Buffer) IsHalfFull() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.full.first != nil && (b.full.size+b.oldTables >= b.config.Size/2 || b.used() >= b.config.Size)
}

// yieldToReader offers the P to a reader that is behind, and then a hand. That
// costs less than filling the buffer and waiting, which leaves processors idle. After
// a stall, commits must not be held up again.
//
//go:norace
func (b *Buffer) yieldToReader() {
	sys.HideSync()
	mayYield := b.config.Policy == Wait && !b.stalled.Load() && !b.closed.Load()
	sys.ShowSync()
	if mayYield && b.IsHalfFull() {
		runtime.Gosched()
		// The committer now has a fresh time slice, so the reader will not be left waiting for
		// work that was preempted. The race detector would take that work for synchronization.
		if !sys.Race && b.config.Assist != nil {
			b.config.Assist()
		}
	}
}

// Batch returns how many bytes of full blocks make the buffer Ready.
func (b *Buffer) Batch() int { return b.config.Batch }

// Ready delivers when full blocks wait to be drained.
func (b *Buffer) Ready() chan struct{} { return b.ready }

// Signal makes the buffer Ready.
func (b *Buffer) Signal() { callback.Signal(b.ready) }
