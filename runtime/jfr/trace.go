package jfr

// A recording that is traced holds items for eventgen explain, each in one or more notes of the type TraceType. In
// a file that holds all its chunks, they lie among the events. Otherwise they have chunks of their own, whose
// [Origin.Retained] is TraceSeries.
const (
	TraceType   = "eventgen.Trace"
	TraceSeries = 13
)

// The kinds of item.
const (
	// Generation is one generation of Go's execution trace, after the trace's header.
	Generation = "generation"
	// SlowEvents is a recording with copies of the slow events, which so last as long as their trace.
	SlowEvents = "slow events"
)

// A TraceItem names an item within its process.
type TraceItem struct {
	Kind   string
	Number uint64
	// Start and End are in Unix nanoseconds.
	Start, End int64
	Size       int64
}

// A TracePart is some of an item's bytes. They follow the note's last field, where other readers step over them.
type TracePart struct {
	TraceItem
	Offset int64
	Data   []byte
}

// TracePart returns false unless the event is a sound note of the trace.
func (e Event) TracePart() (TracePart, bool) {
	start, duration := e.Interval()
	p := TracePart{
		Kind: e.Field("kind").name(), Number: e.Field("number").Uint(), Start: start, End: start + int64(duration), Size: e.Field("size").Int(),
		Offset: e.Field("offset").Int(), Data: e.chunk.data[e.tail:e.end:e.end],
	}
	length := int64(len(p.Data))
	return p, e.Type.Name == TraceType && e.Field("length").Int() == length && length > 0 && p.Offset >= 0 && p.Size >= length && p.Offset <= p.Size-length && p.End >= p.Start
}
