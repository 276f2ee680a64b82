package export

import "math"

// A track spreads spans over lanes, since viewers drop one that overlaps another
// without lying inside it.
type track struct {
	// nests says that a span inside another is part of it, as on one goroutine.
	nests bool
	lanes []*lane
	next  int
}

type lane struct {
	id   int
	last int64   // the latest start
	ends []int64 // of the spans that were open then, outermost first
}

// place returns the lane for a span, and its place among the track's.
func (t *track) place(start, end int64) (*lane, int) {
	// The first few keep a quiet track compact. Others are tried in turn, so that
	// the cost does not grow with the number of spans that are open at once.
	const tries = 32
	for try := range min(len(t.lanes), 2*tries) {
		i := try
		if try >= tries {
			t.next++
			i = tries + t.next%(len(t.lanes)-tries)
		}
		if t.lanes[i].take(start, end, t.nests) {
			return t.lanes[i], i
		}
	}
	fresh := &lane{last: math.MinInt64}
	fresh.take(start, end, t.nests)
	t.lanes = append(t.lanes, fresh)
	return fresh, len(t.lanes) - 1
}

func (l *lane) take(start, end int64, nests bool) bool {
	if start == end {
		return true
	}
	if start < l.last {
		return false
	}
	open := len(l.ends)
	for open > 0 && l.ends[open-1] <= start {
		open--
	}
	if open > 0 && (!nests || end > l.ends[open-1]) {
		return false
	}
	l.last, l.ends = start, append(l.ends[:open], end)
	return true
}
