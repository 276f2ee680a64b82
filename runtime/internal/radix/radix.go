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
type Sorter[V any] struct {
	spare  []Entry[V]
	places []int32 // by bucket
}

// few is the most entries of a bucket that are left to sorting by insertion.
const few = 32

// Sort is stable. It takes over entries, and returns the result.
func (s *Sorter[V]) Sort(entries []Entry[V]) []Entry[V] {
	least, most, sorted := survey(entries)
	if sorted {
		return entries
	}
	result := s.spare[:0]
	if cap(result) < len(entries) {
		result = make([]Entry[V], 0, cap(entries))
	}
	result, s.spare = result[:len(entries)], entries
	s.spread(entries, result, least, most)
	for i, e := range result {
		for ; i > 0 && result[i-1].Key > e.Key; i-- {
			result[i], result[i-1] = result[i-1], e
		}
	}
	return result
}

func survey[V any](entries []Entry[V]) (least, most int64, sorted bool) {
	least, most, sorted = math.MaxInt64, math.MinInt64, true
	for i := range entries {
		key := entries[i].Key
		least, most, sorted = min(least, key), max(most, key), sorted && key >= most
	}
	return least, most, sorted
}

// spread moves entries so that each is within a few places of its own. It divides the range
// of their keys into about as many buckets as there are entries, so a sorted run goes
// through memory from front to back. A crowded bucket is divided in turn.
func (s *Sorter[V]) spread(from, to []Entry[V], least, most int64) {
	shift := max(0, bits.Len64(uint64(most-least))-bits.Len(uint(len(from)))+1) & 63
	buckets := int(uint64(most-least)>>shift) + 1
	s.places = slices.Grow(s.places[:0], buckets)
	places := s.places[:buckets]
	clear(places)
	for i := range from {
		places[uint64(from[i].Key-least)>>shift]++
	}
	var crowded [][2]int32
	var place int32
	for bucket, count := range places {
		if count > few {
			crowded = append(crowded, [2]int32{place, place + count})
		}
		places[bucket], place = place, place+count
	}
	for _, e := range from {
		place := &places[uint64(e.Key-least)>>shift]
		to[*place] = e
		*place++
	}
	for _, bounds := range crowded {
		from, to := from[bounds[0]:bounds[1]], to[bounds[0]:bounds[1]]
		if least, most, sorted := survey(to); !sorted {
			copy(from, to)
			s.spread(from, to, least, most)
		}
	}
}
