package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

// The limits on what a summary says of crashes.
const (
	maxCrashes, maxCrashesInDepth = 20, 3
	maxInFlight, maxLastEvents    = 10, 10
)

// A crash is the death of a process, in the form in which it is shown. The filter does not apply to its events.
type crash struct {
	Recording recording `json:"recording"`
	Time      string    `json:"time"`
	Message   string    `json:"message,omitempty"`
	Traceback string    `json:"traceback,omitempty"`
	// The rest is only given for the latest few. InFlight has the oldest of InFlightCount, and Last is in order of time.
	InFlightCount int         `json:"inFlightCount,omitempty"`
	Unlisted      uint64      `json:"unlisted,omitempty"`
	InFlight      []lastEvent `json:"inFlight,omitempty"`
	Last          []lastEvent `json:"lastEvents,omitempty"`
}

// A lastEvent is spelt in each way that an output needs.
type lastEvent struct {
	// Line has no stack, and Text all.
	Line, Text string
	json       []byte
	end        int64
}

func (e lastEvent) MarshalJSON() ([]byte, error) { return e.json, nil }

// crashesIn leaves out those that the filter's times do.
func crashesIn(q *query.Query, found []fileset.Crash) (shown []*crash, more int) {
	for _, from := range found {
		at := time.Unix(0, from.Time)
		if at.Before(q.Filter.Since) || !q.Filter.Until.IsZero() && !at.Before(q.Filter.Until) {
			continue
		}
		if len(shown) == maxCrashes {
			more++
			continue
		}
		c := &crash{Recording: recording(from.Recording), Time: spell.Time(from.Time), Message: from.Message}
		if shown = append(shown, c); len(shown) <= maxCrashesInDepth {
			c.Traceback = from.Traceback
			q.Before(from, func(chunk *query.Chunk, isLast bool) int64 { return c.read(chunk, isLast, from.Time) })
		}
	}
	return shown, more
}

// read takes in one chunk of the process, and returns the end of the earliest event that it has room for.
func (c *crash) read(chunk *query.Chunk, isLast bool, died int64) (neededFrom int64) {
	type ended struct {
		jfr.Event
		end int64
	}
	var latest []ended
	byEnd, listed := func(a, b ended) int { return cmp.Compare(b.end, a.end) }, make([]bool, len(chunk.Types))
	for i, t := range chunk.Types {
		listed[i] = t.Annotations.Has(jfr.InFlightAnnotation)
	}
	for e := range chunk.Events() {
		switch start, duration := e.Interval(); {
		case listed[e.Type.Index] && isLast:
			if c.InFlightCount++; len(c.InFlight) < maxInFlight {
				c.InFlight = append(c.InFlight, spellLast(chunk, e, "for at least "+spell.Duration(duration)))
			}
		case e.Type.Name == "eventgen.InFlightOverflow":
			c.Unlisted = max(c.Unlisted, e.Field("count").Uint())
		case listed[e.Type.Index] || chunk.ClassOf(e).IsNote:
		case len(latest) < maxLastEvents || start+int64(duration) >= latest[maxLastEvents-1].end:
			next := ended{e, start + int64(duration)}
			at, _ := slices.BinarySearchFunc(latest, next, byEnd)
			latest = slices.Insert(latest, at, next)[:min(len(latest)+1, maxLastEvents)]
		}
	}
	for _, e := range latest {
		when := spell.Duration(time.Duration(max(0, died-e.end))) + " before"
		if _, duration := e.Interval(); e.Type.HasDuration() {
			when += ", took " + spell.Duration(duration)
		}
		spelt := spellLast(chunk, e.Event, when)
		spelt.end = e.end
		c.Last = slices.Insert(c.Last, 0, spelt)
	}
	slices.SortStableFunc(c.Last, func(a, b lastEvent) int { return cmp.Compare(a.end, b.end) })
	if len(c.Last) < maxLastEvents {
		return math.MinInt64
	}
	c.Last = c.Last[len(c.Last)-maxLastEvents:]
	return c.Last[0].end
}

