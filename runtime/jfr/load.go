package jfr

import (
	"errors"
	"fmt"
	"slices"
)

// This file finds and reads what a chunk's events need: metadata and checkpoints.

// newChunk takes the bytes that the input has of a chunk, and overread more.
func newChunk(h header, offset int64, data []byte) *Chunk {
	c := &Chunk{header: h, offset: offset, data: data, size: len(data) - overread, openEnded: h.growing}
	if int64(c.size) < h.size {
		c.openEnded = true
		c.note(c.size, fmt.Errorf("the file is cut short: the chunk at offset %d has %d of its %d bytes", offset, c.size, h.size))
	}
	return c
}

// load fails if no event can be read. lender may be nil.
func (c *Chunk) load(lender *Lender) *Error {
	c.loadManifest()
	if err := c.loadMetadata(lender); err != nil {
		return err
	}
	reached, chained := c.followCheckpoints()
	if !chained && !c.header.growing {
		c.note(int(min(max(0, reached), int64(c.size))), errors.New("the chain of checkpoints is broken"))
	}
	if !chained || c.header.growing {
		c.checkpoints = append(c.checkpoints, c.scan(checkpointID)...)
	}
	slices.SortFunc(c.checkpoints, func(a, b record) int { return a.start - b.start })
	end := 0
	c.checkpoints = slices.DeleteFunc(c.checkpoints, func(r record) bool {
		overlaps := r.start < end
		end = max(end, r.end)
		return overlaps
	})
	for _, r := range c.checkpoints {
		c.note(r.start, c.loadCheckpoint(r))
	}
	c.identify()
	return nil
}

// loadMetadata takes the record that the header names. Where that leads nowhere or
// may be out of date, it takes the newest that it can read, and at last the lender's.
func (c *Chunk) loadMetadata(lender *Lender) *Error {
	if !c.header.growing {
		err := errors.New("the header does not point at it")
		r, ok := c.recordAt(c.header.metadata, metadataID)
		if ok {
			err = c.useMetadata(c.data, r)
		}
		if err == nil {
			return nil
		}
		c.note(r.start, fmt.Errorf("the chunk's metadata is unreadable: %w", err))
	}
	for _, r := range c.scan(metadataID) {
		if c.useMetadata(c.data, r) == nil {
			return nil
		}
	}
	if lender != nil && lender.header.sameJVM(c.header) && c.useMetadata(lender.metadata, record{end: len(lender.metadata) - overread}) == nil {
		return nil
	}
	if c.header.growing || c.openEnded && c.header.isJVMs() {
		return c.errorAt(c.size, fmt.Errorf("the file is cut short: %w", ErrNoMetadata))
	}
	return c.damage
}

// A Lender holds a chunk's metadata for another chunk of the same JVM. A JVM writes
// metadata only at a flush, so a chunk that was cut or killed before then has none.
type Lender struct {
	header   header
	metadata span
}

// Lend returns the chunk's metadata, without keeping the chunk in memory. It is nil
// unless a JVM wrote the chunk.
func (c *Chunk) Lend() *Lender {
	if !c.header.isJVMs() {
		return nil
	}
	return &Lender{c.header, slices.Concat(c.metadata, make([]byte, overread))}
}

func (c *Chunk) useMetadata(data span, r record) error {
	d := metadataDecoder{data: data, pos: r.body, limit: r.body + min(r.end-r.body, maxRecordSize-padSize)}
	types, byID, err := d.types()
	if err != nil {
		return err
	}
	c.Types, c.typeByID, c.metadata = types, byID, data[r.body:d.pos]
	for _, t := range types {
		t.whole, t.wires = Field{Type: t, chunk: c}, make([]encoding, len(t.Fields))
		for i := range t.Fields {
			t.Fields[i].chunk, t.wires[i] = c, t.Fields[i].wire
		}
	}
	const twoByteIDs = 1 << 14
	c.eventTypes, c.moreEventTypes = nil, map[uint64]*Type{}
	for id, t := range byID {
		switch {
		case id <= checkpointID || !t.IsEvent():
		case id < twoByteIDs:
			c.eventTypes = append(c.eventTypes, make([]*Type, max(0, int(id)+1-len(c.eventTypes)))...)
			c.eventTypes[id] = t
		default:
			c.moreEventTypes[id] = t
		}
	}
	return nil
}

// followCheckpoints returns the offset at which the chain ends or breaks.
func (c *Chunk) followCheckpoints() (reached int64, whole bool) {
	for offset := c.header.checkpoint; ; {
		r, ok := c.recordAt(offset, checkpointID)
		if !ok {
			return offset, false
		}
		c.checkpoints = append(c.checkpoints, r)
		delta, _ := c.checkpointDelta(r)
		if delta >= 0 {
			return offset, delta == 0
		}
		offset += delta
	}
}

// scan returns the records with the given id, newest first, up to the first
// that is unsound. That one is included: part of a checkpoint is still of use.
func (c *Chunk) scan(id uint64) []record {
	var found []record
	for pos := headerSize; pos < c.size; {
		r, _ := c.frame(pos)
		if r.id == id && r.end > r.body {
			found = append(found, r)
		}
		pos = r.end
	}
	slices.Reverse(found)
	return found
}

// identify reads the events with which eventgen opens a chunk.
func (c *Chunk) identify() {
	c.Recording.ID = c.Manifest.RecordingID // a chunk has no events before its first flush
	for e, err := range c.Events() {
		switch {
		case err != nil:
			return
		case e.Type.Name == "eventgen.Recording":
			c.Recording.ID, c.Recording.Name, c.Recording.Kind = e.Field("id").Text(), e.Field("name").Text(), e.Field("kind").Text()
			c.Recording.Labels, c.Recording.Portable = map[string]string{}, e.Field("portable").Text()
			c.Recording.Buffers, c.Recording.BufferDir = e.Field("buffers").Text(), e.Field("bufferDir").Text()
		case e.Type.Name == "eventgen.Label" && c.Recording.Labels != nil:
			c.Recording.Labels[e.Field("key").Text()] = e.Field("value").Text()
		default:
			return
		}
	}
}
