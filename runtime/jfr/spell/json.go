package spell

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/terminal"
)

// JSON spells values as JSON, with exact numbers and durations in nanoseconds.
var JSON Notation = &jsonNotation{}

// AppendJSONName opens a member of an object.
func AppendJSONName(b []byte, name string) []byte { return JSON.appendName(b, name) }

type jsonNotation struct{}

func (*jsonNotation) separator() string { return "," }

func (*jsonNotation) appendName(b []byte, name string) []byte {
	return append(AppendJSONString(b, []byte(name)), ':')
}

func (*jsonNotation) appendMark(b []byte, mark string) []byte {
	return AppendJSONString(b, []byte(mark))
}

func (*jsonNotation) appendScalar(b []byte, v jfr.Value) []byte {
	switch v.Kind() {
	case jfr.Int:
		return AppendInt(b, v.Int())
	case jfr.Uint:
		return strconv.AppendUint(b, v.Uint(), 10)
	case jfr.String:
		return AppendJSONString(b, v.Bytes())
	case jfr.Bool:
		return strconv.AppendBool(b, v.Bool())
	case jfr.Duration:
		return AppendInt(b, int64(v.Duration()))
	case jfr.Time:
		return append(v.Time().UTC().AppendFormat(append(b, '"'), timeLayout), '"')
	case jfr.Float:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return append(strconv.AppendFloat(append(b, '"'), f, 'g', -1, 64), '"')
		}
		return appendFloat(b, v)
	}
	return append(b, "null"...)
}

func (*jsonNotation) appendThread(b []byte, id int64, name string) []byte {
	b = strconv.AppendInt(append(b, `{"id":`...), id, 10)
	return append(AppendJSONString(append(b, `,"name":`...), []byte(name)), '}')
}

func (*jsonNotation) appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte {
	return AppendJSONStack(b, frames, truncated)
}

// AppendJSONStack appends a stack trace as [JSON] spells it.
func AppendJSONStack(b []byte, frames []jfr.Frame, truncated bool) []byte {
	b = append(strconv.AppendBool(append(b, `{"truncated":`...), truncated), `,"frames":[`...)
	for i, f := range frames {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendJSONString(append(b, `{"function":`...), []byte(f.Function))
		b = AppendJSONString(append(b, `,"file":`...), []byte(f.File))
		b = append(strconv.AppendInt(append(b, `,"line":`...), int64(f.Line), 10), '}')
	}
	return append(b, "]}"...)
}

// plainLength returns how many bytes at the start of s need no escape in quotes.
func plainLength(s []byte) int {
	for i, c := range s {
		if c-' ' >= 0x7f-' ' || c == '"' || c == '\\' {
			return i
		}
	}
	return len(s)
}

// AppendJSONString quotes s. It also escapes what JSON allows and a terminal would act on.
func AppendJSONString(b, s []byte) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for {
		n := plainLength(s)
		b, s = append(b, s[:n]...), s[n:]
		if len(s) == 0 {
			return append(b, '"')
		}
		r, size := utf8.DecodeRune(s)
		s = s[size:]
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case terminal.Acts(r):
			b = append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
}
