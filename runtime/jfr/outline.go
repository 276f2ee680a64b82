package jfr

import (
	"errors"
	"io"
	"iter"
)

// An Outline is what the first bytes of a chunk say of it. It is small, so a reader can
// keep those of many files, and then load the chunks in any order.
type Outline struct {
	Origin
	Offset int64 // in the file
	Size   int   // as far as the file has it

	header header
}

// Start returns the time at which the chunk begins, in Unix nanoseconds.
func (o *Outline) Start() int64 { return o.header.start }

// End returns the time of the chunk's last flush.
func (o *Outline) End() int64 { return o.header.start + o.header.duration }

// IsLast reports whether the recording, or a dump of it, ended with the chunk.
func (o *Outline) IsLast() bool { return o.header.flags&flagLastChunk != 0 }

// IsJVMs reports whether the chunk has the clock of a JVM, and not eventgen's.
func (o *Outline) IsJVMs() bool { return o.header.isJVMs() }

// SameJVM reports whether one JVM wrote both chunks, to judge by their clocks.
func (o *Outline) SameJVM(other *Outline) bool { return o.header.sameJVM(other.header) }

// Outlines finds the chunks in a file of the given size, as [Chunks] does. Where each
// chunk ends at the next or with the file, it reads only their first bytes.
func Outlines(r io.ReaderAt, size int64) iter.Seq2[Outline, error] {
	return func(yield func(Outline, error) bool) {
		in := &input{}
		for first := true; first || in.offset < size; first = false {
			if len(in.data) == 0 {
				if o, ok := outlineAt(r, in.offset, size); ok {
					in.offset += int64(o.Size)
					if !yield(o, nil) {
						return
					}
					continue
				}
				in.r, in.ended = io.NewSectionReader(r, in.offset, size-in.offset), false
			}
			in.fill(headerSize)
			if in.err == nil && len(in.data) == 0 && !first {
				return // the file has become shorter
			}
			c, err := in.chunk()
			switch {
			case in.err != nil:
				yield(Outline{}, in.err)
				return
			case c != nil && !yield(Outline{c.Manifest.Origin, c.offset, c.size, c.header}, nil):
				return
			case c == nil && !yield(Outline{}, err):
				return
			case err != nil:
				in.seek()
			}
		}
	}
}

// outlineAt reports false unless a finished chunk reaches from offset to another, or to
// the end of the file.
func outlineAt(r io.ReaderAt, offset, size int64) (Outline, bool) {
	opening := make([]byte, originRoom+overread)
	n, _ := r.ReadAt(opening[:originRoom], offset) // the slow way meets the error again
	if n < headerSize || string(opening[:len(magic)]) != magic {
		return Outline{}, false
	}
	h := decodeHeader(opening)
	if h.check() != nil || h.growing || h.size > size-offset {
		return Outline{}, false
	}
	if offset+h.size < size {
		var next [len(magic)]byte
		if _, err := r.ReadAt(next[:], offset+h.size); err != nil || string(next[:]) != magic {
			return Outline{}, false
		}
	}
	origin, _, _ := decodeOrigin(opening, min(n, int(h.size)))
	return Outline{origin, offset, int(h.size), h}, true
}

// ReadOrigin returns that of a file's first chunk, or the zero value if it has none.
func ReadOrigin(r io.ReaderAt) Origin {
	opening := make([]byte, originRoom+overread)
	n, _ := r.ReadAt(opening[:originRoom], 0) // what cannot be read is missing
	origin, _, _ := decodeOrigin(opening, n)
	return origin
}

// Room returns how large a buffer [Outline.Load] needs.
func (o *Outline) Room() int { return o.Size + overread }

// Load reads the chunk as it was when it was outlined, though its writer may have gone
// on since. It takes its memory from *buffer, which it may grow: the chunk is valid until
// that is used again. lender may be nil.
func (o *Outline) Load(r io.ReaderAt, buffer *[]byte, lender *Lender) (*Chunk, error) {
	if cap(*buffer) < o.Room() {
		*buffer = make([]byte, o.Room())
	}
	*buffer = (*buffer)[:o.Room()]
	n, err := r.ReadAt((*buffer)[:o.Size], o.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if n < headerSize || decodeHeader(*buffer).start != o.header.start {
		return nil, &Error{o.Offset, errors.New("the file changed while it was being read")}
	}
	h := o.header
	if int64(o.Size) == h.size && int64(n) > h.checkpoint {
		h.size = int64(n) // a live chunk gives back its unused room when it ends
	}
	c := newChunk(h, o.Offset, (*buffer)[:n+overread])
	if err := c.load(lender); err != nil {
		return nil, err
	}
	return c, nil
}

// AsLast returns the bytes of one sound chunk, marked as the end of its recording.
func AsLast(chunk io.Reader) io.Reader { return &lastMarker{chunk: chunk, flagsAt: headerSize - 1} }

type lastMarker struct {
	chunk   io.Reader
	flagsAt int // counted from the next byte
}

func (m *lastMarker) Read(b []byte) (int, error) {
	n, err := m.chunk.Read(b)
	if 0 <= m.flagsAt && m.flagsAt < n {
		b[m.flagsAt] |= flagLastChunk
	}
	m.flagsAt = max(-1, m.flagsAt-n)
	return n, err
}
