package pool

import (
	"hash/maphash"
	"math"
	"unicode/utf8"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// MaxSize is the most of JFR's bytes that a pooled value, or an event's own fields, may take.
const MaxSize = 16 << 20

// Encoded is a value in JFR's bytes, but for the keys of the constants that it refers to. Those
// depend on the recording, and go in when a chunk is made.
type Encoded struct {
	Data []byte
	// Tail follows Data. Only a symbol has one.
	Tail string
	// Holes has the offset in Data for the key of each of Refs, none of which is null.
	Holes []uint32
	Refs  []Ref
	// TooLarge says that the value exceeds MaxSize, and that the rest is incomplete.
	TooLarge bool
	secrets  []secret
}

// An Encoder gathers a value that has no fixed width: a pooled one, or an event with an array.
// Its methods return the encoder, and mirror those with which buffer.Record takes other events.
type Encoder struct {
	Encoded
	openSecrets int
	withholds   bool
	// limit is 0 unless the encoder is Cutting. It then cuts secrets too if cutsSecrets is set.
	limit       int
	cutsSecrets bool
}

var encoders sys.Recycler[Encoder]

// NewEncoder returns an empty encoder, which the caller frees.
func NewEncoder() *Encoder { return encoders.Get() }

// Free lets go of the encoder and of all that it refers to.
func (e *Encoder) Free() {
	if len(e.Refs) > 0 {
		clear(e.Refs)
	}
	e.Data, e.Holes, e.Refs, e.secrets, e.TooLarge, e.withholds = e.Data[:0], e.Holes[:0], e.Refs[:0], e.secrets[:0], false, false
	e.limit = 0
	encoders.Put(e)
}

// Cutting makes an empty encoder keep only so many bytes of each string, and elements of each array. A string
// that is cut ends in an ellipsis. A secret stays whole if the redactor, which may be nil, is to hash it.
func (e *Encoder) Cutting(limit int, redactor *Redactor) *Encoder {
	e.limit, e.cutsSecrets = limit, redactor == nil || redactor.Form != Hashed
	return e
}

// kept returns how much of a length the encoder takes.
func (e *Encoder) kept(length int) int {
	if e.limit != 0 && length > e.limit && (e.openSecrets == 0 || e.cutsSecrets) {
		return e.limit
	}
	return length
}

func (e *Encoder) cutString(v string, length int) *Encoder {
	const ellipsis = "…"
	for length > 0 && !utf8.RuneStart(v[length]) {
		length--
	}
	p := wire.Raw(e.room(1+wire.MaxVarint+length+len(ellipsis)), wire.TagUTF8, 1)
	return e.until(wire.Copy(wire.Copy(wire.Varint(p, uint64(length+len(ellipsis))), v[:length]), ellipsis))
}

// fits reports whether the value can have n more bytes.
func (e *Encoder) fits(n int) bool {
	e.TooLarge = e.TooLarge || n > MaxSize-len(e.Data)-len(e.Refs)
	return !e.TooLarge
}

// room returns the place for n more bytes, and until takes those that were stored there.
func (e *Encoder) room(n int) unsafe.Pointer {
	if cap(e.Data)-len(e.Data) <= n+wire.Overrun {
		e.Data = append(e.Data, make([]byte, n+wire.Overrun+1)...)[:len(e.Data)] // wire.Grow, but inlined
	}
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.Data)), len(e.Data))
}

func (e *Encoder) until(end unsafe.Pointer) *Encoder {
	e.Data = e.Data[:uintptr(end)-uintptr(unsafe.Pointer(unsafe.SliceData(e.Data)))]
	return e
}

func (e *Encoder) varint(v uint64) *Encoder {
	p := e.room(wire.MaxVarint)
	switch {
	case v < wire.SmallLimit:
		return e.until(wire.Small(p, v))
	case v < wire.MediumLimit:
		return e.until(wire.Medium(p, v))
	}
	return e.until(wire.Varint(p, v))
}

// Bool adds a boolean.
func (e *Encoder) Bool(v bool) *Encoder {
	if v {
		return e.varint(1)
	}
	return e.varint(0)
}

