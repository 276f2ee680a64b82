package jfr

import (
	"errors"
	"io"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A Pool holds encoded values of one type, by key.
type Pool struct {
	TypeID  uint64
	count   uint64
	entries []byte
}

// Add appends a value.
func (p *Pool) Add(key uint64, value []byte) {
	p.count++
	p.entries = append(wire.AppendVarint(p.entries, key), value...)
}

// Size returns the number of bytes that the values take.
func (p *Pool) Size() int { return len(p.entries) }

var errRecordTooLarge = errors.New("the pooled values or the manifest of a chunk exceed 256 MiB")

// appendCheckpoint appends a checkpoint record. delta leads from it to the
// previous checkpoint, and is 0 for the first.
func appendCheckpoint(b []byte, ticks, delta int64, pools []*Pool) ([]byte, error) {
	const endsFlush = 1
	// The JDK fails on a pool with no entries.
	pools = slices.DeleteFunc(slices.Clone(pools), func(p *Pool) bool { return p.count == 0 })
	start := len(b)
	b = append(wire.AppendVarint(openRecord(b, checkpointID), uint64(ticks)), 0)
	b = append(wire.AppendVarint(b, uint64(delta)), endsFlush)
	b = wire.AppendVarint(b, uint64(len(pools)))
	for _, p := range pools {
		b = append(wire.AppendVarint(wire.AppendVarint(b, p.TypeID), p.count), p.entries...)
	}
	if len(b)-start > maxRecordSize {
		return nil, errRecordTooLarge
	}
	putSize(b[start:], len(b)-start)
	return b, nil
}

// Contents is everything in a finished chunk.
type Contents struct {
	Start, End int64 // Unix nanoseconds
	Metadata   []byte
	Pools      []*Pool
	Events     [][]byte // whole records
	// IsLast says that the recording ends with the chunk.
	IsLast bool
	// The runs of the Manifest cover the Events, so their offsets need not be set. The
	// places of its shares count from the first event.
	Manifest
}

// WriteChunk writes one finished chunk.
func WriteChunk(w io.Writer, c Contents) error {
	h := newHeader(c.Start)
	if h.duration = c.End - c.Start; c.IsLast {
		h.flags |= flagLastChunk
	}
	return writeChunk(w, h, c)
}

// writeChunk puts the pools first, so that a file that is cut keeps them, and
// an empty checkpoint last, without which `jfr scrub` drops them.
func writeChunk(w io.Writer, h header, c Contents) error {
	pools, err := appendCheckpoint(nil, h.startTicks, 0, c.Pools)
	if err != nil {
		return err
	}
	manifest, err := c.encode(len(c.Metadata) + len(pools))
	if err != nil {
		return err
	}
	h.metadata = headerSize + int64(len(manifest))
	first := h.metadata + int64(len(c.Metadata))
	h.checkpoint = first + int64(len(pools))
	for _, run := range c.Events {
		h.checkpoint += int64(len(run))
	}
	last, err := appendCheckpoint(nil, h.startTicks, first-h.checkpoint, nil)
	if err != nil {
		return err
	}
	h.size = h.checkpoint + int64(len(last))
	for _, part := range slices.Concat([][]byte{h.encode(), manifest, c.Metadata, pools}, c.Events, [][]byte{last}) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// SelectRecords calls yield with the bounds of each run of adjacent events in records
// for which keep is true. keep gets the type id and the first two fields: the start
// time and, where the type has one, the duration. The records must be sound.
func SelectRecords(records []byte, keep func(typeID uint64, start, second int64) bool, yield func(from, to int)) {
	data := slices.Concat(records, make([]byte, overread))
	from := 0
	for pos := 0; pos < len(records); {
		size, at := varint(data, pos)
		id, at := varint(data, at)
		start, at := varint(data, at)
		second, _ := varint(data, at)
		next := pos + int(size)
		if !keep(id, int64(start), int64(second)) {
			if from < pos {
				yield(from, pos)
			}
			from = next
		}
		pos = next
	}
	if from < len(records) {
		yield(from, len(records))
	}
}
