package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

const (
	// maxSharedSize is the largest record that shares a block, and the most that
	// its two-byte size can say. A larger one gets a block to itself.
	maxSharedSize = 1<<14 - 1
	// maxHeld is how many bytes of constants make a block count as full.
	maxHeld = 1 << 20

	goroutinesSeen = 64
	oneEvent       = 1 << 32
	// golden spreads an address over the top bits of its product.
	golden = 0x9e3779b97f4a7c15
)

// A block holds records, and lists what they refer to. Only its owner writes
// it: the P it is installed on, or else the goroutine that took it. The owner
// publishes a list entry before the record that needs it.
type block struct {
	// published holds the number of events above the number of bytes.
	published uint64
	data      []byte
	limit     int // no shared record reaches past it

	goroutineCount, constantCount uint64
	goroutines                    []uint64
	constants                     []*pool.Constant
	held                          int // bytes of constants charged to this block
	lap                           uint32
	column                        uint8 // of Constant.Charged

	// The caches keep most repeats out of the lists.
	seenGoroutines [goroutinesSeen]uint64
	seenConstants  [256]uintptr

	bookkeeping
}

// append adds a record to a shared block, or reports that it does not fit.
//
//go:norace
func (b *block) append(h *Header, fields []Field) bool {
	used := int(uint32(b.published))
	spare := min(b.limit-used, maxSharedSize) - maxHeaderSize - maxFieldSize*len(fields)
	if spare < 0 {
		return false
	}
	start := unsafe.Add(unsafe.Pointer(unsafe.SliceData(b.data)), used)
	end := b.putRecord(unsafe.Add(start, 2), h, fields, spare)
	if end == nil {
		return false
	}
	size := uint64(uintptr(end) - uintptr(start))
	*(*[2]byte)(start) = [2]byte{byte(size) | 0x80, byte(size >> 7)}
	sys.Publish(&b.published, b.published+oneEvent+size)
	return true
}

// fill writes the only record of a block that was sized for it, and that nobody
// else can see yet.
//
//go:norace
func (b *block) fill(h *Header, fields []Field) {
	start := unsafe.Pointer(unsafe.SliceData(b.data))
	size := uintptr(b.putRecord(unsafe.Add(start, 4), h, fields, noLimit)) - uintptr(start)
	word := paddedSize(int(size))
	*(*[4]byte)(start) = [4]byte{byte(word), byte(word >> 8), byte(word >> 16), byte(word >> 24)}
	b.published = oneEvent + uint64(size)
}

// putRecord encodes a record after its size, and returns what putFields does.
//
//go:norace
func (b *block) putRecord(p unsafe.Pointer, h *Header, fields []Field, spare int) unsafe.Pointer {
	h.stamp()
	p = put(p, h.Type.id, h.Type.idSize)
	*(*byte)(unsafe.Add(p, 8)) = byte(h.Start >> 56)
	p = put(p, spread(uint64(h.Start))|0x8080808080808080, 9)
	if h.Type.HasDuration {
		p = b.putFields(p, []Field{Varint(uint64(h.Duration))}, 0)
	}
	if h.Type.HasThread {
		if !b.listGoroutine(h.goroutine) {
			return nil
		}
		word, size := shortVarint(pool.GoroutineKey(h.goroutine))
		p = put(p, word, size)
	}
	if h.Type.HasStack {
		if p = b.putFields(p, []Field{h.Stack}, 0); p == nil {
			return nil
		}
	}
	if p = b.putFields(p, fields, spare); p == nil || h.weight == 0 {
		return p
	}
	return b.putFields(p, []Field{Varint(h.weight - 1)}, 0)
}

//go:norace
func (b *block) listGoroutine(id uint64) bool {
	if seen := &b.seenGoroutines[id%goroutinesSeen]; *seen != id {
		n := b.goroutineCount
		if n == uint64(len(b.goroutines)) {
			return false
		}
		b.goroutines[n], *seen = id, id
		sys.Publish(&b.goroutineCount, n+1)
	}
	return true
}

// listConstant keeps c alive for as long as the block's events. A nil block
// lists nothing.
//
//go:norace
func (b *block) listConstant(c *pool.Constant) bool {
	if b == nil {
		return true
	}
	// The list holds c, so no other constant can come to have its address.
	address := uintptr(unsafe.Pointer(c))
	seen := &b.seenConstants[uint64(address)*golden>>56]
	if *seen == address {
		return true
	}
	n := b.constantCount
	if n == uint64(len(b.constants)) {
		return false
	}
	b.constants[n], *seen = c, address
	sys.Publish(&b.constantCount, n+1)

	// A constant counts against the buffer's size once in a lap. Two Ps may both
	// write the mark; that only counts it twice.
	if mark := &c.Charged[b.column%uint8(len(c.Charged))]; *mark != b.lap {
		*mark = b.lap
		if b.held += c.Weight; b.held > maxHeld {
			b.limit = 0
		}
	}
	return true
}

// reset empties a block that nobody else can see.
//
//go:norace
func (b *block) reset() {
	clear(b.constants[:b.constantCount])
	*b = block{data: b.data, goroutines: b.goroutines, constants: b.constants}
}
