package buffer

import (
	"cmp"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// An arena supplies the blocks of one buffer. They come from a region outside Go's heap. When the
// buffer has to exceed its size, they come from more shared memory if it has any, and else from the heap.
type arena struct {
	shared Shared // nil for private memory
	ledger *ledger
	// stride is the memory of one block, and blockSize that less its label.
	stride, blockSize int
	// regions holds the one that has the ledger, and the one that is being cut.
	regions struct{ ledger, blocks *sys.Region }
	uncut   []byte // the part of that region that is no block yet
	// free is used from its end, so that memory that was never needed is never touched.
	free blockList
	// spare has the extra blocks that have come back since the last take, which lets go of the rest.
	// Those in shared memory then give up their pages, and wait in hollow.
	spare, hollow blockList
	closed        bool
}

// open takes a buffer's memory. It is private if shared is nil, or has no room.
func (a *arena) open(shared Shared, stride, blocks int) (err error) {
	const prepared = 1024 // the blocks of a larger buffer are cut on demand
	a.stride, a.blockSize, a.ledger = stride, stride-labelSize, new(ledger)
	if shared != nil {
		a.regions.ledger = shared.Map(Ledger, ledgerSize)
	}
	if a.regions.ledger != nil {
		a.shared, a.ledger = seen{shared}, (*ledger)(unsafe.Pointer(&a.regions.ledger.Bytes[0]))
		a.ledger.stride, a.regions.blocks = uint64(stride), shared.Map(Blocks, blocks*stride)
	}
	if a.regions.blocks == nil {
		// Private pages cost nothing until they are touched, so there are some to spare.
		blocks += blocks/8 + sys.Slots()
		if a.regions.blocks, err = sys.Map(blocks * stride); err != nil {
			return err
		}
	}
	a.uncut = a.regions.blocks.Bytes
	for range min(blocks, prepared) {
		a.free.push(a.cut())
	}
	return nil
}

//go:norace
func (a *arena) newBlock(memory []byte, region *sys.Region, isExtra bool) *Block {
	return &Block{label: (*label)(unsafe.Pointer(&memory[0])), data: memory[labelSize:a.stride], size: a.blockSize, region: region, isExtra: isExtra}
}

// memory returns the label and the data of a block.
//
//go:norace
func (blk *Block) memory() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(blk.label)), labelSize+len(blk.data))
}

//go:norace
func (a *arena) cut() *Block {
	if len(a.uncut) >= a.stride {
		blk := a.newBlock(a.uncut, a.regions.blocks, false)
		a.uncut = a.uncut[a.stride:]
		return blk
	}
	if blk := a.extraShared(); blk != nil {
		return blk
	}
	return a.newBlock(make([]byte, a.stride), nil, true)
}

// extraShared returns a block of shared memory beyond the buffer's size, or nil.
//
//go:norace
func (a *arena) extraShared() *Block {
	const blocksAtOnce = 64
	if a.shared == nil {
		return nil
	}
	if a.hollow.last == nil {
		region := a.shared.Map(ExtraBlocks, blocksAtOnce*a.stride)
		if region == nil {
			return nil
		}
		for i := blocksAtOnce - 1; i >= 0; i-- {
			a.hollow.push(a.newBlock(region.Bytes[i*a.stride:], region, true))
		}
	}
	blk := a.hollow.last
	if !a.shared.Fill(blk.region, blk.memory()) {
		return nil
	}
	blk.unlist()
	return blk
}

// take returns a chain of blocks with room for size bytes.
//
//go:norace
func (a *arena) take(size int) (chain *Block) {
	total := 0
	for ; total < size; total += a.blockSize {
		blk := cmp.Or(a.free.last, a.spare.last)
		if blk == nil {
			blk = a.cut()
		} else {
			blk.unlist()
		}
		chain, blk.tail = blk, chain
	}
	chain.size = total
	for a.spare.first != nil {
		blk := a.spare.first
		if blk.unlist(); blk.region != nil {
			a.shared.Empty(blk.region, blk.memory())
			a.hollow.push(blk)
		}
	}
	return chain
}

// give takes back a chain that no list and no segment has.
//
//go:norace
func (a *arena) give(chain *Block) {
	for chain != nil {
		blk := chain
		chain = blk.tail
		if a.closed { // the block stays as it is, since a commit that Close overtook may still write to a table
			if blk.region != nil {
				sys.Discard(blk.memory())
			}
			continue
		}
		blk.label.role = unused
		*blk = Block{label: blk.label, data: blk.data, size: a.blockSize, region: blk.region, isExtra: blk.isExtra}
		if blk.isExtra {
			a.spare.push(blk)
		} else {
			a.free.push(blk)
		}
	}
}

// close gives the free blocks back to the system, and from then on each that comes back. Shared
// memory goes back only as a whole, at [Buffer.Dispose].
//
//go:norace
func (a *arena) close() {
	a.closed, a.spare = true, blockList{}
	for a.free.first != nil {
		blk := a.free.first
		blk.unlist()
		a.give(blk)
	}
}

// spread copies bytes over the blocks of a chain.
//
//go:norace
func (blk *Block) spread(bytes []byte) {
	for ; len(bytes) > 0; blk = blk.tail {
		n := min(len(bytes), len(blk.data))
		sys.Move(unsafe.Pointer(&blk.data[0]), unsafe.Pointer(&bytes[0]), n)
		bytes = bytes[n:]
	}
}
