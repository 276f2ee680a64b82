package event

import (
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Writer gathers the fields of a value whose shape is not fixed.
type Writer struct {
	fields  []Field
	encoder buffer.Encoder
}

var writers = sync.Pool{New: func() any { return new(Writer) }}

// NewWriter returns an empty writer, which the caller frees.
func NewWriter() *Writer {
	if sys.Race {
		return new(Writer) // a shared pool would order the committers
	}
	return writers.Get().(*Writer)
}

// Free lets go of the writer and of all it refers to.
func (w *Writer) Free() {
	if !sys.Race {
		clear(w.fields)
		w.fields = w.fields[:0]
		w.encoder.Forget()
		writers.Put(w)
	}
}

// Add appends fields.
func (w *Writer) Add(fields ...Field) {
	for i := range fields { //nolint:staticcheck // for a few, quicker than a copy with write barriers
		w.fields = append(w.fields, fields[i])
	}
}

// Fields returns what has been gathered.
func (w *Writer) Fields() []Field { return w.fields }

// Array adds the length of an array, and returns the elements to add after it.
func Array[T any](w *Writer, elements []T) []T {
	// Each field takes a byte or more, so there is no need to gather these.
	if len(w.fields)+len(elements) > buffer.MaxEventSize {
		w.Add(buffer.Oversized())
		return nil
	}
	w.Add(buffer.Varint(uint64(len(elements))))
	return elements
}

// encode is valid until the writer is freed. It fails if the value is too large.
func (w *Writer) encode() (pool.Encoded, bool) { return w.encoder.Encode(w.fields) }
