package event

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A TraceExtractor returns the ids of the span that a context carries, or zeros.
type TraceExtractor func(context.Context) (traceID [16]byte, spanID [8]byte)

var extractor atomic.Pointer[TraceExtractor]

// SetTraceExtractor tells the SetContext method of every event how to find trace
// ids. It is the application's to call, so that libraries need no tracing import.
// A later call replaces the extractor, and nil removes it.
func SetTraceExtractor(extract TraceExtractor) { extractor.Store(&extract) }

// TraceOf returns the ids that the extractor finds in ctx.
func TraceOf(ctx context.Context) (traceID [16]byte, spanID [8]byte) {
	if extract := extractor.Load(); extract != nil && *extract != nil && ctx != nil {
		return (*extract)(ctx)
	}
	return traceID, spanID
}

// Digits is room for the hex digits of an id.
type Digits [32]byte

// ID returns a trace or span id as hex digits, or as null if it is all zeros. The
// digits lie in room, which may be on the stack of the function that commits.
//
//go:noinline
func ID(room *Digits, id []byte) Field {
	var all uint32
	for i := 0; i < len(id); i += 4 {
		v := binary.BigEndian.Uint32(id[i:])
		binary.BigEndian.PutUint64(room[2*i:], hexDigits(v))
		all |= v
	}
	return Optional(all != 0, buffer.Text(sys.Borrow(room)[:2*len(id)]), Null)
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

// AddID is ID for a writer, which outlives the caller's stack frame.
func (w *Writer) AddID(id []byte) {
	if !slices.ContainsFunc(id, func(b byte) bool { return b != 0 }) {
		w.Add(Null.field())
		return
	}
	w.Add(buffer.StringPrefix(2 * len(id)))
	for four := range slices.Chunk(id, 4) {
		w.Add(buffer.Word(bits.ReverseBytes64(hexDigits(binary.BigEndian.Uint32(four)))))
	}
}
