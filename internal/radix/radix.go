// Package radix puts the events of a chunk in order of time. A chunk is many sorted
// runs that overlap, which is a bad case for package slices.
package radix

import (
	"math"
	"math/bits"
	"slices"
)

// A Sorter keeps its memory from one chunk to the next.
type Sorter[E any] struct{ keys []sortKey }

type sortKey struct {
	delay uint64
	from  int
}

// Sort is stable. It sorts by digits, and then moves each event once.
func (s *Sorter[E]) Sort(events []E, startOf func(*E) int64) {
	first, last, sorted := int64(math.MaxInt64), int64(math.MinInt64), true
	for i := range events {
		start := startOf(&events[i])
		first, last, sorted = min(first, start), max(last, start), sorted && start >= last
	}
	if sorted {
		return
	}
	s.keys = slices.Grow(s.keys[:0], 2*len(events))
	keys, spare := s.keys[:len(events)], s.keys[len(events):2*len(events)]
	for i := range events {
		keys[i] = sortKey{uint64(startOf(&events[i]) - first), i}
	}
	const digitBits, digitMask = 11, 1<<11 - 1
	for shift := 0; shift < bits.Len64(uint64(last-first)); shift += digitBits {
		var places [digitMask + 2]int
		for _, k := range keys {
			places[k.delay>>shift&digitMask+1]++
		}
		for digit := range digitMask {
			places[digit+1] += places[digit]
		}
		for _, k := range keys {
			place := &places[k.delay>>shift&digitMask]
			spare[*place] = k
			*place++
		}
		keys, spare = spare, keys
	}
	// Follow each cycle of the permutation.
	for i := range keys {
		held, at := events[i], i
		for keys[at].from != i {
			from := keys[at].from
			events[at], keys[at].from, at = events[from], at, from
		}
		events[at], keys[at].from = held, at
	}
}
