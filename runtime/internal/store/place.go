package store

import (
	"fmt"
	"io"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A place decides which file each chunk goes to.
type place interface {
	// open has begin start a chunk at the end of a file.
	open(start int64, begin beginner) (*jfr.LiveChunk, error)
	// finish follows the end of a chunk, which left the file with the given length. It returns false if the chunk is lost.
	finish(c finishedChunk, length int64) (bool, error)
	// prune deletes what is too old or too much.
	prune() error
	// chunkSize returns the size at which chunks should end now.
	chunkSize() int64
	// check finds out what others have done to the files. live is the open chunk, or nil. After any fate
	// but InPlace the next chunk begins a file, and only a file that was Moved can still be written.
	check(live *jfr.LiveChunk) change
	// parts opens the newest finished chunks for reading. It works after close too.
	parts(budget int64) ([]part, error)
	close() error
}

type beginner func(file *disk.File, base int64) (*jfr.LiveChunk, error)

// A change is what others have done.
type change struct {
	fate disk.Fate
	// events were in finished chunks that are gone. isTotal says that none is left.
	events  uint64
	isTotal bool
}

// fateOf returns that of a file with an open chunk, or else with finished ones up to a length.
func fateOf(file *disk.File, live *jfr.LiveChunk, length int64) disk.Fate {
	fate := file.Fate()
	if live != nil {
		length = live.FileSize()
	}
	if fate == disk.Deleted || length == 0 {
		return fate
	}
	if info, err := file.Stat(); err == nil && info.Size() < length || !jfr.HasBeginning(file) || live != nil && !live.HasHeader(file) {
		return disk.Truncated
	}
	return fate
}

// readBack counts the events from a buffer and the tallies that can be read in a stretch of a file, and returns any damage.
func readBack(file *disk.File, from, to int64) (events, tallies uint64, damage error) {
	for e, err := range jfr.Events(io.NewSectionReader(file, from, to-from)) {
		if err != nil {
			damage = fmt.Errorf("the server has not taken all of %s: %w", file.Path, err)
		} else if e.Type.ID >= registry.GoroutinesID && e.Type.ID&buffer.InFlightBit == 0 {
			events++
		} else if chunk.IsTally(e.Type.ID) {
			tallies++
		}
	}
	return events, tallies, damage
}

// A part is a finished chunk, or a run of them up to a serial.
type part struct {
	io.ReadCloser
	size   int64
	series string
	serial uint64
}

func partOf(file *disk.File, c finishedChunk) part {
	return part{file.Share(c.offset, c.size), c.size, c.name.series, c.serial}
}

// A finishedChunk lies in a file of its own, or at an offset in the one file.
type finishedChunk struct {
	name           fileName
	offset, size   int64
	serial, events uint64
	// crash says that a panic came during the chunk.
	crash bool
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
