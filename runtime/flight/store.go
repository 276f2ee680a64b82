package flight

import (
	"io"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A store decides which file each chunk goes to.
type store interface {
	// open has begin start a chunk at the end of a file.
	open(start int64, begin func(file jfr.File, base int64) (*jfr.LiveChunk, error)) (*jfr.LiveChunk, error)
	// finish follows the end of a chunk, which left the file with the given size.
	finish(size int64, events uint64, crash bool) error
	// prune deletes what is too old or too much.
	prune() error
	// vanished reports whether the open file was deleted, and how many events of
	// finished chunks went with it. The store then lets go of the file.
	vanished() (name string, events uint64, gone bool)
	// parts opens the finished chunks for reading. It works after close too.
	parts() ([]part, error)
	close() error
}

// A part is a run of finished chunks.
type part struct {
	io.Reader
	io.Closer
}

func closeParts(parts []part) {
	for _, p := range parts {
		_ = p.Close() // it was only read
	}
}
