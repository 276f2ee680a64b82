package view

import (
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

// PrintText writes the events as text for people, in order of time.
func PrintText(w io.Writer, q *query.Query) error {
	return PrintAll(w, q, fileset.Workers(), spell.Text, (*Printer).appendText)
}

func (p *Printer) appendText(b []byte, e jfr.Event) []byte {
	l := p.LayoutOf(e.Type, textLayout)
	start, duration := e.Interval()
	b = p.starts.Append(append(b, l.opening...), start)
	if e.Type.HasDuration() {
		b = append(append(b, "  "...), duration.String()...)
	}
	if weight, _ := e.Weight(); e.IsSampled() {
		b = strconv.AppendUint(append(b, "  weight "...), weight, 10)
	}
	b = p.AppendFields(append(b, l.Closing...), e, l.Names)
	if l.stack != nil { // it is long, and would push the fields out of sight
		if stack := e.Field(query.StackField); stack.Kind() != jfr.Null || stack.IsWithheld() {
			b = p.Append(append(b, l.stack...), e, stack)
		}
	}
	return append(b, "\n\n"...)
}

func textLayout(t *jfr.Type, r jfr.Recording) *Layout {
	l := &Layout{opening: append(terminal.AppendSafe(nil, t.Name), "  "...), Names: make([][]byte, len(t.Fields))}
	if title := spell.Title(r); title != "" {
		l.Closing = append(terminal.AppendSafe([]byte("  ["), title), ']')
	}
	const maxWidth = 40
	width := 0
	for _, f := range t.Fields[implicitFields(t):] {
		width = min(max(width, utf8.RuneCountInString(f.Name)), maxWidth)
	}
	for i := implicitFields(t); i < len(t.Fields); i++ {
		l.Names[i] = fmt.Appendf(nil, "\n  %-*s  ", width, terminal.Safe(t.Fields[i].Name))
		if t.Fields[i].Name == query.StackField && l.stack == nil {
			l.stack, l.Names[i] = l.Names[i], nil
		}
	}
	return l
}
