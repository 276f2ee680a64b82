package pool

import (
	"hash/maphash"
	"strings"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Symbols is the pool of the built-in type Symbol, a string that is stored once.
var Symbols = Of[string]{
	Write: func(text string, e *Encoder) {
		if text == "" {
			e.Data = append(e.Data, wire.EmptySymbol...)
		} else {
			e.String(text)
		}
	},
	Clone: strings.Clone,
}

// Symbol interns a string. A long one that comes again from the same address is only
// compared with its copy, which takes a fraction of the time of hashing it.
func Symbol(text string) Ref {
	const long = 256
	if len(text) < long || len(text) >= MaxSize-wire.MaxVarint {
		return InternComparable(&Symbols, text)
	}
	hash := uint64(uintptr(unsafe.Pointer(unsafe.StringData(text)))) * 0x9e3779b97f4a7c15 >> 50
	known := hinted(hash)
	if known == nil || known.Tail != text {
		known = longSymbol(text)
		hint(hash, known)
	}
	return known.Ref()
}

// longSymbol returns a constant that has the text as its Tail, and so needs only one copy of it.
func longSymbol(text string) *Constant {
	const huge = 16 << 10
	id := ID{maphash.Comparable(seeds[0], text), maphash.Comparable(seeds[1], text)}
	if known := cached(id); known != nil {
		return known
	}
	c := Symbols.newConstant(id)
	c.Data = wire.AppendVarint([]byte{wire.TagUTF8}, uint64(len(text)))
	if len(text) < huge {
		c.Tail, c.weight = strings.Clone(text), c.weight+len(text)
	} else {
		// A few of these would empty the cache, and copies of them would be garbage faster than the
		// collector takes it. So the constant has the caller's string, until a recording copies that.
		c.Tail, c.weight = text, maxWeight
	}
	remember(c.shareKey())
	return c
}
