package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Block is a piece of the buffer's memory. It holds records, or is a page of a table.
//
// Only its owner writes the records and published: the P that it is installed on, or before
// that the goroutine that took it.
type Block struct {
	// published has the number of events above the number of bytes, and the busy bit. Readers
	// look at no byte beyond it, so the owner raises it only when a record is whole.
	published uint64
	// limit is the offset that no record may pass. It is 0 once the block is sealed.
	limit uint64
	// read is the value of published up to which the records are gone: drained, or overwritten.
	read uint64

	label *label
	data  []byte
	// region keeps data mapped. It is nil for a block on the heap.
	region *sys.Region
	// table holds what the records refer to. It becomes nil only after the block is sealed,
	// while it is not busy and has no records left.
	table *table
	// tail is the next block of a chain that holds one large record. The first block speaks
	// for all of them.
	tail *Block

	// The buffer's lock guards the rest, and read.

	list           *blockList // nil while only segments hold it
	previous, next *Block
	size           int    // of the chain
	serial         uint64 // names the sequence of records that starts at read
	opened, closed int64  // when it was handed out and when it was queued, in Unix nanoseconds
	readers        int    // segments that have not been released
	owned          bool   // somebody may still write to it
	isExtra        bool   // it is beyond the buffer's size

	_ [40]byte // so that the first words of two blocks share no cache line
}

// The parts of Block.published.
const (
	oneEvent = 1 << 32
	busy     = 1 << 63
)

// BlockOf returns the block of a slot that the caller has pinned. It may be one that never has room.
//
//go:norace
func (b *Buffer) BlockOf(slot int) *Block { return b.slots[min(uint(slot), maxSlots)] }

// noBlock is in each slot that has no block.
var noBlock Block

// HasRoom reports whether a record fits, and the block is not sealed.
//
//go:norace
func (blk *Block) HasRoom(size int) bool {
	return uint64(uint32(blk.published))+uint64(uint(size)) <= sys.Observe(&blk.limit)
}

//go:norace
func (blk *Block) end() unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(blk.data)), uint32(blk.published))
}

// Open begins the record of an event that has no stack, weight or reference.
//
//go:norace
func (blk *Block) Open(s *Shape, start, duration int64, goroutine uint64) Record {
	return s.putHead(blk.end(), 0, start, duration, goroutine)
}

// Publish shows readers the record that has been stored.
//
//go:norace
func (blk *Block) Publish(size int) {
	published := blk.published&^busy + oneEvent + uint64(size)
	blk.label.published = published // first, so that it is never behind what a reader marks there as gone
	sys.Publish(&blk.published, published)
}

// unread returns the value of published without its busy bit, and the events beyond read.
//
//go:norace
func (blk *Block) unread() (published, events uint64) {
	published = sys.Observe(&blk.published) &^ busy
	return published, (published - blk.read) / oneEvent
}
