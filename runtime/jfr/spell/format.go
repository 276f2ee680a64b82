package spell

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// timeLayout is RFC 3339 at a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000000000Z"

// A Clock spells times in RFC 3339, quickly if they fall in the same second.
type Clock struct {
	second int64
	text   []byte
}

// Append appends a time.
func (c *Clock) Append(b []byte, unixNanos int64) []byte {
	second, nanos := unixNanos/1e9, unixNanos%1e9
	if nanos < 0 {
		second, nanos = second-1, nanos+1e9
	}
	if second != c.second || c.text == nil {
		c.second, c.text = second, time.Unix(second, 0).UTC().AppendFormat(c.text[:0], "2006-01-02T15:04:05.")
	}
	return append(appendNanoseconds(append(b, c.text...), uint64(nanos)), 'Z')
}

// Time spells a time as a [Clock] does.
func Time(unixNanos int64) string { return string(new(Clock).Append(nil, unixNanos)) }

func appendNumber(b []byte, v jfr.Value) []byte {
	switch v.Kind() {
	case jfr.Int:
		return AppendInt(b, v.Int())
	case jfr.Uint:
		return strconv.AppendUint(b, v.Uint(), 10)
	}
	return appendFloat(b, v)
}

// appendFloat appends the fewest digits that give the value back at its own width.
func appendFloat(b []byte, v jfr.Value) []byte {
	width, format := 64, byte('f')
	if v.Type().Name == "float" {
		width = 32
	}
	if size := math.Abs(v.Float()); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(b, v.Float(), format, -1, width)
}

func appendSize(b []byte, bytes float64) []byte {
	unit := 0
	for ; math.Abs(bytes) >= 1024 && unit < 6; unit++ {
		bytes /= 1024
	}
	if unit == 0 {
		return append(strconv.AppendFloat(b, bytes, 'g', 4, 64), " B"...)
	}
	return append(strconv.AppendFloat(b, bytes, 'f', 1, 64), ' ', " KMGTPE"[unit], 'i', 'B')
}

// Size spells a number of bytes as in "1.5 MiB".
func Size(bytes int64) string { return string(appendSize(nil, float64(bytes))) }

// Count groups digits in threes.
func Count(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Duration keeps three digits.
func Duration(d time.Duration) string {
	unit := time.Duration(1)
	for d.Abs()/unit >= 1000 {
		unit *= 10
	}
	if unit > time.Second {
		unit = time.Second
	}
	return d.Round(unit).String()
}

// Title names a recording by its name and labels.
func Title(r jfr.Recording) string {
	var parts []string
	if r.Name != "" {
		parts = append(parts, r.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		parts = append(parts, key+"="+r.Labels[key])
	}
	return strings.Join(parts, " ")
}
