package fileset

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A contest is among recordings of one process that ran at the same time. They may have
// other thresholds and throttles, so their events cannot be matched one by one. Instead,
// time is cut wherever a recording's events of a type begin or end, or its settings change.
// In each stretch, the recording with the most events answers for the type.
type contest struct {
	pieces []*piece
	byType map[string]*timeline
	// leftOut counts the events of those that did not answer.
	leftOut uint64
	// verdict names the contest in the chunks that a repair makes of its winners. Judging
	// those anew would cut time at other edges, and lose events. Their contest is closed.
	verdict uint64
	closed  bool
}

// A timeline is the stretches of one event type.
type timeline struct {
	edges   []int64
	winners map[cell]string // the ids of recordings
}

// A cell is the stretches in which an event starts and ends. A recording lacks the events
// that began before it, however full it is when they end, so those are judged apart.
type cell struct{ start, end int }

// holdContests finds the rivals among the pieces, and judges them.
func (s *Set) holdContests() {
	recorded := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.RecordingID == "" })
	processOf := map[string]string{} // a copy that lost its manifest goes with those that have it
	for _, p := range recorded {
		if p.Began != 0 || processOf[p.RecordingID] == "" {
			processOf[p.RecordingID] = p.Process
		}
	}
	for _, process := range groups(recorded, func(p *piece) string { return processOf[p.RecordingID] }) {
		for _, rivals := range overlapping(groups(process, (*piece).recordingID)) {
			c := newContest(rivals)
			s.cutTime(c)
			s.judge(c)
			s.contests = append(s.contests, c)
		}
	}
}

func newContest(rivals []*piece) *contest {
	c, name := &contest{pieces: rivals, byType: map[string]*timeline{}, closed: true}, fnv.New64a()
	for _, p := range rivals {
		c.closed = c.closed && p.Verdict != 0 && p.Verdict == rivals[0].Verdict
		fmt.Fprintln(name, p.RecordingID, p.Start(), p.Size)
	}
	c.verdict = name.Sum64() | 1
	return c
}

func (p *piece) recordingID() string { return p.RecordingID }

// overlapping returns the pieces of each chain of recordings whose lives overlap.
func overlapping(recordings [][]*piece) (chains [][]*piece) {
	began := func(r []*piece) int64 { return cmp.Or(r[0].Began, r[0].Start()) }
	slices.SortStableFunc(recordings, func(a, b []*piece) int { return cmp.Compare(began(a), began(b)) })
	for len(recordings) > 0 {
		n, end := 0, int64(math.MinInt64)
		for ; n < len(recordings) && (n == 0 || began(recordings[n]) < end); n++ {
			end = max(end, slices.MinFunc(recordings[n], latestFirst).End())
		}
		if n > 1 {
			chains = append(chains, slices.Concat(recordings[:n]...))
		}
		recordings = recordings[n:]
	}
	return chains
}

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
		if byIndex[e.Type.Index] == nil {
			byIndex[e.Type.Index] = new(x)
		}
		*byIndex[e.Type.Index] = x.union(*byIndex[e.Type.Index])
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

