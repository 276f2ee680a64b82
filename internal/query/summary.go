package query

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Summary holds the figures of the selected events.
type Summary struct {
	fileset.Facts
	// From and To are in Unix nanoseconds, and mean nothing if there are no events. Beside ordinary events,
	// retained ones count only from when those are complete, or they would pass for the start of all.
	From, To int64
	// Total has no durations.
	Total Tally
	Rows  []*Row
}

// A Tally is the figures of some events.
type Tally struct {
	// Count is the events that were recorded, and Weight those that they stand for.
	Count, Weight uint64
	// Sampled says that some were recorded under a throttle, so that Weight and the
	// percentiles are estimates.
	Sampled   bool
	Bytes     int64
	Durations Distribution
}

func (t *Tally) addCounts(other *Tally) {
	t.Count, t.Weight, t.Bytes, t.Sampled = t.Count+other.Count, t.Weight+other.Weight, t.Bytes+other.Bytes, t.Sampled || other.Sampled
}

func (t *Tally) merge(other *Tally) {
	t.addCounts(other)
	t.Durations.merge(&other.Durations)
}

// Percentiles returns nil for each if the events have no duration. The longest is of those
// that were recorded.
func (t *Tally) Percentiles() (p50, p99, longest *time.Duration) {
	if d := &t.Durations; d.weight > 0 {
		return new(d.percentile(50)), new(d.percentile(99)), &d.longest
	}
	return nil, nil, nil
}

// A Row is the events of a type, or those of them that have one value in a field.
type Row struct {
	Type string
	// Value is nil without grouping, and for a type that lacks the field.
	Value *string
	// EachAtMost is not 0 in a row that gathers rare values, for which memory had no room.
	// None of them stands for more events than this.
	EachAtMost uint64
	Tally

	// detail takes the place of Value if another row of the type looks the same.
	detail string
}

// A summarizer is one goroutine's part of a summary.
type summarizer struct {
	types    []*Row // by Class.Number
	groups   *groups
	from, to int64
	// The earliest starts in ordinary chunks, and in those of retained types. from is that in the chunk at hand.
	ordinaryFrom, retainedFrom int64
}

func (s *summarizer) add(c *Chunk) {
	s.from = math.MaxInt64
	grouper, known := s.groups.forChunk(c), make([]*Row, len(c.Types))
	for events := range c.Slices() {
		s.tally(c, events, grouper, known)
	}
	if c.Manifest.Retained == 0 {
		s.ordinaryFrom = min(s.ordinaryFrom, s.from)
	} else {
		s.retainedFrom = min(s.retainedFrom, s.from)
	}
}

// tally takes slices where others take [Chunk.Selected], since it does so little with an event.
// known holds, by jfr.Type.Index, the row of each type that needs no filter or grouping.
func (s *summarizer) tally(c *Chunk, events []jfr.Event, grouper *grouper, known []*Row) {
	for i := range events {
		e := &events[i]
		row := known[e.Type.Index]
		if row == nil {
			row = s.rowOf(c, *e, grouper, known)
			if row == nil {
				continue
			}
		}
		weight := uint64(1)
		if e.IsSampled() {
			weight, row.Sampled = fileset.Represents(*e), true
		}
		row.Count, row.Weight, row.Bytes = row.Count+1, row.Weight+weight, row.Bytes+int64(e.Size())
		start, duration := e.Interval()
		s.from, s.to = min(s.from, start), max(s.to, start, start+int64(duration))
		if e.Type.HasDuration() {
			row.Durations.add(duration, weight)
		}
	}
}

// rowOf returns nil for an event that does not pass the filter.
func (s *summarizer) rowOf(c *Chunk, e jfr.Event, grouper *grouper, known []*Row) *Row {
	if !c.Selects(e) {
		return nil
	}
	class := c.ClassOf(e)
	if grouper != nil {
		if row := grouper.rowOf(&Event{Event: e, Class: class}); row != nil {
			return row
		}
	}
	row := Slot(&s.types, class)
	row.Type = class.Name
	if grouper == nil && class.allPass {
		known[class.Index] = row
	}
	return row
}

// Summarize reads all events, and gives a row for each type. With a field's path in by,
// it gives a row for each type and value.
func (q *Query) Summarize(by string) *Summary {
	var path *Path
	if by != "" {
		path = q.Path(by)
	}
	gather := func(only *frequent) (parts []*summarizer, tables []*groups) {
		parts = q.Gather(func() *summarizer {
			return &summarizer{groups: newGroups(path, only), ordinaryFrom: math.MaxInt64, retainedFrom: math.MaxInt64, to: math.MinInt64}
		}, (*summarizer).add)
		for _, part := range parts {
			tables = append(tables, part.groups)
		}
		return parts, tables
	}
	parts, tables := gather(nil)
	only := frequentOf(tables)
	if only != nil {
		parts, tables = gather(only)
	}

	summary := &Summary{Facts: q.Facts(), From: math.MaxInt64, To: math.MinInt64, Rows: mergeGroups(tables, only)}
	types := map[string]*Row{}
	retainedFrom := int64(math.MaxInt64)
	for _, part := range parts {
		summary.From, retainedFrom, summary.To = min(summary.From, part.ordinaryFrom), min(retainedFrom, part.retainedFrom), max(summary.To, part.to)
		for _, row := range part.types {
			switch {
			case row == nil:
			case types[row.Type] == nil:
				types[row.Type], summary.Rows = row, append(summary.Rows, row)
			default:
				types[row.Type].merge(&row.Tally)
			}
		}
	}
	if summary.From != math.MaxInt64 {
		retainedFrom = max(retainedFrom, summary.CompleteFrom)
	}
	summary.From = min(summary.From, retainedFrom)
	for _, row := range summary.Rows {
		summary.Total.addCounts(&row.Tally)
	}
	slices.SortFunc(summary.Rows, func(a, b *Row) int {
		if path == nil {
			return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Type, b.Type))
		}
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.EachAtMost, b.EachAtMost), mostFirst(a, b))
	})
	return summary
}

func mostFirst(a, b *Row) int {
	switch {
	case a.Weight != b.Weight:
		return cmp.Compare(b.Weight, a.Weight)
	case a.Value == nil:
		return 1
	case b.Value == nil:
		return -1
	}
	return cmp.Or(cmp.Compare(*a.Value, *b.Value), cmp.Compare(a.Type, b.Type), cmp.Compare(a.detail, b.detail))
}
