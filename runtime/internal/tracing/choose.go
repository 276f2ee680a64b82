package tracing

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A Claim is what an item of the trace has to say for staying.
type Claim struct {
	// ID, which is that of its recording, and Start, in Unix nanoseconds, name the item.
	ID          string
	Start, Size int64
	Slowest
}

// Slowest has the durations of the slowest events that an item explains, or 0. An event that is Long, or still in flight,
// may well be a stream. It counts apart, so that it does not hide an incident which it overlaps.
type Slowest struct{ Brief, Long time.Duration }

const maxBrief = 5 * time.Second

// An Event is a slow one, in Unix nanoseconds.
type Event struct {
	Start, End int64
	IsInFlight bool
}

// With adds the events that overlap an interval.
func (s Slowest) With(events []Event, start, end int64) Slowest {
	for _, e := range events {
		switch d := time.Duration(e.End - e.Start).Round(time.Microsecond); { // as a file's name has it
		case e.Start > end || e.End < start:
		case e.IsInFlight || d > maxBrief:
			s.Long = max(s.Long, d)
		default:
			s.Brief = max(s.Brief, d)
		}
	}
	return s
}

// halfLife lets today's incidents replace last week's worse ones.
const halfLife = 3 * time.Hour

// A bid is an event's for one item. All items that have the same duration are taken for those of one event.
type bid struct {
	item     int
	duration time.Duration
	isLong   bool
}

// bidsOf puts the slowest event first, and for each its beginning and its end, which tell most.
func bidsOf(claims []Claim) (bids []bid) {
	events := map[time.Duration]Event{} // from the first of each one's items to the last
	for i, c := range claims {
		for _, b := range []bid{{i, c.Brief, false}, {i, c.Long, true}} {
			if b.duration > 0 {
				e := cmp.Or(events[b.duration], Event{Start: c.Start, End: c.Start})
				bids, events[b.duration] = append(bids, b), Event{Start: min(e.Start, c.Start), End: max(e.End, c.Start)}
			}
		}
	}
	weight := func(b bid) float64 {
		return math.Log2(float64(b.duration)) + float64(events[b.duration].End)/float64(halfLife)
	}
	fromEdge := func(b bid) int64 {
		return min(claims[b.item].Start-events[b.duration].Start, events[b.duration].End-claims[b.item].Start)
	}
	slices.SortFunc(bids, func(a, b bid) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(fromEdge(a), fromEdge(b)), cmp.Compare(claims[b.item].Start, claims[a.item].Start))
	})
	return bids
}

// Choose returns which items stay within a size. Those of the slowest events get three quarters of it, and the rest
// goes to the newest, since a dump is mostly made for what has just happened. Long events first get only half of
// their part, or streams would leave none for incidents. A brief one that is the very slowest may take all.
func Choose(claims []Claim, size int64) (stays []bool) {
	stays = make([]bool, len(claims))
	var used int64
	take := func(i int, limit int64) {
		if !stays[i] && used+claims[i].Size <= limit {
			stays[i], used = true, used+claims[i].Size
		}
	}
	bids := bidsOf(claims)
	for _, forLong := range []int64{size / 8 * 3, size / 4 * 3} {
		for _, b := range bids {
			switch {
			case b.isLong:
				take(b.item, forLong)
			case b.duration == bids[0].duration:
				take(b.item, size)
			default:
				take(b.item, size/4*3)
			}
		}
	}
	newest := make([]int, len(claims))
	for i := range newest {
		newest[i] = i
	}
	slices.SortFunc(newest, func(a, b int) int { return cmp.Compare(claims[b].Start, claims[a].Start) })
	for _, i := range newest {
		take(i, size)
	}
	return stays
}

// Newest returns the last of some claims, which are in order of time, that fit a size. It gives at least those of the last two seconds.
func Newest(claims []Claim, size int64) []Claim {
	for i, c := range slices.Backward(claims) {
		if size -= c.Size; size < 0 && c.Start < claims[len(claims)-1].Start-int64(2*time.Second) {
			return claims[i+1:]
		}
	}
	return claims
}
