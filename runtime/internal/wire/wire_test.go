package wire

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"
)

// plainVarint follows the format's definition, a byte at a time.
func plainVarint(b []byte, v uint64) []byte {
	for i := 0; i < 8 && v > 0x7f; i, v = i+1, v>>7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v))
}

func check(t *testing.T, want []byte, store func(unsafe.Pointer) unsafe.Pointer) {
	t.Helper()
	b, p := Grow(nil, 400)
	if got := Until(b, store(p)); !bytes.Equal(got, want) {
		t.Fatalf("got %x; want %x", got, want)
	}
}

func TestEveryWayToWriteANumberFollowsTheFormat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 50_000 {
		v := r.Uint64() >> r.IntN(64)
		if i < 2*64 { // each side of each power of two
			v = 1<<(i/2) - uint64(i%2)
		}
		want := plainVarint(nil, v)
		check(t, want, func(p unsafe.Pointer) unsafe.Pointer { return Varint(p, v) })
		check(t, want, func(p unsafe.Pointer) unsafe.Pointer {
			switch word, size := Word(v); {
			case v < SmallLimit:
				return Small(p, v)
			case v < MediumLimit:
				return Medium(p, v)
			case v < 1<<56:
				return Raw(p, word, size)
			}
			return Wide(p, v)
		})
	}
}

func TestStringsAndIDsFollowTheFormat(t *testing.T) {
	letters := strings.Repeat("0123456789é", 40)
	for length := 1; length < 300; length++ {
		text := letters[:length]
		want := append(plainVarint([]byte{TagUTF8}, uint64(length)), text...)
		check(t, want, func(p unsafe.Pointer) unsafe.Pointer { return String(p, text, true) })
		if length <= MaxShort {
			check(t, want, func(p unsafe.Pointer) unsafe.Pointer {
				return ShortString(p, unsafe.Pointer(unsafe.StringData(text)), length)
			})
		}
	}
	id := []byte{0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef}
	check(t, hex.AppendEncode([]byte{TagUTF8, 16}, id), func(p unsafe.Pointer) unsafe.Pointer { return ID(p, id) })
	check(t, []byte{TagNull}, func(p unsafe.Pointer) unsafe.Pointer { return ID(p, make([]byte, 16)) })
}
