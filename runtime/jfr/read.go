package jfr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/eventgen/eventgen/internal/ahead"
)

// MaxChunkSize is the size of the largest chunk that can be read.
const MaxChunkSize = 2<<30 - 1<<20

// ErrNotJFR is the cause of the error for input that does not begin as a
// recording does.
var ErrNotJFR = errors.New("not a JFR recording")

// An Error is damage in a file.
type Error struct {
	Offset int64
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("offset %d: %v", e.Offset, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Events returns every event of a recording, in the order of the file. It holds one
// chunk in memory, and from a regular file reads the next meanwhile. Damage is
// reported as an *[Error], after the events that come before it; a caller that goes
// on gets what can be read beyond.
func Events(r io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		chunks := Chunks(r)
		if ahead.Suits(r) {
			chunks = ahead.Joined(checked(chunks))
		}
		for c, err := range chunks {
			if err != nil {
				if !yield(Event{}, err) {
					return
				}
			} else if !c.walk(yield) {
				return
			}
		}
	}
}

// checked walks each chunk once, which makes the next walk quicker. It leaves out the
// first, for which the caller is waiting.
func checked(chunks iter.Seq2[*Chunk, error]) iter.Seq2[*Chunk, error] {
	return func(yield func(*Chunk, error) bool) {
		for c, err := range chunks {
			if err == nil && c.offset > 0 {
				c.walk(func(Event, error) bool { return true })
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

// Chunks returns the chunks of a recording. For bytes that make no chunk it
// returns an *[Error], and then looks for the next chunk. A chunk of which a part
// can be read is returned, and its Events report the damage.
func Chunks(r io.Reader) iter.Seq2[*Chunk, error] {
	return func(yield func(*Chunk, error) bool) {
		in := &input{r: r}
		for in.fill(headerSize); in.err == nil && (len(in.data) > 0 || in.offset == 0); in.fill(headerSize) {
			c, err := in.chunk()
			if in.err != nil {
				break
			}
			if err == nil {
				if !yield(c, nil) {
					return
				}
			} else if !yield(nil, err) || len(in.data) == 0 && in.offset == 0 {
				return
			}
			in.seek(err != nil)
		}
		if in.err != nil {
			yield(nil, in.err)
		}
	}
}

// An input is a window on a stream.
type input struct {
	r      io.Reader
	data   []byte // read and not yet consumed, with overread bytes of capacity more
	offset int64  // of data
	ended  bool
	err    error
	// again counts the bytes that were given back after damage.
	again int64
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

// seek moves on to the next magic number, if the last chunk was of no use.
func (in *input) seek(lost bool) {
	for lost {
		in.fill(64 << 10)
		i := bytes.Index(in.data, []byte(magic))
		if lost = i < 0 && !in.ended; lost {
			i = len(in.data) - len(magic)
		} else if i < 0 {
			i = len(in.data)
		}
		in.consume(i)
	}
}

// chunk consumes a chunk, or at least one byte of whatever is there instead.
func (in *input) chunk() (*Chunk, *Error) {
	h, err := in.header()
	if err != nil {
		defer in.consume(min(1, len(in.data)))
		return nil, &Error{in.offset, err}
	}
	in.fill(int(h.size))
	c := in.load(h, min(int(h.size), len(in.data)))
	unusable := c.load()
	if c.damage != nil {
		// A cut chunk may be followed by another file, and its size then claims that.
		// Going back is rationed, so that no input is read over and over.
		next := bytes.Index(in.data[1:c.size], []byte(magic)) + 1
		if next > 0 && in.again <= 4*in.offset {
			in.again += int64(c.size - next)
			c = in.load(h, next)
			unusable = c.load()
		}
	}
	in.consume(c.size)
	return c, unusable
}

func (in *input) load(h header, size int) *Chunk {
	c := &Chunk{header: h, offset: in.offset, data: in.data[:size+overread], size: size}
	if int64(size) < h.size {
		c.note(size, fmt.Errorf("the file is cut short: the chunk at offset %d has %d of its %d bytes", in.offset, size, h.size))
	}
	return c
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
	switch {
	case h.size <= headerSize || h.size > MaxChunkSize:
		return h, fmt.Errorf("a chunk claims %d bytes; the limit is 2 GiB", h.size)
	case h.ticksPerSecond <= 0:
		return h, fmt.Errorf("a chunk's clock has %d ticks per second", h.ticksPerSecond)
	}
	return h, nil
}
