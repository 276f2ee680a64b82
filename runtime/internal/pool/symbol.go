package pool

import (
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
	within: func(data []byte, text string) string {
		return unsafe.String(unsafe.SliceData(data[len(data)-len(text):]), len(text))
	},
}

// Symbol interns a string. A long one that comes again from the same address is only
// compared with its copy, which takes a fraction of the time of hashing it.
func Symbol(text string) Ref {
	const long = 256
	if len(text) < long {
		return InternComparable(&Symbols, text)
	}
	return internHinted(&Symbols, text, uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))*0x9e3779b97f4a7c15>>50)
}
