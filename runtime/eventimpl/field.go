package eventimpl

import (
	"math"
	"reflect"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// This file turns the Go values of fields into what is recorded. The functions that return a
// number are called while pinned, so they must not block, allocate or panic.

// NoLong is recorded for an optional integer that is not set, and for the zero time.
const NoLong int64 = -wire.AbsentLong

// NoFloat is a NaN that no arithmetic yields.
func NoFloat() float32 { return math.Float32frombits(wire.AbsentFloat) }

// NoDouble is such a NaN too.
func NoDouble() float64 { return math.Float64frombits(wire.AbsentDouble) }

// Optional returns a value if it is set, and otherwise what stands for its absence.
func Optional[T any](isSet bool, value, otherwise T) T {
	if isSet {
		return value
	}
	return otherwise
}

// Ticks returns a time in Unix nanoseconds. The zero time is absent.
func Ticks(t time.Time) int64 {
	nanos, ok := registry.UnixNanos(t)
	return Optional(ok, nanos, NoLong)
}

// EpochMillis returns a time in Unix milliseconds. The zero time is absent.
func EpochMillis(t time.Time) int64 { return Optional(!t.IsZero(), t.UnixMilli(), NoLong) }

// Units returns a duration in whole units, or the nearest number that T holds.
func Units[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](d, unit time.Duration) T {
	n := int64(d / unit)
	if int64(T(n)) == n && (T(n) < 0) == (n < 0) {
		return T(n)
	}
	highest := T(1)
	for highest<<1 > highest {
		highest <<= 1
	}
	highest |= highest - 1
	return Optional(n >= 0, highest, ^highest)
}

// ErrorText returns the text of an error, which is empty for nil. It does not panic.
func ErrorText(err error) (text string) {
	if err == nil {
		return ""
	}
	defer func() {
		switch p, v := recover(), reflect.ValueOf(err); {
		case p == nil:
		case v.Kind() == reflect.Pointer && v.IsNil():
			text = "<nil>" // as package fmt has it
		default:
			text = "the error's Error method panicked: " + callback.Describe(p)
		}
	}()
	return err.Error()
}
