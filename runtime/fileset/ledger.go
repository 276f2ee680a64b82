package fileset

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A throttle's refusals are in the weight of the next event that it admits. Under steady
// load that event is like them. In these cases its weight would give a wrong estimate:
//
//   - After a burst, the next event comes much later and may be of another kind. The
//     refusals belong to the burst, so its last admitted events share them.
//   - After the last admission there is no next. The last chunk says how many refusals are
//     pending, and the last admitted events share those too.
//   - Where a rival recording answers, it has already counted the refused events.
//   - Where the files have a gap, the refusals belong to a time that no figure covers.
//
// A ledger goes through the admissions of one type in one recording, in order of time, and
// notes in their pieces what they stand for where that is not their weight.
type ledger struct {
	recording string
	line      *timeline // nil if there is no rival
	gapEdges  []int64   // in order, from the latest admission on

	waiting []admission // in no order, until no earlier one can come
	recent  []admission
	account *account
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

// An account is the events that were offered to the throttle since the last admission
// that counts. The next one that counts closes it.
type account struct {
	since   int64
	offered uint64
	// If a burst ended with that admission, sharers are its last events, and refusals came next.
	sharers  []admission
	refusals uint64
}

const (
	// A pause between admissions ends a burst if it is long, or many times the one before.
	// To take another pause for that does no harm: either side of it is a fair sample.
	longPause  = int64(250 * time.Millisecond)
	pauseRatio = 16

	maxSharers = 1000
)

// enterBefore takes the waiting admissions that ended before a time.
func (l *ledger) enterBefore(limit int64) {
	slices.SortStableFunc(l.waiting, func(a, b admission) int { return cmp.Compare(a.end, b.end) })
	n := sort.Search(len(l.waiting), func(i int) bool { return l.waiting[i].end >= limit })
	for _, next := range l.waiting[:n] {
		steady := l.isSteady(next.end)
		refusals := l.offer(next.weight-1, next.end, !next.counts)
		if !next.counts {
			l.account.offered++
		} else if left := l.close(next.end); !steady && 1+min(refusals, left) != next.weight {
			next.piece.shares[next.place] = 1 + min(refusals, left)
		}
		if len(l.recent) == 2*maxSharers {
			l.recent = slices.Delete(l.recent, 0, maxSharers)
		}
		l.recent = append(l.recent, next)
	}
	l.waiting = slices.Delete(l.waiting, 0, n)
}

// isSteady reports whether an admission goes on from the latest, with no end of a burst and
// no edge of a gap or a stretch between them. Its weight is then right as it is.
func (l *ledger) isSteady(end int64) bool {
	n := len(l.recent)
	return n > 0 && !l.endsBurst(end) && (len(l.gapEdges) == 0 || l.gapEdges[0] >= end) &&
		l.line.stretchOf(l.recent[n-1].end) == l.line.stretchOf(end)
}

// endsBurst judges the pause from the latest admission to a time.
func (l *ledger) endsBurst(until int64) bool {
	n := len(l.recent)
	pause := until - l.recent[n-1].end
	return pause > longPause || n > 1 && pause/pauseRatio > l.recent[n-1].end-l.recent[n-2].end
}

// finish settles the refusals that are pending at the recording's end.
func (l *ledger) finish(pending uint64, end int64) {
	l.enterBefore(math.MaxInt64)
	l.offer(pending, end, true)
	l.account.refusals += pending // close hands out no more than was offered
	l.close(end)
}

// offer enters the refusals between the latest admission and a time, and returns them unless
// the edge of a gap lies between. unwanted says that no event at that time can stand for them.
func (l *ledger) offer(refusals uint64, until int64, unwanted bool) uint64 {
	for len(l.gapEdges) > 0 && l.gapEdges[0] < until {
		l.gapEdges, refusals = l.gapEdges[1:], 0
	}
	if l.account == nil {
		l.account = &account{since: until, refusals: refusals}
		if n := len(l.recent); n > 0 {
			l.account.since = l.recent[n-1].end
			if unwanted || l.endsBurst(until) {
				l.account.sharers = l.endOfBurst(max(0, until-l.account.since))
			}
		}
	}
	l.account.offered += refusals
	return refusals
}

// endOfBurst returns the events that count among those just before a pause, latest first.
// It looks back for a small part of the pause, so as not to reach the traffic before the burst.
func (l *ledger) endOfBurst(pause int64) (sharers []admission) {
	latest, reach := l.recent[len(l.recent)-1].end, min(pause/4, int64(time.Second))
	for _, a := range slices.Backward(l.recent) {
		if latest-a.end > reach || len(sharers) == maxSharers {
			break
		}
		if a.counts {
			sharers = append(sharers, a)
		}
	}
	return sharers
}

// close deducts what rivals have counted, gives a burst its refusals, and returns the rest.
func (l *ledger) close(until int64) (left uint64) {
	a := l.account
	l.account, left = nil, a.offered-min(a.offered, l.line.countedByRivals(l.recording, a.since, until))
	if len(a.sharers) == 0 {
		return left
	}
	shared, n := min(left, a.refusals), uint64(len(a.sharers))
	for i, s := range a.sharers[:min(n, shared)] {
		s.piece.shares[s.place] = cmp.Or(s.piece.shares[s.place], s.weight) + (shared-1-uint64(i))/n + 1
	}
	return left - shared
}
