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

	// These list what the events refer to: goroutines by their ids, and values by their places
	// in the segment's table. The caches keep most repeats out of the lists.
	goroutines     []uint64
	places         []uint32
	seenGoroutines [64]uint64
	seenPlaces     [256]struct {
		place uint32
		key   uint64
	}
}

// convert turns the records of a segment into events, as their types' layouts say. It reuses
// the memory of the last segment.
func (c *Events) convert(s buffer.Segment, types []*registry.Event) {
	*c = Events{Segment: s, Bytes: c.Bytes[:0], goroutines: c.goroutines[:0], places: c.places[:0]}
	records := s.Records()
	in := unsafe.Pointer(unsafe.SliceData(records))
	end := uintptr(in) + uintptr(len(records))
	// An event opens with its size, which is known only afterwards. It will probably take as many
	// bytes as that of the event before.
	guess := 1
	for uintptr(in) < end {
		shape, references := types[buffer.Get[uint32](in)-registry.FirstEventID].Shape(), buffer.Get[uint32](unsafe.Add(in, 4))
		// Texts stay as long as they are, and no other part grows to more than three times its size.
		if room := int(end-uintptr(in)) + 2*shape.Size + 4*int(references) + 2*wire.Overrun; cap(c.Bytes)-len(c.Bytes) <= room {
			c.Bytes, _ = wire.Grow(c.Bytes, room)
		}
		start := unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.Bytes)), len(c.Bytes))
		var out unsafe.Pointer
		in, out = c.event(shape, references, in, unsafe.Add(start, guess))
		if size := uintptr(out) - uintptr(start); guess == 1 && size < 0x80 {
			*(*byte)(start) = byte(size)
		} else {
			out, guess = putSize(start, guess, int(size)-guess)
		}
		c.Bytes = c.Bytes[:len(wire.Until(c.Bytes, out))]
	}
}

// putSize writes the size of an event whose body lies so many bytes after start, and moves the
// body if the size needs more or fewer. It returns the event's end, and the bytes of its size.
func putSize(start unsafe.Pointer, gap, body int) (unsafe.Pointer, int) {
	width := 1
	for body+width >= 1<<(7*width) {
		width++
	}
	event := unsafe.Slice((*byte)(start), max(gap, width)+body)
	if width != gap {
		copy(event[width:], event[gap:][:body])
	}
	var size [wire.MaxVarint + wire.Overrun]byte
	wire.Varint(unsafe.Pointer(&size), uint64(width+body))
	copy(event, size[:width])
	return unsafe.Add(start, width+body), width
}

// next returns the value at p, and the place after it.
func next[T any](p unsafe.Pointer) (T, unsafe.Pointer) {
	v := buffer.Get[T](p)
	return v, unsafe.Add(p, unsafe.Sizeof(v))
}

// event converts one record, but for its size, and returns the ends of the record and the event.
func (c *Events) event(shape *buffer.Shape, references uint32, in, out unsafe.Pointer) (_, _ unsafe.Pointer) {
	out = wire.Varint(wire.Varint(out, uint64(shape.Type)), buffer.Get[uint64](unsafe.Add(in, 8)))
	in = unsafe.Add(in, buffer.HeadSize)
	var goroutine, number, weight uint64
	var word uint32
	if shape.HasThread {
		goroutine, in = next[uint64](in)
	}
	if shape.HasDuration {
		number, in = next[uint64](in)
		out = wire.Varint(out, number)
	}
	if shape.HasThread {
		if seen := &c.seenGoroutines[goroutine%uint64(len(c.seenGoroutines))]; *seen != goroutine {
			*seen, c.goroutines = goroutine, append(c.goroutines, goroutine)
		}
		out = wire.Varint(out, pool.GoroutineKey(goroutine))
	}
	if shape.HasStack {
		word, in = next[uint32](in)
		out = wire.Varint(out, c.key(word))
	}
	if references&1 != 0 {
		weight, in = next[uint64](in)
	}
	places := in
	in = unsafe.Add(in, buffer.PlaceSize*(references/2))

	for _, letter := range []byte(shape.Layout) {
		switch letter {
		case buffer.Long:
			number, in = next[uint64](in)
			out = wire.Varint(out, number)
		case buffer.Int:
			word, in = next[uint32](in)
			out = wire.Varint(out, uint64(word))
		case buffer.Short:
			out, in = wire.Varint(out, uint64(buffer.Get[uint16](in))), unsafe.Add(in, 2)
		case buffer.Byte:
			out, in = wire.Raw(out, uint64(*(*byte)(in)), 1), unsafe.Add(in, 1)
		case buffer.Float:
			word, in = next[uint32](in)
			out = wire.Float(out, word)
		case buffer.Double:
			number, in = next[uint64](in)
			out = wire.Double(out, number)
		case buffer.TraceID:
			out, in = wire.ID(out, (*[16]byte)(in)[:]), unsafe.Add(in, 16)
		case buffer.SpanID:
			out, in = wire.ID(out, (*[8]byte)(in)[:]), unsafe.Add(in, 8)
		case buffer.String:
			word, in = next[uint32](in)
			text := unsafe.String((*byte)(in), word&^buffer.NullBit)
			out, in = wire.String(out, text, word&buffer.NullBit == 0), unsafe.Add(in, len(text))
		case buffer.Bytes:
			word, in = next[uint32](in)
			out, in = wire.Bytes(out, unsafe.String((*byte)(in), word)), unsafe.Add(in, word)
		case buffer.Ref:
			word, places = next[uint32](places)
			out = wire.Varint(out, c.key(word))
		case buffer.Encoded:
			in, out = c.encoded(int(references/2), places, in, out)
		}
	}
	if references&1 != 0 { // other readers step over what follows the fields
		out = wire.Varint(out, weight)
	}
	return in, out
}

// encoded converts fields that are in JFR's bytes already, but for the keys of their references.
func (c *Events) encoded(references int, places, in, out unsafe.Pointer) (_, _ unsafe.Pointer) {
	length, holes := next[uint32](in)
	data := unsafe.Add(holes, buffer.PlaceSize*references)
	out = splice(out, unsafe.Slice((*byte)(data), length), references, func(i int) (uint32, uint64) {
		return buffer.Get[uint32](unsafe.Add(holes, buffer.PlaceSize*i)), c.key(buffer.Get[uint32](unsafe.Add(places, buffer.PlaceSize*i)))
	})
	return unsafe.Add(data, length), out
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

// key returns the key of the value at a place, and lists the value. For place 0 it is null.
func (c *Events) key(place uint32) uint64 {
	seen := &c.seenPlaces[place*0x9e3779b9>>24]
	if seen.place != place {
		if place == 0 {
			return 0
		}
		seen.place, seen.key, c.places = place, c.Values.Key(place), append(c.places, place)
	}
	return seen.key
}
