package pool

import (
	"errors"
	"strconv"
)

// Of holds the values of one pooled type. Generated code gives it the two functions.
type Of[T any] struct {
	Write func(T, *Encoder)
	// Clone copies the slices and strings in a value. It is nil if there are none.
	Clone func(T) T

	Pool
}

// Intern returns the reference to a value. It allocates only if the value is not in the cache.
func (p *Of[T]) Intern(v T) Ref {
	e := NewEncoder()
	p.Write(v, e)
	id := e.identify(&p.Pool)
	c := cached(id)
	if c == nil {
		c = p.newConstant(id)
		if len(e.Refs) == 0 {
			c.fill(e, p.clone(v))
		} else { // a huge symbol among them has the caller's string, so the clone is encoded anew
			p.fill(c, p.clone(v))
		}
		remember(c.shareKey().addWithheld())
	}
	e.Free()
	return c.Ref()
}

func (p *Of[T]) clone(v T) T {
	if p.Clone == nil {
		return v
	}
	return p.Clone(v)
}

// fill gives a new constant a value, which it takes over.
func (p *Of[T]) fill(c *Constant, v T) *Constant {
	e := NewEncoder()
	defer e.Free()
	p.Write(v, e)
	return c.fill(e, v)
}

// Untyped is what the runtime can do with an [Of] whose type it does not know.
type Untyped interface {
	Base() *Pool
	// Zero returns a pointer to a new value.
	Zero() any
	// Adopt interns such a value or, if unique is not nil, gives it to that constant.
	Adopt(pointer any, unique *Constant) Ref
}

// Zero is that of [Untyped].
func (*Of[T]) Zero() any { return new(T) }

// Adopt is that of [Untyped].
func (p *Of[T]) Adopt(pointer any, unique *Constant) Ref {
	if unique != nil {
		return p.fill(unique, *pointer.(*T)).addWithheld().Ref()
	}
	return p.Intern(*pointer.(*T))
}

// A Serializer takes the values of keyed references. It is valid during the call
// that it is passed to.
type Serializer[T any] struct {
	pool  *Of[T]
	name  string
	table Table
	err   error
}

// Write gives the value for a key.
func (s *Serializer[T]) Write(key uint64, value T) {
	if s.table == nil {
		return
	}
	c := s.pool.fill(new(Constant), s.pool.clone(value))
	if c.TooLarge {
		s.err = errors.New("the serializer of " + s.name + " gave more than 16 MiB for key " + strconv.FormatUint(key, 10))
		return
	}
	s.table[key] = c
}

// AddSerializer registers a serializer of the named type, which runs only once if it is cached.
// Its remove function can run it one last time, for the events that are still buffered.
func (p *Of[T]) AddSerializer(name string, serialize func(*Serializer[T]), cached bool) (remove func(lastRun bool)) {
	return p.addSerializer(name, cached, func(table Table) error {
		s := &Serializer[T]{pool: p, name: name, table: table}
		serialize(s)
		s.table = nil
		return s.err
	})
}
