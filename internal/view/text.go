package view

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/eventgen/eventgen/internal/terminal"
	"github.com/eventgen/eventgen/runtime/jfr"
)

type textPrinter struct {
	walker
	starts clock
}

func newTextPrinter(in *Input) *textPrinter {
	return &textPrinter{notation: textNotation{}, in: in}
}

func (p *textPrinter) appendEvent(b []byte, e *event) []byte {
	l := textLayout(e.class)
	b = p.starts.append(append(b, l.opening...), e.start)
	if e.Type.HasDuration() {
		b = append(append(b, "  "...), e.duration.String()...)
	}
	b = p.appendFields(append(b, l.closing...), e, l.names)
	if l.stack != nil { // it is long, and would push the fields out of sight
		if stack := e.Field(stackField); stack.Kind() != jfr.Null {
			b = p.appendValue(append(b, l.stack...), stack)
		}
	}
	return append(b, "\n\n"...)
}

func textLayout(c *class) *layout {
	if c.layout != nil {
		return c.layout
	}
	c.layout = &layout{opening: append(terminal.AppendSafe(nil, c.Name), "  "...), names: make([][]byte, len(c.Fields))}
	if title := title(c.chunk.Recording); title != "" {
		c.layout.closing = append(terminal.AppendSafe([]byte("  ["), title), ']')
	}
	const maxWidth = 40
	width := 0
	for _, f := range c.Fields[implicitFields(c.Type):] {
		width = min(max(width, utf8.RuneCountInString(f.Name)), maxWidth)
	}
	for i := implicitFields(c.Type); i < len(c.Fields); i++ {
		c.layout.names[i] = fmt.Appendf(nil, "\n  %-*s  ", width, terminal.Safe(c.Fields[i].Name))
		if c.Fields[i].Name == stackField && c.layout.stack == nil {
			c.layout.stack, c.layout.names[i] = c.layout.names[i], nil
		}
	}
	return c.layout
}

type textNotation struct{}

func (textNotation) separator() string                       { return ", " }
func (textNotation) appendMark(b []byte, mark string) []byte { return append(b, mark...) }

func (textNotation) appendName(b []byte, name string) []byte {
	return append(terminal.AppendSafe(b, name), ": "...)
}

func (textNotation) appendThread(b []byte, _ int64, name string) []byte {
	return terminal.AppendSafe(b, name)
}

// appendStack lays frames out as a Go traceback does.
func (textNotation) appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte {
	if b = fmt.Appendf(b, "%d frames", len(frames)); len(frames) == 1 {
		b = b[:len(b)-1]
	}
	for _, f := range frames {
		b = terminal.AppendSafe(append(b, "\n    "...), f.Function)
		if f.File != "" {
			b = terminal.AppendSafe(append(b, "\n        "...), f.File)
		}
		if f.Line > 0 {
			b = strconv.AppendInt(append(b, ':'), int64(f.Line), 10)
		}
	}
	if truncated {
		b = append(b, "\n    ..."...)
	}
	return b
}

func (textNotation) appendScalar(b []byte, v jfr.Value) []byte {
	switch v.Kind() {
	case jfr.Int, jfr.Uint, jfr.Float:
		return appendQuantity(b, v)
	case jfr.String:
		if text := v.Bytes(); plainLength(text) == len(text) {
			return append(append(append(b, '"'), text...), '"')
		}
		return strconv.AppendQuote(b, v.Text())
	case jfr.Bool:
		return strconv.AppendBool(b, v.Bool())
	case jfr.Duration:
		if v.Duration() == math.MaxInt64 {
			return append(b, "forever"...)
		}
		return append(b, v.Duration().String()...)
	case jfr.Time:
		return v.Time().UTC().AppendFormat(b, timeLayout)
	}
	return append(b, "null"...)
}

// appendQuantity appends a number with its unit.
func appendQuantity(b []byte, v jfr.Value) []byte {
	field := v.Descriptor()
	if len(field.Annotations) == 0 {
		return appendNumber(b, v)
	}
	has := func(meaning string) bool {
		_, ok := field.Meaning(meaning)
		return ok
	}
	switch amount, _ := field.Meaning("DataAmount"); {
	case amount != "":
		if amount == "BITS" {
			b = append(appendNumber(b, v), " bit"...)
		} else {
			b = appendSize(b, v.Float())
		}
		if has("Frequency") {
			b = append(b, "/s"...)
		}
		return b
	case has("MemoryAddress"):
		return strconv.AppendUint(append(b, "0x"...), v.Uint(), 16)
	case has("Percentage"):
		return append(strconv.AppendFloat(b, 100*v.Float(), 'f', 2, 64), '%')
	case has("Frequency"):
		return append(appendNumber(b, v), " Hz"...)
	}
	return appendNumber(b, v)
}
