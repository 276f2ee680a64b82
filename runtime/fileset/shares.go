package fileset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Represents returns how many events one of a scanned chunk stands for. That is its
// weight, unless it lies at the edge of a burst, of a gap, or of a stretch that a rival answers for.
func Represents(e jfr.Event) uint64 {
	weight, admitted := e.Weight()
	if admitted {
		return cmp.Or(e.Chunk().Manifest.Shares[e.Place()], weight)
	}
	return weight
}

// share settles the set, and then works out the shares, once.
func (s *Set) share() {
	if s.settle(); s.shared {
		return
	}
	s.shared = true
	weighed := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.Began == 0 || p.HasOwnShares() })
	recordings := groups(weighed, (*piece).recordingID)
	var last []*piece
	pending := map[string]map[string]uint64{} // by recording and event type
	for _, pieces := range recordings {
		last, pending[pieces[0].RecordingID] = append(last, slices.MinFunc(pieces, latestFirst)), map[string]uint64{}
	}
	s.each(last, Workers(), func(_ int, c *Chunk) { maps.Copy(pending[c.piece.RecordingID], pendingRefusals(c)) })
	for _, p := range last {
		for name, refusals := range pending[p.RecordingID] {
			p.contest.timelineOf(name).addPending(p.RecordingID, refusals)
		}
	}
	for i, pieces := range recordings {
		if refusals := pending[last[i].RecordingID]; len(refusals) > 0 {
			hadRefusals := func(t *jfr.Type) bool { _, named := refusals[t.Name]; return named }
			for name, l := range s.ledgersOf(pieces, hadRefusals) {
				l.finish(refusals[name], last[i].End())
			}
		}
	}
}

// pendingRefusals returns how many no weight carries at the chunk's end. It has an entry for
// each event type of which a throttle of the recording has refused an event.
func pendingRefusals(c *Chunk) map[string]uint64 {
	pending, notedAt := map[string]uint64{}, map[string]int64{}
	for _, t := range c.Types {
		if slices.Contains(c.Manifest.Throttled, t.ID) {
			pending[t.Name] = 0
		}
	}
	// A flush writes its notes after its events. Where a cut took them, only the weights tell.
	for e := range c.EventsOf(func(t *jfr.Type) bool { return roleOf(t) == throttleNote || c.IsCut() }) {
		if weight, _ := e.Weight(); weight > 1 {
			if _, end := interval(e); end > notedAt[e.Type.Name] {
				pending[e.Type.Name] = 0
			}
		} else if roleOf(e.Type) == throttleNote {
			name := brief(e.Field("event"))
			pending[name] = e.Field("pending").Uint()
			notedAt[name], _ = interval(e)
		}
	}
	return pending
}

// ledgersOf reads one recording a few chunks at a time, and returns a ledger for each
// wanted type that is sampled. An event ends no earlier than its chunk starts, but for a flush's delay.
func (s *Set) ledgersOf(pieces []*piece, wanted func(*jfr.Type) bool) map[string]*ledger {
	const delay = int64(2 * time.Second)
	ledgers, gapEdges := map[string]*ledger{}, edgesOf(gapsOf(pieces))
	for some := range slices.Chunk(pieces, 2*Workers()) {
		for _, l := range ledgers {
			l.enterBefore(some[0].Start() - delay)
		}
		found := make([]map[*jfr.Type][]admission, len(some))
		s.each(some, Workers(), func(_ int, c *Chunk) {
			c.piece.shares, found[slices.Index(some, c.piece)] = map[jfr.Place]uint64{}, admissionsOf(c, wanted)
		})
		for _, byType := range found {
			for t, admissions := range byType {
				if ledgers[t.Name] == nil {
					ledgers[t.Name] = &ledger{recording: some[0].RecordingID, line: some[0].contest.timelineOf(t.Name), gapEdges: gapEdges}
				}
				ledgers[t.Name].waiting = append(ledgers[t.Name].waiting, admissions...)
			}
		}
	}
	return ledgers
}

// admissionsOf includes those for which a rival answers, since they too carry refusals.
func admissionsOf(c *Chunk, wanted func(*jfr.Type) bool) map[*jfr.Type][]admission {
	admissions, judges := map[*jfr.Type][]admission{}, c.piece.contest.judgesFor(c)
	own := sieve{piece: c.piece, ahead: c.piece.owned}
	for e := range c.EventsOf(wanted) {
		if weight, admitted := e.Weight(); admitted && own.owns(e) {
			_, end := interval(e)
			counts := judges == nil || judges[e.Type.Index].admits(e)
			admissions[e.Type] = append(admissions[e.Type], admission{end, weight, c.piece, e.Place(), counts})
		}
	}
	return admissions
}
