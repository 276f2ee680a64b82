package buffer

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

const (
	// maxFieldSize bounds a field without the bytes of its string or array.
	maxFieldSize = 10
	// maxHeaderSize bounds size, type, start, duration, thread, stack and weight.
	maxHeaderSize = 4 + 4 + 5*9
	// overwrite is how far a store may reach past the value it writes.
	overwrite = 16
	// noLimit is the spare room of an encoding that has been measured.
	noLimit = 1 << 30
)

// A varint has seven bits to a byte, lowest first, and the top bit says that
// another follows. A ninth byte holds eight bits. These tables give, by the leading
// zeros of a number, its size and the top bits of its first eight bytes.
var varintSize, varintMore = func() (size, more [65]uint64) {
	for zeros := range size {
		size[zeros] = uint64(min(max(1, (64-zeros+6)/7), 9))
		more[zeros] = 0x8080808080808080 & (1<<(8*(size[zeros]-1)) - 1)
	}
	return size, more
}()

// spread moves the low 56 bits of v into the low seven bits of eight bytes.
func spread(v uint64) uint64 {
	v = v&0x0fffffff | v>>28<<36>>4
	v += v & 0x0fffc0000fffc000 * 3
	return v + v&0x3f803f803f803f80
}

// shortVarint returns the bytes and the size of v, which is below 1<<56.
func shortVarint(v uint64) (uint64, uintptr) {
	zeros := bits.LeadingZeros64(v)
	return spread(v) | varintMore[zeros], uintptr(varintSize[zeros])
}

// put stores eight bytes and advances by size.
//
//go:norace
func put(p unsafe.Pointer, word uint64, size uintptr) unsafe.Pointer {
	*(*[8]byte)(p) = [8]byte{byte(word), byte(word >> 8), byte(word >> 16), byte(word >> 24), byte(word >> 32), byte(word >> 40), byte(word >> 48), byte(word >> 56)}
	return unsafe.Add(p, size)
}

// putFields encodes fields at p and lists their constants in b. The caller has
// reserved maxFieldSize for each. It returns the end, or nil if strings and
// arrays need more than spare bytes or b can list no more.
//
//go:norace
func (b *block) putFields(p unsafe.Pointer, fields []Field, spare int) unsafe.Pointer {
	for i := range fields {
		v, from := fields[i].bits, fields[i].ptr
		switch {
		case from == nil:
			*(*byte)(unsafe.Add(p, 8)) = byte(v >> 56)
			word, size := shortVarint(v)
			p = put(p, word, size)
		case from == unsafe.Pointer(&wordMark):
			p = put(p, v, 8)
		case v>>kindShift >= kindRaw:
			p = put(p, v, uintptr(v>>kindShift-kindRaw))
		default:
			if p, spare = b.putIndirect(p, v, from, spare); p == nil {
				return nil
			}
		}
	}
	return p
}

// putIndirect encodes a reference, a string or an array of bytes.
//
//go:norace
func (b *block) putIndirect(p unsafe.Pointer, v uint64, from unsafe.Pointer, spare int) (unsafe.Pointer, int) {
	word, size := shortVarint(v & payloadMask)
	if v>>kindShift == kindConstant {
		if !b.listConstant((*pool.Constant)(from)) {
			return nil, 0
		}
		return put(p, word, size), spare
	}
	n := int(v & payloadMask)
	if n > spare {
		return nil, 0
	}
	if v>>kindShift == kindString {
		p = put(p, tagUTF8, 1)
	}
	p = put(p, word, size)
	sys.Move(p, from, n)
	return unsafe.Add(p, n), spare - n
}

// An extent is the room that fields need.
type extent struct {
	exact     int64 // bytes, as encoded
	reserved  int64 // bytes, as putFields asks for them
	constants int
}

func measure(fields []Field) extent {
	e := extent{reserved: maxFieldSize * int64(len(fields))}
	sizeOf := func(v uint64) int64 { return int64(varintSize[bits.LeadingZeros64(v)]) }
	for _, f := range fields {
		switch kind, payload := f.bits>>kindShift, f.bits&payloadMask; {
		case f.ptr == nil:
			e.exact += sizeOf(f.bits)
		case f.ptr == unsafe.Pointer(&wordMark):
			e.exact += 8
		case kind >= kindRaw:
			e.exact += int64(kind - kindRaw)
		case kind == kindConstant:
			e.exact += sizeOf(payload)
			e.constants++
		default:
			e.exact += int64(kindBytes-kind) + sizeOf(payload) + int64(payload)
			e.reserved += int64(payload)
		}
	}
	return e
}

// An Encoder encodes values outside any buffer, and reuses its memory.
type Encoder struct {
	data []byte
	refs []*pool.Constant
}

// Encode returns the encoding of fields, which is valid until the next call, or
// false if it would exceed MaxEventSize.
func (e *Encoder) Encode(fields []Field) (pool.Encoded, bool) {
	need := measure(fields)
	if need.exact > MaxEventSize {
		return pool.Encoded{}, false
	}
	size := int(need.exact)
	e.data = slices.Grow(e.data[:0], size+overwrite)[:size+overwrite]
	(*block)(nil).putFields(unsafe.Pointer(&e.data[0]), fields, size)
	e.Forget()
	for _, f := range fields {
		if f.ptr != nil && f.ptr != unsafe.Pointer(&wordMark) && f.bits>>kindShift == kindConstant {
			e.refs = append(e.refs, (*pool.Constant)(f.ptr))
		}
	}
	return pool.Encoded{Data: e.data[:size], Refs: e.refs}, true
}

// Forget lets go of the constants of the last encoding.
func (e *Encoder) Forget() {
	clear(e.refs)
	e.refs = e.refs[:0]
}

// AppendEvent appends the record of an instant event that refers to no constant,
// unless it is too large.
func AppendEvent(b []byte, typeID uint64, start int64, fields ...Field) []byte {
	body, ok := new(Encoder).Encode(slices.Concat([]Field{Varint(typeID), Varint(uint64(start))}, fields))
	if !ok {
		return b
	}
	return append(binary.LittleEndian.AppendUint32(b, paddedSize(4+len(body.Data))), body.Data...)
}

// paddedSize returns n as a varint of four bytes.
func paddedSize(n int) uint32 { return uint32(spread(uint64(n))) | 0x808080 }
