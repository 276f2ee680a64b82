package store

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/tracing"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A MemoryShelf is the [tracing.Shelf] of a ring, or of a Path. Nothing can be taken back from a Path, so only
// half of the size goes there at once, for a reader who cannot wait. The other half is chosen at the end.
type MemoryShelf struct {
	Notes     *chunk.Notes
	ChunkSize int64
	// File is nil for a ring.
	File *Store

	items            map[int64]*shelved // by their starts
	written, maxSize int64
}

type shelved struct {
	tracing.Claim
	notes     [][]byte
	isWritten bool
}

// Pack makes the notes.
func (*MemoryShelf) Pack(item jfr.TraceItem, data []byte) [][]byte {
	return chunk.TraceNotes(item, data)
}

func (s *MemoryShelf) claims(withWritten bool) (claims []tracing.Claim) {
	for item := range maps.Values(s.items) {
		if withWritten || !item.isWritten {
			claims = append(claims, item.Claim)
		}
	}
	slices.SortFunc(claims, func(a, b tracing.Claim) int { return cmp.Compare(a.Start, b.Start) })
	return claims
}

// List leaves out what is in the file.
func (s *MemoryShelf) List(maxSize int64) ([]tracing.Claim, int64, error) {
	s.maxSize = maxSize
	return s.claims(false), maxSize - s.written, nil
}

// Add keeps an item.
func (s *MemoryShelf) Add(c tracing.Claim, notes [][]byte) error {
	if s.items == nil {
		s.items = map[int64]*shelved{}
	}
	s.items[c.Start] = &shelved{Claim: c, notes: notes}
	return s.Promote(c, c.Slowest)
}

// Promote writes an item that explains a slow event, while the file has room.
func (s *MemoryShelf) Promote(c tracing.Claim, slowest time.Duration) error {
	s.items[c.Start].Slowest = slowest
	if s.File == nil || slowest == 0 || s.written+c.Size > s.maxSize/2 {
		return nil
	}
	return s.write(s.items[c.Start])
}

func (s *MemoryShelf) write(item *shelved) error {
	item.isWritten, s.written = true, s.written+item.Size
	for _, note := range item.notes {
		if err := s.File.AddNotes(note); err != nil {
			return err
		}
	}
	return nil
}

// Remove lets an item go.
func (s *MemoryShelf) Remove(c tracing.Claim) error {
	delete(s.items, c.Start)
	return nil
}

// Chunks leaves out what is in the file only if the dump has all of that.
func (s *MemoryShelf) Chunks(size int64) (_ [][]byte, err error) {
	var chunks pieces
	var notes [][]byte
	var filled int64
	claims, start := tracing.Newest(s.claims(size != tracing.Whole), size), sys.UnixNow()
	for i, c := range claims {
		notes, filled = append(notes, s.items[c.Start].notes...), filled+c.Size
		if filled >= max(s.ChunkSize, 1<<20) || i == len(claims)-1 {
			err = errors.Join(err, s.Notes.WriteTrace(&chunks, start-2*int64(len(claims)-i), notes))
			notes, filled = nil, 0
		}
	}
	return chunks, err
}

// Finish writes the rest to a Path, and empties the shelf.
func (s *MemoryShelf) Finish() (err error) {
	for _, c := range s.claims(false) {
		if s.File != nil && err == nil {
			err = s.write(s.items[c.Start])
		}
	}
	s.items = nil
	return err
}

// pieces keeps what jfr.WriteChunk gives it, which never changes.
type pieces [][]byte

func (p *pieces) Write(b []byte) (int, error) {
	*p = append(*p, b)
	return len(b), nil
}
