package fileset

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// settle decides, once, which piece owns each event.
func (s *Set) settle() {
	if s.settled {
		return
	}
	s.settled = true
	s.identify()
	families := slices.DeleteFunc(groups(s.pieces, (*piece).family), func(f []*piece) bool { return !mayRepeat(f) })
	surveys := map[*piece]*survey{}
	for _, p := range slices.Concat(families...) {
		surveys[p] = &survey{piece: p}
	}
	s.each(slices.Concat(families...), Workers(), func(_ int, c *Chunk) { surveys[c.piece].take(c) })
	for _, family := range families {
		var copies []*survey
		for _, p := range family {
			copies = append(copies, surveys[p])
		}
		s.divide(copies)
	}
	s.holdContests()
}

// identify loads the chunks that only their events can place, as those of format 1. If
// no two chunks share any time, none is a copy or a rival, and it need not.
func (s *Set) identify() {
	overlap := false
	for i := 1; i < len(s.pieces); i++ {
		earlier, later := s.pieces[i-1], s.pieces[i]
		overlap = overlap || later.Start() < earlier.End() || later.Start() == earlier.Start()
	}
	if overlap {
		unknown := slices.DeleteFunc(slices.Clone(s.pieces), func(p *piece) bool { return p.IsJVMs() || p.Began != 0 })
		s.each(unknown, Workers(), func(int, *Chunk) {})
	}
}

// A family is the pieces that may hold the same records: the copies of one chunk, or all
// that was dumped of one series of a ring.
type family struct {
	owner    string
	start    int64
	retained uint64
}

func (p *piece) family() family {
	switch {
	case p.isRing():
		return family{owner: p.RecordingID, retained: p.Retained}
	case p.IsJVMs():
		return family{owner: p.Process, start: p.Start()}
	}
	return family{owner: p.RecordingID, start: p.Start()}
}

// mayRepeat reports whether a family is more than one chunk, or the chunks of one dump.
func mayRepeat(family []*piece) bool {
	for i := 1; i < len(family); i++ {
		if !family[i].continues(family[i-1]) {
			return true
		}
	}
	return false
}

// continues reports whether p is a later chunk of the same dump of a ring.
func (p *piece) continues(earlier *piece) bool {
	if !p.isRing() || p.RecordingID != earlier.RecordingID || p.Start() == earlier.Start() {
		return false
	}
	if p.Dump > 0 || earlier.Dump > 0 {
		return p.Dump == earlier.Dump
	}
	return p.before == earlier && p.Start() == earlier.End()
}

// A survey says what can really be read of a piece, which may be less than it claims.
type survey struct {
	*piece
	events    int
	runs      []jfr.Run
	untraced  bool   // the manifest does not cover the events
	checksum  uint64 // of all the events, if they are untraced
	hasTotals bool
}

var seed = maphash.MakeSeed()

func (v *survey) take(c *Chunk) {
	tracer := c.NewTracer()
	var sum maphash.Hash
	sum.SetSeed(seed)
	for e := range c.Events() {
		v.events++
		if tracer.Failed {
			_, _ = sum.Write(e.Bytes()) // it never fails
		} else {
			tracer.Add(e)
		}
	}
	v.runs, v.untraced, v.hasTotals = tracer.Runs, tracer.Failed && v.events > 0, v.notes.hasTotals()
	if len(c.Manifest.Runs) == 0 {
		v.checksum = sum.Sum64()
	}
}

// divide gives each event of a family to one piece. It prefers those with the most pooled
// values: a chunk that is whole and no excerpt, and then the latest.
func (s *Set) divide(copies []*survey) {
	slices.SortStableFunc(copies, func(a, b *survey) int {
		return cmp.Or(cmp.Compare(a.flaws(), b.flaws()), fullestFirst(a, b))
	})
	markStaleTotals(copies)
	// Damage can pass for an event, so a damaged copy adds nothing to a sound one of its size.
	best := copies[0]
	useful := slices.DeleteFunc(slices.Clone(copies), func(v *survey) bool {
		return !v.whole && !v.isRing() && best.flaws() == 0 && best.Size >= v.Size && best.End() >= v.End()
	})
	if slices.ContainsFunc(useful, func(v *survey) bool { return v.untraced || v.Scrub != best.Scrub }) {
		s.divideByContent(useful)
	} else {
		divideByRuns(useful)
	}
	for i, v := range copies {
		// The first stays in the set even if it has no event, for its metadata.
		v.hasCopies = i > 0
	}
}

