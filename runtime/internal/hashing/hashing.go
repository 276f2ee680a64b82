// Package hashing gives the keyed hashes that a recording can have in place of sensitive fields.
//
// A hash is the first 16 hex digits of HMAC-SHA256. A text is hashed as it is and an integer as its
// decimal digits, so one id has one hash in fields of any type, and other tools can work it out.
package hashing

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math/rand/v2"
	"strconv"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// NewRedactor returns one that hashes with a key, which must not change.
func NewRedactor(key []byte) *pool.Redactor {
	hashers := new(sys.Recycler[hasher])
	return &pool.Redactor{Form: pool.Hashed, Salt: pool.ID{rand.Uint64(), rand.Uint64()}, Hash: func(to *pool.Encoder, kind pool.SecretKind, value pool.Encoded, base int) {
		if (kind == pool.Text || kind == pool.Reference) && len(value.Refs) == 0 && value.Data[0] == wire.TagNull {
			to.OptionalString(false, "")
			return
		}
		h := hashers.Get()
		if h.mac == nil {
			h.mac, h.numbers = hmac.New(sha256.New, key), map[pool.ID]int{}
		}
		h.mac.Reset()
		h.add(kind, value, base)
		to.SpanID([8]byte(h.mac.Sum(h.scratch[:0]))) // which is recorded as hex digits
		hashers.Put(h)
	}}
}

type hasher struct {
	mac     hash.Hash
	scratch [sha256.Size]byte
	// met lists the values that the secret refers to, and numbers has their places in that list.
	met     []*pool.Constant
	numbers map[pool.ID]int
}

func (h *hasher) add(kind pool.SecretKind, value pool.Encoded, base int) {
	number, _ := varint(value.Data)
	switch kind {
	case pool.Text:
		if len(value.Refs) > 0 { // a symbol
			value = value.Refs[0].Constant().Encoded
		}
		_, size := varint(value.Data[1:])
		h.write(value.Data[1+size:])
		h.write(unsafe.Slice(unsafe.StringData(value.Tail), len(value.Tail)))
	case pool.Int16:
		h.write(strconv.AppendInt(h.scratch[:0], int64(int16(number)), 10))
	case pool.Int32:
		h.write(strconv.AppendInt(h.scratch[:0], int64(int32(number)), 10))
	case pool.Int64:
		h.write(strconv.AppendInt(h.scratch[:0], int64(number), 10))
	case pool.Unsigned:
		h.write(strconv.AppendUint(h.scratch[:0], number, 10))
	default:
		h.addGraph(value, base)
	}
}

// varint returns the number that opens some bytes, if there are any, and its size.
func varint(b []byte) (number uint64, size int) {
	for i, next := range b {
		if next < 0x80 || i == wire.MaxVarint-1 {
			return number | uint64(next)<<(7*i), i + 1
		}
		number |= uint64(next&0x7f) << (7 * i)
	}
	return 0, 0
}

// addGraph adds a value and all that it refers to. Keys and IDs differ between processes, so each
// reference goes by the order in which its value was met. A keyed value goes by the application's key.
func (h *hasher) addGraph(value pool.Encoded, base int) {
	h.addEncoded(&value, base)
	for i := 0; i < len(h.met); i++ {
		c := h.met[i]
		h.addNumber(c.UserKey)
		h.addEncoded(&c.Encoded, 0)
	}
	clear(h.met)
	clear(h.numbers)
	h.met = h.met[:0]
}

func (h *hasher) addEncoded(e *pool.Encoded, base int) {
	h.addNumber(uint64(len(e.Refs))<<32 | uint64(len(e.Data)+len(e.Tail)))
	h.write(e.Data)
	h.write(unsafe.Slice(unsafe.StringData(e.Tail), len(e.Tail)))
	for i, ref := range e.Refs {
		c := ref.Constant()
		if h.numbers[c.ID] == 0 {
			h.met = append(h.met, c)
			h.numbers[c.ID] = len(h.met)
		}
		h.addNumber(uint64(int(e.Holes[i])-base)<<32 | uint64(h.numbers[c.ID]))
	}
}

func (h *hasher) addNumber(n uint64) { h.write(binary.BigEndian.AppendUint64(h.scratch[:0], n)) }

func (h *hasher) write(b []byte) { _, _ = h.mac.Write(b) } // it never fails
