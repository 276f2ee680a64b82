package jfr

import (
	"encoding/binary"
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
	eventTypes     []*Type
	moreEventTypes map[uint64]*Type
	metadata       []byte // the body alone, since the size before it may be damaged
	// scrubbedAs is 0, or after Scrub the stream that the events make up at their new sizes.
	scrubbedAs uint64
	// recordedAt leads from the text that Rename has given an enum's value to the one in the file.
	recordedAt map[int]int
	// checkpoints are in file order. After damage, reading resumes at the next.
	checkpoints []record
	damage      *Error // the first that was found while loading
	// openEnded says that the chunk is cut or growing, so its metadata may not be the last.
	openEnded bool
	// isOnlyChecked says that nobody will look up a pooled value.
	isOnlyChecked bool
	walked        atomic.Int32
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
	// Kind is InFile, InFolder or InMemory.
	Kind   string
	Labels map[string]string
	// Portable lists the jobs that the process did the slow, portable way, as in "clock, stack traces".
	Portable string
	// Buffers is [SharedBuffers] if the events outlived the process. Otherwise it is [PrivateBuffers], and
	// then a colon and the reason, unless the recording is a plain ring.
	Buffers string
	// BufferDir is empty unless the buffers lay elsewhere than in the system's shared memory.
	BufferDir string
}

// These open [Recording.Buffers].
const (
	SharedBuffers  = "shared"
	PrivateBuffers = "private"
)

// The kinds of recording.
const (
	InFile   = "file"
	InFolder = "folder"
	// InMemory is that of a ring, whose dumps may repeat each other's events.
	InMemory = "memory"
)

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
	size, id, body := c.data.usualFrame(pos)
	if size == 0 {
		size, body = varint(c.data, pos)
		id, body = varint(c.data, body)
	}
	if size > uint64(c.size-pos) || size < uint64(body-pos) {
		return record{pos, min(body, c.size), c.size, id}, false
	}
	return record{pos, body, pos + int(size), id}, true
}

// usualFrame reads a size and a type that together take two or three bytes, as those of nearly
// all events do. For any other record, the size is 0.
func (data span) usualFrame(pos int) (size, id uint64, body int) {
	switch opening := uint64(binary.LittleEndian.Uint32(data[pos : pos+4])); opening & 0x808080 {
	case 0, 0x800000:
		return opening & 0x7f, opening >> 8 & 0x7f, pos + 2
	case 0x80:
		return opening&0x7f | opening>>1&0x3f80, opening >> 16 & 0x7f, pos + 3
	case 0x8000:
		return opening & 0x7f, opening>>8&0x7f | opening>>9&0x3f80, pos + 3
	}
	return 0, 0, 0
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

// eventType returns nil for an id that is no event's.
func (c *Chunk) eventType(id uint64) *Type {
	if id < uint64(len(c.eventTypes)) {
		return c.eventTypes[id]
	}
	return c.moreEventTypes[id]
}
