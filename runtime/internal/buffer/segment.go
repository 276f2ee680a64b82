package buffer

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Segment is a run of records and the values that they refer to. It is valid until it is
// released. It may have no events, and must still be released.
type Segment struct {
	Events int
	Values Values
	// Opened is a time, in Unix nanoseconds, before any record was written, and Closed one after all were.
	Opened, Closed int64
	// Block numbers the buffer's blocks, anew each time that one is handed out. Of two snapshots'
	// segments with one number, the later starts with the records of the earlier.
	Block uint64

	// MayLackValues says that some places may rightly lead nowhere.
	MayLackValues bool

	block    *Block
	from, to int
	// published is the block's value for to.
	published uint64
	table     *table
}

// Size returns the bytes that the records take.
func (s Segment) Size() int { return s.to - s.from }

// IsLarge reports whether the segment is one record that needs several blocks.
func (s Segment) IsLarge() bool { return s.to+overrun > len(s.block.data) }

// Records returns the records. A large one is copied into scratch, which grows if need be.
func (s Segment) Records(scratch *[]byte) []byte {
	if !s.IsLarge() {
		return s.block.data[s.from:s.to]
	}
	all := slices.Grow((*scratch)[:0], s.to+overrun)
	for blk := s.block; len(all) < s.to; blk = blk.tail {
		all = append(all, blk.data[:min(len(blk.data), s.to-len(all))]...)
	}
	*scratch = all
	return all[s.from:]
}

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
	b.mu.Lock()
	lists := []*blockList{&b.full, &b.open}
	if !all {
		lists = lists[:1]
	}
	for _, list := range lists {
		for blk := list.first; blk != nil; blk = blk.next {
			published, events := blk.unread()
			// A full block needs a segment even with nothing in it, since only Release removes it.
			if events == 0 && (list == &b.open || !consume) {
				continue
			}
			s := Segment{Events: int(events), Opened: blk.opened, Block: blk.serial, block: blk, from: int(uint32(blk.read)), to: int(uint32(published)), published: published, table: blk.table}
			if s.Closed = blk.closed; list == &b.open {
				s.Closed = sys.WallTime(sys.Now())
			}
			blk.readers++
			b.segments++
			if s.table != nil {
				s.table.readers++
				s.Values = Values{pages: s.table.pages}
			}
			if consume {
				blk.read, b.drained = published, b.drained+events
			}
			segments = append(segments, s)
		}
	}
	b.mu.Unlock()
	sys.SeeWrites()
	return segments
}

// Release ends the use of segments. For a buffer that is drained, that makes the
// room that commits wait for.
//
//go:norace
func (b *Buffer) Release(segments ...Segment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range segments {
		if s.table != nil {
			s.table.readers--
			b.freeIfUnused(s.table)
		}
		blk := s.block
		blk.readers--
		switch _, events := blk.unread(); {
		case blk.list == nil && blk.readers == 0: // it was removed while the segment held it
			b.arena.give(blk)
		case blk.list == &b.full && events == 0:
			b.remove(blk)
			b.stalled.Store(false)
			b.wakeWaiter()
		case blk.list == &b.full && b.config.Policy != Overwrite: // a late commit has added to a sealed block
			b.Signal()
		}
	}
	b.segments -= len(segments)
	b.detachIfUnused()
}

// Counts says what has become of the events that a buffer has taken.
type Counts struct {
	// Taken counts all of them.
	Taken, Overwritten uint64
	// CompleteFrom is the time after which a ring has overwritten none, in Unix nanoseconds, or 0.
	CompleteFrom int64
}

// Counts includes every commit that has returned.
//
//go:norace
func (b *Buffer) Counts() Counts {
	b.mu.Lock()
	defer b.mu.Unlock()
	counts := Counts{b.drained + b.overwritten, b.overwritten, b.overwrittenUntil}
	for _, list := range []*blockList{&b.full, &b.open} {
		for blk := list.first; blk != nil; blk = blk.next {
			_, events := blk.unread()
			counts.Taken += events
		}
	}
	return counts
}
