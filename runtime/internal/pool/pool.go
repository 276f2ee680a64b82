// Package pool holds the values that a recording stores once per chunk and that
// events refer to by key.
//
// Nothing here keeps a value alive. It lasts as long as the application's
// references or a block of buffered events point at it.
package pool

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Encoded is a value as it stands in a file, with the constants it refers to.
type Encoded struct {
	Data []byte
	Refs []*Constant
}

// Origin says where the value of a constant comes from.
type Origin uint8

// The origins of constants.
const (
	Interned  Origin = iota // it is in the constant
	Keyed                   // a serializer gives it for UserKey
	Captured                // it is derived from Callers
	Oversized               // it is too large to record
)

// A Constant is one entry of a pool.
type Constant struct {
	Pool *Pool
	// Key stands for the constant in files, and for no other in this process.
	Key uint64
	// Weight estimates the bytes that the constant keeps alive.
	Weight int
	// Charged belongs to the buffers, which note here who last paid for Weight.
	Charged [4]uint32

	Origin Origin
	Encoded
	Value   any // the Go value; only the typed pool that made it looks inside
	UserKey uint64
	Callers []uintptr
	derived atomic.Pointer[Encoded]
}

// Symbolized returns the value of a captured stack, and works it out only once.
func (c *Constant) Symbolized() Encoded {
	if c.derived.Load() == nil {
		e := EncodeCallers(c.Callers)
		c.derived.Store(&e)
	}
	return *c.derived.Load()
}

// A Pool holds the constants of one type. The zero value is ready to use.
type Pool struct {
	// Layout is set when the catalog is resolved, before any recording looks.
	Layout *jfr.Type

	keys   atomic.Uint64
	tables atomic.Pointer[[shards]table]
	serializers
}

// The pools behind eventThread and stackTrace, and the functions that give their
// values. Package event, which defines the built-in types, sets them.
var (
	Threads         *Pool
	Stacks          *Pool
	EncodeGoroutine func(id uint64) Encoded
	EncodeCallers   func(callers []uintptr) Encoded
)

// GoroutineKey returns the key of a goroutine in Threads. It is even, and the
// key of every Constant is odd.
func GoroutineKey(id uint64) uint64 { return id << 1 }

const (
	constantSize = 192
	// maxSharedWeight caps what a constant is charged for those it refers to,
	// since they are often shared and would be counted many times over.
	maxSharedWeight = 1 << 20
)

// New returns a constant that is equal to no other.
func (p *Pool) New(origin Origin) *Constant {
	return &Constant{Pool: p, Key: jfr.NullElementKey + p.keys.Add(2), Weight: constantSize, Origin: origin}
}

// Fill gives a new constant its value, and a copy of the encoding.
func (c *Constant) Fill(e Encoded, value any) {
	c.Encoded = Encoded{Data: bytes.Clone(e.Data), Refs: slices.Clone(e.Refs)}
	c.Value = value
	shared := 0
	for _, ref := range e.Refs {
		shared = min(shared+ref.Weight, maxSharedWeight)
	}
	c.Weight += 2*len(e.Data) + shared
}

var seed = maphash.MakeSeed()

// Intern returns the constant with the given encoding. It calls value only if
// there is none yet.
func (p *Pool) Intern(e Encoded, value func() any) *Constant {
	return p.find(maphash.Bytes(seed, e.Data),
		func(c *Constant) bool { return c.Origin == Interned && bytes.Equal(c.Data, e.Data) },
		func() *Constant {
			c := p.New(Interned)
			c.Fill(e, value())
			return c
		})
}

// Keyed returns the constant that stands for the application's key.
func (p *Pool) Keyed(key uint64) *Constant {
	return p.keyed(key, func() *Constant {
		c := p.New(Keyed)
		c.UserKey = key
		p.hasKeys.Store(true)
		return c
	})
}

func (p *Pool) keyed(key uint64, create func() *Constant) *Constant {
	return p.find(maphash.Comparable(seed, key), func(c *Constant) bool { return c.Origin == Keyed && c.UserKey == key }, create)
}

const shards = 64

// A table finds live constants by hash.
type table struct {
	mu      sync.Mutex
	entries map[uint64]weak.Pointer[Constant]
	sweepAt int
	_       [40]byte // a cache line each
}

// find returns the constant with this hash for which is holds, or makes it if
// create is not nil. Of two values with one 64-bit hash, the older merely stops being shared.
func (p *Pool) find(hash uint64, is func(*Constant) bool, create func() *Constant) *Constant {
	if p.tables.Load() == nil {
		p.tables.CompareAndSwap(nil, new([shards]table))
	}
	t := &p.tables.Load()[hash%shards]
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.entries[hash].Value(); c != nil && is(c) {
		return c
	}
	if create == nil {
		return nil
	}
	if len(t.entries) >= t.sweepAt {
		t.sweep()
	}
	c := create()
	t.entries[hash] = weak.Make(c)
	return c
}

// sweep drops the entries of collected constants. It runs whenever the table has
// doubled, so its cost per entry is constant.
func (t *table) sweep() {
	live := make(map[uint64]weak.Pointer[Constant], len(t.entries)/2)
	for hash, entry := range t.entries {
		if entry.Value() != nil {
			live[hash] = entry
		}
	}
	t.entries, t.sweepAt = live, 2*len(live)+16
}
