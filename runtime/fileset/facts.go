package fileset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Facts are what the recordings say about themselves.
type Facts struct {
	// Chunks counts those that could be read, and are more than copies.
	Chunks int
	// Recordings are eventgen's, in order of their ids.
	Recordings []jfr.Recording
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
}

// Facts returns what is known once all events have been read.
func (s *Set) Facts() Facts {
	f := Facts{Lost: map[string]uint64{}, Limits: map[string]Limits{}}
	read := slices.DeleteFunc(s.needed(), func(p *piece) bool { return !p.loaded })
	f.Chunks = len(read)
	var unknown list
	for _, p := range read {
		f.LostBytes, f.Excerpt = f.LostBytes+p.notes.lostBytes, f.Excerpt || p.Excerpt && (!p.contested || p.givesEvents)
		for cause, count := range p.notes.lost {
			f.Lost[cause] += count
		}
		for name, limits := range p.notes.limits {
			if !p.contest.silences(p.RecordingID, name) {
				f.Limits[name] = f.Limits[name].union(limits)
			}
		}
		if (!p.whole || p.Salvaged) && (!p.contested || p.givesEvents) {
			unknown.add(fmt.Errorf("%s was cut short, damaged or still being written", p.source.name))
		}
	}
	if s.lacksChunks() {
		unknown.add(errors.New("a part of the input cannot be read"))
	}
	for _, pieces := range groups(slices.DeleteFunc(slices.Clone(s.pieces), func(p *piece) bool { return p.RecordingID == "" }), (*piece).recordingID) {
		// A chunk names its recording only from its first flush on.
		named := slices.MaxFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.recording.Kind, b.recording.Kind) })
		if named.loaded {
			f.Recordings = append(f.Recordings, named.recording)
		}
		if last := slices.MinFunc(pieces, latestFirst); !named.isRing() && !endedWith(last, pieces) {
			unknown.add(fmt.Errorf("%s breaks off at %s: its process died, or recorded on", last.source.name, time.Unix(0, last.End()).UTC().Format(time.RFC3339)))
		}
	}
	slices.SortFunc(f.Recordings, func(a, b jfr.Recording) int { return cmp.Compare(a.ID, b.ID) })
	for _, reason := range unknown.all("there are more reasons") {
		f.Unknown = append(f.Unknown, reason.Error())
	}
	for _, c := range s.contests {
		if c.leftOut > 0 {
			f.Overlaps = append(f.Overlaps, c.remark())
		}
	}
	return f
}

// lacksChunks reports whether any damage has cost a whole chunk, of which there is no copy.
func (s *Set) lacksChunks() bool {
	return s.strayBytes || slices.ContainsFunc(s.needed(), func(p *piece) bool { return !p.loaded })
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
