// Package radix puts the events of a chunk in order of time. A chunk is many sorted
// runs that overlap, which is a bad case for package slices.
package radix

import (
	"math"
	"math/bits"
	"slices"
)

// An Entry is a value, and the number by which it is sorted.
type Entry[V any] struct {
	Key   int64
	Value V
}

// A Sorter keeps its memory from one chunk to the next.
type Sorter[V any] struct{ spare []Entry[V] }

// Sort is stable, and sorts by digits. It takes over entries, and returns the result.
func (s *Sorter[V]) Sort(entries []Entry[V]) []Entry[V] {
	first, last, sorted := int64(math.MaxInt64), int64(math.MinInt64), true
	for i := range entries {
		key := entries[i].Key
		first, last, sorted = min(first, key), max(last, key), sorted && key >= last
	}
	if sorted {
		return entries
	}
	spare := slices.Grow(s.spare[:0], len(entries))[:len(entries)]
	const digitBits, digitMask = 11, 1<<11 - 1
	for shift := 0; shift < bits.Len64(uint64(last-first)); shift += digitBits {
		var places [digitMask + 2]int
		for i := range entries {
			places[uint64(entries[i].Key-first)>>shift&digitMask+1]++
		}
		for digit := range digitMask {
			places[digit+1] += places[digit]
		}
		for _, e := range entries {
			place := &places[uint64(e.Key-first)>>shift&digitMask]
			spare[*place] = e
			*place++
		}
		entries, spare = spare, entries
	}
	s.spare = spare
	return entries
}
