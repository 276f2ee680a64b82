// Package wire is the encoder: it turns values into JFR's bytes. It also holds the few
// facts of the format that committers and readers both need.
//
// It stands apart from package jfr, so that a program that only commits links no reader.
package wire

import (
	"math/bits"
	"runtime"
	"slices"
	"unsafe"
)

// The functions that take a pointer store a value there, and return the end of it. They
// check no bounds, and may scribble up to Overrun bytes past that end.
const (
	Overrun = 8
	// MaxVarint is the most bytes that a number takes.
	MaxVarint = 9
)

// Tags that open a string.
const (
	TagNull = iota
	TagEmpty
	TagPooled
	TagUTF8
	TagUTF16
	TagLatin1
)

// Varint stores seven bits to a byte, lowest first, with the top bit saying that another
// byte follows. A ninth byte holds eight bits, which is where JFR departs from package binary.
func Varint(p unsafe.Pointer, v uint64) unsafe.Pointer {
	zeros := bits.LeadingZeros64(v)
	*(*byte)(unsafe.Add(p, 8)) = byte(v >> 56)
	return Raw(p, spread(v)|varints[zeros].more, varints[zeros].size)
}

// Word returns what Varint stores for a number below 1<<56, as Raw takes it.
func Word(v uint64) (word uint64, size int) {
	zeros := bits.LeadingZeros64(v)
	return spread(v) | varints[zeros].more, varints[zeros].size
}

// Small is Varint for a number below SmallLimit, at half the cost.
func Small(p unsafe.Pointer, v uint64) unsafe.Pointer {
	more := (v + SmallLimit - 0x80) / SmallLimit
	return Raw(p, v+v&^0x7f+more<<7, 1+int(more))
}

// Medium is Varint for a number from SmallLimit up to MediumLimit.
func Medium(p unsafe.Pointer, v uint64) unsafe.Pointer {
	more := (v + MediumLimit - 1<<21) / MediumLimit
	v += v & 0xfffc000 * 3
	return Raw(p, v+v&0x3f803f80+0x8080+more<<23, 3+int(more))
}

// The first numbers that take three bytes, and five.
const (
	SmallLimit  = 1 << 14
	MediumLimit = 1 << 28
)

// Wide is Varint in nine bytes, which any time since 1973 needs. Readers accept them for any number.
func Wide(p unsafe.Pointer, v uint64) unsafe.Pointer {
	*(*byte)(unsafe.Add(p, 8)) = byte(v >> 56)
	return Raw(p, spread(v)|0x8080808080808080, MaxVarint)
}

// varints gives, by the leading zeros of a number, its size and the top bits of its first eight bytes.
var varints = func() (table [65]struct {
	more uint64
	size int
}) {
	for zeros := range table {
		size := min(max(1, (64-zeros+6)/7), MaxVarint)
		table[zeros].size, table[zeros].more = size, 0x8080808080808080&(1<<(8*(size-1))-1)
	}
	return table
}()

// spread moves the low 56 bits of v into the low seven bits of eight bytes.
func spread(v uint64) uint64 {
	v = v&0x0fffffff | v>>28<<36>>4
	v += v & 0x0fffc0000fffc000 * 3
	return v + v&0x3f803f803f803f80
}

// Raw stores the low bytes of a word, lowest first.
func Raw(p unsafe.Pointer, word uint64, size int) unsafe.Pointer {
	if isBigEndian {
		word = bits.ReverseBytes64(word)
	}
	*(*[8]byte)(p) = *(*[8]byte)(unsafe.Pointer(&word))
	return unsafe.Add(p, size)
}

const isBigEndian = runtime.GOARCH == "s390x" || runtime.GOARCH == "ppc64" || runtime.GOARCH == "mips" || runtime.GOARCH == "mips64"

// Float stores the bits of a float32.
func Float(p unsafe.Pointer, v uint32) unsafe.Pointer {
	return Raw(p, uint64(bits.ReverseBytes32(v)), 4)
}

// Double stores the bits of a float64.
func Double(p unsafe.Pointer, v uint64) unsafe.Pointer { return Raw(p, bits.ReverseBytes64(v), 8) }

// Copy stores bytes as they are.
func Copy[T string | []byte](p unsafe.Pointer, bytes T) unsafe.Pointer {
	return unsafe.Add(p, copy(unsafe.Slice((*byte)(p), len(bytes)), bytes))
}

// Bytes stores an array of bytes.
func Bytes(p unsafe.Pointer, bytes string) unsafe.Pointer {
	return Copy(Varint(p, uint64(len(bytes))), bytes)
}

// String stores a string, or null if it is not set.
func String(p unsafe.Pointer, text string, isSet bool) unsafe.Pointer {
	switch {
	case !isSet:
		return Raw(p, TagNull, 1)
	case text == "":
		return Raw(p, TagEmpty, 1)
	}
	return Bytes(Raw(p, TagUTF8, 1), text)
}

// ShortString is String for a text of 1 to MaxShort bytes. It makes no call, and instead reads
// and writes up to 15 bytes past the end.
func ShortString(p, text unsafe.Pointer, length int) unsafe.Pointer {
	p = Raw(p, TagUTF8|uint64(length)<<8, 2)
	for done := 0; done < length; done += 16 {
		*(*[2][8]byte)(unsafe.Add(p, done)) = *(*[2][8]byte)(unsafe.Add(text, done))
	}
	return unsafe.Add(p, length)
}

// MaxShort is the longest text whose length takes one byte.
const MaxShort = 0x7f

// ID stores a trace or span id as a string of hex digits, or as null if it is all zeros.
func ID(p unsafe.Pointer, id []byte) unsafe.Pointer {
	var all uint32
	digits := Raw(p, TagUTF8|uint64(2*len(id))<<8, 2)
	for ; len(id) >= 4; id = id[4:] {
		four := uint32(id[0])<<24 | uint32(id[1])<<16 | uint32(id[2])<<8 | uint32(id[3])
		digits, all = Raw(digits, bits.ReverseBytes64(hexDigits(four)), 8), all|four
	}
	if all == 0 {
		return Raw(p, TagNull, 1)
	}
	return digits
}

// hexDigits spreads each half of a byte over a byte, and makes those characters.
func hexDigits(v uint32) uint64 {
	const ones = 0x0101010101010101
	x := (uint64(v) | uint64(v)<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones)
	isLetter := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + isLetter*('a'-'9'-1)
}

// Grow makes room for n more bytes in b, and returns where they go.
func Grow(b []byte, n int) ([]byte, unsafe.Pointer) {
	b = slices.Grow(b, n+Overrun+1)
	return b, unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), len(b))
}

// Until returns b with all that has been stored in its room, up to end.
func Until(b []byte, end unsafe.Pointer) []byte {
	return b[:uintptr(end)-uintptr(unsafe.Pointer(unsafe.SliceData(b)))]
}

// AppendVarint appends a number.
func AppendVarint(b []byte, v uint64) []byte {
	b, p := Grow(b, MaxVarint)
	return Until(b, Varint(p, v))
}
