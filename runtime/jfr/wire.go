package jfr

import (
	"encoding/binary"
	"math/bits"
)

// Type ids of the records that are not events.
const (
	metadataID   = 0
	checkpointID = 1
)

// overread is how many bytes must follow the data that varint reads from.
const overread = 32

const moreBits = 0x8080808080808080

// varintSize returns the size of the number that opens with these eight bytes.
func varintSize(word uint64) int { return bits.TrailingZeros64(^word&moreBits)>>3 + 1 }

// gather returns that number, without a ninth byte.
func gather(word uint64) uint64 {
	last := ^word & moreBits
	v := word & ((last - 1) ^ last) &^ moreBits
	v -= v & 0x7f007f007f007f00 >> 1
	v -= v & 0x3fff00003fff0000 >> 2 * 3
	return uint64(uint32(v)) | v>>32<<28
}

// varint returns the number at pos and the position after it.
func varint(data []byte, pos int) (uint64, int) {
	word := binary.LittleEndian.Uint64(data[pos : pos+8])
	switch {
	case word&0x80 == 0:
		return word & 0x7f, pos + 1
	case word&moreBits == moreBits:
		return gather(word) | uint64(data[pos+8])<<56, pos + 9
	}
	return gather(word), pos + varintSize(word)
}

// skipVarint returns the position after the number at pos.
func skipVarint(data []byte, pos int) int {
	return pos + varintSize(binary.LittleEndian.Uint64(data[pos:pos+8]))
}

// maxRecordSize is the most that a record's four-byte size can say.
const maxRecordSize = 1<<28 - 1

// openRecord appends the start of a record, whose size putSize fills in later.
func openRecord(b []byte, typeID byte) []byte { return append(b, 0, 0, 0, 0, typeID) }

// putSize writes a size as a varint padded to four bytes.
func putSize(b []byte, size int) {
	b[0], b[1], b[2], b[3] = byte(size)|0x80, byte(size>>7)|0x80, byte(size>>14)|0x80, byte(size>>21)
}

// padSize is the length of the shortest pad. A pad is a metadata record that no
// header points at, so readers step over it, whatever it holds.
const padSize = 5

// appendPad appends the opening of a pad that claims size bytes.
func appendPad(b []byte, size int) []byte {
	b = openRecord(b, metadataID)
	putSize(b[len(b)-padSize:], size)
	return b
}
