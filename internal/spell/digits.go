package spell

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// Package strconv took a fifth of the time of printing small events. These functions
// work out eight digits at once, in the bytes of one word.

const (
	eightDigits = 100_000_000
	asciiZeros  = 0x3030303030303030
)

// digitsOf returns the digits of a number below eightDigits, the first in the lowest byte.
// Each step divides all parts of the word at once: by 10,000, by 100 and by 10.
func digitsOf(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	high := fours * 10486 >> 20 & 0x7f_0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0xf_000f_000f_000f
	return high | (twos-10*high)<<8
}

// AppendInt appends a number in decimal.
func AppendInt(b []byte, n int64) []byte {
	switch {
	case uint64(n) < 10:
		return append(b, '0'+byte(n))
	case uint64(n) >= eightDigits:
		return strconv.AppendInt(b, n, 10)
	}
	digits := digitsOf(uint64(n))
	leadingZeros := bits.TrailingZeros64(digits) / 8
	b = binary.LittleEndian.AppendUint64(b, (digits|asciiZeros)>>(8*leadingZeros))
	return b[:len(b)-leadingZeros]
}

// appendNanoseconds appends nine digits.
func appendNanoseconds(b []byte, n uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(b, '0'+byte(n/eightDigits)), digitsOf(n%eightDigits)|asciiZeros)
}
