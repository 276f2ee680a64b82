package event

import "github.com/eventgen/eventgen/runtime/internal/pool"

// A Ref refers to a value of a pooled type, which a recording stores once per
// chunk. The zero Ref is null. References to equal interned values are equal.
type Ref[T any] pool.Ref

// Value returns the value, which the caller must not change, or false for null.
// For a keyed reference it is what the serializer gave when it last ran.
func (r Ref[T]) Value() (value T, ok bool) {
	value, ok = pool.Ref(r).Value().(T)
	return value, ok
}

// HasValue reports whether Value finds one.
func (r Ref[T]) HasValue() bool { return pool.Ref(r).Value() != nil }

// OrZero returns the value, or the zero value for null.
func (r Ref[T]) OrZero() T {
	value, _ := r.Value()
	return value
}

// A Serializer takes the values of keyed references. It is valid during the call that it is
// passed to, and has one method, which gives the value for a key:
//
//	Write(key uint64, value T)
type Serializer[T any] = pool.Serializer[T]

// Caching says how often a serializer runs.
type Caching int

const (
	// EveryChunk runs it for each chunk whose events use its keys, and again when
	// they use a key that it has not given yet.
	EveryChunk Caching = iota
	// Cached runs it once, when its values are first needed.
	Cached
)
