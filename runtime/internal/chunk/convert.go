package chunk

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Events are the events of a segment in JFR's bytes. A record always gives the same bytes,
// so an event has the same offset in every dump of its block.
type Events struct {
	buffer.Segment
	Bytes []byte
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
	weight     uint64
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
func room(records []byte, types []*registry.Event, events int) int {
	const slack = 64
	if events == 1 { // which may be large, and then mostly text
		first := unsafe.Pointer(&records[0])
		return len(records) + 2*registry.ShapeOf(types, buffer.Get[uint32](first)).Size + 3*int(buffer.Get[uint32](unsafe.Add(first, 4))) + slack
	}
	return len(records)*9/4 + slack // no part grows more than a span id, from 8 bytes to 18
}

// convert turns the records of a segment into events, as their types' layouts say. It reuses
// the memory of the last segment.
//
// Every recorded event passes this loop, so the usual cases make no call.
func (c *Events) convert(s buffer.Segment, types []*registry.Event) {
	*c = Events{Segment: s, Bytes: c.Bytes[:0], gathered: c.gathered, goroutines: c.goroutines[:0], places: c.places[:0], sizeWidth: 1, goroutine: newNumber(0, 0)}
	records := s.Records(&c.gathered)
	var out unsafe.Pointer
	c.Bytes, out = wire.Grow(c.Bytes, room(records, types, s.Events))
	in := unsafe.Pointer(unsafe.SliceData(records))
	var shape *buffer.Shape
	for end := uintptr(in) + uintptr(len(records)); uintptr(in) < end; {
		if id := uint64(buffer.Get[uint32](in)); id != c.typeID.value {
			c.typeID, shape = newNumber(id, id&^buffer.DisclosedBit), registry.ShapeOf(types, uint32(id))
		}
		c.start, c.references = uintptr(out), buffer.Get[uint32](unsafe.Add(in, 4))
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
			c.weight = buffer.Get[uint64](in) // if it has one
			in = unsafe.Add(in, 8*(c.references&1))
			c.nextPlace, in = uintptr(in), unsafe.Add(in, buffer.PlaceSize*(c.references/2))
		}

		for _, letter := range []byte(shape.Layout) {
			var v uint64
			switch {
			case letter == buffer.Long:
				v, in = buffer.Get[uint64](in), unsafe.Add(in, 8)
			case letter == buffer.Int:
				v, in = uint64(buffer.Get[uint32](in)), unsafe.Add(in, 4)
			case letter == buffer.String && buffer.Get[uint32](in)-1 < wire.MaxShort:
				length := int(buffer.Get[uint32](in))
				in, out = unsafe.Add(in, 4+length), wire.ShortString(out, unsafe.Add(in, 4), length)
				continue
			default:
				in, out = c.otherField(letter, in, out)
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
	c.Bytes = wire.Until(c.Bytes, out)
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
	}
	length, in := buffer.Get[uint32](in), unsafe.Add(in, 4)
	switch size := length &^ buffer.NullBit; letter {
	case buffer.String:
		return unsafe.Add(in, size), wire.String(out, unsafe.String((*byte)(in), size), length == size)
	case buffer.Bytes:
		return unsafe.Add(in, size), wire.Bytes(out, unsafe.String((*byte)(in), size))
	}
	references := int(c.references / 2)
	// Encoded fields are in JFR's bytes already, but for the keys of their references.
	holes, data := in, unsafe.Add(in, buffer.PlaceSize*references)
	return unsafe.Add(data, length), splice(out, unsafe.Slice((*byte)(data), length), references, func(i int) (uint32, uint64) {
		return buffer.Get[uint32](unsafe.Add(holes, buffer.PlaceSize*i)), c.nextKey(in)
	})
}

// splice stores data with a key in each of its holes.
func splice(out unsafe.Pointer, data []byte, holes int, hole func(i int) (offset uint32, key uint64)) unsafe.Pointer {
	var from uint32
	for i := range holes {
		to, key := hole(i)
		out, from = wire.Varint(wire.Copy(out, data[from:to]), key), to
	}
	return wire.Copy(out, data[from:])
}

// nextKey returns the key of the next reference, given any pointer into its record.
func (c *Events) nextKey(in unsafe.Pointer) uint64 {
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
