package jfr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"time"
)

// A Chunk is one self-contained part of a file, held in memory. Its events and
// values stay valid for as long as the caller keeps them.
type Chunk struct {
	// Types lists every type that the chunk declares.
	Types []*Type
	// Recording says who wrote the chunk. It is empty for a JVM's.
	Recording Recording
	Manifest  Manifest

	header   header
	offset   int64 // in the input
	data     span
	size     int // as far as the input has it
	typeByID map[uint64]*Type
	// eventTypes serves the usual ids, and moreEventTypes the others.
	eventTypes     [256]*Type
	moreEventTypes map[uint64]*Type
	metadata       []byte // the body alone, since the size before it may be damaged
	// checkpoints are in file order. After damage, reading resumes at the next.
	checkpoints []record
	damage      *Error // the first that was found while loading
	// openEnded says that the chunk is cut or growing, so its metadata may not be the last.
	openEnded bool
	walked    atomic.Int32
}

// What a walk over all of a chunk's events has found.
const (
	notWalked = iota
	walkedToDamage
	walkedSound
	walkedPlain // sound, and no event has a weight, so the next walk need not look at fields
)

// A Recording identifies the eventgen recording that a chunk belongs to.
type Recording struct {
	ID   string
	Name string
	// Kind is "file", "folder" or InMemory.
	Kind   string
	Labels map[string]string
}

// InMemory is the kind of a ring, whose dumps may repeat each other's events.
const InMemory = "memory"

// Start returns the time at which the chunk begins. Events may be older.
func (c *Chunk) Start() time.Time { return time.Unix(0, c.header.start) }

// Duration returns the time that the chunk covers.
func (c *Chunk) Duration() time.Duration { return time.Duration(c.header.duration) }

// Size returns the number of bytes in the chunk.
func (c *Chunk) Size() int { return c.size }

// Type returns the type with the given id, or nil.
func (c *Chunk) Type(id uint64) *Type { return c.typeByID[id] }

// A record is the frame of an event, a checkpoint or metadata.
type record struct {
	start, body, end int
	id               uint64
}

// frame reads the size and type of the record at pos, and reports whether it
// lies within the chunk. If it does not, the record ends with the chunk.
func (c *Chunk) frame(pos int) (record, bool) {
	// eventgen's usual record has a size of two bytes and a type of one.
	opening := binary.LittleEndian.Uint32(c.data[pos : pos+4])
	size, id, body := uint64(opening&0x7f|opening>>1&0x3f80), uint64(opening>>16&0x7f), pos+3
	if opening&0x808080 != 0x80 {
		size, body = varint(c.data, pos)
		id, body = varint(c.data, body)
	}
	if size > uint64(c.size-pos) || size < uint64(body-pos) {
		return record{pos, min(body, c.size), c.size, id}, false
	}
	return record{pos, body, pos + int(size), id}, true
}

func (c *Chunk) recordAt(offset int64, id uint64) (record, bool) {
	if offset < headerSize || offset >= int64(c.size) {
		return record{}, false
	}
	r, ok := c.frame(int(offset))
	return r, ok && r.id == id
}

func (c *Chunk) errorAt(pos int, err error) *Error { return &Error{c.offset + int64(pos), err} }

func (c *Chunk) note(pos int, err error) {
	if c.damage == nil && err != nil {
		c.damage = c.errorAt(pos, err)
	}
}

// Events returns the chunk's events in the order of the file, which is not that
// of time. If the chunk is damaged, an *[Error] follows those that can be read.
func (c *Chunk) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) { c.walk(yield) }
}

// walk is Events, and reports whether yield wants more.
func (c *Chunk) walk(yield func(Event, error) bool) bool {
	damage, plain, found := c.damage, c.walked.Load() == walkedPlain, int32(walkedPlain)
	for pos := headerSize; pos < c.size; {
		r, ok := c.frame(pos)
		t, tail := c.eventType(r.id), r.end
		if ok && t != nil && !plain {
			tail = c.data.skipFields(t.Fields, r.body, r.end)
		}
		switch {
		case ok && t != nil && tail <= r.end:
			if tail < r.end {
				found = walkedSound
			}
			if !yield(Event{t, c, bounds{int32(r.start), int32(r.body), int32(tail), int32(r.end)}}, nil) {
				return false
			}
		case c.endsAt(r):
			r.end = c.size
		case !ok || r.id > checkpointID:
			if damage == nil {
				damage = c.errorAt(pos, c.unsound(r, t, ok))
			}
			// An event of a type that the lost metadata declared says nothing against those after it.
			if mayBeNewer := ok && t == nil && c.openEnded; !mayBeNewer {
				r.end = c.resumeAfter(pos)
			}
		}
		pos = r.end
	}
	if damage != nil {
		found = walkedToDamage
	}
	c.walked.Store(found)
	return damage == nil || yield(Event{}, damage)
}

// eventType returns nil for an id that is no event's.
func (c *Chunk) eventType(id uint64) *Type {
	if id < uint64(len(c.eventTypes)) {
		return c.eventTypes[id]
	}
	return c.moreEventTypes[id]
}

// endsAt reports whether r is the pad after the last flush that the header
// knows of. What lies beyond was written after the header was read.
func (c *Chunk) endsAt(r record) bool {
	const padded = 0x80
	isPad := r.id == metadataID && r.body-r.start == padSize && c.data[r.start]&padded != 0 &&
		(r.end == r.body || r.end == c.size)
	return isPad && int64(r.start) > c.header.checkpoint && c.damage == nil
}

func (c *Chunk) unsound(r record, t *Type, framed bool) error {
	switch {
	case !framed && c.openEnded:
		return errors.New("the file is cut short in a record")
	case !framed:
		return errors.New("a record has an impossible size")
	case t == nil:
		return fmt.Errorf("a record has type id %d, which is no event in the metadata", r.id)
	}
	return fmt.Errorf("the fields of a %q event run past its end", t.Name)
}

func (c *Chunk) resumeAfter(pos int) int {
	i, _ := slices.BinarySearchFunc(c.checkpoints, pos+1, func(r record, pos int) int { return r.start - pos })
	if i == len(c.checkpoints) {
		return c.size
	}
	return c.checkpoints[i].end
}
