package buffer

import (
	"math"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A record has these parts, in the processor's byte order and with no padding:
//
//	type       4 bytes, with the bits of its variant
//	references 4 bytes: twice their number, plus 1 if there is a weight
//	start      8 bytes: Unix nanoseconds
//	goroutine  8 bytes, if the type has one
//	duration   8 bytes, if the type has one
//	stack      4 bytes, if the type has one: a place in the table, or 0 for none
//	weight     8 bytes, if the event is under a throttle
//	places     4 bytes for each reference, or 0 for null
//	fields     as the type's Layout says
const (
	// HeadSize is the size of the parts that every record has.
	HeadSize = 16
	// PlaceSize is the size of a place, of a length and of a hole's offset.
	PlaceSize = 4
	// NullBit is set in the length of a string that is null.
	NullBit = 1 << 31
)

// A Layout has a letter for each field of an event type, in recorded order. The generator
// derives both the letters and the calls on a [Record] from the catalog.
const (
	Byte    = 'b' // also a boolean
	Short   = 's'
	Int     = 'i'
	Long    = 'l'
	Float   = 'f'
	Double  = 'd'
	TraceID = 't'
	SpanID  = 'p'
	String  = 'S' // a length, and that many bytes
	Bytes   = 'B' // likewise
	Ref     = 'R' // nothing: it has the next of the record's places
	Encoded = 'E' // all fields at once: the length of a pool.Encoded, its holes and its data
)

// overrun bytes stay free after every record. putHead may store that far, and a pointer to the end
// of a record must not point at another object, which the collector would take amiss.
const overrun = 16

type head struct {
	typeID, references uint32
	start              int64
	goroutine          uint64
}

// putHead stores the parts of a record up to its duration. It stores the goroutine and the
// duration whether or not the type has them, which is quicker than asking: what follows
// overwrites them. It returns the place of the fields, for a record that has no more parts.
//
//go:norace
func (s *Shape) putHead(p unsafe.Pointer, references uint32, start, duration int64, goroutine uint64) Record {
	put(p, head{s.Type, references, start, goroutine})
	put(unsafe.Add(p, s.DurationAt), duration)
	return Record{unsafe.Add(p, s.RestAt)}
}

// put stores a value, which need not be aligned, and returns its end.
//
//go:norace
//go:nocheckptr
func put[T any](p unsafe.Pointer, v T) unsafe.Pointer {
	if sys.NeedsAlignment {
		sys.Move(p, unsafe.Pointer(&v), int(unsafe.Sizeof(v)))
	} else {
		*(*T)(p) = v
	}
	return unsafe.Add(p, unsafe.Sizeof(v))
}

// Get is the inverse of put, for readers.
//
//go:nocheckptr
func Get[T any](p unsafe.Pointer) (v T) {
	if sys.NeedsAlignment {
		sys.Move(unsafe.Pointer(&v), p, int(unsafe.Sizeof(v)))
		return v
	}
	return *(*T)(p)
}

// A Record is the place where generated code stores an event's next field. Each method returns
// the place after it. They check no bounds: the room has been reserved by the event's Shape and
// the length of its texts, so a string must be read from the event only once.
type Record struct{ p unsafe.Pointer }

// Bool stores a boolean.
func (r Record) Bool(v bool) Record { return Record{put(r.p, v)} }

// Withheld stores a byte that readers take for a null string.
func (r Record) Withheld() Record { return r.Bool(false) }

// Byte stores a byte.
func (r Record) Byte[T int8 | uint8](v T) Record { return Record{put(r.p, uint8(v))} }

// Short stores a short or a char.
func (r Record) Short[T int16 | uint16](v T) Record { return Record{put(r.p, uint16(v))} }

// Int stores an int.
func (r Record) Int[T int32 | uint32](v T) Record { return Record{put(r.p, uint32(v))} }

// Long stores a long.
func (r Record) Long[T int64 | uint64](v T) Record { return Record{put(r.p, uint64(v))} }

// Float stores a float.
func (r Record) Float(v float32) Record { return r.Int(math.Float32bits(v)) }

// Double stores a double.
func (r Record) Double(v float64) Record { return r.Long(math.Float64bits(v)) }

// TraceID stores a trace id.
func (r Record) TraceID(v [16]byte) Record { return Record{put(r.p, v)} }

// SpanID stores a span id.
func (r Record) SpanID(v [8]byte) Record { return Record{put(r.p, v)} }

// String stores a string.
func (r Record) String(v string) Record {
	sys.Move(put(r.p, uint32(len(v))), unsafe.Pointer(unsafe.StringData(v)), len(v))
	return Record{unsafe.Add(r.p, PlaceSize+len(v))}
}

// OptionalString stores a string, or null.
func (r Record) OptionalString(isSet bool, v string) Record {
	end := r.String(v)
	if !isSet {
		r.Int(uint32(len(v)) | NullBit)
	}
	return end
}

// Bytes stores an array of bytes.
func (r Record) Bytes[T int8 | uint8](v []T) Record {
	return r.Int(uint32(len(v))).copy(unsafe.Pointer(unsafe.SliceData(v)), len(v))
}

// EncodedSize returns the bytes that [Record.Encoded] stores, besides their length.
func EncodedSize(e *pool.Encoder) int {
	if e.IsTooLarge() {
		return 1 << 30 // so each buffer counts the loss, and none has the fields stored
	}
	return len(e.Data) + PlaceSize*len(e.Holes)
}

// Encoded stores all the fields of an event that has no fixed width.
func (r Record) Encoded(e *pool.Encoder) Record {
	return r.Int(uint32(len(e.Data))).copy(unsafe.Pointer(unsafe.SliceData(e.Holes)), PlaceSize*len(e.Holes)).
		copy(unsafe.Pointer(unsafe.SliceData(e.Data)), len(e.Data))
}

func (r Record) copy(from unsafe.Pointer, n int) Record {
	sys.Move(r.p, from, n)
	return Record{unsafe.Add(r.p, n)}
}
