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

// halfLife lets today's incidents replace last week's worse ones.
const halfLife = 3 * time.Hour

// weight is on a scale of powers of two.
func (c Claim) weight() float64 {
	return math.Log2(float64(c.Slowest)) + float64(c.Start)/float64(halfLife)
}

// Choose returns which items stay within a size. Those of the slowest events get three quarters of it, and those of the
// very slowest may take all. The rest goes to the newest, since a dump is mostly made for what has just happened.
func Choose(claims []Claim, size int64) (stays []bool) {
	stays, order := make([]bool, len(claims)), make([]int, len(claims))
	for i := range order {
		order[i] = i
	}
	var used int64
	take := func(i int, limit int64) {
		if !stays[i] && used+claims[i].Size <= limit {
			stays[i], used = true, used+claims[i].Size
		}
	}
	newestFirst := func(a, b int) int { return cmp.Compare(claims[b].Start, claims[a].Start) }
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(claims[b].weight(), claims[a].weight()), newestFirst(a, b))
	})
	for _, i := range order {
		switch claims[i].Slowest {
		case 0:
		case claims[order[0]].Slowest:
			take(i, size)
		default:
			take(i, size/4*3)
		}
	}
	slices.SortFunc(order, newestFirst)
	for _, i := range order {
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
