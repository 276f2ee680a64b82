// Package catalog reads an XML catalog into a checked model.
package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/text/setting"
	"github.com/eventgen/eventgen/text/xmlfile"
)

// Pos is a place in a catalog. It is zero in a model made from a recording.
type Pos = xmlfile.Pos

// A Catalog holds declarations in the order of their files.
type Catalog struct {
	Namespace   string
	Description string
	Events      []*Event
	Types       []*Type // without the built-in ones
	Relations   []*Relation
	// Counters are also the fields of the last event, which samples them.
	Counters []*Counter
	// Recorded says that the model was made from a recording, which knows nothing
	// of Go names, templates and probes.
	Recorded bool
	// HasIncludes says that some declarations may come from other files.
	HasIncludes bool
}

// A Decl is what all declarations have.
type Decl struct {
	Pos          Pos
	Name         string
	GoName       string // if the catalog chose one
	Label        string
	Description  string
	Experimental bool
	// Was lists the earlier names. Those of an event or a type are full names.
	Was []string
}

// An Event is an event type.
type Event struct {
	Decl
	FullName string
	Category []string
	// The implicit fields that follow the start time.
	Duration, Thread, StackTrace bool
	Periodic                     bool
	// Final says that an event with an interval also comes at the end of each chunk.
	Final bool
	// InFlight says that recordings see the event from Begin on.
	InFlight bool
	// Context says that Fields begins with a trace id and a span id.
	Context  bool
	Settings []Setting
	Levels   []string
	Fields   []*Field
	Verbose  *Verbose
	Probe    *Probe
}

// SamplesCounters reports whether e is the event that holds a catalog's counters.
func (e *Event) SamplesCounters() bool { return len(e.Fields) > 0 && e.Fields[0].Counter != nil }

// Default returns that of one of the event's settings, or "".
func (e *Event) Default(name string) string {
	if i := slices.IndexFunc(e.Settings, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return e.Settings[i].Default
	}
	return ""
}

// IsRetained reports whether, by default, a flood of other events does not push e out.
func (e *Event) IsRetained() bool { return e.Default(setting.Retain) == "true" }

// A Setting is a setting of an event, with its default.
type Setting struct{ Name, Default string }

// A Type is a struct or, if it has Values, an enum.
type Type struct {
	Decl
	FullName string
	Builtin  bool
	Fields   []*Field
	Values   []*Value
	// HoldsSensitive says that a sensitive field is among its own, or those of the types that they have.
	HoldsSensitive bool
}

// IsEnum reports whether t is an enum.
func (t *Type) IsEnum() bool { return len(t.Values) > 0 }

// IsSymbol reports whether t is the built-in pooled string.
func (t *Type) IsSymbol() bool { return t.Builtin && t.Name == "Symbol" }

// A Value is a value of an enum.
type Value struct {
	Decl
	Number int32
}

// Text returns what a recording shows for the value.
func (v *Value) Text() string {
	if v.Label != "" {
		return v.Label
	}
	return v.Name
}

// A Relation ties together fields that hold the same kind of id.
type Relation struct {
	Decl
	FullName string
}

// A Base is a type that has no fields.
type Base string

// The bases.
const (
	Boolean Base = "boolean"
	Byte    Base = "byte"
	Char    Base = "char"
	Short   Base = "short"
	Int     Base = "int"
	Long    Base = "long"
	Float   Base = "float"
	Double  Base = "double"
	String  Base = "string"
	Error   Base = "error"
	TraceID Base = "traceid"
	SpanID  Base = "spanid"
)

// Bits returns the width of an integer, and 0 for any other base.
func (b Base) Bits() int { return integerBits[b] }

var integerBits = map[Base]int{Byte: 8, Short: 16, Int: 32, Long: 64}

// A Field is a field of an event or struct. It has a Base or a Type.
type Field struct {
	Decl
	Base     Base
	Unsigned bool
	// Widened says that a byte is recorded as a short, because Mission Control
	// reads a byte with the wrong sign.
	Widened bool
	Type    *Type
	Inline  bool
	Array   bool
	// Optional says that the field is absent until it is set.
	Optional bool
	// Sensitive says that outputs leave the value out, unless a recording asks for it.
	Sensitive bool
	// Concealed is "withheld" or "hashed" in a model made from a recording that lacks the field's
	// values, and is otherwise empty. The declared type is then not known.
	Concealed string
	// Counter is what the field samples, if anything.
	Counter *Counter

	Content    ContentType
	Relation   *Relation
	Transition string // "From", "To" or empty
}

// A ContentType says what a number means. The zero value says nothing.
type ContentType struct {
	Name        string
	Annotations []Annotation
}

// An Annotation is one of the JDK's, by its name after "jdk.jfr.".
type Annotation struct{ Name, Value string }

func (a Annotation) String() string {
	if a.Value == "" {
		return a.Name
	}
	return a.Name + "(" + a.Value + ")"
}

// Find returns the value of one of the content type's annotations.
func (c ContentType) Find(name string) (value string, ok bool) {
	for _, a := range c.Annotations {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

var timespanUnits = map[string]time.Duration{
	"TICKS": 1, "NANOSECONDS": 1, "MICROSECONDS": time.Microsecond, "MILLISECONDS": time.Millisecond, "SECONDS": time.Second,
}

// DurationUnit returns the unit of a field that holds a duration, and otherwise 0.
func (f *Field) DurationUnit() time.Duration {
	unit, _ := f.Content.Find("Timespan")
	return timespanUnits[unit]
}

// TimeUnit returns the unit of a field that holds a time, and otherwise 0.
func (f *Field) TimeUnit() time.Duration {
	switch unit, ok := f.Content.Find("Timestamp"); {
	case !ok:
		return 0
	case unit == "MILLISECONDS_SINCE_EPOCH":
		return time.Millisecond
	}
	return 1
}

// HoldsSensitive reports whether the field is sensitive, or any within its value is.
func (f *Field) HoldsSensitive() bool { return f.Sensitive || f.Type != nil && f.Type.HoldsSensitive }

// Pooled reports whether the field is recorded as a key.
func (f *Field) Pooled() bool { return f.Type != nil && !f.Inline }

// TypeName returns the type as a catalog spells it.
func (f *Field) TypeName() string {
	switch {
	case f.Type != nil:
		return f.Type.Name
	case f.Content.Name == "tickspan" && f.Base == Long:
		return "Tickspan"
	case f.Content.Name == "tickstamp":
		return "Ticks"
	case f.Unsigned:
		return "u" + string(f.Base)
	}
	return string(f.Base)
}

// Unit returns what the field's number measures in words, or "".
func (f *Field) Unit() string {
	var words []string
	for _, a := range f.Content.Annotations {
		if word := unitWords[a.String()]; word != "" {
			words = append(words, word)
		}
	}
	if unit := strings.Join(words, " "); unit != "per second" {
		return unit
	}
	return "hertz"
}

var unitWords = map[string]string{
	"DataAmount(BYTES)": "bytes", "DataAmount(BITS)": "bits", "Frequency": "per second",
	"Timespan(TICKS)": "nanoseconds", "Timespan(NANOSECONDS)": "nanoseconds", "Timespan(MICROSECONDS)": "microseconds",
	"Timespan(MILLISECONDS)": "milliseconds", "Timespan(SECONDS)": "seconds",
	"Timestamp(TICKS)": "Unix nanoseconds", "Timestamp(MILLISECONDS_SINCE_EPOCH)": "Unix milliseconds",
	"Percentage": "fraction (1 is 100%)", "MemoryAddress": "memory address",
}
