package chunk

import (
	"io"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A draft is a chunk in memory. Its header needs its size, so none of it can be written earlier.
type draft struct {
	*Maker
	events []byte
	runs   []jfr.Run
}

// The notes of each draft are a stream of their own, numbered apart from blocks.
const firstNoteStream = 1 << 55

func (c *draft) isFull(size int) bool { return len(c.runs) > 0 && len(c.events)+c.Size() >= size }

// add leaves out the first skip bytes, and what ended before the cutoff.
func (c *draft) add(events *Events, skip int, cutoff int64) {
	before, fresh := len(c.runs), events.Bytes[min(skip, len(events.Bytes)):]
	keep := func(from, to int) {
		c.events = append(c.events, fresh[from:to]...)
		c.runs = append(c.runs, jfr.Run{Stream: events.Block, At: skip + from, Size: to - from})
	}
	switch {
	case cutoff != 0:
		jfr.SelectRecords(fresh, func(typeID uint64, start, second int64) bool { return events.endOf(typeID, start, second) >= cutoff }, keep)
	case len(fresh) > 0:
		keep(0, len(fresh))
	}
	if len(c.runs) > before {
		c.Add(events)
	}
}

// write fills in the contents with the draft's events and a part, whose notes are the stream with the given number.
func (c *draft) write(w io.Writer, contents jfr.Contents, part Part, noteStream uint64) error {
	contents.Runs = slices.Insert(c.runs, 0, jfr.Run{Stream: firstNoteStream + noteStream, Size: len(part.Notes)})
	contents.Metadata, contents.Pools, contents.Events = part.Metadata, part.Pools, [][]byte{part.Notes, c.events}
	return jfr.WriteChunk(w, contents)
}
