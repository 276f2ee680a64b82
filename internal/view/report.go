package view

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view/page"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

//go:embed report.html
var reportHTML string

// The limits that keep a report small, whatever the size of the recording.
const (
	maxSlowest      = 10
	maxEventText    = 6 << 10
	maxTypesInDepth = 40
	maxTableRows    = 500
	maxTraceback    = 64 << 10
)

// A section is what the report says about one event type.
type section struct {
	*row
	Description  string
	Slowest      []slowEvent
	Rate         chart
	Latency      chart
	Flame        *flame
	FlameIsTimed bool

	name   string
	counts series
	costs  map[*query.Stack]cost
}

type slowEvent struct {
	Duration    time.Duration
	Start, Text string
}

// Report writes one page of HTML that needs no other file.
func Report(w io.Writer, q *query.Query) error {
	summary := Summarize(q, "")
	byType := gatherSections(q, summary.from)
	var sections []*section
	var all series
	for _, r := range summary.Rows {
		// A file may have been deleted between the two passes.
		if s := byType[r.Type]; s != nil {
			s.row, sections = r, append(sections, s)
			all.merge(&s.counts)
		}
	}
	timedFirst := func(a, b *section) int { return min(1, len(b.Slowest)) - min(1, len(a.Slowest)) }
	slices.SortStableFunc(sections, timedFirst)
	sections = sections[:min(len(sections), maxTypesInDepth)]
	for _, s := range sections {
		s.Rate, s.Latency = s.counts.chart(&all), latencyChart(s.durations)
		s.Flame, s.FlameIsTimed = newFlame(s.costs)
	}
	problems := q.Skipped()
	for _, err := range q.Problems() {
		problems = append(problems, err.Error())
	}
	return reportTemplate().Execute(w, struct {
		*Summary
		Table    []*row
		Rate     chart
		Sections []*section
		Problems []string
	}{summary, summary.Rows[:min(len(summary.Rows), maxTableRows)], all.chart(&all), sections, problems})
}

func reportTemplate() *template.Template {
	return page.Parse(reportHTML, template.FuncMap{
		"size": spell.Size, "duration": spell.Duration, "optional": optionalDuration,
		"safe": func(s string) string { return terminal.Safe(Shorten(s, 300)) },
		"lines": func(s string) string {
			lines := strings.Split(strings.ReplaceAll(Shorten(s, maxTraceback), "\t", "    "), "\n")
			for i, line := range lines {
				lines[i] = terminal.Safe(line)
			}
			return strings.Join(lines, "\n")
		},
	})
}

// gatherSections reads what a summary does not hold, for each type by its name. The charts leave
// out the retained events from before a time, which would squeeze all others into one bar.
func gatherSections(q *query.Query, from int64) map[string]*section {
	var stacks query.Stacks
	parts := q.Gather(func() *[]*section { return new([]*section) }, func(part *[]*section, c *query.Chunk) {
		stackOf, printer := stacks.Finder(), newPrinter(spell.Text, c)
		for e := range c.Selected() {
			s := query.Slot(part, e.Class)
			if s.costs == nil {
				s.name, s.costs = e.Type.Name, map[*query.Stack]cost{}
				s.Description = Shorten(e.Type.Annotations.Text("jdk.jfr.Description"), 1000)
			}
			if e.Start >= from {
				s.counts.add(e.Start, e.Weight)
			}
			s.add(e, stackOf(e), printer)
		}
	})
	byType := map[string]*section{}
	for _, part := range parts {
		for _, s := range *part {
			switch {
			case s == nil:
			case byType[s.name] == nil:
				byType[s.name] = s
			default:
				byType[s.name].merge(s)
			}
		}
	}
	return byType
}

func (s *section) add(e *query.Event, stack *query.Stack, p *Printer) {
	if stack.Caller != nil {
		s.charge(stack, cost{float64(e.Weight), float64(e.Weight) * float64(max(0, e.Duration))})
	}
	if e.Class.Timed && (len(s.Slowest) < maxSlowest || e.Duration > s.Slowest[maxSlowest-1].Duration) {
		s.rank(slowEvent{e.Duration, spell.Time(e.Start), Shorten(strings.TrimSpace(string(p.appendText(nil, e.Event))), maxEventText)})
	}
}

func (s *section) merge(other *section) {
	s.counts.merge(&other.counts)
	for stack, more := range other.costs {
		s.charge(stack, more)
	}
	s.rank(other.Slowest...)
}

func (s *section) charge(stack *query.Stack, more cost) {
	known := s.costs[stack]
	s.costs[stack] = cost{known.count + more.count, known.nanos + more.nanos}
}

// rank keeps those events that are among the slowest so far.
func (s *section) rank(events ...slowEvent) {
	s.Slowest = append(s.Slowest, events...)
	slices.SortStableFunc(s.Slowest, func(a, b slowEvent) int { return cmp.Compare(b.Duration, a.Duration) })
	s.Slowest = s.Slowest[:min(len(s.Slowest), maxSlowest)]
}

// Shorten cuts a text to about so many bytes, and marks the cut.
func Shorten(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}
