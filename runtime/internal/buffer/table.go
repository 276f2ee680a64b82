package buffer

import (
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A table holds the values that the records of some blocks refer to. Only the holder of the slow
// lock adds to it. The buffer's lock guards the fields, but for those that say otherwise.
type table struct {
	// pages hold the log of values, one after the other. A value's place is its offset in the
	// log, plus 1. The slice only grows, so a segment can keep a copy of it.
	pages  []*Block
	size   int // of the pages
	serial uint64
	// keys counts the entries of keyed.
	keys int
	// blocks counts those in the lists that belong to the table, plus 1 while it is the current
	// one, and readers the segments that have it. It is freed when both are 0.
	blocks, readers int
	// served is the size of all blocks that it has had.
	served int

	// The slow lock guards the rest.

	end int // of the log
	// keyed keeps keyed constants alive, which tells their pool that their keys are in use.
	keyed *keyedList
	// load is the table's own estimate of its memory, and firstLoad that for its first event.
	load, firstLoad int
}

type keyedList struct {
	constant *pool.Constant
	next     *keyedList
}

// keyCost estimates the heap that a keyed constant keeps in use: itself, its pool's weak entry for
// it, and garbage beside them.
const keyCost = 480

//go:norace
func (t *table) cost() int { return t.size + keyCost*t.keys }

// startTable makes an empty table the current one.
//
//go:norace
func (b *Buffer) startTable() {
	b.serials++
	b.table = &table{blocks: 1, serial: b.serials}
	b.index.Store((&index{table: b.table}).withRoom(0))
}

// replaceTable seals the blocks of the current table, and starts another. The caller holds the
// buffer's lock, and the slow one unless the buffer is closed.
//
//go:norace
func (b *Buffer) replaceTable() {
	old := b.table
	b.oldTables += old.cost()
	for blk := b.open.first; blk != nil; {
		next := blk.next
		if blk.table != nil {
			sys.Announce(&blk.limit, 0)
			b.queue(blk)
		}
		blk = next
	}
	b.startTable()
	b.dropBlockOf(old)
}

// retireGiantTable replaces a table that the values of one event have made larger than the whole
// buffer, once it has served a bufferful of events. Otherwise it could stay for ever.
//
//go:norace
func (b *Buffer) retireGiantTable() {
	if b.table.size > b.config.Size && b.table.served > b.config.Size && b.slow.TryLock() {
		b.replaceTable()
		b.slow.Unlock()
	}
}

//go:norace
func (b *Buffer) dropBlockOf(t *table) {
	t.blocks--
	if t.blocks == 0 {
		b.oldTables -= t.cost()
		b.freeIfUnused(t)
	}
}

//go:norace
func (b *Buffer) freeIfUnused(t *table) {
	if t.blocks == 0 && t.readers == 0 {
		for _, page := range t.pages {
			b.arena.give(page)
		}
	}
}

// growTable gives the current table pages up to an offset. It returns false if there is no room.
//
//go:norace
func (b *Buffer) growTable(end int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.makeRoom(end - b.table.size) {
		return false
	}
	for t := b.table; t.size < end; t.size += b.blockSize {
		if len(t.pages) == cap(t.pages) { // append would be seen by the race detector
			larger := make([]*Block, len(t.pages), 2*len(t.pages)+8)
			for i, page := range t.pages { //nolint:staticcheck // and so would copy
				larger[i] = page
			}
			t.pages = larger
		}
		blk := b.arena.take(b.blockSize)
		blk.announce(page, label{table: t.serial, part: uint32(len(t.pages))})
		t.pages = t.pages[:len(t.pages)+1]
		t.pages[len(t.pages)-1] = blk
	}
	return true
}