func spellLast(chunk *query.Chunk, e jfr.Event, when string) lastEvent {
	const maxLine = 240
	p := newPrinter(spell.Text, chunk)
	line := p.appendLine(fmt.Appendf(nil, "%s %s:", terminal.Safe(cmp.Or(e.Type.Annotations.Text(jfr.InFlightAnnotation), e.Type.Name)), when), e)
	return lastEvent{
		Line: strings.TrimSuffix(Shorten(string(line), maxLine), ":"), Text: Shorten(strings.TrimSpace(string(p.appendText(nil, e))), maxEventText),
		json: newPrinter(spell.JSON, chunk).appendJSON(nil, e),
	}
}

// appendLine appends the goroutine and the fields that have values, each after a space.
func (p *Printer) appendLine(line []byte, e jfr.Event) []byte {
	for _, f := range e.Type.Fields[implicitFields(e.Type):] {
		switch v := e.Field(f.Name); {
		case v.Kind() == jfr.Null || f.Type.Name == jfr.StackTraceType:
		case f.Name == "eventThread":
			line = p.Append(append(line, ' '), e, v)
		default:
			line = p.Append(fmt.Appendf(line, " %s=", terminal.Safe(f.Name)), e, v)
		}
	}
	return line
}

// Headline says that the process died.
func (c *crash) Headline() string {
	return strings.TrimSpace("the process "+c.Recording.Title()) + " died; it was last alive at " + c.Time
}

// Cause says why, as far as that is known.
func (c *crash) Cause() string {
	if c.Message == "" {
		return "unknown: it was killed (as for lack of memory), exited without Stop, or panicked while CrashOutput was off"
	}
	return c.Message
}

// Stack returns the first traceback, which is that of the goroutine that failed, or of the runtime on its behalf.
func (c *crash) Stack() string {
	stacks := strings.Split(c.Traceback, "\n\n")
	if len(stacks) > 1 && strings.HasPrefix(stacks[0], "runtime stack:") {
		return stacks[1]
	}
	return stacks[0]
}

// InFlightRemark says what the list leaves out, or returns "".
func (c *crash) InFlightRemark() string {
	var parts []string
	if more := c.InFlightCount - len(c.InFlight); more > 0 {
		parts = append(parts, fmt.Sprintf("and %s more: print --events '*InFlight' lists all", spell.Count(uint64(more))))
	}
	if c.Unlisted > 0 {
		parts = append(parts, spell.Count(c.Unlisted)+" events of the process had found no slot, and may have been in flight too")
	}
	return strings.Join(parts, "; ")
}

// writeText gives each line to fact, with a name for the first of each part. Only the latest crash is told in depth.
func (c *crash) writeText(fact func(name, value string), inDepth bool) {
	const maxCauseLines, maxStackLines = 10, 17
	part := func(name string, lines []string, most int) {
		for i, line := range lines[:min(len(lines), most+1)] {
			if i == most {
				line = "…"
			}
			fact(name, Shorten(strings.ReplaceAll(line, "\t", "    "), 1000))
			name = ""
		}
	}
	linesOf := func(events []lastEvent) (lines []string) {
		for _, e := range events {
			lines = append(lines, e.Line)
		}
		return lines
	}
	fact("Crash", c.Headline())
	part("Cause", strings.Split(c.Cause(), "\n"), maxCauseLines)
	if !inDepth {
		return
	}
	if c.Traceback != "" {
		part("Traceback", strings.Split(c.Stack(), "\n"), maxStackLines)
	}
	part("In flight", slices.DeleteFunc(append(linesOf(c.InFlight), c.InFlightRemark()), func(line string) bool { return line == "" }), maxInFlight+1)
	part("Last", linesOf(c.Last), maxLastEvents)
}
