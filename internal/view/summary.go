package view

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

// A Summary is a [query.Summary] in the form in which it is shown.
type Summary struct {
	// Crashes are latest first, and MoreCrashes counts those beyond them.
	Crashes     []*crash `json:"crashes,omitempty"`
	MoreCrashes int      `json:"moreCrashes,omitempty"`

	Start string        `json:"start,omitempty"`
	End   string        `json:"end,omitempty"`
	Span  time.Duration `json:"span"`
	// Events counts those that were recorded, and Estimated, if some are a sample, all.
	Events      uint64            `json:"events"`
	Estimated   uint64            `json:"estimated,omitempty"`
	Chunks      int               `json:"chunks"`
	Recordings  []recording       `json:"recordings"`
	Lost        map[string]uint64 `json:"lost"`
	LostBytes   uint64            `json:"lostBytes,omitempty"`
	LostUnknown []string          `json:"lostUnknown,omitempty"`
	Excerpt     bool              `json:"excerpt,omitempty"`
	Overlaps    []string          `json:"overlaps,omitempty"`
	Gaps        []string          `json:"gaps,omitempty"`
	// CompleteFrom is for the types that are not retained, where earlier events were given up.
	CompleteFrom string `json:"completeFrom,omitempty"`
	Disclosed    bool   `json:"hasSensitiveValues,omitempty"`
	By           string `json:"by,omitempty"`
	Rows         []*row `json:"types"`

	facts *fileset.Facts
	from  int64
}

type recording struct {
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	Kind      string            `json:"kind"`
	Labels    map[string]string `json:"labels"`
	Portable  string            `json:"portable,omitempty"`
	Buffers   string            `json:"buffers,omitempty"`
	BufferDir string            `json:"bufferDir,omitempty"`
}

// Title names the recording for people.
func (r recording) Title() string { return spell.Title(jfr.Recording(r)) }

type row struct {
	Type       string         `json:"type"`
	Value      *string        `json:"value,omitempty"`
	EachAtMost uint64         `json:"eachAtMost,omitempty"`
	Count      uint64         `json:"count"`
	Estimated  uint64         `json:"estimated,omitempty"`
	Bytes      int64          `json:"bytes"`
	P50        *time.Duration `json:"p50,omitempty"`
	P99        *time.Duration `json:"p99,omitempty"`
	Max        *time.Duration `json:"max,omitempty"`
	fileset.Limits
	Retained     bool   `json:"retained,omitempty"`
	CompleteFrom string `json:"completeFrom,omitempty"`

	durations *query.Distribution
}

// Summarize reads the input. With a field's path in by, it gives a row for each value.
func Summarize(q *query.Query, by string) *Summary {
	from := q.Summarize(by)
	s := &Summary{
		Events: from.Total.Count, Estimated: estimate(&from.Total), Chunks: from.Chunks, Recordings: []recording{},
		Lost: from.Lost, LostBytes: from.LostBytes, LostUnknown: from.Unknown, Excerpt: from.Excerpt, Overlaps: from.Overlaps,
		Gaps: from.Gaps, By: by, Rows: []*row{}, facts: &from.Facts, from: from.From,
		CompleteFrom: spellCompleteness(from.CompleteFrom), Disclosed: from.Disclosed,
	}
	s.Crashes, s.MoreCrashes = crashesIn(q, from.Crashes)
	if s.Events > 0 {
		s.Start, s.End, s.Span = spell.Time(from.From), spell.Time(from.To), time.Unix(0, from.To).Sub(time.Unix(0, from.From))
	}
	for _, r := range from.Recordings {
		s.Recordings = append(s.Recordings, recording(r))
	}
	for _, r := range from.Rows {
		shown := &row{
			Type: r.Type, Value: r.Value, EachAtMost: r.EachAtMost, Count: r.Count, Estimated: estimate(&r.Tally),
			Bytes: r.Bytes, Limits: from.Limits[r.Type], durations: &r.Durations,
		}
		_, shown.Retained = from.RetainedFrom[r.Type]
		shown.CompleteFrom = spellCompleteness(from.CompleteFromOf(r.Type))
		shown.P50, shown.P99, shown.Max = r.Percentiles()
		s.Rows = append(s.Rows, shown)
	}
	return s
}

// estimate returns 0 for events that are not a sample.
func estimate(t *query.Tally) uint64 {
	if t.Sampled {
		return t.Weight
	}
	return 0
}

// WriteJSON writes the summary as one object, with durations in nanoseconds.
func (s *Summary) WriteJSON(w io.Writer) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(terminal.SafeJSON(data), '\n'))
	return err
}

// Losses says in words what the recordings lost.
func (s *Summary) Losses() []string { return lossesOf(s.facts) }

// Remarks says what else bears on all figures.
func (s *Summary) Remarks() []Remark { return remarksOn(s.facts) }

// EventsText spells the number of events.
func (s *Summary) EventsText() string {
	if s.Estimated == 0 {
		return spell.Count(s.Events)
	}
	return "~" + spell.Count(s.Estimated) + ", estimated from " + spell.Count(s.Events) + " recorded"
}

// CountText spells the number of events, with a tilde if it is an estimate.
func (r *row) CountText() string {
	if r.Estimated == 0 {
		return spell.Count(r.Count)
	}
	return "~" + spell.Count(r.Estimated)
}

// Percentile spells one of the row's, with a tilde if it is an estimate.
func (r *row) Percentile(d *time.Duration) string {
	if r.Estimated == 0 || d == nil {
		return optionalDuration(d)
	}
	return "~" + spell.Duration(*d)
}

// Remark says in words why the figures are not exact and whole, or returns "".
func (r *row) Remark() string {
	remarks := []string{limitsRemark(r.Limits, r.Estimated > 0)}
	if r.Retained {
		remarks = append(remarks, "retained")
	}
	if r.EachAtMost > 0 {
		remarks = append(remarks, "too many to list, and none has more than "+spell.Count(r.EachAtMost)+" events")
	}
	return strings.TrimPrefix(strings.Join(remarks, "; "), "; ")
}

func optionalDuration(d *time.Duration) string {
	if d == nil {
		return "-"
	}
	return spell.Duration(*d)
}
