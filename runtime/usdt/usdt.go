// Package usdt fires the USDT probes of generated code, on Linux for amd64 and
// arm64. Elsewhere it does nothing. Programs do not use it directly.
//
// Go's linker cannot write the ELF notes that tracers read, so "eventgen stamp"
// adds them afterwards. It finds each [Probe] in the program's data by its Magic,
// and gives it one of a table of no-op instructions in this package. The probe's
// semaphore is a half of the event's gate, so a tracer that attaches opens that.
package usdt

import (
	"math"
	"time"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/eventimpl"
)

// What eventgen stamp knows of this package.
const (
	// Magic opens every Probe. In the program's code, it precedes the table.
	Magic = 0x3130_7464_7375_67e5
	// Sites is the length of the table.
	Sites = 1024
)

// A Probe is a static variable, whose layout eventgen stamp reads.
type Probe struct {
	Magic uint64
	site  uint64 // counts from 1; it is 0 until the program is stamped
	Type  *eventimpl.Type
	// Name reads "provider:name".
	Name string
	// Arguments has a word for each Arg: "s" for a pointer and a length, or else
	// the size of a number in bytes, negative if it has a sign.
	Arguments string
}

// Fire passes the arguments to the tracers.
func (p *Probe) Fire(args []Arg) {
	if p.site != 0 {
		jump(unsafe.SliceData(args), p.site-1)
	}
}

// An Arg is a number, or a length and the address of that many bytes.
type Arg struct {
	number uint64
	data   *byte
}

// Integer returns an integer, an enum or a duration.
func Integer[T ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](v T) Arg {
	return Arg{number: uint64(v)}
}

// Bool returns 0 or 1.
func Bool(v bool) Arg {
	if v {
		return Arg{number: 1}
	}
	return Arg{}
}

// Float returns the bits of a float64, since tracers have no floating point.
func Float[T float32 | float64](v T) Arg { return Arg{number: math.Float64bits(float64(v))} }

// Time returns Unix nanoseconds, or 0 for the zero time.
func Time(t time.Time) Arg {
	if t.IsZero() {
		return Arg{}
	}
	return Integer(t.UnixNano())
}

// String returns a string, which has no terminator.
func String(s string) Arg { return Arg{uint64(len(s)), unsafe.StringData(s)} }

// Bytes returns an array of bytes.
func Bytes[T int8 | uint8](b []T) Arg {
	return Arg{uint64(len(b)), (*byte)(unsafe.Pointer(unsafe.SliceData(b)))}
}

// Error returns the text of an error, which is empty for nil.
func Error(err error) Arg { return String(eventimpl.ErrorText(err)) }
