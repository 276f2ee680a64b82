package fileset

import (
	"cmp"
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
	s.settle()
	if s.shared {
		return
	}
	s.shared = true
	weighed := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.Began == 0 || p.HasOwnShares() })
	var accounts [][]*piece
	for _, pieces := range groups(weighed, (*piece).recordingID) {
		if len(seriesOf(pieces, 0)) > 0 {
			accounts = append(accounts, pieces)
		} else { // only series of retained types are left, and each speaks for itself
			accounts = append(accounts, bySeries(pieces)...)
		}
	}
	endings := s.endingsOf(accounts)
	for _, end := range endings {
		for name, refusals := range end.pending {
			end.contest.timelineOf(name).addPending(end.RecordingID, refusals)
		}
	}
	for i, pieces := range accounts {
		if end := endings[i]; len(end.pending) > 0 {
			hadRefusals := func(t *jfr.Type) bool { _, named := end.pending[t.Name]; return named }
			for name, l := range s.ledgersOf(pieces, hadRefusals) {
				l.finish(end.pending[name], end.End())
			}
		}
	}
}

// An ending is the last piece of a recording that can be read, and its [pendingRefusals].
type ending struct {
	*piece
	pending map[string]uint64
}

// endingsOf returns one for each list of pieces. Where there are ordinary ones, only those know of all refusals.
func (s *Set) endingsOf(accounts [][]*piece) []ending {
	endings, untried := make([]ending, len(accounts)), make([][]*piece, len(accounts))
	for i, pieces := range accounts {
		if ordinary := seriesOf(pieces, 0); len(ordinary) > 0 {
			pieces = ordinary
		}
		untried[i] = slices.SortedStableFunc(slices.Values(pieces), latestFirst)
	}
	for {
		var lasts []*piece
		places := map[*piece]int{}
		for i, pieces := range untried {
			if len(pieces) > 0 && endings[i].piece == nil {
				lasts, places[pieces[0]], untried[i] = append(lasts, pieces[0]), i, pieces[1:]
			}
		}
		if lasts == nil {
			return endings
		}
		s.each(lasts, Workers(), func(_ int, c *Chunk) { endings[places[c.piece]] = ending{c.piece, pendingRefusals(c)} })
	}
}

// pendingRefusals returns how many no weight carries at the chunk's end. It has an entry for
// each event type of which a throttle of the recording has refused an event.
func pendingRefusals(c *Chunk) map[string]uint64 {
	pending, notedAt := map[string]uint64{}, map[string]jfr.Place{}
	for _, t := range c.Types {
		if slices.Contains(c.Manifest.Throttled, t.ID) {
			pending[t.Name] = 0
		}
	}
	if c.piece.isRing() && c.IsCut() {
		return pending // the events that the notes speak of may be gone
	}
	for e := range c.EventsOf(func(t *jfr.Type) bool { return roleOf(t) == throttleNote }) {
		name := throttledType(e)
		pending[name], notedAt[name] = e.Field("pending").Uint(), e.Place()
	}
	if c.piece.isRing() {
		return pending
	}
	// On disk, notes follow the events of their flush, and a cut or damage may have taken them.
	// An event after the last note, with enough weight, then carries what that note left pending.
	// In a sound chunk the note is right, and such an event was only written late.
	for e := range c.EventsOf(func(t *jfr.Type) bool { return c.IsCut() || pending[t.Name] > 0 }) {
		weight, _ := e.Weight()
		mayCarry := e.Place() > notedAt[e.Type.Name] && weight > max(1, pending[e.Type.Name])
		if mayCarry && (c.IsCut() || !c.IsWhole()) {
			pending[e.Type.Name] = 0
		}
	}
	return pending
}

// ledgersOf reads one recording a few chunks at a time, and returns a ledger for each
// wanted type that is sampled. An event ends no earlier than its chunk starts, but for a flush's delay.
func (s *Set) ledgersOf(pieces []*piece, wanted func(*jfr.Type) bool) map[string]*ledger {
	const delay = int64(2 * time.Second)
	ledgers := map[string]*ledger{}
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
					gapEdges := edgesOf(gapsOf(seriesOf(pieces, admissions[0].piece.Retained)))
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
