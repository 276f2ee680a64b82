// Package eventimpl is what generated code calls. Nothing else should: it changes with the
// generator, within the range that event.MinVersion and event.MaxVersion give.
package eventimpl

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

// EventState opens the struct of an event, and gives it these methods:
//
//	Keep()                     lets this one event past threshold and throttle
//	SetStartTime(time.Time)    gives the start in place of the clock
//	StartTime() time.Time      returns the start of an event that was read back or hooked
//	Duration() time.Duration   returns its duration
//	Goroutine() uint64         returns who committed it, or 0
//	Stack() []event.Frame      returns the stack trace of an event that was read back, or nil
//	Withheld() []string        names the fields whose values the recording of such an event does not have
type EventState = registry.State

// TimedEventState is [EventState] for an event that has a duration, with one more method:
//
//	SetEndTime(time.Time)      gives the end in place of the clock
type TimedEventState = registry.TimedState

// InFlightEventState is [TimedEventState] for an event that recordings can see from Begin on.
type InFlightEventState = registry.InFlightState

// What a catalog declares.
type (
	// A Catalog is what one generated package declares.
	Catalog = registry.Catalog
	// A Type is an event type.
	Type = registry.Event
	// A Schema describes an event type.
	Schema = registry.Schema
	// A Setting has a default value.
	Setting = registry.Setting
	// A DataType describes a struct or an enum.
	DataType = registry.DataType
	// A Field describes a field.
	Field = registry.FieldSchema
	// An Enum lists the values of an enum.
	Enum = registry.Enum
)

// How values are written.
type (
	// A Record takes the fields of an event, at their natural width.
	Record = buffer.Record
	// An Encoder takes a pooled value, or the fields of an event that has arrays.
	Encoder = pool.Encoder
	// A Pool holds the values of one pooled type.
	Pool[T any] = pool.Of[T]
	// A Ref is an event.Ref of any type.
	Ref = pool.Ref
)

// Register makes a catalog known to recordings, also to those that are running.
// Its result lets a variable's declaration call it, which runs before any init.
func Register(c *Catalog) bool {
	registry.Register(c)
	return true
}

// NewEncoder returns an empty encoder, which the caller frees.
func NewEncoder() *Encoder { return pool.NewEncoder() }

// Size returns the bytes that the fields in an encoder take in a record.
func Size(w *Encoder) int { return buffer.EncodedSize(w) }

// The kinds of a sensitive field, which say how it is hashed.
const (
	Unhashed  = pool.Unhashed
	Text      = pool.Text
	Int16     = pool.Int16
	Int32     = pool.Int32
	Int64     = pool.Int64
	Unsigned  = pool.Unsigned
	Reference = pool.Reference
	Composite = pool.Composite
)

// Withhold returns the reference to a value without its sensitive fields.
func Withhold(r Ref) Ref { return pool.Withhold(r) }

// EventOf returns the event whose struct opens with a state.
func EventOf[E any](s *EventState) *E { return (*E)(unsafe.Pointer(s)) }

// InternComparable is Pool.Intern for a type whose values are recorded alike if they are ==.
func InternComparable[T comparable](p *Pool[T], v T) Ref { return pool.InternComparable(p, v) }

// Symbols is the pool of the built-in type Symbol.
var Symbols = &pool.Symbols

// Symbol returns the reference to a string that a recording stores once.
func Symbol(text string) Ref { return pool.Symbol(text) }

// RegisterSerializer adds a serializer of the named type. If a recording is running, remove
// calls it a last time, for the events that are still buffered.
func RegisterSerializer[T any](p *Pool[T], name string, serialize func(*pool.Serializer[T]), cached bool) (remove func()) {
	if !registry.On {
		return func() {}
	}
	unregister := p.AddSerializer(name, serialize, cached)
	return func() { unregister(registry.Listening()) }
}

// CloneEach returns a copy of a slice whose elements need copies of their own.
func CloneEach[T any](elements []T, clone func(T) T) []T {
	if elements == nil {
		return nil
	}
	copied := make([]T, len(elements))
	for i, v := range elements {
		copied[i] = clone(v)
	}
	return copied
}