func (v *survey) flaws() (n int) {
	for _, flaw := range []bool{!v.whole, v.Salvaged, v.Excerpt, v.Scrub != 0} {
		if flaw {
			n++
		}
	}
	return n
}

// fullestFirst puts, among equals, a chunk that has kept its manifest before one that has not.
func fullestFirst(a, b *survey) int {
	return cmp.Or(latestFirst(a.piece, b.piece), cmp.Compare(b.events, a.events), cmp.Compare(b.Began, a.Began))
}

// markStaleTotals leaves it to the last dump of a ring to say what was lost and refused,
// since each dump counts from the ring's start.
func markStaleTotals(copies []*survey) {
	withTotals := slices.DeleteFunc(slices.Clone(copies), func(v *survey) bool { return !v.hasTotals || !v.isRing() })
	if len(withTotals) == 0 {
		return
	}
	latest := slices.MinFunc(withTotals, fullestFirst)
	for _, v := range copies {
		v.staleTotals = v.Dump != latest.Dump || v.End() != latest.End()
	}
}

func latestFirst(a, b *piece) int {
	return cmp.Or(cmp.Compare(b.End(), a.End()), cmp.Compare(b.Dump, a.Dump), cmp.Compare(b.Start(), a.Start()))
}

func divideByRuns(copies []*survey) {
	claimed := map[uint64][]span{} // by stream
	for _, v := range copies {
		claims := map[uint64][]span{}
		for _, run := range v.runs {
			inStream := span{run.At, run.At + run.Size}
			for _, fresh := range inStream.without(claimed[run.Stream]) {
				v.owned = appendSpan(v.owned, span{fresh.from - run.At + run.Offset, fresh.to - run.At + run.Offset})
			}
			claims[run.Stream] = append(claims[run.Stream], inStream)
		}
		for stream, spans := range claims {
			claimed[stream] = joined(append(claimed[stream], spans...))
		}
	}
}

// divideByContent compares the events themselves. Equal events within one copy are
// different events, so each counts as often as the copy that has the most of it. If a copy
// has been scrubbed, only types and times are left to compare.
func (s *Set) divideByContent(copies []*survey) {
	// Mostly the copies are the same throughout, and no event needs a hash of its own.
	checksums := map[uint64]bool{}
	var differing []*piece
	for _, v := range copies {
		if v.checksum == 0 || v.isRing() || !checksums[v.checksum] {
			checksums[v.checksum], differing = true, append(differing, v.piece)
		}
	}
	if len(differing) == 1 {
		return
	}
	owned, anyScrubbed := map[uint64]int32{}, slices.ContainsFunc(differing, func(p *piece) bool { return p.Scrub != 0 })
	for _, dump := range groups(differing, (*piece).firstOfDump) {
		held := map[uint64]int32{}
		s.each(dump, 1, func(_ int, c *Chunk) {
			for e := range c.Events() {
				hash := maphash.Bytes(seed, e.Bytes())
				if anyScrubbed {
					hash = maphash.Comparable(seed, [2]uint64{e.Type.ID, uint64(e.Start())})
				}
				held[hash]++
				if held[hash] > owned[hash] {
					owned[hash]++
					c.piece.owned = appendSpan(c.piece.owned, span{int(e.Place()), int(e.Place()) + e.Size()})
				}
			}
		})
	}
}

func (p *piece) firstOfDump() *piece {
	for p.before != nil && p.continues(p.before) {
		p = p.before
	}
	return p
}
