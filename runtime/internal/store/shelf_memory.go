package store

import (
	"cmp"
	"errors"
	"math"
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
	// MaxAge is a ring's, or 0.
	MaxAge time.Duration
	// File is nil for a ring.
	File *Store

	items            map[int64]*shelved // by their starts
	written, maxSize int64
}

type shelved struct {
	tracing.Claim
	notes [][]byte
	// writtenAt is a reading of the clock after the item has reached the file, or 0.
	writtenAt int64
}

// Pack makes the notes.
func (*MemoryShelf) Pack(item jfr.TraceItem, data []byte) [][]byte {
	return chunk.TraceNotes(item, data)
}

// claims drops what is too old, and leaves out what was in the file at a reading of the clock.
func (s *MemoryShelf) claims(asOf int64) (claims []tracing.Claim) {
	for start, item := range s.items {
		if s.MaxAge > 0 && sys.UnixNow()-start > int64(s.MaxAge+time.Second) { // a generation lasts that long
			delete(s.items, start)
		} else if item.writtenAt == 0 || item.writtenAt >= asOf {
			claims = append(claims, item.Claim)
		}
	}
	slices.SortFunc(claims, func(a, b tracing.Claim) int { return cmp.Compare(a.Start, b.Start) })
	return claims
}

// List leaves out what is in the file.
func (s *MemoryShelf) List(maxSize int64) ([]tracing.Claim, int64, error) {
	s.maxSize = maxSize
	return s.claims(math.MaxInt64), maxSize - s.written, nil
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
func (s *MemoryShelf) Promote(c tracing.Claim, slowest tracing.Slowest) error {
	s.items[c.Start].Slowest = slowest
	if s.File == nil || slowest == (tracing.Slowest{}) || s.written+c.Size > s.maxSize/2 {
		return nil
	}
	return s.write(s.items[c.Start])
}

func (s *MemoryShelf) write(item *shelved) error {
	defer func() { item.writtenAt, s.written = sys.Now(), s.written+item.Size }()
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

// Chunks leaves out what the dump has from the file.
func (s *MemoryShelf) Chunks(size, hasFileAsOf int64) (_ [][]byte, err error) {
	var chunks pieces
	var notes [][]byte
	var filled int64
	claims, start := tracing.Newest(s.claims(hasFileAsOf), size), sys.UnixNow()
	for i, c := range claims {
		notes, filled = append(notes, s.items[c.Start].notes...), filled+c.Size
		if filled >= max(s.ChunkSize, 1<<20) || i == len(claims)-1 {
			err = errors.Join(err, s.Notes.WriteTrace(&chunks, start-2*int64(len(claims)-i), notes))
			notes, filled = nil, 0
		}
	}
	return chunks, err
}

// Finish writes the rest to a Path. The items stay, for a dump that is under way.
func (s *MemoryShelf) Finish() (err error) {
	for _, c := range s.claims(math.MaxInt64) {
		if err == nil {
			err = s.write(s.items[c.Start])
		}
	}
	return err
}

// pieces keeps what jfr.WriteChunk gives it, which never changes.
type pieces [][]byte

func (p *pieces) Write(b []byte) (int, error) {
	*p = append(*p, b)
	return len(b), nil
}