// cutTime finds the edges of the stretches. Where recordings hold the very same events,
// short stretches lose the fewest, so each chunk brings its own edges. Among samples, a short
// stretch goes to whichever happened to draw an event, and that would add them up. So
// there a recording's chunks count as one, unless a hole lies between them.
func (s *Set) cutTime(c *contest) {
	const hole = int64(2 * time.Second)
	extents := map[*piece]*map[string]extent{}
	for _, p := range c.pieces {
		extents[p] = new(map[string]extent)
	}
	s.each(c.pieces, Workers(), func(_ int, chunk *Chunk) { *extents[chunk.piece] = extentsOf(chunk) })
	sampled := map[string]bool{}
	for _, byType := range extents {
		for name, x := range *byType {
			c.byType[name], sampled[name] = &timeline{winners: map[cell]string{}}, sampled[name] || x.sampled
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
		afterHole := false
		for i, p := range c.pieces {
			afterHole = afterHole || i > 0 && (p.RecordingID != c.pieces[i-1].RecordingID || p.Start()-c.pieces[i-1].End() > hole)
			line.edges = append(line.edges, p.notes.setAt[name]...)
			x, has := (*extents[p])[name]
			switch {
			case !has:
				continue
			case last != nil && sampled[name] && !afterHole:
				open = open.union(x)
			default:
				cut()
				open = x
			}
			last, afterHole = p, false
		}
		cut()
		if !sampled[name] {
			line.halve()
		}
		slices.Sort(line.edges)
		line.edges = slices.Compact(line.edges)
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

func (t *timeline) cellOf(e jfr.Event) cell {
	start, end := interval(e)
	first, _ := slices.BinarySearch(t.edges, start+1)
	if first == len(t.edges) || end < t.edges[first] {
		return cell{first, first}
	}
	last, _ := slices.BinarySearch(t.edges, end+1)
	return cell{first, last}
}

// A score is what one recording holds of one cell. limited counts the events that were
// recorded under a threshold or a throttle.
type score struct{ events, weight, limited, bytes uint64 }

type entrant struct {
	timeline *timeline
	cell
	recording string
}

// judge gives each cell to the recording with the most events. Among equals it takes the
// one that is less of a sample, and then the one that says more, as with stack traces.
func (s *Set) judge(c *contest) {
	scores := make([]map[entrant]*score, Workers())
	for i := range scores {
		scores[i] = map[entrant]*score{}
	}
	scoreOf := func(worker int, who entrant) *score {
		if scores[worker][who] == nil {
			scores[worker][who] = &score{}
		}
		return scores[worker][who]
	}
	s.each(c.pieces, len(scores), func(worker int, chunk *Chunk) {
		judges := c.judgesFor(chunk)
		latest, limited := make([]*score, len(judges)), make([]uint64, len(judges))
		for i, t := range chunk.Types {
			if _, has := chunk.piece.notes.limits[t.Name]; has {
				limited[i] = 1
			}
		}
		for e := range chunk.Events() {
			j := &judges[e.Type.Index]
			if j.timeline == nil {
				continue
			}
			if j.moveTo(e) {
				latest[e.Type.Index] = scoreOf(worker, j.entrant)
			}
			weight, _ := e.Weight()
			latest[e.Type.Index].add(score{1, weight, limited[e.Type.Index], uint64(e.Size())})
		}
	})
	for _, others := range scores[1:] {
		for who, more := range others {
			scoreOf(0, who).add(*more)
		}
	}
	ranking := slices.SortedFunc(maps.Keys(scores[0]), func(a, b entrant) int {
		x, y := scores[0][a], scores[0][b]
		return cmp.Or(cmp.Compare(y.events, x.events), cmp.Compare(x.weight, y.weight), cmp.Compare(x.limited, y.limited),
			cmp.Compare(y.bytes, x.bytes), cmp.Compare(a.recording, b.recording))
	})
	for _, who := range ranking {
		if _, taken := who.timeline.winners[who.cell]; !taken {
			who.timeline.winners[who.cell] = who.recording
		} else if !c.closed {
			c.leftOut += scores[0][who].events
		}
	}
	for _, p := range c.pieces {
		p.contest = c
	}
}

func (s *score) add(more score) {
	*s = score{s.events + more.events, s.weight + more.weight, s.limited + more.limited, s.bytes + more.bytes}
}

// A judge follows the events of one type in one chunk. Most lie in the cell of the one before.
type judge struct {
	entrant
	wins bool
}

// judgesFor returns a judge for each of a chunk's types.
func (c *contest) judgesFor(chunk *Chunk) []judge {
	judges := make([]judge, len(chunk.Types))
	for i, t := range chunk.Types {
		judges[i].entrant = entrant{c.byType[t.Name], cell{-1, -1}, chunk.piece.RecordingID}
	}
	return judges
}

// moveTo reports whether the event lies in another cell than the one before.
func (j *judge) moveTo(e jfr.Event) bool {
	before := j.cell
	j.cell = j.timeline.cellOf(e)
	return j.cell != before
}

func (j *judge) admits(e jfr.Event) bool {
	if j.timeline == nil {
		return true
	}
	if j.moveTo(e) {
		winner, judged := j.timeline.winners[j.cell]
		j.wins = !judged || winner == j.recording
	}
	return j.wins
}

// silences reports whether other recordings answer for all events of a type.
func (c *contest) silences(recording, eventType string) bool {
	if c == nil || c.byType[eventType] == nil {
		return false
	}
	return !slices.Contains(slices.Collect(maps.Values(c.byType[eventType].winners)), recording)
}

func (c *contest) remark() string {
	var names []string
	for _, pieces := range groups(c.pieces, (*piece).recordingID) {
		names = append(names, fmt.Sprintf("%q", cmp.Or(pieces[0].recording.Name, pieces[0].RecordingID)))
	}
	return fmt.Sprintf("the recordings %s of one process overlap: the fuller one answers for each type and stretch of time, and %d events of the others are left out",
		strings.Join(names, " and "), c.leftOut)
}
