package view

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Summary holds the figures of each event type.
type Summary struct {
	Start      string            `json:"start,omitempty"`
	End        string            `json:"end,omitempty"`
	Span       time.Duration     `json:"span"`
	Events     uint64            `json:"events"`
	Chunks     int64             `json:"chunks"`
	Recordings []recording       `json:"recordings"`
	Lost       map[string]uint64 `json:"lost"`
	LostBytes  uint64            `json:"lostBytes,omitempty"`
	By         string            `json:"by,omitempty"`
	Rows       []*row            `json:"types"`
}

type recording struct {
	ID     string            `json:"id"`
	Name   string            `json:"name"`
	Kind   string            `json:"kind"`
	Labels map[string]string `json:"labels"`
}

// Title names the recording for people.
func (r recording) Title() string { return title(jfr.Recording(r)) }

// A row counts the events of a type, or those with one value in a field.
type row struct {
	Type  string         `json:"type"`
	Value *string        `json:"value,omitempty"`
	Count uint64         `json:"count"`
	Bytes int64          `json:"bytes"`
	P50   *time.Duration `json:"p50,omitempty"`
	P99   *time.Duration `json:"p99,omitempty"`
	Max   *time.Duration `json:"max,omitempty"`
	limits

	durations distribution
	groups    map[string]*row
}

// maxGroups bounds the rows for the values of a field. Further values share one.
const maxGroups = 100_000

type summarizer struct {
	walker
	by       []string
	types    []*row // by class.index
	groups   []*row
	from, to int64
	text     []byte
}

// Summarize reads the input. With a field's path in by, it gives a row for each
// value of that field, in the types that have it.
func Summarize(in *Input, by string) *Summary {
	s := newSummarizer(in)
	if by != "" {
		s.by, in.filter.fields = splitPath(by), append(in.filter.fields, by)
	}
	for e := range in.all() {
		s.add(e)
	}
	summary := s.finish()
	summary.By = by
	return summary
}

func newSummarizer(in *Input) *summarizer {
	return &summarizer{notation: textNotation{}, in: in, from: math.MaxInt64, to: math.MinInt64}
}

// slot returns the element for a class in a list that grows as needed.
func slot[T any](list *[]*T, c *class) *T {
	if c.index >= len(*list) {
		*list = append(*list, make([]*T, c.index+1-len(*list))...)
	}
	if (*list)[c.index] == nil {
		(*list)[c.index] = new(T)
	}
	return (*list)[c.index]
}

func (s *summarizer) add(e *event) {
	r := slot(&s.types, e.class)
	if r.Type == "" {
		r.Type = e.Type.Name
	}
	if s.by != nil {
		if r = s.group(r, e); r == nil {
			return
		}
	}
	s.from, s.to = min(s.from, e.start), max(s.to, e.start, e.start+int64(e.duration))
	r.Count++
	r.Bytes += int64(e.Size())
	if e.Type.HasDuration() {
		r.durations.add(e.duration)
	}
}

func (s *summarizer) group(all *row, e *event) *row {
	const maxLength = 1024
	var value []byte
	if s.by[0] == labelsKey {
		value = append(s.text[:0], e.Chunk().Recording.Labels[strings.Join(s.by[1:], ".")]...)
	} else if e.Type.Field(s.by[0]) == nil {
		return nil
	} else {
		value = s.spell(e)
	}
	value = value[:min(len(value), maxLength)]
	if all.groups[string(value)] == nil && len(s.groups) >= maxGroups {
		value = []byte("(all further values)")
	}
	r := all.groups[string(value)]
	if r == nil {
		if all.groups == nil {
			all.groups = map[string]*row{}
			s.checkPath(e)
		}
		r = &row{Type: all.Type, Value: new(string(value))}
		all.groups[*r.Value], s.groups = r, append(s.groups, r)
	}
	return r
}

func (s *summarizer) checkPath(e *event) {
	if _, err := resolve(e.Type, s.by); err != nil && s.by[0] != labelsKey {
		s.in.fail(err)
	}
}

// spell returns the value to group by. Numbers have no unit, which would round them.
func (s *summarizer) spell(e *event) []byte {
	switch v := follow(e.Value(), s.by); v.Kind() {
	case jfr.String:
		return v.Bytes()
	case jfr.Int, jfr.Uint, jfr.Float:
		s.text = appendNumber(s.text[:0], v)
	default:
		if t := v.Type(); t != nil && t.Name == jfr.StackTraceType {
			frames, _ := v.Frames()
			s.text = s.text[:0]
			for _, f := range frames {
				s.text = fmt.Appendf(s.text, "%s:%d < ", f.Function, f.Line)
			}
			return bytes.TrimSuffix(s.text, []byte(" < "))
		}
		s.begin(nil, e)
		s.text = s.appendValue(s.text[:0], v)
		s.end(e)
	}
	return s.text
}

func (s *summarizer) finish() *Summary {
	facts := &s.in.facts
	summary := &Summary{Chunks: s.in.chunks.Load(), Recordings: []recording{}, Rows: []*row{}, Lost: facts.lost, LostBytes: facts.lostBytes}
	for _, id := range slices.Sorted(maps.Keys(facts.recordings)) {
		summary.Recordings = append(summary.Recordings, recording(facts.recordings[id]))
	}
	for _, r := range slices.Concat(s.types, s.groups) {
		if r == nil || r.Count == 0 {
			continue
		}
		if d := &r.durations; d.count > 0 {
			r.P50, r.P99, r.Max = new(d.percentile(50)), new(d.percentile(99)), &d.longest
		}
		r.limits = *facts.limitsOf(r.Type)
		summary.Rows, summary.Events = append(summary.Rows, r), summary.Events+r.Count
	}
	slices.SortStableFunc(summary.Rows, func(a, b *row) int {
		if s.by != nil {
			return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(b.Count, a.Count), cmp.Compare(*a.Value, *b.Value))
		}
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Type, b.Type))
	})
	if summary.Events > 0 {
		summary.Start, summary.End, summary.Span = formatTime(s.from), formatTime(s.to), time.Unix(0, s.to).Sub(time.Unix(0, s.from))
	}
	return summary
}
