package fileset

import (
	"maps"
	"math"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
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
	t.winners[c] = recording
	if t.won[recording] == nil {
		t.won[recording] = map[int]uint64{}
	}
	t.won[recording][c.end] += s.weight
}

// addPending counts the refusals at a recording's end with the last events that it won.
func (t *timeline) addPending(recording string, refusals uint64) {
	if t != nil && t.won[recording] != nil {
		t.won[recording][slices.Max(slices.Collect(maps.Keys(t.won[recording])))] += refusals
	}
}

// A cell is the stretches in which an event starts and ends. A recording lacks the events
// that began before it, however full it is when they end, so those are judged apart.
type cell struct{ start, end int }

// An extent is the time that some events of one type cover.
type extent struct {
	from, to int64
	// sampled says that each recording draws its own events, by a throttle or a period.
	sampled bool
}

func (x extent) union(y extent) extent {
	return extent{min(x.from, y.from), max(x.to, y.to), x.sampled || y.sampled}
}

// extentsOf returns the extents of a chunk's ordinary events, by the names of their types.
func extentsOf(c *Chunk) map[string]extent {
	byIndex := make([]*extent, len(c.Types))
	for e := range c.Events() {
		start, end := interval(e)
		x := extent{start, end + 1, e.IsSampled()}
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
			if len(c.piece.notes.limits[t.Name].Throttles) > 0 { // its refusals reach to the chunk's end
				x.to = max(x.to, c.piece.End()+1)
			}
			extents[t.Name] = *x
		}
	}
	return extents
}

func interval(e jfr.Event) (start, end int64) {
	start, duration := e.Interval()
	return start, max(start, min(start+int64(duration), math.MaxInt64-1))
}

// cutTime finds the edges of the stretches. Where recordings hold the very same events,
// short stretches lose the fewest, so each chunk brings its own edges. Beside a sample, a
// short stretch goes to whichever recording happens to have more events in it, and that would
// bias the estimate. So there each recording brings only its ends, and those of its gaps.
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
	for _, pieces := range groups(c.pieces, (*piece).recordingID) {
		gaps, afterGap := gapsOf(pieces), map[*piece]bool{}
		for _, g := range gaps {
			afterGap[g.next] = true
		}
		for name, line := range c.byType {
			own, apart := []extent(nil), true
			for _, p := range pieces {
				line.edges = append(line.edges, p.notes.setAt[name]...)
				x, has := (*extents[p])[name]
				apart = apart || afterGap[p]
				if has && sampled[name] && !apart {
					own[len(own)-1] = x.union(own[len(own)-1])
				} else if has {
					own, apart = append(own, x), false
				}
			}
			for _, x := range own {
				line.edges = append(line.edges, x.from, x.to)
			}
			if own != nil {
				line.edges = append(line.edges, edgesOf(gaps)...)
			}
		}
	}
	for name, line := range c.byType {
		if !sampled[name] {
			line.halve()
		}
		slices.Sort(line.edges)
		line.edges = slices.Compact(line.edges)
	}
}

// halve cuts each stretch in two. A recording misses a few commits as it starts and as it
// stops. If one stretch held one's start and another's stop, either winner would lack some.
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
// from one time to another. It leaves out the stretches that are mostly the recording's own,
// where a rival has won only some long events.
func (t *timeline) countedByRivals(recording string, from, to int64) (events uint64) {
	if t == nil {
		return 0
	}
	for rival, counts := range t.won {
		for stretch, last := t.stretchOf(from), t.stretchOf(to); stretch <= last && rival != recording; stretch++ {
			if counts[stretch] > t.won[recording][stretch] {
				events += counts[stretch]
			}
		}
	}
	return events
}
