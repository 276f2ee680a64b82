package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/text/terminal"
)

// A Format says how a template shows a value. The zero value is the value's own way.
type Format struct {
	// Verb is d, x, o or b for an integer, d for an enum, f, e or g for a float, q
	// for a string, a unit for a duration, and a layout or a unit for a time.
	Verb string
	// Width is the least number of characters, filled on the left.
	Width int
	Zeros bool
	// Precision is -1 if none was given.
	Precision int
}

// Units are the verbs for a duration, and for a time since 1970.
var Units = map[string]time.Duration{"ns": 1, "us": time.Microsecond, "ms": time.Millisecond, "s": time.Second}

var formatSyntax = regexp.MustCompile(`^(0)?([0-9]{1,2})?(?:\.([0-9]{1,2}))?([a-z]+)$`)

var namedLayouts = map[string]string{
	"RFC3339": time.RFC3339, "RFC3339Nano": time.RFC3339Nano, "RFC1123": time.RFC1123, "Kitchen": time.Kitchen,
	"DateTime": time.DateTime, "DateOnly": time.DateOnly, "TimeOnly": time.TimeOnly, "Stamp": time.Stamp, "StampMilli": time.StampMilli,
}

// isLayout wants a year, a month or a time of day. Go takes any text for a layout,
// and would make garbage of the digits in "ISO8601" or ".3f".
func isLayout(text string) bool {
	return regexp.MustCompile(`2006|Jan|01[-/.]02|02[-/.]01|(15|3):?04|04:05`).MatchString(text) && string(terminal.AppendSafeXML(nil, text)) == text
}

func parseFormat(text string, p Path) (Format, error) {
	f, format := p.Last(), Format{Precision: -1}
	if strings.TrimSpace(text) == "" {
		return format, nil
	}
	if match := formatSyntax.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		format.Verb, format.Zeros = match[4], match[1] != ""
		format.Width, _ = strconv.Atoi(match[2])
		format.Precision, _ = strconv.Atoi(cmp.Or(match[3], "-1"))
	}
	isOneOf := func(verbs string) bool { return len(format.Verb) == 1 && strings.Contains(verbs, format.Verb) }
	padded, precise, isUnit := format.Zeros || format.Width > 0, format.Precision >= 0, Units[format.Verb] > 0
	ok, takes := false, "no format"
	switch {
	case f.Array:
	case f.TimeUnit() > 0:
		ok, takes = isUnit && !padded && !precise, `s, ms, us or ns since 1970, or a layout of Go's, such as RFC3339 or "Jan 02 15:04:05 2006", without < > & " or control characters`
		if layout := cmp.Or(namedLayouts[text], text); isLayout(layout) {
			return Format{Verb: layout, Precision: -1}, nil
		}
	case f.DurationUnit() > 0:
		ok, takes = isUnit && !padded, "s, ms, us or ns, with decimals as in .3ms"
	case f.Base.Bits() > 0 || f.Base == Char:
		ok, takes = isOneOf("dxob") && !precise, "d, x, o or b, with a width as in 8d or 016x"
	case f.Type != nil && f.Type.IsEnum():
		ok, takes = isOneOf("d") && !precise, "d, for its number"
	case f.Base == Float || f.Base == Double:
		ok, takes = isOneOf("feg") && !padded, "f, e or g, with a precision as in .3f"
	case f.IsText():
		ok, takes = isOneOf("q") && !padded && !precise, "q, for quotes"
	}
	if !ok {
		return format, fmt.Errorf("%s is not a format for %s, which takes %s", quote(text), p, takes)
	}
	return format, nil
}
