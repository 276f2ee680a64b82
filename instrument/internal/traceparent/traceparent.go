// Package traceparent finds the ids of work that comes in, with the header of W3C's Trace Context.
package traceparent

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"

	"github.com/eventgen/eventgen/runtime/event"
)

// IDs are those of a request.
type IDs struct {
	Trace [16]byte
	// Parent is the caller's span, or zeros.
	Span, Parent [8]byte
}

// Parse returns zeros for a header that is not valid.
func Parse(header string) (traceID [16]byte, spanID [8]byte) {
	const size = 55 // version-trace-span-flags
	if len(header) < size || header[2] != '-' || header[35] != '-' || header[52] != '-' || header[:2] == "ff" ||
		len(header) > size && (header[:2] == "00" || header[size] != '-') {
		return traceID, spanID
	}
	var digits [size - 3]byte
	var all [len(digits) / 2]byte
	_ = append(append(append(append(digits[:0], header[3:35]...), header[36:52]...), header[:2]...), header[53:size]...)
	if _, err := hex.Decode(all[:], digits[:]); err != nil || [16]byte(all[:]) == traceID || [8]byte(all[16:]) == spanID {
		return traceID, spanID
	}
	return [16]byte(all[:]), [8]byte(all[16:])
}

// Join returns the ids that a context has. If it has none, it makes a span in the header's trace, or else in a
// new one, and the caller gives those to the context.
func Join(ctx context.Context, header string) (ids IDs, isNew bool) {
	theirs, parent := Parse(header)
	ids.Trace, ids.Span = event.TraceOf(ctx)
	if isNew = ids.Trace == [16]byte{}; isNew {
		binary.NativeEndian.PutUint64(ids.Span[:], rand.Uint64()|1)
		if ids.Trace = theirs; theirs == [16]byte{} {
			binary.NativeEndian.PutUint64(ids.Trace[:], rand.Uint64())
			binary.NativeEndian.PutUint64(ids.Trace[8:], rand.Uint64()|1)
		}
	}
	if ids.Trace == theirs && ids.Span != parent {
		ids.Parent = parent
	}
	return ids, isNew
}
