package buffer

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Segment is a run of records and everything they refer to. It is valid until
// it is released.
type Segment struct {
	Records    []byte
	Events     int
	Goroutines []uint64
	Constants  []*pool.Constant
	// Opened is a time, in Unix nanoseconds, before any record was written.
	Opened int64
	// Block numbers the buffer's blocks from 1, anew each time one is handed out.
	Block uint64

	block *block
}

// Ready delivers when full blocks wait to be drained.
func (b *Buffer) Ready() <-chan struct{} { return b.ready }

// Drain returns the records that no earlier call returned: those of full blocks
// and, if all is set, those of every commit that has returned. Only one
// goroutine at a time may drain, and it releases the segments before it drains
// again.
func (b *Buffer) Drain(all bool) []Segment { return b.collect(all, true) }

// Snapshot returns all the records of a ring. Commits go on meanwhile, in new
// blocks if need be.
func (b *Buffer) Snapshot() []Segment { return b.collect(true, false) }

//go:norace
func (b *Buffer) collect(all, consume bool) []Segment {
	var segments []Segment
	b.lock()
	sys.Pause()
	lists := []*block{b.full.first, b.open.first}
	if !all {
		lists = lists[:1]
	}
	for _, first := range lists {
		for blk := first; blk != nil; blk = blk.next {
			published := sys.Observe(&blk.published)
			if published == blk.read && !blk.retired {
				continue
			}
			blk.readers++
			segments = append(segments, Segment{
				Records:    blk.data[uint32(blk.read):uint32(published)],
				Events:     int((published - blk.read) / oneEvent),
				Goroutines: blk.goroutines[:sys.Observe(&blk.goroutineCount)],
				Constants:  blk.constants[:sys.Observe(&blk.constantCount)],
				Opened:     blk.opened,
				Block:      blk.serial,
				block:      blk,
			})
			if consume {
				blk.read = published
			}
		}
	}
	sys.Resume()
	b.unlock()
	sys.SeeWrites()
	return segments
}

// Release ends the use of segments. For a buffer that is drained, it is the
// progress that commits wait for.
//
//go:norace
func (b *Buffer) Release(segments ...Segment) {
	b.lock()
	defer b.unlock()
	for _, s := range segments {
		blk := s.block
		blk.readers--
		switch {
		case blk.dropped:
			b.drop(blk)
		case b.config.Policy != Overwrite && blk.retired && blk.read == blk.published:
			b.remove(blk)
			b.stalled.Store(false)
			b.progress.Broadcast()
		}
	}
	if b.waiters > 0 {
		b.deadline = time.Now().Add(MaxWait)
	}
}

// CompleteFrom returns the time after which a ring has overwritten no event, in Unix
// nanoseconds, or 0.
//
//go:norace
func (b *Buffer) CompleteFrom() int64 {
	b.lock()
	defer b.unlock()
	return b.overwrittenUntil
}

// Events returns the number of events that the buffer has taken, and how many of
// them it still holds.
//
//go:norace
func (b *Buffer) Events() (taken, held uint64) {
	b.lock()
	defer b.unlock()
	sys.Pause()
	defer sys.Resume()
	for blk := b.open.first; blk != nil; blk = blk.next {
		held += sys.Observe(&blk.published) / oneEvent
	}
	taken = b.retired + held
	for blk := b.full.first; blk != nil; blk = blk.next {
		held += blk.published / oneEvent
	}
	return taken, held
}
