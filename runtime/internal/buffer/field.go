package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A Field is one value on its way into a record. With a nil ptr, bits is a
// number to write as a varint. With ptr at wordMark, bits is eight raw bytes.
// Otherwise the top byte of bits is a kind and the rest is its payload.
type Field struct {
	bits uint64
	ptr  unsafe.Pointer
}

const (
	kindString   = iota // payload bytes at ptr, after a tag and their count
	kindBytes           // payload bytes at ptr, after their count
	kindConstant        // ptr is a constant and the payload its key
	kindRaw             // kind-kindRaw bytes, held in the payload

	kindShift   = 56
	payloadMask = 1<<kindShift - 1
)

// Tags that open a string in a record.
const (
	tagEmpty = 1
	tagUTF8  = 3
)

var wordMark, rawMark byte

// Varint returns a number.
func Varint(v uint64) Field { return Field{bits: v} }

// Word returns eight raw bytes, lowest first.
func Word(v uint64) Field { return Field{v, unsafe.Pointer(&wordMark)} }

// Raw returns the low n bytes of v, lowest first. n is at most 7.
func Raw(v uint64, n int) Field {
	return Field{uint64(kindRaw+n)<<kindShift | v, unsafe.Pointer(&rawMark)}
}

// String returns a string.
func String(s string) Field {
	if s == "" {
		return Varint(tagEmpty)
	}
	return Field{uint64(len(s)), unsafe.Pointer(unsafe.StringData(s))}
}

// Text returns a string from bytes, which are not empty.
func Text(b []byte) Field { return Field{uint64(len(b)), unsafe.Pointer(&b[0])} }

// StringPrefix opens a string of n bytes, below 128, that raw fields complete.
func StringPrefix(n int) Field { return Raw(tagUTF8|uint64(n)<<8, 2) }

// Bytes returns an array of bytes.
func Bytes[B int8 | uint8](b []B) Field {
	if len(b) == 0 {
		return Varint(0)
	}
	return Field{kindBytes<<kindShift | uint64(len(b)), unsafe.Pointer(&b[0])}
}

// Ref returns a reference to c, or null.
//
//go:norace
func Ref(c *pool.Constant) Field {
	if c == nil {
		return Varint(0)
	}
	if c.Origin == pool.Oversized {
		return Oversized()
	}
	return Field{kindConstant<<kindShift | c.Key, unsafe.Pointer(c)}
}

// Oversized returns a field that makes its event too large. It is never read.
func Oversized() Field {
	return Field{kindBytes<<kindShift | (MaxEventSize + 1), unsafe.Pointer(&rawMark)}
}
