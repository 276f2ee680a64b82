package jfr

import (
	"bufio"
	"io"
	"slices"
)

// Repair writes all that can be read of the chunk as a sound and finished one, without
// any room it had reserved. keep chooses among the events; nil keeps all. Of the pooled
// values, only those stay that the kept events refer to. The chunk's Manifest carries over.
//
// From a damaged chunk it drops the pooled values that have lost a part, such as
// a stack whose method is gone, because the JDK's tools fail on them.
func (c *Chunk) Repair(w io.Writer, keep func(Event) bool) error {
	for pass, again := 0, !c.IsWhole(); again && pass < MaxNesting; pass++ {
		again = c.dropIncomplete()
	}
	return c.Copy(w, keep)
}

// Copy is [Chunk.Repair] for this package's reader: it keeps the values that have lost a part.
func (c *Chunk) Copy(w io.Writer, keep func(Event) bool) error {
	contents := Contents{Metadata: append(openRecord(nil, metadataID), c.metadata...), Origin: c.Manifest.Origin, Throttled: c.Manifest.Throttled}
	putSize(contents.Metadata, len(contents.Metadata))
	contents.Salvaged = contents.Salvaged || !c.IsWhole()

	tracer, needed, shares := c.NewTracer(), newReferences(c), map[Place]uint64{}
	from, to, written := 0, 0, 0
	var rewritten []byte
	if c.scrubbedAs != 0 {
		rewritten = make([]byte, 0, c.size)
	}
	for e, err := range c.Events() {
		if err != nil || keep != nil && !keep(e) {
			continue
		}
		if contents.HasOwnShares() && e.IsSampled() && c.Manifest.Shares[e.Place()] > 0 {
			shares[Place(written)] = c.Manifest.Shares[e.Place()]
		}
		needed.add(e.Type, int(e.body))
		if c.scrubbedAs != 0 {
			rewritten = c.appendScrubbedEvent(rewritten, e)
			written = len(rewritten)
			continue
		}
		if int(e.start) != to {
			contents.Events = append(contents.Events, c.data[from:to])
			from = int(e.start)
		}
		to, written = int(e.end), written+e.Size()
		tracer.Add(e)
	}
	contents.Events, contents.Pools, contents.Shares = append(contents.Events, c.data[from:to]), needed.pools(), shares
	if !tracer.Failed {
		contents.Runs = tracer.Runs
	}
	if c.scrubbedAs != 0 {
		contents.Metadata, contents.Events, contents.Runs = c.scrubbedMetadata(), [][]byte{rewritten}, []Run{{Stream: c.scrubbedAs, Size: written}}
	}

	h := c.header
	h.flags = h.flags&flagLastChunk | flagVarints
	buffered := bufio.NewWriter(w)
	if err := writeChunk(buffered, h, contents); err != nil {
		return err
	}
	return buffered.Flush()
}

// IsWhole reports whether the chunk is finished, and has no damage. Unless the events
// have been read, it reads them.
func (c *Chunk) IsWhole() bool {
	if c.walked.Load() == notWalked {
		c.Slices()(func([]Event, error) bool { return true })
	}
	return c.walked.Load() != walkedToDamage && !c.openEnded
}

// IsWholeChunk reports whether the bytes are one chunk that [Chunk.IsWhole]. It does not index their
// pooled values, which can take most of the time of reading.
func IsWholeChunk(chunk []byte) bool {
	in := input{data: slices.Grow(chunk, overread)}
	h, err := in.header()
	if err != nil || h.size != int64(len(chunk)) {
		return false
	}
	c := newChunk(h, 0, in.data[:len(chunk)+overread])
	c.isOnlyChecked = true
	return c.load(nil) == nil && c.IsWhole()
}

// IsLast reports whether the recording, or a dump of it, ended with the chunk.
func (c *Chunk) IsLast() bool { return c.header.flags&flagLastChunk != 0 }

// IsCut reports whether the chunk may lack its last records: it is still growing, its
// file is cut short, or it was salvaged from such a chunk.
func (c *Chunk) IsCut() bool { return c.openEnded || c.Manifest.Salvaged }

// dropIncomplete forgets the constants that refer to one that is missing, and
// reports whether there were any.
func (c *Chunk) dropIncomplete() (dropped bool) {
	for _, t := range c.Types {
		if t.constants == nil {
			continue
		}
		t.constants.keys = slices.DeleteFunc(t.constants.keys, func(key uint64) bool {
			complete := true
			c.data.eachReference(t, t.constants.find(key), func(pool *Type, key uint64) {
				complete = complete && (key == 0 || pool.constants.find(key) != 0)
			})
			if !complete {
				t.constants.set(key, 0)
				dropped = true
			}
			return !complete
		})
	}
	return dropped
}
