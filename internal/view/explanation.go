package view

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

// SpellEvent is an [explain.Speller].
func SpellEvent(c *query.Chunk, e jfr.Event) explain.Spelt {
	const maxLine = 400
	line := Shorten(string(newPrinter(spell.Text, c).appendLine(nil, e)), maxLine)
	if title := spell.Title(c.Recording); title != "" {
		line += "  [" + title + "]"
	}
	return explain.Spelt{Line: line, JSON: newPrinter(spell.JSON, c).appendJSON(nil, e)}
}

// An outline writes indented lines, which are safe for a terminal.
type outline struct{ *bufio.Writer }

func (o outline) line(indent int, format string, args ...any) {
	fmt.Fprintln(o, strings.Repeat(" ", indent)+terminal.Safe(fmt.Sprintf(format, args...)))
}

// ExplainText writes explanations for people.
func ExplainText(w io.Writer, result explain.Result) error {
	o := outline{bufio.NewWriter(w)}
	for i, x := range result.Explanations {
		if i > 0 {
			o.line(0, "")
		}
		o.line(0, "%s", verdict(x))
		o.line(2, "%s %s", spell.Time(x.Event.Start), x.Event.Line)
		if slices.ContainsFunc(result.Explanations[:i], func(earlier *explain.Explanation) bool { return haveOneCause(earlier.Parts, x.Parts) }) {
			o.line(2, "The same waits as in an explanation above; --json has the parts.")
			continue
		}
		o.parts(2, x.Parts, x.Event.Duration())
		o.steps(x)
	}
	for i, remark := range ExplainRemarks(result) {
		if i == 0 {
			o.line(0, "")
		}
		o.line(0, "%s", remark)
	}
	return o.Flush()
}

// haveOneCause reports whether two events have spent nearly all their time in the same chain of waits.
func haveOneCause(a, b []*explain.Part) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) == len(b)
	}
	isMost := func(parts []*explain.Part) bool { return len(parts) == 1 || parts[0].Duration >= 10*parts[1].Duration }
	if (a[0].During == nil) != (b[0].During == nil) || a[0].During != nil && titleOf(a[0].During) != titleOf(b[0].During) {
		return false
	}
	return a[0].Stack != nil && a[0].Stack == b[0].Stack && a[0].State == b[0].State && isMost(a) && isMost(b) && haveOneCause(a[0].Parts(), b[0].Parts())
}

