package view

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/page"
	"github.com/eventgen/eventgen/internal/terminal"
)

//go:embed report.html
var reportHTML string

// The limits that keep a report small, whatever the size of the recording.
const (
	maxSlowest      = 10
	maxEventText    = 6 << 10
	maxTypesInDepth = 40
	maxTableRows    = 500
)

// A section is what the report says about one event type.
type section struct {
	*row
	Description string
	Slowest     []slowEvent
	Rate        chart
	Latency     chart
	Flame       *flame

	counts  series
	weights map[*stack]float64
}

type slowEvent struct {
	Duration    time.Duration
	Start, Text string
}

// Report writes one page of HTML that needs no other file.
func Report(w io.Writer, in *Input) error {
	summary, printer := newSummarizer(in), newTextPrinter(in)
	var sections []*section
	var root stack
	for e := range in.all() {
		summary.add(e)
		s := slot(&sections, e.class)
		if s.row == nil {
			s.row, s.weights = summary.types[e.class.index], map[*stack]float64{}
			s.Description = shorten(e.Type.Annotations.Text("jdk.jfr.Description"), 1000)
		}
		s.add(e, &root, printer)
	}
	totals := summary.finish()
	sections = slices.DeleteFunc(sections, func(s *section) bool { return s == nil })
	slices.SortFunc(sections, func(a, b *section) int {
		timedFirst := min(1, len(b.Slowest)) - min(1, len(a.Slowest))
		return cmp.Or(timedFirst, cmp.Compare(b.Count, a.Count), cmp.Compare(a.Type, b.Type))
	})

	var all series
	for _, s := range sections {
		all.merge(&s.counts)
	}
	sections = sections[:min(len(sections), maxTypesInDepth)]
	for _, s := range sections {
		s.Rate, s.Latency, s.Flame = s.counts.chart(&all), latencyChart(&s.durations), newFlame(s.weights, s.Max != nil)
	}
	var problems []string
	if err := in.Err(); err != nil {
		problems = strings.Split(err.Error(), "\n")
	}
	return reportTemplate().Execute(w, struct {
		*Summary
		Table    []*row
		Rate     chart
		Sections []*section
		Problems []string
	}{totals, totals.Rows[:min(len(totals.Rows), maxTableRows)], all.chart(&all), sections, problems})
}

func reportTemplate() *template.Template {
	return page.Parse(reportHTML, template.FuncMap{
		"count": formatCount, "size": FormatSize, "duration": formatDuration, "optional": formatOptional,
		"safe": func(s string) string { return terminal.Safe(shorten(s, 300)) },
	})
}

func (s *section) add(e *event, root *stack, printer *textPrinter) {
	s.counts.add(e.start, 1)
	weight := 1.0
	if e.Type.HasDuration() {
		weight = float64(max(0, e.duration))
		s.rank(e, printer)
	}
	if node := root.of(e); node != root {
		s.weights[node] += weight
	}
}

// rank keeps the event if it is among the slowest so far.
func (s *section) rank(e *event, printer *textPrinter) {
	if len(s.Slowest) == maxSlowest && e.duration <= s.Slowest[maxSlowest-1].Duration {
		return
	}
	place, _ := slices.BinarySearchFunc(s.Slowest, e.duration, func(slow slowEvent, d time.Duration) int {
		return cmp.Or(cmp.Compare(d, slow.Duration), -1)
	})
	text := shorten(strings.TrimSpace(string(printer.appendEvent(nil, e))), maxEventText)
	s.Slowest = slices.Insert(s.Slowest, place, slowEvent{e.duration, formatTime(e.start), text})
	s.Slowest = s.Slowest[:min(len(s.Slowest), maxSlowest)]
}

func shorten(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}
