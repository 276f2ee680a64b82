package jfr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// An input is a window on a stream, in which it finds where chunks begin and end.
type input struct {
	r      io.Reader
	data   []byte // read and not yet consumed, with overread bytes of capacity more
	offset int64  // of data
	ended  bool
	err    error
	// again counts the bytes that were given back after damage.
	again int64
	// lender is the metadata of the chunk before.
	lender *Lender
}

// fill reads until the window holds n bytes or the stream ends. It trusts n only
// as far as the bytes read so far bear out.
func (in *input) fill(n int) {
	for len(in.data) < n && !in.ended {
		size := int(min(int64(n), 64<<10+4*(in.offset+int64(len(in.data)))))
		grown := make([]byte, size, size+overread)
		have := copy(grown, in.data)
		got, err := io.ReadFull(in.r, grown[have:])
		in.data, in.ended = grown[:have+got], err != nil
		if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			in.err = err
		}
	}
}

func (in *input) consume(n int) {
	in.data, in.offset = in.data[n:], in.offset+int64(n)
}

// copyOpening precedes the copy of its header that a JVM puts in a checkpoint at each
// flush: a pool of one value, with key 1, which is an array of headerSize bytes.
const copyOpening = "\x01\x01\x44"

// nextHeader returns the place of the first chunk that begins in data at or after
// from, or -1.
func nextHeader(data []byte, from int) int {
	for from < len(data) {
		i := bytes.Index(data[from:], []byte(magic))
		if i < 0 {
			break
		}
		from += i
		if !bytes.HasSuffix(data[:from], []byte(copyOpening)) {
			return from
		}
		from++
	}
	return -1
}

// seek moves on to the next chunk, after bytes that were of no use.
func (in *input) seek() {
	for from := 0; ; from = len(copyOpening) {
		in.fill(64 << 10)
		if i := nextHeader(in.data, from); i >= 0 {
			in.consume(i)
			return
		}
		if in.ended {
			in.consume(len(in.data))
			return
		}
		in.consume(len(in.data) - len(magic) - len(copyOpening))
	}
}

// chunk consumes a chunk, or at least one byte of whatever is there instead. The
// chunk is nil only in the second case.
func (in *input) chunk() (*Chunk, *Error) {
	h, err := in.header()
	if err != nil {
		defer in.consume(min(1, len(in.data)))
		return nil, &Error{in.offset, err}
	}
	in.fill(int(h.size))
	size := min(int(h.size), len(in.data))
	if h.growing {
		size = in.reach(size)
	}
	c := newChunk(h, in.offset, in.data[:size+overread])
	unusable := c.load(in.lender)
	if c.damage != nil {
		// A cut chunk may be followed by another file, and its size then claims that.
		// Going back is rationed, so that no input is read over and over.
		next := nextHeader(in.data[:c.size], headerSize)
		if next > 0 && in.again <= 4*in.offset {
			in.again += int64(c.size - next)
			c = newChunk(h, in.offset, in.data[:next+overread])
			unusable = c.load(in.lender)
		}
	}
	in.consume(c.size)
	return c, unusable
}

// reach returns the end of a growing chunk, whose header knows only of its last
// flush: the start of the next chunk, or the end of the stream.
func (in *input) reach(from int) int {
	for {
		if i := nextHeader(in.data, from); i >= 0 {
			return i
		}
		if in.ended || len(in.data) == MaxChunkSize {
			return len(in.data)
		}
		in.fill(int(min(2*int64(len(in.data)), MaxChunkSize)))
	}
}

func (in *input) header() (header, error) {
	switch {
	case len(in.data) == 0:
		return header{}, fmt.Errorf("%w: it is empty", ErrNotJFR)
	case len(in.data) >= len(magic) && string(in.data[:4]) == magic[:4] && string(in.data[:len(magic)]) != magic:
		return header{}, fmt.Errorf("%w of version 2: it has version %d", ErrNotJFR, int(in.data[4])<<8|int(in.data[5]))
	case !bytes.HasPrefix([]byte(magic), in.data[:min(len(magic), len(in.data))]):
		if in.offset > 0 {
			return header{}, errors.New("what follows the last chunk is not a chunk")
		}
		if bytes.HasPrefix(in.data, []byte("\x1f\x8b")) {
			return header{}, fmt.Errorf("%w: it is compressed with gzip", ErrNotJFR)
		}
		return header{}, fmt.Errorf("%w: it begins with %q", ErrNotJFR, in.data[:min(8, len(in.data))])
	case len(in.data) < headerSize:
		return header{}, errors.New("the file is cut short in a chunk's header")
	}
	h := decodeHeader(in.data)
	return h, h.check()
}
