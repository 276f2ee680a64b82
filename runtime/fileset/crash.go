package fileset

import (
	"cmp"
	"math"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Crash is the end of a recording that was recovered after its process had died.
type Crash struct {
	Recording jfr.Recording
	// Time is the last at which the process was known to live, in Unix nanoseconds.
	Time int64
	// Message and Traceback are empty if they are not known.
	Message, Traceback string

	piece *piece
}

// crashesOf returns one for each process, latest first. Of a process that had several recordings, it takes the one that knows the cause.
func crashesOf(read []*piece) (crashes []Crash) {
	crashed := slices.DeleteFunc(slices.Clone(read), func(p *piece) bool { return p.notes.crash == nil })
	for _, pieces := range groups(crashed, func(p *piece) string { return p.Process }) {
		p := slices.MaxFunc(pieces, func(a, b *piece) int {
			return cmp.Or(cmp.Compare(a.notes.crash.Message, b.notes.crash.Message), cmp.Compare(a.notes.crash.Time, b.notes.crash.Time))
		})
		crash := *p.notes.crash
		crash.Recording, crash.piece = p.recording, p
		crashes = append(crashes, crash)
	}
	slices.SortStableFunc(crashes, func(a, b Crash) int { return cmp.Compare(b.Time, a.Time) })
	return crashes
}

// ScanBack gives visit the chunks of the process that crashed, from the latest back. isLast marks the one that has the crash, and
// lists what was in flight. visit reads all of a chunk's events, and returns the time before which it needs no more that ended.
func (s *Set) ScanBack(crash Crash, visit func(c *Chunk, isLast bool) (neededFrom int64)) {
	pieces := slices.DeleteFunc(s.needed(), func(p *piece) bool { return p.Process != crash.piece.Process })
	slices.SortStableFunc(pieces, latestFirst)
	neededFrom := int64(math.MinInt64)
	for _, p := range pieces {
		// Any chunk of a ring's dump may have a block that was written to last.
		if p == crash.piece || p.End() >= neededFrom || p.isRing() && p.Dump == crash.piece.Dump {
			s.each([]*piece{p}, 1, func(_ int, c *Chunk) { neededFrom = visit(c, p == crash.piece) })
		}
	}
}
