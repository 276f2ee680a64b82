package fileset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Facts are what the recordings say about themselves.
type Facts struct {
	// Chunks counts those that could be read, and are more than copies.
	Chunks int
	// Recordings are eventgen's, in order of their ids.
	Recordings []jfr.Recording
	// Crashes are the deaths of processes whose recordings were recovered, latest first.
	Crashes []Crash
	// Lost counts events by the cause of their loss. A JVM counts LostBytes instead.
	Lost      map[string]uint64
	LostBytes uint64
	// Unknown gives the reasons why more may be lost than that.
	Unknown []string
	// Limits holds, by event type, what kept other events out.
	Limits map[string]Limits
	// Excerpt says that a filter chose some of the events.
	Excerpt bool
	// Overlaps says in words where one recording answers in place of another.
	Overlaps []string
	// Gaps says in words where the files lack a stretch in the midst of a recording.
	Gaps []string
	// Completeness says from when the files have all events, where they lack a beginning.
	Completeness
	// Disclosed says that the values of sensitive fields were recorded.
	Disclosed bool
}

// Facts returns what is known once all events have been read.
func (s *Set) Facts() Facts {
	f := Facts{Lost: map[string]uint64{}, Limits: map[string]Limits{}, Completeness: s.completeness()}
	read := slices.DeleteFunc(s.needed(), func(p *piece) bool { return !p.loaded })
	f.Chunks, f.Crashes = len(read), crashesOf(read)
	var unknown, gaps list
	refused := refusals{}
	for _, p := range read {
		f.LostBytes, f.Excerpt = f.LostBytes+p.notes.lostBytes, f.Excerpt || p.Excerpt && (!p.hasCopies || p.givesEvents)
		f.Disclosed = f.Disclosed || p.discloses
		for name, limits := range p.notes.limits {
			if !p.contest.silences(p.RecordingID, name) {
				f.Limits[name] = f.Limits[name].union(limits)
				refused[refuser{name, p.contest, p.RecordingID}] += limits.Refused
			}
		}
		if (!p.whole || p.Salvaged) && (!p.hasCopies || p.givesEvents) {
			unknown.add(fmt.Errorf("%s was cut short, damaged or still being written", p.source.name))
		}
	}
	for _, pieces := range groups(read, (*piece).recordingID) {
		for cause, count := range lossesOf(pieces) {
			f.Lost[cause] += count
		}
	}
	for name, total := range refused.byType() {
		limits := f.Limits[name]
		limits.Refused = total
		f.Limits[name] = limits
	}
	if s.lacksChunks() {
		unknown.add(errors.New("a part of the input cannot be read"))
	}
	for _, pieces := range s.recordings() {
		// A chunk names its recording only from its first flush on.
		named := slices.MaxFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.recording.Kind, b.recording.Kind) })
		if named.loaded {
			f.Recordings = append(f.Recordings, named.recording)
		}
		if last := brokenOffAt(pieces); last != nil && !named.isRing() {
			unknown.add(fmt.Errorf("%s breaks off at %s: its process died, or recorded on", last.source.name, spellTime(last.End())))
		}
		for _, g := range gapsOf(pieces) {
			if g.from != math.MinInt64 && !isExcerpt(pieces) {
				gaps.add(fmt.Errorf("the files lack %s from %s to %s, before %s", strings.TrimSpace(g.next.retainedType+" events"), spellTime(g.from), spellTime(g.to), g.next.source.name))
			}
		}
	}
	slices.SortFunc(f.Recordings, func(a, b jfr.Recording) int { return cmp.Compare(a.ID, b.ID) })
	f.Unknown, f.Gaps = unknown.texts("there are more reasons"), gaps.texts("there are more gaps")
	for _, c := range s.contests {
		if c.leftOut.events > 0 {
			f.Overlaps = append(f.Overlaps, c.remark())
		}
	}
	return f
}

// recordings returns the pieces of each of eventgen's.
func (s *Set) recordings() [][]*piece {
	return groups(slices.DeleteFunc(slices.Clone(s.pieces), func(p *piece) bool { return p.RecordingID == "" }), (*piece).recordingID)
}

// isExcerpt reports whether a filter may have left out whole chunks.
func isExcerpt(recording []*piece) bool {
	return slices.ContainsFunc(recording, func(p *piece) bool { return p.Excerpt && !p.HasEveryChunk })
}

// lossesOf takes the pieces of one recording in order of their starts. When its one file is truncated or
// deleted, a recording counts that file's events as lost, and tells the next file all losses so far. But a log
// rotator has made a copy, whose events are not lost, and whose losses must not count twice.
func lossesOf(pieces []*piece) map[string]uint64 {
	lost, takenAway := map[string]uint64{}, []string{"file truncated", "file deleted"}
	var events, found uint64
	for _, p := range pieces {
		if p.recording.Kind == jfr.InFile && p.notes.lost[takenAway[0]]+p.notes.lost[takenAway[1]] > 0 {
			clear(lost)
			found = events
		}
		for cause, count := range p.notes.lost {
			lost[cause] += count
		}
		events += p.events
	}
	for _, cause := range takenAway {
		spared := min(found, lost[cause])
		lost[cause], found = lost[cause]-spared, found-spared
	}
	maps.DeleteFunc(lost, func(_ string, count uint64) bool { return count == 0 })
	return lost
}

// Readable reports whether any chunk has been read.
func (s *Set) Readable() bool {
	return slices.ContainsFunc(s.pieces, func(p *piece) bool { return p.loaded })
}

func spellTime(unixNanos int64) string {
	return time.Unix(0, unixNanos).UTC().Format("2006-01-02T15:04:05.000Z")
}

// refusals counts what each recording's throttle refused of each type.
type refusals map[refuser]uint64

type refuser struct {
	eventType string
	contest   *contest
	recording string
}

// byType takes the most of any rival in a contest, since rivals refuse the same events.
func (r refusals) byType() map[string]uint64 {
	most, totals := refusals{}, map[string]uint64{}
	for who, count := range r {
		if who.contest != nil {
			who.recording = ""
		}
		most[who] = max(most[who], count)
	}
	for who, count := range most {
		totals[who.eventType] += count
	}
	return totals
}

// lacksChunks reports whether any damage has cost a whole chunk, of which there is no copy.
func (s *Set) lacksChunks() bool {
	return s.strayBytes || slices.ContainsFunc(s.needed(), func(p *piece) bool { return !p.loaded })
}

// brokenOffAt returns the last ordinary piece of a recording that did not end with it, or nil.
func brokenOffAt(recording []*piece) *piece {
	if ordinary := seriesOf(recording, 0); len(ordinary) > 0 {
		if last := slices.MinFunc(ordinary, latestFirst); !endedWith(last, ordinary) {
			return last
		}
	}
	return nil
}

// endedWith reports whether a recording on disk was stopped or dumped after its last
// chunk. A dump marks its own copy as the last, and the recording goes on: where the
// original is at hand with no such mark, the dump does not speak for it.
func endedWith(last *piece, pieces []*piece) bool {
	marked := slices.IndexFunc(pieces, func(p *piece) bool { return p.Start() == last.Start() && p.End() == last.End() && p.IsLast() })
	return marked >= 0 && !slices.ContainsFunc(pieces, func(p *piece) bool {
		return p.Start() == last.Start() && p.Size == pieces[marked].Size && !p.IsLast()
	})
}
