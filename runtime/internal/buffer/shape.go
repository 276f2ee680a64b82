package buffer

// A Shape is what the records of one event type have in common.
type Shape struct {
	Type                             uint32
	HasDuration, HasThread, HasStack bool
	Layout                           string

	// These are set by Measure. Size counts a record with no text, weight or reference.
	Size                        int
	DurationAt, StackAt, RestAt int
}

// widths has the bytes that a field takes, besides those of its text.
var widths = [256]uint8{Byte: 1, Short: 2, Int: 4, Long: 8, Float: 4, Double: 8, TraceID: 16, SpanID: 8, String: 4, Bytes: 4, Encoded: 4}

// Measure works out the offsets, once the other fields are set.
func (s *Shape) Measure() {
	s.DurationAt = HeadSize + sizeIf(s.HasThread, 8)
	s.StackAt = s.DurationAt + sizeIf(s.HasDuration, 8)
	s.RestAt = s.StackAt + sizeIf(s.HasStack, PlaceSize)
	s.Size = s.RestAt
	for _, letter := range []byte(s.Layout) {
		s.Size += int(widths[letter])
	}
}

func sizeIf(has bool, size int) int {
	if has {
		return size
	}
	return 0
}

// These bits in the type of a record select a variant of its event's shape. The first two stay in the
// id that a file has, which is then that of a type of its own. Both kinds of record have a goroutine.
const (
	// AbandonedBit marks an event that was closed without a verdict.
	AbandonedBit = 1 << (idBits + iota)
	// InFlightBit marks one that has begun and not ended.
	InFlightBit
	// EncodedBit marks a record whose layout is Encoded, whatever that of its event is. It has sensitive
	// fields or their hashes, or has been cut to fit a slot.
	EncodedBit

	idBits   = 26
	variants = 8
)

// Shapes has the variants of each event type, by its id.
type Shapes []*[variants]Shape

// With adds an event type whose id is above all others.
func (all Shapes) With(plain Shape) Shapes {
	family := new([variants]Shape)
	for i := range family {
		s := &family[i]
		*s = plain
		s.Type |= uint32(i) << idBits
		s.HasThread = s.HasThread || s.Type&(AbandonedBit|InFlightBit) != 0
		if s.Type&EncodedBit != 0 {
			s.Layout = string(Encoded)
		}
		s.Measure()
	}
	return append(append(all, make(Shapes, int(plain.Type)-len(all))...), family)
}

// Of returns the shape for the type that opens a record, or nil if there is none.
func (all Shapes) Of(recorded uint32) *Shape {
	id, variant := recorded%(1<<idBits), recorded>>idBits
	if id >= uint32(len(all)) || all[id] == nil || variant >= variants {
		return nil
	}
	return &all[id][variant]
}
