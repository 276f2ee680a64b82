package registry

import (
	"runtime"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A Catalog is what one generated package declares.
type Catalog struct {
	Events []*Event
	Types  []DataType
	// callers led to Register, from the package's initialization.
	callers [4]uintptr
}

// Package returns the import path of the generated package.
func (c *Catalog) Package() string {
	frame, _ := runtime.CallersFrames(c.callers[:]).Next()
	lastPart := strings.LastIndexByte(frame.Function, '/') + 1
	name, _, _ := strings.Cut(frame.Function[lastPart:], ".")
	return frame.Function[:lastPart] + strings.ReplaceAll(name, "%2e", ".")
}

// A Schema describes an event type.
type Schema struct {
	Name, Label, Description string
	Category                 []string
	Experimental             bool
	// Was lists earlier names, here and below.
	Was []string
	// The implicit fields that follow the start time.
	Duration, Thread, StackTrace bool
	Fields                       []FieldSchema
	// Layout says how the generated code stores the fields, in the letters of package buffer.
	Layout string
	// Disclose is nil unless sensitive fields are among the fields or their values. What generated code
	// stores lacks those. Disclose encodes the event that has the state with all of them.
	Disclose func(*State, *pool.Encoder)
	// An InFlight event has an [InFlightState]. Only it has Encode, which does what Disclose would.
	InFlight bool
	Encode   func(*State, *pool.Encoder)
	Settings []Setting
	Levels   []string
	// Periodic events are committed by callbacks. One that is Final and has an interval
	// also fires when a chunk ends.
	Periodic, Final bool
}

// A Setting is one of an event type's settings, with its default value.
type Setting struct{ Name, Default string }

// A DataType describes a struct or an enum. It has a Pool or an Enum.
type DataType struct {
	Name, Label, Description string
	Experimental             bool
	Was                      []string
	Fields                   []FieldSchema
	Pool                     pool.Untyped
	Enum                     Enum
}

// A FieldSchema describes a field.
type FieldSchema struct {
	Name, Type, Label, Description string
	Array, Pooled, Experimental    bool
	// Annotations read "jdk.jfr.Unsigned" or "jdk.jfr.DataAmount(BYTES)".
	Annotations []string
	// Transition is "From", "To" or empty.
	Transition string
	Was        []string
	Secret     pool.SecretKind
}
