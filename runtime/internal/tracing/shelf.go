package tracing

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Shelf holds a recording's items, in memory or in files. One goroutine uses it at a time.
type Shelf interface {
	// Pack returns an item in the form in which the shelf holds it.
	Pack(item jfr.TraceItem, data []byte) [][]byte
	// List returns the items that may be removed, and how much room those and new ones have.
	List(maxSize int64) (claims []Claim, room int64, err error)
	Add(c Claim, packed [][]byte) error
	// Promote notes that an item explains a slower event.
	Promote(c Claim, slowest Slowest) error
	Remove(Claim) error
	// Chunks returns the recording's newest items within a size, as bytes for a dump. That has the recording's
	// own files as they were at a reading of the clock, or for 0 perhaps not.
	Chunks(size, hasFilesAsOf int64) ([][]byte, error)
}

// A Stock decides what goes onto a shelf, and what goes from it.
type Stock struct {
	Shelf
	// ID is that of the recording.
	ID string
	// ends has the generations on the shelf, by their starts.
	ends map[int64]int64
}

// Has reports whether a generation is on the shelf.
func (s *Stock) Has(generation jfr.TraceItem) bool { return s.ends[generation.Start] != 0 }

// Update offers new items, tells the earlier ones of slow events that they overlap, and then keeps within a size.
func (s *Stock) Update(items []Item, slow []Event, maxSize int64) error {
	listed, room, err := s.List(maxSize)
	errs, claims, packed := []error{err}, slices.Clone(listed), make([][][]byte, len(items))
	for i, c := range listed {
		if end := s.ends[c.Start]; c.ID == s.ID && end != 0 {
			claims[i].Slowest = c.With(slow, c.Start, end)
		}
	}
	for i, item := range items {
		c := Claim{ID: s.ID, Start: item.Start, Slowest: Slowest{}.With(slow, item.Start, item.End)}
		if item.Kind == jfr.SlowEvents { // so that they come before all their generations
			c.Start = item.End
		}
		packed[i] = s.Pack(item.TraceItem, item.Data)
		for _, part := range packed[i] {
			c.Size += int64(len(part))
		}
		claims = append(claims, c)
	}
	stays := Choose(claims, room)
	for i, c := range listed { // first, to make room
		if !stays[i] {
			errs = append(errs, s.Remove(c))
			delete(s.ends, c.Start)
		} else if claims[i].Slowest != c.Slowest {
			errs = append(errs, s.Promote(c, claims[i].Slowest))
		}
	}
	if s.ends == nil {
		s.ends = map[int64]int64{}
	}
	maps.DeleteFunc(s.ends, func(_, end int64) bool { return time.Since(time.Unix(0, end)) > time.Hour }) // also those that went for their age
	for i, item := range items {
		if !stays[len(listed)+i] {
			continue
		}
		err := s.Add(claims[len(listed)+i], packed[i])
		if errs = append(errs, err); err == nil && item.Kind == jfr.Generation {
			s.ends[item.Start] = item.End
		}
	}
	return errors.Join(errs...)
}
