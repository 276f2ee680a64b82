package view

import (
	"fmt"
	"math"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A chart is a row of bars.
type chart struct {
	Bars        []bar
	Left, Right string
	Caption     string
}

type bar struct {
	Height float64 // percent
	Title  string
	Label  string
}

// barsOf scales counts so that the highest fills the chart and the lowest shows.
func barsOf(counts []uint64, describe func(i int) string) []bar {
	var highest uint64
	for _, count := range counts {
		highest = max(highest, count)
	}
	bars := make([]bar, len(counts))
	for i, count := range counts {
		if count > 0 {
			bars[i] = bar{Height: max(2, math.Round(100*float64(count)/float64(highest))), Title: describe(i) + ": " + spell.Count(count)}
		}
	}
	return bars
}

// A series counts events over a time that is not known in advance. Its bins double
// in width whenever there would be too many.
type series struct {
	shift  uint  // a bin is 1<<shift nanoseconds
	first  int64 // the number of the first bin
	counts []uint64
}

const maxBins = 160

func (s *series) add(nanos int64, count uint64) {
	if i := nanos>>s.shift - s.first; i >= 0 && i < int64(len(s.counts)) {
		s.counts[i] += count
		return
	}
	from, to := nanos, nanos
	if len(s.counts) > 0 {
		from, to = min(from, s.first<<s.shift), max(to, (s.first+int64(len(s.counts))-1)<<s.shift)
	}
	wider := series{shift: s.shift}
	for uint64(to>>wider.shift-from>>wider.shift) >= maxBins {
		wider.shift++
	}
	wider.first = from >> wider.shift
	wider.counts = make([]uint64, to>>wider.shift-wider.first+1)
	wider.merge(s)
	wider.add(nanos, count)
	*s = wider
}

// merge adds the counts of a series. The sum is no finer than either.
func (s *series) merge(other *series) {
	if s.shift < other.shift {
		finer := *s
		*s = series{shift: other.shift}
		s.merge(&finer)
	}
	for i, count := range other.counts {
		if count > 0 {
			s.add((other.first+int64(i))<<other.shift, count)
		}
	}
}

// chart draws the series on the time axis of one that includes it.
func (s *series) chart(axis *series) chart {
	aligned := series{axis.shift, axis.first, make([]uint64, len(axis.counts))}
	aligned.merge(s)
	at := func(i int) time.Time { return time.Unix(0, (axis.first+int64(i))<<axis.shift).UTC() }
	const layout = "2006-01-02 15:04:05.000"
	return chart{
		Bars:    barsOf(aligned.counts, func(i int) string { return at(i).Format("15:04:05.000") }),
		Left:    at(0).Format(layout),
		Right:   at(len(axis.counts)).Format(layout) + " UTC",
		Caption: fmt.Sprintf("Events in each %s", spell.Duration(1<<axis.shift)),
	}
}

// latencyChart has eight bars to each power of ten.
func latencyChart(d *query.Distribution) chart {
	const perDecade = 8
	var counts []uint64
	first := -1
	for duration, count := range d.All() {
		step := int(perDecade * math.Log10(float64(max(1, duration))))
		if first < 0 {
			first = step / perDecade * perDecade
		}
		counts = append(counts, make([]uint64, max(0, (step/perDecade+1)*perDecade-first-len(counts)))...)
		counts[step-first] += count
	}
	edge := func(i int) string {
		return spell.Duration(time.Duration(min(math.Round(math.Pow(10, float64(first+i)/perDecade)), 1<<62)))
	}
	c := chart{Caption: "Events by duration", Bars: barsOf(counts, func(i int) string { return edge(i) + " to " + edge(i+1) })}
	for i := 0; i < len(c.Bars); i += perDecade {
		c.Bars[i].Label = edge(i)
	}
	return c
}
