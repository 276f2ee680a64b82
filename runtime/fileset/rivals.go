package fileset

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A contest is among recordings of one process that ran at the same time. They may have
// other thresholds and throttles, so their events cannot be matched one by one. Instead,
// time is cut wherever a recording's events of a type begin or end, or its settings change.
// In each stretch, the recording with the most events answers for the type.
type contest struct {
	pieces []*piece
	byType map[string]*timeline
	// leftOut is the events of those that did not answer.
	leftOut score
	// verdict is a number for the contest, which a repair writes into the chunks that it makes.
	verdict uint64
	// closed says that all pieces come from one repair, which left out the losers. To judge
	// them again would cut time at other edges, and lose more events.
	closed bool
}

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
			end = max(end, endOf(recordings[n]))
		}
		if n > 1 {
			chains = append(chains, slices.Concat(recordings[:n]...))
		}
		recordings = recordings[n:]
	}
	return chains
}

// A score is what one recording holds of one cell. limited counts the events that were
// recorded under a threshold or a throttle.
type score struct {
	events, weight, limited, bytes uint64
	threshold                      time.Duration // the highest
}

type entrant struct {
	timeline *timeline
	cell
	recording string
}

// judge gives each cell to the fullest recording.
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
		judges := c.newJudges(chunk)
		latest, limited := make([]*score, len(judges)), make([]score, len(judges))
		for i, t := range chunk.Types {
			if limits, has := chunk.piece.notes.limits[t.Name]; has {
				limited[i] = score{limited: 1, threshold: limits.highestThreshold()}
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
			one := limited[e.Type.Index]
			one.events, one.weight, one.bytes = 1, Represents(e), uint64(e.Size())
			latest[e.Type.Index].add(one)
		}
	})
	for _, others := range scores[1:] {
		for who, more := range others {
			scoreOf(0, who).add(*more)
		}
	}
	cells := map[entrant][]entrant{} // by all but the recording
	for who := range scores[0] {
		where := entrant{timeline: who.timeline, cell: who.cell}
		cells[where] = append(cells[where], who)
	}
	for _, entrants := range cells {
		winner := fullest(entrants, scores[0])
		winner.timeline.award(winner.cell, winner.recording, scores[0][winner])
		for _, who := range entrants {
			if who != winner && !c.closed {
				c.leftOut.add(*scores[0][who])
			}
		}
	}
	for _, p := range c.pieces {
		p.contest = c
	}
}

// fullest returns the entrant with the most events. Among equals it takes the one that is
// less of a sample, and then the one that says more, as with stack traces. It passes over one
// whose threshold hides most of what another stands for, even if that is a thin sample.
func fullest(entrants []entrant, scores map[entrant]*score) entrant {
	fit := slices.DeleteFunc(slices.Clone(entrants), func(who entrant) bool {
		return slices.ContainsFunc(entrants, func(other entrant) bool {
			return scores[other].threshold < scores[who].threshold && scores[other].weight/2 > scores[who].weight
		})
	})
	return slices.MinFunc(fit, func(a, b entrant) int {
		x, y := scores[a], scores[b]
		return cmp.Or(cmp.Compare(y.events, x.events), cmp.Compare(x.weight, y.weight), cmp.Compare(x.limited, y.limited),
			cmp.Compare(y.bytes, x.bytes), cmp.Compare(a.recording, b.recording))
	})
}

func (s *score) add(more score) {
	*s = score{s.events + more.events, s.weight + more.weight, s.limited + more.limited, s.bytes + more.bytes, max(s.threshold, more.threshold)}
}

// A judge follows the events of one type in one chunk. Most lie in the cell of the one before.
type judge struct {
	entrant
	wins bool
}

// judgesFor returns nil if there is no contest, or it leaves out no event.
func (c *contest) judgesFor(chunk *Chunk) []judge {
	if c == nil || c.closed {
		return nil
	}
	return c.newJudges(chunk)
}

// newJudges returns a judge for each of a chunk's types.
func (c *contest) newJudges(chunk *Chunk) []judge {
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

// timelineOf returns nil if there is no contest, or none for the type.
func (c *contest) timelineOf(eventType string) *timeline {
	if c == nil {
		return nil
	}
	return c.byType[eventType]
}

// silences reports whether other recordings answer for all events of a type.
func (c *contest) silences(recording, eventType string) bool {
	line := c.timelineOf(eventType)
	return line != nil && line.won[recording] == nil
}

func (c *contest) remark() string {
	var names []string
	for _, pieces := range groups(c.pieces, (*piece).recordingID) {
		names = append(names, fmt.Sprintf("%q", cmp.Or(pieces[0].recording.Name, pieces[0].RecordingID)))
	}
	text := fmt.Sprintf("the recordings %s of one process overlap: the fuller one answers for each type and stretch of time, and %d events of the others are left out",
		strings.Join(names, " and "), c.leftOut.events)
	if c.leftOut.weight > c.leftOut.events {
		text += fmt.Sprintf(", a sample of at least %d", c.leftOut.weight)
	}
	return text
}
