package spell

import (
	"fmt"
	"math"
	"strconv"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/terminal"
)

// Text spells values for people, with units.
var Text Notation = textNotation{}

type textNotation struct{}

func (textNotation) separator() string                       { return ", " }
func (textNotation) appendMark(b []byte, mark string) []byte { return append(b, mark...) }

func (textNotation) appendName(b []byte, name string) []byte {
	return append(terminal.AppendSafe(b, name), ": "...)
}

func (textNotation) appendThread(b []byte, id int64, name string) []byte {
	return terminal.AppendSafe(b, ThreadName(id, name))
}

// ThreadName returns what to call a thread, which may have no name.
func ThreadName(id int64, name string) string {
	if name == "" {
		return "thread " + strconv.FormatInt(id, 10)
	}
	return name
}

// appendStack lays frames out as a Go traceback does.
func (textNotation) appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte {
	b = fmt.Appendf(b, "%d frames", len(frames))
	if len(frames) == 1 {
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
		if v.Descriptor().IsHashed() {
			b = append(b, "hash "...)
		}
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