// otherTypes names those that are slow too, and that no explanation has shown. Work in the background can be slower than any request.
func otherTypes(result explain.Result) (list []string) {
	longest := maps.Clone(result.Longest)
	for _, x := range result.Explanations {
		delete(longest, x.Event.Type)
		for _, s := range x.Steps {
			delete(longest, s.First.Type)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(longest)) {
		if longest[name] >= min(100*time.Millisecond, result.Explanations[0].Event.Duration()/4) {
			list = append(list, name+" up to "+spell.Duration(longest[name]))
		}
	}
	return list
}

// ranUnseen reports whether a part of some length is running time that has no function.
func ranUnseen(parts []*explain.Part, least time.Duration) bool {
	return slices.ContainsFunc(parts, func(p *explain.Part) bool {
		return p.Duration >= least && (p.State == explain.Running && p.Stack == nil || ranUnseen(p.Parts(), least))
	})
}

// ExplainRemarks say what is not explained, and how to get it.
func ExplainRemarks(result explain.Result) (remarks []string) {
	const most = 5
	for i, e := range result.PassedOver {
		if i == most {
			remarks = append(remarks, "Passed over: and more.")
			break
		}
		remarks = append(remarks, fmt.Sprintf("Passed over, since no trace covers it: %s took %s, at %s.", titleOf(e), spell.Duration(e.Duration()), spell.Time(e.Start)))
	}
	if others := otherTypes(result); others != nil {
		remarks = append(remarks, "Other types are slow too, and --events chooses one: "+strings.Join(others, ", ")+".")
	}
	if slices.ContainsFunc(result.Explanations, func(x *explain.Explanation) bool { return ranUnseen(x.Parts, x.Event.Duration()/4) }) {
		remarks = append(remarks, "To see where a goroutine ran between its waits, record CPU samples too (trace.cpu=true in -record).")
	}
	lacks := func(x *explain.Explanation) bool { return 2*unknownIn(x.Parts) > x.Event.Duration() }
	switch {
	case !result.HasTrace:
		remarks = append(remarks, "For the rest, "+explain.ErrNoTrace.Error()+".")
	case len(result.PassedOver) > 0 || slices.ContainsFunc(result.Explanations, lacks):
		remarks = append(remarks, "The trace is kept around events that last longer than its Over, within its MaxSize: to have more, change those (trace.over and trace.maxsize in -record).")
	}
	return remarks
}

// parts gives a stack only for those that take a twentieth of the whole, and adds up those below a hundredth.
func (o outline) parts(indent int, parts []*explain.Part, whole time.Duration) {
	const width = 16 // of a duration and a share
	var rest time.Duration
	for i, p := range parts {
		if 100*p.Duration < whole && i > 0 {
			rest += p.Duration
			continue
		}
		text := activity(p)
		if p.Times > 1 && p.State != explain.Unknown {
			text += fmt.Sprintf(", %s times", spell.Count(uint64(p.Times)))
		}
		if p.During != nil {
			text += ", during " + titleOf(p.During)
		}
		o.line(indent, "%8s %4s  %-8s  %s", spell.Duration(p.Duration), percent(p.Duration, whole), p.State, text)
		if 20*p.Duration >= whole {
			o.stack(indent+width, p.Stack)
		}
		if p.By == nil {
			continue
		}
		if isPassedOn(p) {
			o.line(indent+width-1, "%s, which waited for the network", blame(p, true))
		} else if o.line(indent+width-1, "%s", blame(p, true)); 20*p.Duration >= whole {
			o.stack(indent+width, p.By.Stack)
			if p.By.Waker != 0 {
				o.line(indent+width-1, "the last in line, which ended the wait, was goroutine %d", p.By.Waker)
			}
			o.parts(indent+4, p.By.Parts, whole)
		}
	}
	if 1000*rest >= whole || rest > 0 && indent == 2 {
		o.line(indent, "%8s %4s  in smaller parts", spell.Duration(rest), percent(rest, whole))
	}
}

// stack shows the innermost call, and the calls from the one that the application made outwards. JSON has all.
func (o outline) stack(indent int, s *explain.Stack) {
	const most = 4
	if s == nil {
		return
	}
	for i, f := range s.Frames[:min(len(s.Frames), s.Own+most)] {
		if i == s.Top || i >= max(s.Top, s.Own-1) {
			o.line(indent+1, "%s  %s:%d", short(f.Function), f.File, f.Line)
		} else if i == s.Top+1 {
			o.line(indent+1, "…")
		}
	}
}

func (o outline) steps(x *explain.Explanation) {
	const most = 20
	steps := x.Steps
	if len(steps) == 0 {
		return
	}
	if len(steps) > most {
		longest := slices.SortedStableFunc(slices.Values(steps), func(a, b *explain.Step) int {
			return int((b.Duration + b.ConnectionWait - a.Duration - a.ConnectionWait).Microseconds())
		})[:most]
		steps = slices.DeleteFunc(slices.Clone(steps), func(s *explain.Step) bool { return !slices.Contains(longest, s) })
	}
	o.line(2, "Within it:")
	for _, s := range steps {
		text := stepTitle(s)
		if s.ConnectionWait > 0 {
			text += ", after " + spell.Duration(s.ConnectionWait) + " of waiting for a connection"
		}
		if s.First.IsInFlight {
			text += ", still in flight"
		}
		o.line(2, "%8s  %8s  %s", "+"+spell.Duration(time.Duration(s.First.Start-x.Event.Start)), spell.Duration(s.Duration), text)
	}
	if len(steps) < len(x.Steps) || x.HasMoreSteps {
		o.line(4, "and more: print --where traceId=… lists them")
	}
}
