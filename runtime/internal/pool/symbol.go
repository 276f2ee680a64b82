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
			e.Byte(uint8(wire.TagUTF8)).Byte(uint8(0)) // async-profiler's reader knows no other form
		} else {
			e.String(text)
		}
	},
	Clone: strings.Clone,
}

// Symbol interns a string. A long one that comes again from the same address is only
// compared with its copy, which takes a fraction of the time of hashing it.
func Symbol(text string) Ref {
	const long, huge = 256, 16 << 10
	switch {
	case len(text) < long:
		return InternComparable(&Symbols, text)
	case len(text) >= huge && len(text) < MaxSize-wire.MaxVarint:
		// A few of these would empty the cache, and copies of them would be garbage faster than the
		// collector takes it. So the constant has the caller's string, until a recording copies that.
		c := Symbols.newConstant(ID{maphash.Comparable(seeds[0], text), maphash.Comparable(seeds[1], text)})
		c.Data, c.Tail, c.weight = wire.AppendVarint([]byte{wire.TagUTF8}, uint64(len(text))), text, maxWeight
		return c.shareKey().Ref()
	}
	return internHinted(&Symbols, text, uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))*0x9e3779b97f4a7c15>>50)
}
