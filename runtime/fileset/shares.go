package fileset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A throttle's refusals are in the weight of the next event that it admits. After the last
// there is no next, and if a recording ends in a burst, those refusals are nearly all of its
// events. The last chunk says how many they are, and the last admitted events share them.
const (
	maxSharers  = 1000
	shareWindow = int64(time.Second)
)

// share settles the set, and then works out the shares, once.
func (s *Set) share() {
	if s.settle(); s.shared {
		return
	}
	s.shared = true
	// An excerpt has the shares that its events had in the whole.
	weighed := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.Began == 0 || p.Excerpt })
	var last []*piece
	pending := map[string]*map[string]uint64{} // by recording and event type
	recordings := groups(weighed, (*piece).recordingID)
	for _, pieces := range recordings {
		slices.SortStableFunc(pieces, latestFirst)
		last, pending[pieces[0].RecordingID] = append(last, pieces[0]), new(map[string]uint64)
	}
	s.each(last, Workers(), func(_ int, c *Chunk) { *pending[c.piece.RecordingID] = pendingRefusals(c) })
	for _, pieces := range recordings {
		left := *pending[pieces[0].RecordingID]
		for i := 0; i < len(pieces) && len(left) > 0; i++ {
			s.each(pieces[i:i+1], 1, func(_ int, c *Chunk) { c.piece.shares = shareOut(c, left) })
		}
	}
}

// pendingRefusals returns, by event type, those that no weight carries at the chunk's end.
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
	maps.DeleteFunc(pending, func(_ string, n uint64) bool { return n == 0 })
	return pending
}

// shareOut divides pending refusals among the last admitted events of a chunk, and deletes
// the types for which it has found any.
func shareOut(c *Chunk, pending map[string]uint64) map[jfr.Place]uint64 {
	type sharer struct {
		end   int64
		place jfr.Place
	}
	admitted := map[string][]sharer{}
	for e := range c.Events() {
		if _, ok := e.Weight(); ok && pending[e.Type.Name] > 0 {
			_, end := interval(e)
			admitted[e.Type.Name] = append(admitted[e.Type.Name], sharer{end, e.Place()})
		}
	}
	shares := map[jfr.Place]uint64{}
	for name, sharers := range admitted {
		slices.SortFunc(sharers, func(a, b sharer) int { return cmp.Or(cmp.Compare(b.end, a.end), cmp.Compare(b.place, a.place)) })
		latest := sharers[0].end
		sharers = slices.DeleteFunc(sharers[:min(len(sharers), maxSharers)], func(s sharer) bool { return latest-s.end > shareWindow })
		n := uint64(len(sharers))
		for i, s := range sharers {
			shares[s.place] = (pending[name] + n - 1 - uint64(i)) / n
		}
		delete(pending, name)
	}
	return shares
}
