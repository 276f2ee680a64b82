package fileset

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// setTraceApart takes the chunks of the execution trace out of the pieces. They belong to no series, and only some commands need them.
func (s *Set) setTraceApart() {
	s.pieces = slices.DeleteFunc(s.pieces, func(p *piece) bool {
		if p.Retained != jfr.TraceSeries {
			return false
		}
		if n := len(s.traced); n == 0 || s.traced[n-1].Start() != p.Start() || s.traced[n-1].RecordingID != p.RecordingID || s.traced[n-1].Size != p.Size {
			s.traced = append(s.traced, p)
		}
		return true
	})
}

// HasTraceChunks reports whether there are any for [Set.ScanTrace].
func (s *Set) HasTraceChunks() bool { return len(s.traced) > 0 }

// ScanTrace is [Set.ScanInTurn] for the chunks that hold nothing but the execution trace.
func (s *Set) ScanTrace(visit func(*Chunk)) { s.each(s.traced, 1, func(_ int, c *Chunk) { visit(c) }) }

// TypesBesideTrace returns those of a chunk that holds some of an item, or nil if that can no longer be read.
func (s *Set) TypesBesideTrace(item *TraceItem) []*jfr.Type {
	if c := s.load(item.parts[0].piece, new([]byte)); c != nil {
		return c.Types
	}
	return nil
}

// A TraceItem is an item of the execution trace of which the files have all parts.
type TraceItem struct {
	jfr.TraceItem
	Process   string
	Recording jfr.Recording
	parts     map[int64]tracePlace // by their offsets
}

type tracePlace struct {
	piece  *piece
	place  jfr.Place
	length int64
}

func isTrace(t *jfr.Type) bool { return roleOf(t) == traceNote }

// TraceItems returns each item once, in order of process and time.
func (s *Set) TraceItems() []*TraceItem {
	type key struct {
		process, kind string
		number        uint64
		size          int64
	}
	var mu sync.Mutex
	found := map[key]*TraceItem{}
	s.each(slices.Concat(s.traced, s.mayBeInOneFile()), Workers(), func(_ int, c *Chunk) {
		for e := range c.EventsOf(isTrace) {
			part, ok := e.TracePart()
			if !ok {
				c.Fail(fmt.Errorf("at byte %d: a note of the trace has lost its contents", e.Offset()))
				continue
			}
			mu.Lock()
			k := key{c.Process, part.Kind, part.Number, part.Size}
			if found[k] == nil {
				found[k] = &TraceItem{part.TraceItem, c.Process, c.Recording, map[int64]tracePlace{}}
			}
			found[k].End = max(found[k].End, part.End)
			found[k].parts[part.Offset] = tracePlace{c.piece, e.Place(), int64(len(part.Data))}
			mu.Unlock()
		}
		if c.piece.Retained == jfr.TraceSeries {
			for range c.Slices() { // which reports any damage
				continue
			}
		}
	})
	items := slices.DeleteFunc(slices.Collect(maps.Values(found)), func(item *TraceItem) bool { return !item.isWhole() })
	slices.SortFunc(items, func(a, b *TraceItem) int {
		return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Number, b.Number))
	})
	return items
}

// mayBeInOneFile returns the pieces that can have notes of the trace among their events. It loads one of each recording, for its kind.
func (s *Set) mayBeInOneFile() (pieces []*piece) {
	for _, recording := range s.recordings() {
		if !recording[0].loaded {
			s.load(recording[0], &s.buffers[0])
		}
		if kind := recording[0].recording.Kind; kind != jfr.InFolder && kind != jfr.InMemory {
			pieces = append(pieces, recording...)
		}
	}
	return pieces
}

func (item *TraceItem) isWhole() bool {
	var size int64
	for range item.parts {
		size += item.parts[size].length
	}
	return size == item.Size
}

// LoadTrace returns the bytes of each item, or nil for one that can no longer be read.
func (s *Set) LoadTrace(items []*TraceItem) [][]byte {
	type order struct {
		item   int
		offset int64
	}
	data, filled, orders := make([][]byte, len(items)), make([]int64, len(items)), map[*piece]map[jfr.Place]order{}
	for i, item := range items {
		data[i] = make([]byte, item.Size)
		for offset, part := range item.parts {
			if orders[part.piece] == nil {
				orders[part.piece] = map[jfr.Place]order{}
			}
			orders[part.piece][part.place] = order{i, offset}
		}
	}
	s.each(slices.Collect(maps.Keys(orders)), 1, func(_ int, c *Chunk) {
		for e := range c.EventsOf(isTrace) {
			o, isWanted := orders[c.piece][e.Place()]
			if part, ok := e.TracePart(); isWanted && ok {
				filled[o.item] += int64(copy(data[o.item][o.offset:], part.Data))
			}
		}
	})
	for i := range items {
		if filled[i] != items[i].Size {
			data[i] = nil
		}
	}
	return data
}

// ScanCopies gives visit the chunks in the bytes of an item of the kind [jfr.SlowEvents]. Their events may be in other chunks too.
func (s *Set) ScanCopies(item *TraceItem, data []byte, visit func(*Chunk)) {
	const name = "the copies of slow events"
	for c, err := range jfr.Chunks(bytes.NewReader(data)) {
		if err != nil {
			s.fail(name, err)
			return
		}
		s.rename(c)
		visit(&Chunk{c, name, item.Process, s, &piece{}})
	}
}
