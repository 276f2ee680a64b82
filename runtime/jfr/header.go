package jfr

import (
	"encoding/binary"
	"fmt"
	"time"
)

const (
	headerSize = 68
	magic      = "FLR\x00\x00\x02" // with the major version

	flagVarints   = 1
	flagLastChunk = 2
)

// header opens a chunk. Offsets count from the chunk's first byte.
type header struct {
	size, checkpoint, metadata int64
	start, duration            int64 // nanoseconds
	startTicks, ticksPerSecond int64
	flags                      byte
	// growing says that a JVM was still writing the chunk, which may then reach past size.
	growing bool
}

// newHeader returns a header whose ticks are Unix nanoseconds. The JDK converts
// a whole file with its first chunk's clock, so all files must share this one.
func newHeader(start int64) header {
	return header{start: start, startTicks: start, ticksPerSecond: 1e9, flags: flagVarints}
}

func (h *header) numbers() [7]*int64 {
	return [...]*int64{&h.size, &h.checkpoint, &h.metadata, &h.start, &h.duration, &h.startTicks, &h.ticksPerSecond}
}

// encode marks the chunk as finished: JDK 25 refuses any other state.
func (h header) encode() []byte {
	b := append(make([]byte, 0, headerSize), magic+"\x00\x01"...)
	for _, n := range h.numbers() {
		b = binary.BigEndian.AppendUint64(b, uint64(*n))
	}
	return append(b, 0, 0, 0, h.flags)
}

func decodeHeader(b []byte) header {
	h := header{flags: b[headerSize-1], growing: b[headerSize-4] != 0}
	for i, n := range h.numbers() {
		*n = int64(binary.BigEndian.Uint64(b[8+8*i:]))
	}
	return h
}

func (h header) check() error {
	switch {
	case h.size < headerSize || h.size == headerSize && !h.growing || h.size > MaxChunkSize:
		return fmt.Errorf("a chunk claims %d bytes; the limit is 2 GiB", h.size)
	case h.ticksPerSecond <= 0:
		return fmt.Errorf("a chunk's clock has %d ticks per second", h.ticksPerSecond)
	}
	return nil
}

// isJVMs tells a JVM's clock, which counts from the start of the process, from
// eventgen's, which counts from 1970.
func (h header) isJVMs() bool { return h.startTicks != h.start }

// sameJVM reports whether one JVM wrote both chunks: one begins where the other
// ends, or their clocks were at zero at the same moment.
func (h header) sameJVM(other header) bool {
	if !h.isJVMs() || !other.isJVMs() || h.ticksPerSecond != other.ticksPerSecond {
		return false
	}
	if h.start+h.duration == other.start || other.start+other.duration == h.start {
		return true
	}
	byWall := time.Duration(other.start - h.start)
	byTicks := time.Duration(float64(other.startTicks-h.startTicks) * 1e9 / float64(h.ticksPerSecond))
	tolerance := 100 * time.Microsecond
	if h.ticksPerSecond != 1e9 { // the processor's counter, which nothing steers
		tolerance += byWall.Abs() / 10_000
	}
	return (byWall - byTicks).Abs() <= tolerance
}