// Byte adds a byte.
func (e *Encoder) Byte[T int8 | uint8](v T) *Encoder {
	e.Data = append(e.Data, byte(v))
	return e
}

// Short adds a short or a char.
func (e *Encoder) Short[T int16 | uint16](v T) *Encoder { return e.varint(uint64(uint16(v))) }

// Int adds an int.
func (e *Encoder) Int[T int32 | uint32](v T) *Encoder { return e.varint(uint64(uint32(v))) }

// Long adds a long.
func (e *Encoder) Long[T int64 | uint64](v T) *Encoder { return e.varint(uint64(v)) }

// Float adds a float.
func (e *Encoder) Float(v float32) *Encoder {
	return e.until(wire.Float(e.room(4), math.Float32bits(v)))
}

// Double adds a double.
func (e *Encoder) Double(v float64) *Encoder {
	return e.until(wire.Double(e.room(8), math.Float64bits(v)))
}

// String adds a string.
func (e *Encoder) String(v string) *Encoder { return e.OptionalString(true, v) }

// OptionalString adds a string, or null.
func (e *Encoder) OptionalString(isSet bool, v string) *Encoder {
	if length := e.kept(len(v)); length < len(v) {
		return e.cutString(v, length)
	}
	if !e.fits(len(v)) {
		return e
	}
	return e.until(wire.String(e.room(1+wire.MaxVarint+len(v)), v, isSet))
}

// Bytes adds an array of bytes.
func (e *Encoder) Bytes[T int8 | uint8](v []T) *Encoder {
	if v = v[:e.kept(len(v))]; !e.fits(len(v)) {
		return e
	}
	return e.until(wire.Bytes(e.room(wire.MaxVarint+len(v)), unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v))))
}

// TraceID adds a trace id.
func (e *Encoder) TraceID(v [16]byte) *Encoder { return e.until(wire.ID(e.room(2+2*len(v)), v[:])) }

// SpanID adds a span id.
func (e *Encoder) SpanID(v [8]byte) *Encoder { return e.until(wire.ID(e.room(2+2*len(v)), v[:])) }

// Ref adds a reference.
func (e *Encoder) Ref(r Ref) *Encoder {
	if r.Constant() == nil {
		return e.varint(0)
	}
	if e.withholds {
		r = Withhold(r)
	}
	e.TooLarge = e.TooLarge || r.IsTooLarge()
	e.Holes, e.Refs = append(e.Holes, uint32(len(e.Data))), append(e.Refs, r)
	return e
}

// Element adds a reference that is an element of an array.
func (e *Encoder) Element(r Ref) *Encoder {
	if r.Constant() == nil {
		return e.varint(wire.NullElementKey)
	}
	return e.Ref(r)
}

// Array adds the length of an array, and returns the elements to add after it.
func (e *Encoder) Array[T any](elements []T) []T {
	if elements = elements[:e.kept(len(elements))]; !e.fits(len(elements)) { // each takes a byte or more
		return nil
	}
	e.varint(uint64(len(elements)))
	return elements
}

// IsTooLarge reports whether the value, which is complete, exceeds MaxSize.
func (e *Encoder) IsTooLarge() bool { return !e.fits(0) }

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// identify returns the ID of the value, which is complete. The address of a variable, such as
// the pool, keeps it apart from values of other kinds that have the same bytes.
func (e *Encoder) identify[T any](kind *T) ID {
	if e.IsTooLarge() {
		return randomID()
	}
	const perRef = 4 + 16
	p := e.room(8 + perRef*len(e.Refs))
	for i, r := range e.Refs {
		id := r.Constant().ID
		p = wire.Raw(wire.Raw(wire.Raw(p, uint64(e.Holes[i]), 4), id[0], 8), id[1], 8)
	}
	// The number of refs tells where the data ends.
	all := wire.Until(e.Data, wire.Raw(p, uint64(uintptr(unsafe.Pointer(kind)))^uint64(len(e.Refs))<<40, 8))
	return ID{maphash.Bytes(seeds[0], all), maphash.Bytes(seeds[1], all)}
}
