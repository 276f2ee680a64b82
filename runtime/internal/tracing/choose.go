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
	// Slowest is the duration of the slowest event that the item explains, or 0.
	Slowest time.Duration
}

const (
	// halfLife lets today's incidents replace last week's worse ones.
	halfLife = 3 * time.Hour
	// An event beyond long may well be a stream, which is no incident.
	long = 5 * time.Second
)

// Choose returns which items stay within a size. Those of the slowest events get three quarters of it, and the rest
// goes to the newest, since a dump is mostly made for what has just happened. Long events first get only half of
// their part, or streams would leave none for incidents. Any other that is the very slowest may take all.
func Choose(claims []Claim, size int64) (stays []bool) {
	stays, order := make([]bool, len(claims)), make([]int, len(claims))
	events := map[time.Duration]Interval{} // from the first of each one's items to the last
	for i, c := range claims {
		e, isKnown := events[c.Slowest]
		if order[i] = i; !isKnown {
			e = Interval{c.Start, c.Start}
		}
		events[c.Slowest] = Interval{min(e.Start, c.Start), max(e.End, c.Start)}
	}
	var used int64
	take := func(limitOf func(Claim) int64) {
		for _, i := range order {
			if !stays[i] && used+claims[i].Size <= limitOf(claims[i]) {
				stays[i], used = true, used+claims[i].Size
			}
		}
	}
	weight := func(c Claim) float64 {
		return math.Log2(float64(c.Slowest)) + float64(events[c.Slowest].End)/float64(halfLife)
	}
	fromEdge := func(c Claim) int64 { return min(c.Start-events[c.Slowest].Start, events[c.Slowest].End-c.Start) }
	newestFirst := func(a, b int) int { return cmp.Compare(claims[b].Start, claims[a].Start) }
	slices.SortFunc(order, func(a, b int) int { // an event's beginning and its end tell most
		return cmp.Or(cmp.Compare(weight(claims[b]), weight(claims[a])), cmp.Compare(fromEdge(claims[a]), fromEdge(claims[b])), newestFirst(a, b))
	})
	for _, forLong := range []int64{size / 8 * 3, size / 4 * 3} {
		take(func(c Claim) int64 {
			switch {
			case c.Slowest == 0:
				return -1
			case c.Slowest > long:
				return forLong
			case c.Slowest == claims[order[0]].Slowest:
				return size
			}
			return size / 4 * 3
		})
	}
	slices.SortFunc(order, newestFirst)
	take(func(Claim) int64 { return size })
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
