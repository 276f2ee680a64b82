package event

import (
	"fmt"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Ref refers to a value of a pooled type, which a recording stores once per
// chunk. The zero Ref is null. References to equal interned values are equal.
type Ref[T any] struct{ constant *pool.Constant }

// Value returns the value, which the caller must not change, or false for null.
// For a keyed reference it is what the serializer gave when it last ran.
func (r Ref[T]) Value() (value T, ok bool) {
	c := r.constant
	if c != nil && c.Origin == pool.Keyed {
		c = c.Pool.Latest()[c.UserKey]
	}
	if c == nil {
		return value, false
	}
	held := c.Value
	if c.Origin == pool.Captured {
		held = symbolize(c.Callers)
	}
	value, ok = held.(T)
	return value, ok
}

// HasValue reports whether Value finds one.
func (r Ref[T]) HasValue() bool {
	c := r.constant
	return c != nil && (c.Origin != pool.Keyed || c.Pool.Latest()[c.UserKey] != nil)
}

// OrZero returns the value, or the zero value for null.
func (r Ref[T]) OrZero() T {
	value, _ := r.Value()
	return value
}

// AnyRef is met by every Ref.
type AnyRef interface{ AnyValue() any }

// AnyValue returns the value, or nil for null.
func (r Ref[T]) AnyValue() any {
	if value, ok := r.Value(); ok {
		return value
	}
	return nil
}

// Field returns the reference as a field.
func (r Ref[T]) Field() Field { return buffer.Ref(r.constant) }

// Element returns the reference as an element of an array.
func (r Ref[T]) Element() Field {
	if r.constant == nil {
		return buffer.Varint(jfr.NullElementKey)
	}
	return r.Field()
}

// A Pool holds the values of one pooled type.
type Pool[T any] struct {
	Write func(T, *Writer)
	// Clone copies the slices and strings in a value. It is nil if there are none.
	Clone func(T) T

	pool pool.Pool
}

func (p *Pool[T]) untyped() *pool.Pool { return &p.pool }

func (p *Pool[T]) clone(v T) T {
	if p.Clone == nil {
		return v
	}
	return p.Clone(v)
}

// Intern returns the reference to a value.
func (p *Pool[T]) Intern(v T) Ref[T] {
	w := NewWriter()
	defer w.Free()
	p.Write(v, w)
	encoded, ok := w.encode()
	if !ok {
		c := p.pool.New(pool.Oversized)
		c.Value = p.clone(v)
		return Ref[T]{c}
	}
	return Ref[T]{p.pool.Intern(encoded, func() any { return p.clone(v) })}
}

// Keyed returns the reference to whatever a serializer gives for the key.
func (p *Pool[T]) Keyed(key uint64) Ref[T] { return Ref[T]{p.pool.Keyed(key)} }

// fill gives a new constant its value, and reports whether that can be recorded.
func (p *Pool[T]) fill(c *pool.Constant, v T) bool {
	w := NewWriter()
	defer w.Free()
	p.Write(v, w)
	encoded, ok := w.encode()
	c.Fill(encoded, p.clone(v))
	return ok
}

// Caching says how often a serializer runs.
type Caching int

const (
	// EveryChunk runs it for each chunk whose events use its keys, and again when
	// they use a key that it has not given yet.
	EveryChunk Caching = iota
	// Cached runs it once, when its values are first needed.
	Cached
)

// A Serializer takes the values of keyed references. It is valid during the call
// that it is passed to.
type Serializer[T any] struct {
	pool  *Pool[T]
	name  string
	table pool.Table
	err   error
}

// Write gives the value for a key.
func (s *Serializer[T]) Write(key uint64, value T) {
	c := new(pool.Constant)
	switch {
	case s.table == nil:
	case s.pool.fill(c, value):
		s.table[key] = c
	default:
		s.err = fmt.Errorf("the serializer of %s gave more than 16 MiB for key %d", s.name, key)
	}
}

// Register adds a serializer of the named type. If a recording is running, remove
// calls it a last time, for the events that are still buffered.
func (p *Pool[T]) Register(name string, serialize func(*Serializer[T]), caching Caching) (remove func()) {
	if !on {
		return func() {}
	}
	unregister := p.pool.AddSerializer(name, caching == Cached, func(table pool.Table) error {
		s := &Serializer[T]{pool: p, name: name, table: table}
		serialize(s)
		s.table = nil
		return s.err
	})
	return func() {
		if registry.Listening() {
			unregister(callback.DefaultTimeout)
		} else {
			unregister(0)
		}
	}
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

// encodeAlone returns an encoding that is the caller's to keep.
func encodeAlone(fields ...Field) pool.Encoded {
	encoded, _ := new(buffer.Encoder).Encode(fields)
	return encoded
}
