package fileset

import (
	"cmp"
	"math"
	"slices"

	"github.com/eventgen/eventgen/text/setting"
)

// Completeness gives times in Unix nanoseconds from which the files have all events that were recorded. A ring
// or a folder has given up earlier ones, though some may be left. It is zero if none is known to be given up.
type Completeness struct {
	// CompleteFrom is for the types that are not retained, or 0 if they lack nothing. It is [Never]
	// if the files hold only retained ones.
	CompleteFrom int64
	// RetainedFrom is for each retained type that the files have events of.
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
	// Of an earlier recording than the first that has a type's events, nothing may be left to say what it had.
	for _, p := range slices.Concat(recordings...) {
		if p.retainedType != "" {
			c.RetainedFrom[p.retainedType] = min(p.Began, cmp.Or(c.RetainedFrom[p.retainedType], Never))
		}
	}
	var latest int64
	for _, pieces := range recordings {
		ordinary := seriesOf(pieces, 0)
		from := beginningOf(ordinary)
		if len(ordinary) == 0 {
			from = s.nextOrdinaryStart(slices.MinFunc(pieces, latestFirst).End())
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
	return c
}

// beginningOf returns the time before which a series lacks events, or 0.
func beginningOf(series []*piece) int64 {
	if gaps := gapsOf(series); len(gaps) > 0 && gaps[0].from == math.MinInt64 {
		return gaps[0].to
	}
	return 0
}

func (s *Set) nextOrdinaryStart(after int64) int64 {
	if i := slices.IndexFunc(s.pieces, func(p *piece) bool { return p.Retained == 0 && p.End() > after }); i >= 0 {
		return max(after, s.pieces[i].Start())
	}
	return Never
}

// retainedFrom returns the time for one type in one recording. While the type is not retained, its
// events lie among the ordinary ones, and go with those.
func retainedFrom(name string, recording []*piece, ordinaryFrom int64) int64 {
	var series []*piece
	var since int64
	for _, p := range recording {
		switch isNamed := p.notes.values[[2]string{name, setting.Enabled}] != ""; {
		case p.retainedType == name:
			series, since = append(series, p), max(since, p.RetainedSince)
		case isNamed && (p.notes.released[name] || p.notes.values[[2]string{name, setting.Retain}] == "" || p.recording.Kind == "file"):
			since = Never
		}
	}
	return max(beginningOf(series), min(since, ordinaryFrom))
}
