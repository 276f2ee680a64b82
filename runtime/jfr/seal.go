package jfr

import (
	"errors"
	"io"
)

// ErrNoSuchChunk says that a file does not have the chunk that [Seal] was asked for.
var ErrNoSuchChunk = errors.New("the file does not have that chunk")

func headerAt(file io.ReaderAt, offset int64) (header, bool) {
	opening := make([]byte, headerSize)
	n, _ := file.ReadAt(opening, offset) // what cannot be read is missing
	if h := decodeHeader(opening); n == headerSize && string(opening[:len(magic)]) == magic && h.check() == nil {
		return h, true
	}
	return header{}, false
}

// Seal ends a [LiveChunk] whose writer has died, and cuts off the rest of the file. The chunk lies at base, and has
// the given start. It keeps just the events that readers could see. Seal may itself be killed, and run again.
// It returns the new length of the file.
func Seal(file interface {
	File
	io.ReaderAt
}, base, start int64) (int64, error) {
	h, ok := headerAt(file, base)
	if !ok || h.start != start {
		return 0, ErrNoSuchChunk
	}
	data := make([]byte, h.size+overread)
	size, err := file.ReadAt(data[:h.size], base)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	// The header may point into the open pad already, at a flush that was never revealed.
	c, before := &Chunk{data: data, size: size}, record{}
	for pos := headerSize; ; pos = before.end {
		r, isSound := c.frame(pos)
		switch {
		case r.id == metadataID && r.end == size && r.body == pos+padSize && data[pos] >= 0x80:
			h.size = int64(pos + padSize)
			live := LiveChunk{file: file, base: base, header: h, pad: int64(pos), astray: true}
			return base + h.size, live.restore()
		case !isSound || r.end == size:
			return 0, ErrNoSuchChunk
		case r.id == checkpointID:
			if h.checkpoint = int64(pos); before.id == metadataID && before.end-before.start > padSize {
				h.metadata = int64(before.start)
			}
		}
		before = r
	}
}
