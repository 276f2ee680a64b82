package flight

import (
	"io"
	"iter"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/internal/ahead"
	"github.com/eventgen/eventgen/runtime/internal/load"
	"github.com/eventgen/eventgen/runtime/internal/radix"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// ReadFile returns the events of one generated type, each once and in order of start time:
//
//	for e, err := range flight.ReadFile[events.EventRequest](path) {
//
// The path is a file or a folder, as for [fileset.Open]. Events, fields and values match by name or by
// an earlier one, so a recording made before a field was added or removed still reads. Damage is reported
// after all events that can be read.
func ReadFile[E any, P event.Loadable[E]](path string) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		var none E
		set, err := fileset.Open([]string{path}, nil)
		if err != nil {
			yield(none, err)
			return
		}
		defer set.Close()
		wanted, decode := (*registry.Event)(P(&none).Type()), decoder[E, P]()
		for batch := range set.InOrder(func(c *fileset.Chunk) (*load.Decoder, func(jfr.Event) bool) {
			chosen, err := load.Choose(c.Chunk, wanted)
			if err != nil {
				c.Fail(err)
			}
			return new(load.Decoder), func(e jfr.Event) bool { return chosen[e.Type.Index] }
		}) {
			for i := range batch.Len() {
				if !yield(decode(batch.State, batch.At(i))) {
					return
				}
			}
		}
		for _, err := range set.Problems() {
			if !yield(none, err) {
				return
			}
		}
	}
}

// Read is [ReadFile] for a stream, which it reads as it comes: it sorts the events within
// each chunk, and does not look for copies. After an error, the caller may go on to what
// follows. From a regular file, the next chunk is read while the loop's body runs.
func Read[E any, P event.Loadable[E]](r io.Reader) iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		var d load.Decoder
		var none E
		decode, chunks := decoder[E, P](), sortedChunks(r, (*registry.Event)(P(&none).Type()))
		if ahead.Suits(r) {
			chunks = ahead.Joined(chunks)
		}
		for c, err := range chunks {
			for _, entry := range c.entries {
				if !yield(decode(&d, c.EventAt(entry.Value))) {
					return
				}
			}
			if err != nil && !yield(none, err) {
				return
			}
		}
	}
}

// decoder returns a function for one goroutine, which reads events of a type.
func decoder[E any, P event.Loadable[E]]() func(*load.Decoder, jfr.Event) (E, error) {
	scratch := new(E) // which spares an allocation for each event
	reader := load.NewReader[E]((*registry.Event)(P(scratch).Type()))
	return func(d *load.Decoder, e jfr.Event) (E, error) {
		if err := reader.Read(d, e, scratch); err != nil {
			return *new(E), err
		}
		return *scratch, nil
	}
}

type sortedChunk struct {
	*jfr.Chunk
	entries []radix.Entry[jfr.Place]
}

// sortedChunks returns the events of a type in each chunk, with any damage.
func sortedChunks(r io.Reader, wanted *registry.Event) iter.Seq2[sortedChunk, error] {
	return func(yield func(sortedChunk, error) bool) {
		var sorter radix.Sorter[jfr.Place]
		for c, damage := range jfr.Chunks(r) {
			var entries []radix.Entry[jfr.Place]
			var chosen []bool
			if damage == nil {
				chosen, damage = load.Choose(c, wanted)
			}
			if damage == nil {
				for e, err := range c.Events() {
					damage = err
					if err == nil && chosen[e.Type.Index] {
						entries = append(entries, radix.Entry[jfr.Place]{Key: e.Start(), Value: e.Place()})
					}
				}
			}
			if !yield(sortedChunk{c, sorter.Sort(entries)}, damage) {
				return
			}
		}
	}
}
