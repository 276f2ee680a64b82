package view

import (
	"math"
	"strconv"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// timeLayout is RFC 3339 at a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000000000Z"

// A clock spells times in timeLayout, quickly if they fall in the same second.
type clock struct {
	second int64
	text   []byte
}

func (c *clock) append(b []byte, unixNanos int64) []byte {
	t := time.Unix(0, unixNanos)
	if t.Unix() != c.second || c.text == nil {
		c.second, c.text = t.Unix(), t.UTC().AppendFormat(c.text[:0], "2006-01-02T15:04:05")
	}
	dot := len(b) + len(c.text)
	b = strconv.AppendInt(append(b, c.text...), int64(1e9+t.Nanosecond()), 10)
	b[dot] = '.'
	return append(b, 'Z')
}

func formatTime(unixNanos int64) string { return string(new(clock).append(nil, unixNanos)) }

func appendNumber(b []byte, v jfr.Value) []byte {
	switch v.Kind() {
	case jfr.Int:
		return strconv.AppendInt(b, v.Int(), 10)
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

// FormatSize spells a number of bytes as in "1.5 MiB".
func FormatSize(bytes int64) string { return string(appendSize(nil, float64(bytes))) }

// formatCount groups digits in threes.
func formatCount(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// formatDuration keeps three digits.
func formatDuration(d time.Duration) string {
	unit := time.Duration(1)
	for d.Abs()/unit >= 1000 {
		unit *= 10
	}
	if unit > time.Second {
		unit = time.Second
	}
	return d.Round(unit).String()
}
