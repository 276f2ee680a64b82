package fileset

import (
	"math"
	"slices"

	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file cuts time into the stretches for which rival recordings contend.

// A timeline is the stretches of one event type.
type timeline struct {
	edges   []int64
	winners map[cell]string // the ids of recordings
	// won holds, for each recording that won any cell, how many events it counts that end in
	// each stretch.
	won map[string]map[int]uint64
}

// award gives a cell to a recording.
func (t *timeline) award(c cell, recording string, s *score) {
	if t.winners[c] = recording; t.won[recording] == nil {
		t.won[recording] = map[int]uint64{}
	}
	counted := s.weight
	if s.sampled > 0 && c.start == c.end {
		counted = countless // its weights lack the refusals after its last admission
	}
	t.won[recording][c.end] = min(countless, t.won[recording][c.end]+min(countless, counted))
}

// countless is more events than any recording has, and can be added without overflow.
const countless = 1 << 62

// A cell is the stretches in which an event starts and ends. A recording lacks the events
// that began before it, however full it is when they end, so those are judged apart.
type cell struct{ start, end int }

// An extent is the time that some events of one type cover.
type extent struct {
	from, to int64
	// sampled says that each recording draws its own events, by a throttle or a period.
	sampled bool
	events  int64
}

func (x extent) union(y extent) extent {
	return extent{min(x.from, y.from), max(x.to, y.to), x.sampled || y.sampled, x.events + y.events}
}

// extentsOf returns the extents of a chunk's ordinary events, by the names of their types.
func extentsOf(c *Chunk) map[string]extent {
	byIndex := make([]*extent, len(c.Types))
	for e := range c.Events() {
		start, end := interval(e)
		x := extent{start, end + 1, e.IsSampled(), 1}
		if known := byIndex[e.Type.Index]; known != nil {
			*known = x.union(*known)
		} else {
			byIndex[e.Type.Index] = new(x)
		}
	}
	extents, roles := map[string]extent{}, rolesOf(c.Chunk)
	for i, t := range c.Types {
		if x := byIndex[i]; x != nil && roles[i] == ordinary {
			isPeriodic := slices.ContainsFunc(t.Settings, func(s jfr.Setting) bool { return s.Name == setting.Period })
			x.sampled = x.sampled || isPeriodic || len(c.piece.notes.limits[t.Name].Throttles) > 0
			extents[t.Name] = *x
		}
	}
	return extents
}

func interval(e jfr.Event) (start, end int64) {
	start, duration := e.Interval()
	return start, max(start, min(start+int64(duration), math.MaxInt64-1))
}

// cutTime finds the edges of the stretches. Where a recording has all events, short stretches
// lose the fewest, so each of its chunks brings its own edges. Among samples, a short stretch
// goes to whichever happened to draw an event, and that would add them up. So the chunks of
// a sample count as one, unless a gap lies between them.
func (s *Set) cutTime(c *contest) {
	extents := map[*piece]*map[string]extent{}
	for _, p := range c.pieces {
		extents[p] = new(map[string]extent)
	}
	s.each(c.pieces, Workers(), func(_ int, chunk *Chunk) { *extents[chunk.piece] = extentsOf(chunk) })
	sampled := map[string]bool{}
	for _, byType := range extents {
		for name, x := range *byType {
			c.byType[name], sampled[name] = &timeline{winners: map[cell]string{}, won: map[string]map[int]uint64{}}, sampled[name] || x.sampled
		}
	}
	for name, line := range c.byType {
		var open extent
		var last *piece // that had such events
		cut := func() {
			if last != nil {
				line.edges = append(line.edges, open.from, open.to)
			}
		}
		for _, pieces := range groups(c.pieces, (*piece).recordingID) {
			apart := true
			for p, afterGap := range withGaps(pieces) {
				apart = apart || afterGap
				line.edges = append(line.edges, p.notes.setAt[name]...)
				x, has := (*extents[p])[name]
				switch {
				case !has:
					continue
				case !apart && open.sampled && x.sampled:
					open = open.union(x)
				default:
					cut()
					open = x
				}
				if last, apart = p, false; p.isRing() && !x.sampled {
					line.divide(x)
				}
			}
		}
		cut()
		if !sampled[name] {
			line.halve()
		}
		slices.Sort(line.edges)
		line.edges = slices.Compact(line.edges)
	}
}

// divide cuts a ring's extent into many stretches. A ring drops whole blocks, so a quiet P
// can leave it a few old events, and none of the many that followed them.
func (t *timeline) divide(x extent) {
	parts := min(x.events, 128)
	for i := range parts {
		t.edges = append(t.edges, x.from+i*(x.to/parts-x.from/parts))
	}
}

// halve cuts each stretch in two. A recording misses some commits as it starts and as it
// stops, and one stretch should not hold both one's start and another's stop.
func (t *timeline) halve() {
	slices.Sort(t.edges)
	for i, n := 1, len(t.edges); i < n; i++ {
		t.edges = append(t.edges, t.edges[i-1]/2+t.edges[i]/2)
	}
}

// stretchOf returns the number of the stretch that holds a time. Without a timeline, all
// times lie in one.
func (t *timeline) stretchOf(instant int64) (stretch int) {
	if t != nil {
		stretch, _ = slices.BinarySearch(t.edges, instant+1)
	}
	return stretch
}

func (t *timeline) cellOf(e jfr.Event) cell {
	start, end := interval(e)
	first := t.stretchOf(start)
	if first == len(t.edges) || end < t.edges[first] {
		return cell{first, first}
	}
	return cell{first, t.stretchOf(end)}
}

// countedByRivals returns how many events other recordings count that end in the stretches
// from one time to another.
func (t *timeline) countedByRivals(recording string, from, to int64) (events uint64) {
	if t == nil {
		return 0
	}
	for rival, counts := range t.won {
		for stretch, last := t.stretchOf(from), t.stretchOf(to); stretch <= last && rival != recording; stretch++ {
			events = min(countless, events+counts[stretch])
		}
	}
	return events
}
