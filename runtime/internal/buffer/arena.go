package buffer

import (
	"cmp"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// An arena supplies the blocks of one buffer. They come from a region outside Go's heap, and
// when the buffer has to exceed its size, from the heap.
type arena struct {
	region    *sys.Region
	blockSize int
	uncut     []byte // the part of the region that is no block yet
	// free is used from its end, so that memory that was never needed is never touched.
	free blockList
	// spare has the blocks from the heap that have come back since the last take, which lets go of the rest.
	spare  blockList
	closed bool
}

func (a *arena) open(blockSize, blocks int) (err error) {
	const prepared = 1024 // the blocks of a larger buffer are cut on demand
	a.region, err = sys.Map(blocks * blockSize)
	if err != nil {
		return err
	}
	a.blockSize, a.uncut = blockSize, a.region.Bytes
	for range min(blocks, prepared) {
		a.free.push(a.cut())
	}
	return nil
}

//go:norace
func (a *arena) cut() *Block {
	if len(a.uncut) == 0 {
		return &Block{data: make([]byte, a.blockSize), size: a.blockSize}
	}
	blk := &Block{data: a.uncut[:a.blockSize], size: a.blockSize, region: a.region}
	a.uncut = a.uncut[a.blockSize:]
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
	chain.size, a.spare = total, blockList{}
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
				sys.Discard(blk.data)
			}
			continue
		}
		*blk = Block{data: blk.data, size: a.blockSize, region: blk.region}
		if blk.region != nil {
			a.free.push(blk)
		} else {
			a.spare.push(blk)
		}
	}
}

// close gives the free blocks back to the system, and from then on each that comes back.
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
