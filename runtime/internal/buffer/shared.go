package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// This file has what lets another process make sense of a buffer's memory, once its owner has died. The owner
// writes labels and the ledger, and never acts on them, so damage there cannot mislead it. A kill can come between
// any two stores, so each is made in an order that leaves them true. Their layouts are a stored format.

// Shared is memory that outlives the process.
type Shared interface {
	// Map returns zeros, or nil if there is no room.
	Map(part Part, size int) *sys.Region
	// Fill gives pages to some of the ExtraBlocks, and reports whether there was room. Empty takes them back.
	Fill(region *sys.Region, bytes []byte) bool
	Empty(region *sys.Region, bytes []byte)
	// Detach turns all that was mapped into private zeros, which can still be written.
	Detach()
}

// seen is Shared for a caller that holds a buffer's lock. It lets the race detector see the locks of the shared memory.
type seen struct{ shared Shared }

func (s seen) Map(part Part, size int) *sys.Region {
	defer showSync()()
	return s.shared.Map(part, size)
}

func (s seen) Fill(region *sys.Region, bytes []byte) bool {
	defer showSync()()
	return s.shared.Fill(region, bytes)
}

func (s seen) Empty(region *sys.Region, bytes []byte) {
	defer showSync()()
	s.shared.Empty(region, bytes)
}

func (s seen) Detach() {
	defer showSync()()
	s.shared.Detach()
}

// showSync undoes the hiding of a lock and of its pause.
func showSync() (hide func()) {
	sys.ShowSync()
	sys.ShowSync()
	return func() {
		sys.HideSync()
		sys.HideSync()
	}
}

// A Part says what a region of shared memory holds.
type Part uint32

// The parts.
const (
	Ledger Part = iota + 1
	Blocks
	// ExtraBlocks has no pages at first.
	ExtraBlocks
	BoardSlots
	BoardValues
)

// A ledger has the facts about a whole buffer.
type ledger struct {
	stride           uint64
	overwrittenUntil int64
	lost             [causes]uint64
}

// A label opens the memory of each block.
type label struct {
	// role is stored last, and is the first to be cleared.
	role role
	// part is the block's place in its chain, or among the pages of its table.
	part uint32
	// serial is that of the chain, and table that of the table which it belongs to, or is a page of.
	serial, table uint64
	opened        int64
	// These are values of Block.published. The records up to gone are overwritten, lost or on disk. Those
	// up to due are on disk if the write that was under way has succeeded.
	published, gone, due uint64
	_                    uint64
}

const (
	labelSize  = int(unsafe.Sizeof(label{}))
	ledgerSize = int(unsafe.Sizeof(ledger{}))
)

type role uint32

const (
	unused role = iota
	records
	page
)

// announce labels a chain that has just been taken.
//
//go:norace
func (blk *Block) announce(as role, first label) {
	for ; blk != nil; blk, first.part = blk.tail, first.part+1 {
		*blk.label = first
		blk.label.role = as
	}
}

// Due notes that a drained segment's records are about to be revealed in a file.
//
//go:norace
func (s Segment) Due() { s.block.label.due = s.published }

// Gone notes that they have been, or are lost. It comes before the segment's release.
//
//go:norace
func (s Segment) Gone() { s.block.label.gone = s.published }

// Dispose gives back the shared memory of a closed buffer, as soon as no segment is in use. Nothing may be drained after it.
//
//go:norace
func (b *Buffer) Dispose() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.disposed = true
	b.detachIfUnused()
}

//go:norace
func (b *Buffer) detachIfUnused() {
	if b.disposed && b.segments == 0 && b.arena.shared != nil {
		b.arena.shared.Detach()
		b.arena.shared = nil
	}
}
