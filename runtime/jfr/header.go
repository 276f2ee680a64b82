package jfr

import "encoding/binary"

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
	h := header{flags: b[headerSize-1]}
	for i, n := range h.numbers() {
		*n = int64(binary.BigEndian.Uint64(b[8+8*i:]))
	}
	return h
}
