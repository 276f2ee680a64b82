package jfr

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/eventgen/eventgen/runtime/internal/ahead"
)

// MaxChunkSize is the size of the largest chunk that can be read.
const MaxChunkSize = 2<<30 - 1<<20

// ErrNotJFR is the cause of the error for input that does not begin as a
// recording does.
var ErrNotJFR = errors.New("not a JFR recording")

// ErrNoMetadata is the cause of the error for a chunk whose events cannot be decoded,
// since it ends before it describes them. Another chunk of the same JVM can stand in.
var ErrNoMetadata = errors.New("the chunk ends before its metadata")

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
				c.IsWhole()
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
				in.lender = c.Lend()
				if !yield(c, nil) {
					return
				}
			} else if !yield(nil, err) || len(in.data) == 0 && in.offset == 0 {
				return
			} else {
				in.seek()
			}
		}
		if in.err != nil {
			yield(nil, in.err)
		}
	}
}
