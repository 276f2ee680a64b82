package spell

import (
	"encoding/binary"
	"strconv"
)

// triples holds the three digits of each number below 1000, the first in the lowest byte.
// Looking them up is quicker than package strconv, which took a fifth of the time of printing.
var triples = func() (all [1000]uint32) {
	for n := range uint32(len(all)) {
		all[n] = n/100 | n/10%10<<8 | n%10<<16 | 0x303030
	}
	return all
}()

// appendTriple appends the digits of a number below 1000, without the first skipped ones.
func appendTriple(b []byte, n uint64, skipped int) []byte {
	b = binary.LittleEndian.AppendUint32(b, triples[n]>>(8*skipped))
	return b[:len(b)-1-skipped]
}

// AppendInt appends a number in decimal.
func AppendInt(b []byte, n int64) []byte {
	switch size := uint64(n); {
	case size < 10:
		return append(b, '0'+byte(size))
	case size < 100:
		return appendTriple(b, size, 1)
	case size < 1000:
		return appendTriple(b, size, 0)
	case n > 0:
		return appendTriple(AppendInt(b, int64(size/1000)), size%1000, 0)
	}
	return strconv.AppendInt(b, n, 10)
}

// appendNanoseconds appends nine digits.
func appendNanoseconds(b []byte, n uint64) []byte {
	return appendTriple(appendTriple(appendTriple(b, n/1e6, 0), n/1000%1000, 0), n%1000, 0)
}
