package event

import (
	"fmt"
	"math"
	"math/bits"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Field is one value on its way into a recording.
type Field = buffer.Field

// What is recorded for an optional field that is not set, and for the zero time.
const (
	NoLong   Absence = iota
	NoFloat          // a NaN that no arithmetic yields
	NoDouble         // likewise
	Null             // for a string, a reference or an enum
)

// An Absence is a way to record that there is no value.
type Absence int

func (a Absence) field() Field {
	switch a {
	case NoLong:
		return buffer.Varint(jfr.AbsentLong)
	case NoFloat:
		return buffer.Raw(uint64(bits.ReverseBytes32(jfr.AbsentFloat)), 4)
	case NoDouble:
		return buffer.Word(bits.ReverseBytes64(jfr.AbsentDouble))
	}
	return buffer.Varint(0)
}

// Optional returns a value if it is set, and otherwise its absence.
func Optional(set bool, value Field, otherwise Absence) Field {
	if set {
		return value
	}
	return otherwise.field()
}

// Bool returns a boolean.
func Bool(v bool) Field {
	if v {
		return buffer.Varint(1)
	}
	return buffer.Varint(0)
}

// Byte returns a byte.
func Byte[T int8 | uint8](v T) Field { return buffer.Raw(uint64(uint8(v)), 1) }

// Short returns a short or a char.
func Short[T int16 | uint16](v T) Field { return buffer.Varint(uint64(uint16(v))) }

// Int returns an int.
func Int[T int32 | uint32](v T) Field { return buffer.Varint(uint64(uint32(v))) }

// Long returns a long.
func Long[T int64 | uint64](v T) Field { return buffer.Varint(uint64(v)) }

// Float returns a float.
func Float(v float32) Field { return buffer.Raw(uint64(bits.ReverseBytes32(math.Float32bits(v))), 4) }

// Double returns a double.
func Double(v float64) Field { return buffer.Word(bits.ReverseBytes64(math.Float64bits(v))) }

// String returns a string.
func String(v string) Field { return buffer.String(v) }

// Bytes returns an array of bytes.
func Bytes[T int8 | uint8](v []T) Field { return buffer.Bytes(v) }

// Error returns the text of an error, or null.
func Error(err error) Field { return Optional(err != nil, String(ErrorText(err)), Null) }

// ErrorText returns the text of an error, which is empty for nil. It does not panic.
func ErrorText(err error) (text string) {
	if err == nil {
		return ""
	}
	defer func() {
		// As with a nil pointer in an interface. Package fmt has words for that.
		if recover() != nil {
			text = fmt.Sprint(err)
		}
	}()
	return err.Error()
}

// Time returns a time in ticks. The zero time is absent.
func Time(t time.Time) Field {
	if nanos, ok := unixNanos(t); ok {
		return Long(nanos)
	}
	return buffer.Varint(jfr.AbsentLong)
}

// EpochMillis returns a time in milliseconds. The zero time is absent.
func EpochMillis(t time.Time) Field {
	if t.IsZero() {
		return buffer.Varint(jfr.AbsentLong)
	}
	return Long(t.UnixMilli())
}

// An Integer is a Go type that a catalog's integers map to.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Units returns a duration in whole units, or the nearest number that T holds.
func Units[T Integer](d, unit time.Duration) T {
	n := int64(d / unit)
	if fits[T](n) {
		return T(n)
	}
	highest := T(1)
	for highest<<1 > highest {
		highest <<= 1
	}
	if highest |= highest - 1; n < 0 {
		return ^highest
	}
	return highest
}

func fits[T Integer](n int64) bool { return int64(T(n)) == n && (T(n) < 0) == (n < 0) }
