package pool

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A cache spares Intern its allocations for a value that it has seen lately. Nothing else
// depends on it, so it needs no lock: an entry that a race loses is simply made again.
// Once its entries weigh maxWeight, a new cache takes its place.
//
// Under the race detector there is none, since it would order the committers.
type cache struct {
	byID [1 << 13]atomic.Pointer[Constant]
	// hints finds a constant by a hash that is quicker than its ID. The finder compares the values.
	hints  [1 << 14]atomic.Pointer[Constant]
	weight atomic.Int64
}

const (
	maxWeight = 1 << 20
	// probes is how many places an ID has in a cache.
	probes = 4
)

var current atomic.Pointer[cache]

func (c *cache) place(id ID, probe uint64) *atomic.Pointer[Constant] {
	return &c.byID[(id[1]+probe)%uint64(len(c.byID))]
}

func cached(id ID) *Constant {
	c := current.Load()
	if c == nil {
		return nil
	}
	for probe := range uint64(probes) {
		if known := c.place(id, probe).Load(); known == nil || known.ID == id {
			return known
		}
	}
	return nil
}

// InternComparable is [Of.Intern] for a type whose values are recorded alike if they are ==,
// which is not so for floats. A value that it has seen lately need not be encoded.
func InternComparable[T comparable](p *Of[T], v T) Ref {
	hash := maphash.Comparable(seeds[0], v)
	if known := hinted(hash); known != nil {
		if value, ok := known.Value.(T); ok && value == v {
			return known.Ref()
		}
	}
	ref := p.Intern(v)
	hint(hash, ref.Constant())
	return ref
}

// hinted returns a constant that may be the one with a hash, or nil.
func hinted(hash uint64) *Constant {
	if c := current.Load(); c != nil {
		return c.hints[hash%uint64(len(c.hints))].Load()
	}
	return nil
}

func hint(hash uint64, constant *Constant) {
	if c := current.Load(); c != nil && constant.isLight() {
		c.hints[hash%uint64(len(c.hints))].Store(constant)
	}
}

// isLight reports whether a constant may be cached.
func (c *Constant) isLight() bool { return !sys.Race && c.weight < maxWeight/2 }

func remember(constant *Constant) {
	if !constant.isLight() {
		return
	}
	c := current.Load()
	if c == nil || c.weight.Load() > maxWeight {
		c = new(cache)
		current.Store(c)
	}
	c.weight.Add(int64(constant.weight))
	probe := uint64(0)
	for probe < probes-1 && c.place(constant.ID, probe).Load() != nil {
		probe++
	}
	c.place(constant.ID, probe).Store(constant)
}
