package store

import (
	"io"
	"os"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A place decides which file each chunk goes to.
type place interface {
	// open has begin start a chunk at the end of a file.
	open(start int64, begin func(file *os.File, base int64) (*jfr.LiveChunk, error)) (*jfr.LiveChunk, error)
	// finish follows the end of a chunk, which left the file with the given size.
	finish(size int64, events uint64, crash bool) error
	// prune deletes what is too old or too much.
	prune() error
	// vanished reports whether the open file was deleted, and how many events of
	// finished chunks went with it. The place then lets go of the file.
	vanished() (name string, events uint64, gone bool)
	// parts opens the newest finished chunks for reading, the very newest in a part of
	// its own. It works after close too.
	parts(budget int64) ([]part, error)
	close() error
}

// A part is a run of finished chunks.
type part struct {
	io.Reader
	io.Closer
}

// A finishedChunk lies in a file of its own, or at an offset in the one file.
type finishedChunk struct {
	path         string
	offset, size int64
	events       uint64
}

// newest returns the last chunks that fit a budget of bytes, and at least two: the
// last may have begun just before the dump.
func newest(chunks []finishedChunk, budget int64) []finishedChunk {
	for i, c := range slices.Backward(chunks) {
		budget -= c.size
		if budget < 0 && i < len(chunks)-2 {
			return chunks[i+1:]
		}
	}
	return chunks
}

func closeParts(parts []part) {
	for _, p := range parts {
		_ = p.Close() // it was only read
	}
}
