package view

import (
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/query/spell"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/terminal"
)

// PrintText writes the events as text for people, in order of time.
func PrintText(w io.Writer, q *query.Query) error {
	return printAll(w, q, fileset.Workers(), spell.Text, (*printer).appendText)
}

func (p *printer) appendText(b []byte, e jfr.Event) []byte {
	l := p.layoutOf(e.Type, textLayout)
	start, duration := e.Interval()
	b = p.starts.Append(append(b, l.opening...), start)
	if e.Type.HasDuration() {
		b = append(append(b, "  "...), duration.String()...)
	}
	if weight, _ := e.Weight(); e.IsSampled() {
		b = strconv.AppendUint(append(b, "  weight "...), weight, 10)
	}
	b = p.AppendFields(append(b, l.closing...), e, l.names)
	if l.stack != nil { // it is long, and would push the fields out of sight
		if stack := e.Field(query.StackField); stack.Kind() != jfr.Null {
			b = p.Append(append(b, l.stack...), e, stack)
		}
	}
	return append(b, "\n\n"...)
}

func textLayout(t *jfr.Type, r jfr.Recording) *layout {
	l := &layout{opening: append(terminal.AppendSafe(nil, t.Name), "  "...), names: make([][]byte, len(t.Fields))}
	if title := spell.Title(r); title != "" {
		l.closing = append(terminal.AppendSafe([]byte("  ["), title), ']')
	}
	const maxWidth = 40
	width := 0
	for _, f := range t.Fields[implicitFields(t):] {
		width = min(max(width, utf8.RuneCountInString(f.Name)), maxWidth)
	}
	for i := implicitFields(t); i < len(t.Fields); i++ {
		l.names[i] = fmt.Appendf(nil, "\n  %-*s  ", width, terminal.Safe(t.Fields[i].Name))
		if t.Fields[i].Name == query.StackField && l.stack == nil {
			l.stack, l.names[i] = l.names[i], nil
		}
	}
	return l
}
