package fileset

import (
	"cmp"
	"math"
	"slices"
)

// A gap is a stretch of a recording for which the files lack events, in Unix nanoseconds.
type gap struct {
	// from is the least number if what is lacking is the recording's beginning.
	from, to int64
	next     *piece
}

// gapsOf takes the pieces of one recording in order of their starts, and returns the gaps of each series in turn.
func gapsOf(pieces []*piece) (gaps []gap) {
	for _, series := range bySeries(pieces) {
		gaps = append(gaps, gapsInSeries(series)...)
	}
	return gaps
}

// seriesOf returns the pieces of a recording that hold one retained type, or for 0 the ordinary ones.
func seriesOf(pieces []*piece, retained uint64) []*piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return p.Retained != retained })
}

func bySeries(recording []*piece) [][]*piece {
	return groups(recording, func(p *piece) uint64 { return p.Retained })
}

// endOf returns the time at which the latest of some pieces ends.
func endOf(pieces []*piece) int64 { return slices.MinFunc(pieces, latestFirst).End() }

func gapsInSeries(pieces []*piece) (gaps []gap) {
	if pieces[0].Dump > 0 {
		return gapsBetweenDumps(pieces)
	}
	serial, end := uint64(0), int64(math.MinInt64)
	for i, p := range pieces {
		var lacking bool
		switch {
		case p.Serial > 0 && (i == 0 || serial > 0):
			lacking = p.Serial > serial+1
		case p.isRing():
			lacking = i > 0 && p.Start() > end
		}
		if lacking {
			gaps = append(gaps, gap{end, p.Start(), p})
		}
		serial, end = p.Serial, max(end, p.End())
	}
	return gaps
}

// gapsBetweenDumps goes by what each dump says of itself. Its oldest event is no guide, since
// a ring drops whole blocks, and one that is seldom written to outlasts many newer ones.
func gapsBetweenDumps(pieces []*piece) (gaps []gap) {
	dumps := groups(pieces, func(p *piece) uint64 { return p.Dump })
	slices.SortFunc(dumps, func(a, b []*piece) int { return cmp.Compare(a[0].CompleteFrom, b[0].CompleteFrom) })
	end := int64(math.MinInt64)
	for _, dump := range dumps {
		if from := dump[0].CompleteFrom; from > max(0, end) {
			gaps = append(gaps, gap{end, from, dump[0]})
		}
		end = max(end, endOf(dump))
	}
	return gaps
}

// edgesOf returns the times at which gaps begin and end, in order within each series. A chunk on disk may start
// after its first events, so there only a gap's beginning is known for certain.
func edgesOf(gaps []gap) (edges []int64) {
	for _, g := range gaps {
		edges = append(edges, g.from)
		if g.next.isRing() {
			edges = append(edges, g.to)
		}
	}
	return edges
}
