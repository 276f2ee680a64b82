package fileset

import (
	"cmp"
	"math"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

// Completeness gives times in Unix nanoseconds from which the files have all events that were recorded. A ring
// or a folder has given up earlier ones, though some may be left. It is zero if none is known to be given up.
type Completeness struct {
	// CompleteFrom is for the types that are not retained, or 0 if they lack nothing. It is [Never]
	// if the files hold only retained ones.
	CompleteFrom int64
	// RetainedFrom is for each retained type that has had events.
	RetainedFrom map[string]int64
}

// Never is the time from which the files are complete if they have no such time.
const Never = math.MaxInt64

// CompleteFromOf returns the time for an event type.
func (c *Completeness) CompleteFromOf(eventType string) int64 {
	if from, isRetained := c.RetainedFrom[eventType]; isRetained {
		return from
	}
	return c.CompleteFrom
}

// completeness takes the latest time of any recording. What an excerpt lacks was not given up, so it has none.
func (s *Set) completeness() Completeness {
	c := Completeness{RetainedFrom: map[string]int64{}}
	recordings := slices.DeleteFunc(s.recordings(), isExcerpt)
	holders := map[string][][]*piece{}
	for _, pieces := range recordings {
		for _, name := range typesWithSeries(pieces) {
			holders[name] = append(holders[name], pieces)
		}
	}
	for name, list := range holders {
		c.RetainedFrom[name] = knownFrom(list)
	}
	var latest int64
	for _, pieces := range recordings {
		ordinary := seriesOf(pieces, 0)
		from := beginningOf(ordinary)
		if len(ordinary) == 0 {
			from = s.afterOrdinaryOf(pieces)
		}
		c.CompleteFrom, latest = max(c.CompleteFrom, from), max(latest, from)
		for name := range c.RetainedFrom {
			own := retainedFrom(name, pieces, from)
			c.RetainedFrom[name], latest = max(c.RetainedFrom[name], own), max(latest, own)
		}
	}
	if latest == 0 {
		return Completeness{}
	}
	if c.CompleteFrom > 0 {
		c.CompleteFrom = max(c.CompleteFrom, s.afterCrashes(recordings))
	}
	return c
}

func typesWithSeries(recording []*piece) (names []string) {
	for _, p := range recording {
		for name, r := range p.notes.retention {
			if (r.hasSeries || name == p.retainedType) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// knownFrom returns the start of the first recording after which no other can have vanished with all its files. A
// folder deletes the oldest first, but not those of a running neighbour, so one that ran beside the next does not count.
func knownFrom(recordings [][]*piece) int64 {
	slices.SortFunc(recordings, func(a, b []*piece) int { return cmp.Compare(a[0].Began, b[0].Began) })
	for len(recordings) > 1 && endOf(recordings[0]) > recordings[1][0].Began {
		recordings = recordings[1:]
	}
	return recordings[0][0].Began
}

// beginningOf returns the time before which a series lacks events, or 0.
func beginningOf(series []*piece) int64 {
	if gaps := gapsOf(series); len(gaps) > 0 && gaps[0].from == math.MinInt64 {
		return cmp.Or(gaps[0].next.CompleteFrom, gaps[0].to)
	}
	return 0
}

// afterOrdinaryOf is for a recording of which only series are left. It may have gone on
// after those, until the next one began, or else for as long as any other.
func (s *Set) afterOrdinaryOf(recording []*piece) int64 {
	end, ordinary := endOf(recording), seriesOf(s.pieces, 0)
	if i := slices.IndexFunc(ordinary, func(p *piece) bool { return p.Began > end }); i >= 0 {
		return ordinary[i].Start()
	}
	if len(ordinary) > 0 && endOf(ordinary) > end {
		return endOf(ordinary)
	}
	return Never
}

// afterCrashes returns the start of the recording that follows the last one to crash, or 0. A folder
// spares the files of a crash, so whole runs between the two may have vanished.
func (s *Set) afterCrashes(recordings [][]*piece) int64 {
	var ends []int64
	for _, pieces := range recordings {
		if last := brokenOffAt(pieces); last != nil && !last.isRing() {
			ends = append(ends, last.End())
		} else if slices.ContainsFunc(pieces, func(p *piece) bool { return p.notes.crash != nil && !p.isRing() }) {
			ends = append(ends, endOf(pieces))
		}
	}
	slices.Sort(ends)
	for _, end := range slices.Backward(ends) {
		if i := slices.IndexFunc(s.pieces, func(p *piece) bool { return p.Began > end }); i >= 0 {
			return s.pieces[i].Began
		}
	}
	return 0
}

// retainedFrom returns the time for one type in one recording. While the type is not retained, its
// events lie among the ordinary ones, and go with those.
func retainedFrom(name string, recording []*piece, ordinaryFrom int64) int64 {
	var series []*piece
	var last retention
	hadSeries, wasOrdinary := false, false
	for _, p := range recording {
		r := p.notes.retention[name]
		switch isNamed := p.notes.values[[2]string{name, setting.Enabled}] != ""; {
		case p.retainedType == name:
			series = append(series, p)
			if isNamed { // or else it is a copy, or has had no flush
				last = r
			}
		case isNamed:
			hadSeries, wasOrdinary = hadSeries || r.hasSeries, wasOrdinary || r.wasOff || !r.isOn || p.recording.Kind == jfr.InFile
		}
	}
	if hadSeries && series == nil {
		return endOf(recording)
	}
	if wasOrdinary || last.wasOff && !last.isOn {
		last.since = Never
	}
	return max(beginningOf(series), min(last.since, ordinaryFrom))
}
