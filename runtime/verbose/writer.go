package verbose

import (
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/eventimpl"
	"github.com/eventgen/eventgen/text/terminal"
)

// A Writer gathers a cycle. Its methods are for generated code.
type Writer struct {
	b []byte
	// xml says whether the template at hand is XML, and xmlLog whether the log is.
	xml, xmlLog bool
	start       int // of the event at hand

	// The last time that was written with a layout of whole seconds.
	layout string
	second int64
	stamp  string
}

var writers sync.Pool

func (l *Log) newWriter() *Writer {
	w, ok := writers.Get().(*Writer)
	if !ok {
		w = new(Writer)
	}
	w.b, w.xmlLog = w.b[:0], l.xml
	return w
}

func (w *Writer) free() {
	if cap(w.b) <= 64<<10 {
		writers.Put(w)
	}
}

func (w *Writer) begin(xml bool) { w.xml, w.start = xml, len(w.b) }

func (w *Writer) end() {
	if w.xmlLog && !w.xml {
		w.b = terminal.AppendSafeXML(w.b[:w.start], string(w.b[w.start:]))
	}
	w.b = append(w.b, '\n')
}

// Literal adds the template's own text, which the generator has escaped.
func (w *Writer) Literal(s string) { w.b = append(w.b, s...) }

// Text adds a string. Control characters become Go's escapes, so that a value can
// neither start a line nor act on a terminal.
func (w *Writer) Text(s string) {
	if w.xml {
		w.b = terminal.AppendSafeXML(w.b, s)
	} else {
		w.b = terminal.AppendSafe(w.b, s)
	}
}

// Quoted adds a string as a Go literal.
func (w *Writer) Quoted(s string) { w.Text(strconv.Quote(s)) }

// Error adds the text of an error.
func (w *Writer) Error(err error) { w.Text(eventimpl.ErrorText(err)) }

// Bool adds true or false.
func (w *Writer) Bool(v bool) { w.b = strconv.AppendBool(w.b, v) }

// Hex adds two digits for each byte.
func Hex[T int8 | uint8](w *Writer, bytes []T) {
	const digits = "0123456789abcdef"
	for _, b := range bytes {
		w.b = append(w.b, digits[uint8(b)>>4], digits[b&15])
	}
}

// Int adds a number, filled on the left to the width.
func (w *Writer) Int(v int64, base, width int, fill byte) {
	start := len(w.b)
	w.b = strconv.AppendInt(w.b, v, base)
	if v < 0 && fill == '0' {
		start, width = start+1, width-1
	}
	w.pad(start, width, fill)
}

// Uint is Int for a number with no sign.
func (w *Writer) Uint(v uint64, base, width int, fill byte) {
	start := len(w.b)
	w.b = strconv.AppendUint(w.b, v, base)
	w.pad(start, width, fill)
}

func (w *Writer) pad(start, width int, fill byte) {
	if missing := start + width - len(w.b); missing > 0 {
		w.b = append(w.b, make([]byte, missing)...)
		copy(w.b[start+missing:], w.b[start:])
		for i := range missing {
			w.b[start+i] = fill
		}
	}
}

// Float adds a number as strconv.FormatFloat would.
func (w *Writer) Float(v float64, format byte, precision, bits int) {
	w.b = strconv.AppendFloat(w.b, v, format, precision, bits)
}

// Duration adds a number of units: whole ones, or with so many decimals.
func (w *Writer) Duration(d, unit time.Duration, decimals int) {
	if decimals == 0 {
		w.b = strconv.AppendInt(w.b, int64(d/unit), 10)
	} else {
		w.Float(float64(d)/float64(unit), 'f', decimals, 64)
	}
}

// Time adds the local time in a layout of package time, which the generator has
// checked to need no escape.
func (w *Writer) Time(t time.Time, layout string) {
	if layout == w.layout && t.Unix() == w.second {
		w.Literal(w.stamp)
		return
	}
	start := len(w.b)
	w.b = t.Local().AppendFormat(w.b, layout)
	// A fraction is a 0 or a 9 after a dot or a comma.
	if !strings.ContainsAny(layout, ".,") {
		w.layout, w.second, w.stamp = layout, t.Unix(), string(w.b[start:])
	}
}
