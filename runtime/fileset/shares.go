package fileset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A throttle's refusals are in the weight of the next event that it admits. Under steady
// load that event is like them. In three cases its weight would give a wrong estimate:
//
//   - After a burst, the next event may come much later and be of another kind. The
//     refusals belong to the burst, so its last admitted events share them.
//   - After the last admission there is no next. The last chunk says how many refusals are
//     pending, and the last admitted events share those too.
//   - Where a rival recording answers, it has already counted the refused events.
//
// This file works out, for those few events, what they stand for in place of their weights.
const (
	// lull is the time without an admission that ends a burst. Taking a pause for a lull
	// does little harm, since the events on either side of it are a fair sample.
	lull = int64(250 * time.Millisecond)

	maxSharers  = 1000
	shareWindow = int64(time.Second)
)

// Represents returns how many events one of a scanned chunk stands for. That is its
// weight, unless it lies at the edge of a burst or of a stretch that a rival answers for.
func Represents(e jfr.Event) uint64 {
	weight, admitted := e.Weight()
	if admitted {
		return cmp.Or(e.Chunk().Manifest.Shares[e.Place()], weight)
	}
	return weight
}

// An admission is an event that a throttle let through.
type admission struct {
	end    int64
	weight uint64
	piece  *piece
	place  jfr.Place
	// counts is false if a rival answers in the event's place.
	counts bool
}

func (a admission) represents() uint64 { return cmp.Or(a.piece.shares[a.place], a.weight) }

// A burst is admissions of one type with no lull between them, within one stretch of a contest.
type burst struct {
	first admission
	// last has the latest admissions in order, as many as may share refusals.
	last []admission
}

func (b *burst) end() int64 { return b.last[len(b.last)-1].end }

// share settles the set, and then works out the shares, once.
func (s *Set) share() {
	if s.settle(); s.shared {
		return
	}
	s.shared = true
	weighed := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.Began == 0 || p.HasOwnShares() })
	recordings := groups(weighed, (*piece).recordingID)
	var last []*piece
	pending := map[string]*map[string]uint64{} // by recording and event type
	for _, pieces := range recordings {
		last, pending[pieces[0].RecordingID] = append(last, slices.MinFunc(pieces, latestFirst)), new(map[string]uint64)
	}
	s.each(last, Workers(), func(_ int, c *Chunk) { *pending[c.piece.RecordingID] = pendingRefusals(c) })
	for i, pieces := range recordings {
		if refusals := *pending[last[i].RecordingID]; last[i].Throttled || len(refusals) > 0 {
			for name, bursts := range s.burstsOf(pieces) {
				shareOut(bursts, refusals[name], last[i], last[i].contest.timelineOf(name))
			}
		}
	}
}

// pendingRefusals returns how many no weight carries at the chunk's end. It has an entry for
// each event type of which the chunk tells any refusals.
func pendingRefusals(c *Chunk) map[string]uint64 {
	pending, roles := map[string]uint64{}, rolesOf(c.Chunk)
	for events, err := range c.Chunk.Slices() {
		if err != nil {
			break // the pass over the events reports it
		}
		for _, e := range events {
			if roles[e.Type.Index] == throttleNote {
				pending[brief(e.Field("event"))] = e.Field("pending").Uint()
			}
		}
	}
	return pending
}

// burstsOf returns the bursts of one recording in order, by event type.
func (s *Set) burstsOf(pieces []*piece) map[string][]burst {
	found := map[*piece]map[string][]burst{}
	for _, p := range pieces {
		found[p], p.shares = map[string][]burst{}, map[jfr.Place]uint64{}
	}
	s.each(pieces, Workers(), func(_ int, c *Chunk) {
		for t, admissions := range admissionsOf(c) {
			slices.SortStableFunc(admissions, earlierFirst)
			single := make([]burst, len(admissions))
			for i := range admissions {
				single[i] = burst{admissions[i], admissions[i : i+1 : i+1]}
			}
			found[c.piece][t.Name] = joinBursts(single, c.piece.contest.timelineOf(t.Name))
		}
	})
	all := map[string][]burst{}
	for _, p := range pieces {
		for name, bursts := range found[p] {
			all[name] = append(all[name], bursts...)
		}
	}
	for name := range maps.Keys(all) {
		slices.SortStableFunc(all[name], func(a, b burst) int { return earlierFirst(a.first, b.first) })
		all[name] = joinBursts(all[name], pieces[0].contest.timelineOf(name))
	}
	return all
}

func earlierFirst(a, b admission) int { return cmp.Compare(a.end, b.end) }

// admissionsOf includes those for which a rival answers, since they too carry refusals.
func admissionsOf(c *Chunk) map[*jfr.Type][]admission {
	admissions, judges := map[*jfr.Type][]admission{}, c.piece.contest.judgesFor(c)
	for events := range c.judgedBy(nil) {
		for i := range events {
			if e := &events[i]; e.IsSampled() {
				if weight, admitted := e.Weight(); admitted {
					_, end := interval(*e)
					counts := judges == nil || judges[e.Type.Index].admits(*e)
					admissions[e.Type] = append(admissions[e.Type], admission{end, weight, c.piece, e.Place(), counts})
				}
			}
		}
	}
	return admissions
}

// joinBursts takes bursts in order of their starts, and joins those that nothing parts.
func joinBursts(bursts []burst, line *timeline) (joined []burst) {
	for len(bursts) > 0 {
		n, end := 1, bursts[0].end()
		for ; n < len(bursts) && bursts[n].first.end-end <= lull && line.stretchOf(bursts[n].first.end) == line.stretchOf(end); n++ {
			end = max(end, bursts[n].end())
		}
		var last []admission
		for _, b := range bursts[:n] {
			if end-b.end() <= shareWindow {
				last = append(last, b.last...)
			}
		}
		slices.SortStableFunc(last, earlierFirst)
		last = slices.DeleteFunc(last[max(0, len(last)-maxSharers):], func(a admission) bool { return end-a.end > shareWindow })
		joined, bursts = append(joined, burst{bursts[0].first, slices.Clone(last)}), bursts[n:]
	}
	return joined
}

// shareOut settles the refusals between each burst and the next, and those that are
// pending at the end of the recording's last piece. line may be nil.
func shareOut(bursts []burst, pending uint64, last *piece, line *timeline) {
	uncounted := func(refusals uint64, from, to int64) uint64 {
		return refusals - min(refusals, line.countedByRivals(last.RecordingID, from, to))
	}
	for i, b := range bursts {
		if i == len(bursts)-1 {
			b.take(uncounted(pending, b.end(), last.End()))
			break
		}
		next := bursts[i+1].first
		refusals := uncounted(next.weight-1, b.end(), next.end)
		if (next.end-b.end() > lull || !next.counts) && b.take(refusals) {
			refusals = 0
		}
		if 1+refusals != next.weight {
			next.piece.shares[next.place] = 1 + refusals
		}
	}
}

// take divides refusals among the burst's last events, and reports false if none of them counts.
func (b *burst) take(refusals uint64) bool {
	sharers := slices.DeleteFunc(slices.Clone(b.last), func(a admission) bool { return !a.counts })
	slices.Reverse(sharers)
	n := uint64(len(sharers))
	for i, a := range sharers[:min(n, refusals)] {
		a.piece.shares[a.place] = a.represents() + (refusals-1-uint64(i))/n + 1
	}
	return n > 0
}
