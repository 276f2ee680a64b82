// Package pool makes the values that a recording stores once and that events refer to:
// interned values, keyed ones, and stacks.
//
// A value is known by its [ID], a hash of its contents. So no table has to know every live
// value to make equal values equal, and the only thing here that keeps one alive is a cache
// of bounded size. A recording copies a value's bytes into its own table.
package pool

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// An ID stands for a value in this process. With 128 bits, hashed under seeds that are
// random in each process, two values never share one in practice.
type ID [2]uint64

func randomID() ID { return ID{rand.Uint64(), rand.Uint64()} }

// A Constant is one value of a pool. It does not change once it has been handed out.
type Constant struct {
	ID   ID // first, so that a Ref can point at it
	Pool *Pool
	// Key stands for the value in files, and never for another of its pool. Equal constants
	// may have different keys, and a table has the first that it meets.
	Key uint64
	Encoded
	// Value is the Go value. Only the typed pool that made it looks inside.
	Value any

	// withheld stands for a constant that has secrets, or refers to any, in a recording that has none.
	withheld *Constant

	// A keyed constant has no value. A serializer gives one for its UserKey. A unique one is from [Pool.Unique].
	IsKeyed, isUnique bool
	UserKey           uint64
	// weight estimates the bytes that the constant keeps alive, up to maxWeight.
	weight int
}

// A Ref refers to a constant, or is null. Two refs are == if their constants have the same ID.
//
// For that it is an interface whose value is the ID, right where that lies in the constant.
// Go compares interfaces by their values, and keeps alive the object that those lie in.
type Ref struct{ id any }

var anID any = ID{}

// Ref returns the reference to c.
func (c *Constant) Ref() Ref { return Ref{sys.Box(anID, unsafe.Pointer(c))} }

// Constant returns what r refers to, or nil.
func (r Ref) Constant() *Constant { return (*Constant)(sys.Unbox(r.id)) }

// IsTooLarge reports whether r refers to a value that cannot be recorded.
func (r Ref) IsTooLarge() bool { return r.Constant() != nil && r.Constant().TooLarge }

// Value returns the Go value, or nil if there is none. For a keyed reference it is what the
// serializer gave when it last ran.
func (r Ref) Value() any {
	c := r.Constant()
	if c != nil && c.IsKeyed {
		c = c.Pool.Latest()[c.UserKey]
	}
	if c == nil {
		return nil
	}
	return c.Value
}

// A Pool is the untyped part of an [Of].
type Pool struct {
	// Index numbers the pools of the process. It is set before any recording sees the pool.
	Index int

	keys atomic.Uint64
	keyedConstants
	serializers
}

// Base returns the pool itself, from the typed pool that embeds it.
func (p *Pool) Base() *Pool { return p }

// GoroutineKey returns the key of a goroutine among the threads. It is even, and the
// key of every Constant is odd.
func GoroutineKey(id uint64) uint64 { return id << 1 }

func (p *Pool) newConstant(id ID) *Constant {
	sys.HideSync()
	serial := p.keys.Add(2)
	sys.ShowSync()
	return &Constant{ID: id, Pool: p, Key: wire.NullElementKey + serial, weight: constantSize}
}

const constantSize = int(unsafe.Sizeof(Constant{}))

// shareKey gives a large value a key that comes from its ID. A chunk then has it once, however often
// the cache and a recording's table forget it. For a small one, that is not worth a key of nine bytes.
func (c *Constant) shareKey() *Constant {
	if len(c.Data)+len(c.Tail) >= 256 {
		c.Key = 1<<62 | c.ID[0]>>2 | 1
	}
	return c
}

// Unique returns a constant that is equal to no other, and has no value until Adopt gives
// it one. A value that refers to itself needs its constant before it has its contents.
func (p *Pool) Unique() *Constant {
	c := p.unfilled(randomID())
	c.isUnique, c.withheld = true, p.unfilled(randomID())
	return c
}

// unfilled returns a constant whose contents are not known. Its weight keeps all that refers to it out of the cache.
func (p *Pool) unfilled(id ID) *Constant {
	c := p.newConstant(id)
	c.weight = maxWeight
	return c
}

// fill gives a new constant its value, and a copy of the encoding.
func (c *Constant) fill(e *Encoder, value any) *Constant {
	c.Value, c.TooLarge = value, e.IsTooLarge()
	if c.TooLarge {
		c.weight = maxWeight
		return c
	}
	c.Data, c.Holes, c.Refs, c.secrets = bytes.Clone(e.Data), slices.Clone(e.Holes), slices.Clone(e.Refs), slices.Clone(e.secrets)
	c.weight += 2*len(e.Data) + 48*(len(e.Refs)+len(e.secrets)) // the Go value is counted in
	for _, ref := range e.Refs {
		c.weight = min(c.weight+ref.Constant().weight, maxWeight)
	}
	return c
}

// Lasting returns an equal reference for the caller to keep for good. Values that refer to it
// are then not charged for its memory.
func (r Ref) Lasting() Ref {
	c := *r.Constant()
	c.weight = 0
	return c.Ref()
}
