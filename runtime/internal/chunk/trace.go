package chunk

import (
	"io"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// TraceNotes returns an item of the trace as records. Each is so small that writing it does not keep a drain from its events.
func TraceNotes(item jfr.TraceItem, data []byte) (notes [][]byte) {
	const maxPart = 256 << 10
	offset := 0
	for part := range slices.Chunk(data, maxPart) {
		e := note(traceNote, item.Start).Long(item.End - item.Start).String(item.Kind).Long(item.Number).Long(int64(offset)).Long(int64(len(part))).Long(int64(len(data)))
		e.Data = append(e.Data, part...)
		notes, offset = append(notes, appendNote(nil, e)), offset+len(part)
	}
	return notes
}

// WriteTrace writes such records as a chunk of their own. Readers drop a chunk that starts with another.
func (n *Notes) WriteTrace(w io.Writer, start int64, notes [][]byte) error {
	part := NewMaker(n, false).part(Part{}, true)
	contents := jfr.Contents{Start: start, End: start + 1, Metadata: part.Metadata, Pools: part.Pools, Events: slices.Concat([][]byte{n.Introduction(start)}, notes)}
	contents.Origin = jfr.Origin{Process: n.Process, RecordingID: n.ID, Began: n.Began, Retained: jfr.TraceSeries}
	return jfr.WriteChunk(w, contents)
}
