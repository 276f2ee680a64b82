package chunk

import (
	"math"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Events are the events of a segment in JFR's bytes. A record always gives the same bytes,
// so an event has the same offset in every dump of its block.
type Events struct {
	buffer.Segment
	Bytes []byte
	// Damaged says that the records are not as a commit leaves them. There are then no Bytes.
	Damaged bool
	shapes  buffer.Shapes
	// gathered holds a large record in one piece.
	gathered []byte

	// These list what the events refer to: goroutines by their ids, and values by their places
	// in the segment's table. The caches keep most repeats out of the lists.
	goroutines     []uint64
	places         []uint32
	seenGoroutines [64]uint64
	seenPlaces     [256]struct {
		place uint32
		key   uint64
	}

	// The rest is of the record at hand. It lies here to leave the processor's registers to convert,
	// and has addresses in place of pointers, each store of which the collector would look at.
	references uint32
	start      uintptr // of its event
	sizeWidth  int     // the bytes that are kept there for its size
	nextPlace  uintptr
	placesEnd  uintptr
	// spare is the bytes of the segment beyond those that the record is known to take.
	spare  int64
	weight uint64
	// Records in a row mostly have these in common, so their encodings are kept.
	typeID, goroutine number
}

// A number is a value below 1<<56, and its varint.
type number struct {
	value, bytes uint64
	size         int
}

func newNumber(value, recorded uint64) number {
	bytes, size := wire.Word(recorded)
	return number{value, bytes, size}
}

// room returns how many bytes the events of some records may take, and the stores that overrun them.
func (c *Events) room(records []byte) int {
	const slack = 64
	most := int64(len(records))*9/4 + slack // no part grows more than a span id, from 8 bytes to 18
	if c.IsLarge() && c.Events == 1 {       // and then it is mostly text
		first := unsafe.Pointer(&records[0])
		if shape := c.shapes.Of(buffer.Get[uint32](first)); shape != nil {
			most = min(most, int64(len(records)+2*shape.Size+slack)+3*int64(buffer.Get[uint32](unsafe.Add(first, 4))))
		}
	}
	return int(most)
}

// endOf returns when an event ended, given its type and its first two fields.
func (c *Events) endOf(typeID uint64, start, second int64) int64 {
	if c.shapes.Of(uint32(typeID)).HasDuration {
		return start + second
	}
	return start
}

// convert turns the records of a segment into events, as their types' layouts say. It reuses
// the memory of the last segment.
//
// Every recorded event passes this loop, so the usual cases make no call. Records may lie in shared memory, where another
// program can change them at any moment. So each length is read once, and checked against what the segment has to spare.
func (c *Events) convert(s buffer.Segment, shapes buffer.Shapes) {
	*c = Events{
		Segment: s, Bytes: c.Bytes[:0], Damaged: true, shapes: shapes, gathered: c.gathered, goroutines: c.goroutines[:0], places: c.places[:0],
		spare: int64(s.Size()), sizeWidth: 1, typeID: number{value: math.MaxUint64}, goroutine: newNumber(0, 0),
	}
	records := s.Records(&c.gathered)
	var out unsafe.Pointer
	c.Bytes, out = wire.Grow(c.Bytes, c.room(records))
	in := unsafe.Pointer(unsafe.SliceData(records))
	var shape *buffer.Shape
	for range s.Events {
		if id := uint64(buffer.Get[uint32](in)); id != c.typeID.value {
			if c.typeID, shape = newNumber(id, id&^buffer.EncodedBit), shapes.Of(uint32(id)); shape == nil {
				return
			}
		}
		c.start, c.references = uintptr(out), buffer.Get[uint32](unsafe.Add(in, 4))
		if !c.takes(int64(shape.Size)) {
			return
		}
		out = wire.Raw(unsafe.Add(out, c.sizeWidth), c.typeID.bytes, c.typeID.size)
		out = wire.Wide(out, buffer.Get[uint64](unsafe.Add(in, 8)))
		if shape.HasDuration {
			out = wire.Varint(out, buffer.Get[uint64](unsafe.Add(in, shape.DurationAt)))
		}
		if shape.HasThread {
			if id := buffer.Get[uint64](unsafe.Add(in, buffer.HeadSize)); id != c.goroutine.value {
				c.meet(id)
			}
			out = wire.Raw(out, c.goroutine.bytes, c.goroutine.size)
		}
		if shape.HasStack {
			out = wire.Varint(out, c.key(buffer.Get[uint32](unsafe.Add(in, shape.StackAt))))
		}
		in = unsafe.Add(in, shape.RestAt)
		if c.references != 0 {
			if !c.takes(int64(8*(c.references&1)) + buffer.PlaceSize*int64(c.references/2)) {
				return
			}
			c.weight = buffer.Get[uint64](in) // if it has one
			in = unsafe.Add(in, 8*(c.references&1))
			c.nextPlace, in = uintptr(in), unsafe.Add(in, buffer.PlaceSize*(c.references/2))
			c.placesEnd = uintptr(in)
		}

		for _, letter := range []byte(shape.Layout) {
			var v uint64
			switch letter {
			case buffer.Long:
				v, in = buffer.Get[uint64](in), unsafe.Add(in, 8)
			case buffer.Int:
				v, in = uint64(buffer.Get[uint32](in)), unsafe.Add(in, 4)
			default:
				if length := buffer.Get[uint32](in); letter == buffer.String && length-1 < wire.MaxShort && c.takes(int64(length)) {
					in, out = unsafe.Add(in, 4+length), wire.ShortString(out, unsafe.Add(in, 4), int(length))
				} else if in, out = c.otherField(letter, in, out); c.spare < 0 {
					return
				}
				continue
			}
			switch {
			case v < wire.SmallLimit:
				out = wire.Small(out, v)
			case v < wire.MediumLimit:
				out = wire.Medium(out, v)
			default:
				out = wire.Varint(out, v)
			}
		}

		if c.references != 0 && c.nextPlace != c.placesEnd {
			return
		}
		if c.references&1 != 0 { // other readers step over what follows the fields
			out = wire.Varint(out, c.weight)
		}
		// An event opens with its size. That probably takes as many bytes as for the event before.
		if size := int(uintptr(out) - c.start); size < 0x80 && c.sizeWidth == 1 {
			*(*byte)(unsafe.Add(out, -size)) = byte(size)
		} else {
			out, c.sizeWidth = putSize(unsafe.Add(out, -size), c.sizeWidth, size-c.sizeWidth)
		}
	}
	if c.spare == 0 {
		c.Bytes, c.Damaged = wire.Until(c.Bytes, out), false
	}
}

// takes reports whether the segment has so many more bytes for the record. After a no it has none.
func (c *Events) takes(bytes int64) bool {
	c.spare -= bytes
	return c.spare >= 0
}

// putSize writes the size of an event whose body lies so many bytes after start, and moves the
// body if the size needs more or fewer. It returns the end of the event, and the bytes of its size.
func putSize(start unsafe.Pointer, gap, body int) (end unsafe.Pointer, width int) {
	width = 1
	for body+width >= 1<<(7*width) {
		width++
	}
	event := unsafe.Slice((*byte)(start), max(gap, width)+body)
	if width != gap {
		copy(event[width:], event[gap:][:body])
	}
	var encoded [wire.MaxVarint + wire.Overrun]byte
	wire.Varint(unsafe.Pointer(&encoded), uint64(width+body))
	copy(event, encoded[:width])
	return unsafe.Add(start, width+body), width
}

// meet lists a goroutine, and makes it the last.
func (c *Events) meet(goroutine uint64) {
	if seen := &c.seenGoroutines[goroutine%uint64(len(c.seenGoroutines))]; *seen != goroutine {
		*seen, c.goroutines = goroutine, append(c.goroutines, goroutine)
	}
	c.goroutine = newNumber(goroutine, pool.GoroutineKey(goroutine))
}

// otherField converts one field, and returns the ends of it in the record and in the event.
func (c *Events) otherField(letter byte, in, out unsafe.Pointer) (_, _ unsafe.Pointer) {
	switch letter {
	case buffer.Ref:
		return in, wire.Varint(out, c.nextKey(in))
	case buffer.Short:
		return unsafe.Add(in, 2), wire.Varint(out, uint64(buffer.Get[uint16](in)))
	case buffer.Byte:
		return unsafe.Add(in, 1), wire.Raw(out, uint64(*(*byte)(in)), 1)
	case buffer.Float:
		return unsafe.Add(in, 4), wire.Float(out, buffer.Get[uint32](in))
	case buffer.Double:
		return unsafe.Add(in, 8), wire.Double(out, buffer.Get[uint64](in))
	case buffer.TraceID:
		return unsafe.Add(in, 16), wire.ID(out, (*[16]byte)(in)[:])
	case buffer.SpanID:
		return unsafe.Add(in, 8), wire.ID(out, (*[8]byte)(in)[:])
	case buffer.String, buffer.Bytes, buffer.Encoded:
		return c.longField(letter, in, out)
	}
	c.spare = -1
	return in, out
}

// longField is otherField for one that opens with its length.
func (c *Events) longField(letter byte, in, out unsafe.Pointer) (_, _ unsafe.Pointer) {
	length, in := buffer.Get[uint32](in), unsafe.Add(in, 4)
	size, references := length&^buffer.NullBit, int(c.references/2)
	switch {
	case !c.takes(int64(size)):
		return in, out
	case letter == buffer.String:
		return unsafe.Add(in, size), wire.String(out, unsafe.String((*byte)(in), size), length == size)
	case letter == buffer.Bytes:
		return unsafe.Add(in, size), wire.Bytes(out, unsafe.String((*byte)(in), size))
	case !c.takes(buffer.PlaceSize * int64(references)):
		return in, out
	}
	// Encoded fields are in JFR's bytes already, but for the keys of their references.
	holes, data := in, unsafe.Add(in, buffer.PlaceSize*references)
	return unsafe.Add(data, size), splice(out, unsafe.Slice((*byte)(data), size), references, func(i int) (uint32, uint64) {
		return buffer.Get[uint32](unsafe.Add(holes, buffer.PlaceSize*i)), c.nextKey(in)
	})
}

// splice stores data with a key in each of its holes.
func splice(out unsafe.Pointer, data []byte, holes int, hole func(i int) (offset uint32, key uint64)) unsafe.Pointer {
	var from uint32
	for i := range holes {
		to, key := hole(i)
		to = min(max(to, from), uint32(len(data))) // which changes only one that is damaged
		out, from = wire.Varint(wire.Copy(out, data[from:to]), key), to
	}
	return wire.Copy(out, data[from:])
}

// nextKey returns the key of the next reference, given any pointer into its record.
func (c *Events) nextKey(in unsafe.Pointer) uint64 {
	if c.nextPlace == c.placesEnd {
		c.spare = -1
		return 0
	}
	c.nextPlace += buffer.PlaceSize
	return c.key(buffer.Get[uint32](unsafe.Add(in, c.nextPlace-buffer.PlaceSize-uintptr(in))))
}

// key returns the key of the value at a place, and lists the value. For place 0 it is null.
func (c *Events) key(place uint32) uint64 {
	if place == 0 {
		return 0
	}
	seen := &c.seenPlaces[place*0x9e3779b9>>24]
	if seen.place != place {
		seen.place, seen.key, c.places = place, c.Values.Key(place), append(c.places, place)
	}
	return seen.key
}
