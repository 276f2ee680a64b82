package flight

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A chunk gathers the types and constants that the events of one chunk need.
type chunk struct {
	declared registry.Contents
	passing  map[*jfr.Type]uint64 // ids for this chunk alone

	seen       map[constantID]struct{}
	goroutines map[uint64]struct{}
	fresh      poolSet // not yet written
	// all is kept for a reader that wants the constants in one piece, and else nil.
	all *poolSet

	keyed map[*pool.Pool]*keyedPool
}

// constantID does not keep the constant alive.
type constantID struct {
	pool *pool.Pool
	key  uint64
}

// A keyedPool holds the keyed constants that wait for a serializer.
type keyedPool struct {
	table   pool.Table // nil until the serializers have run for this chunk
	pending []*pool.Constant
	asked   bool // for all that are pending
	awaited bool // and the answer has not come
}

type poolSet struct {
	byID  map[uint64]*jfr.Pool
	pools []*jfr.Pool
	size  int
}

func (s *poolSet) add(typeID, key uint64, value []byte) {
	p := s.byID[typeID]
	if p == nil {
		if s.byID == nil {
			s.byID = map[uint64]*jfr.Pool{}
		}
		p = &jfr.Pool{TypeID: typeID}
		s.byID[typeID], s.pools = p, append(s.pools, p)
	}
	s.size -= p.Size()
	p.Add(key, value)
	s.size += p.Size()
}

func newChunk() *chunk {
	return &chunk{
		passing:    map[*jfr.Type]uint64{},
		seen:       map[constantID]struct{}{},
		goroutines: map[uint64]struct{}{},
		keyed:      map[*pool.Pool]*keyedPool{},
	}
}

// declare takes note of the catalogs that have registered, and reports whether
// there are new ones. It must follow the reading of any segment that is added.
func (c *chunk) declare() bool {
	known := c.declared
	c.declared = registry.All()
	if len(c.declared.Events) == len(known.Events) && len(c.declared.Types) == len(known.Types) && known.Types != nil {
		return false
	}
	c.choosePassing(c.declared.Pools[len(known.Pools):], c.declared.Types[len(known.Types):])
	c.addEnums(c.declared.Enums[len(known.Enums):])
	return true
}

func (c *chunk) addEnums(enums []registry.Enum) {
	for _, enum := range enums {
		for i, value := range enum.Values {
			c.put(enum.Layout, uint64(i+1), value)
		}
	}
}

// choosePassing gives new ids to the types whose values the JDK must not carry
// over from the previous chunk: those that a serializer may change, those that
// refer to such, and those with a double, which JDK 17 cannot step over.
func (c *chunk) choosePassing(pools []*pool.Pool, types []*jfr.Type) {
	var queue []*jfr.Type
	for _, p := range c.declared.Pools {
		if _, decided := c.passing[p.Layout]; decided || p.MayChange() && slices.Contains(pools, p) {
			queue = append(queue, p.Layout)
		}
	}
	users := map[*jfr.Type][]*jfr.Type{}
	for _, t := range types {
		for _, f := range t.Fields {
			users[f.Type] = append(users[f.Type], t)
		}
	}
	for queue = append(queue, users[layout.Primitive("double")]...); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if _, decided := c.passing[t]; !decided {
			c.passing[t] = layout.PassingID()
		}
		queue = append(queue, users[t]...)
		delete(users, t)
	}
}

func (c *chunk) idOf(t *jfr.Type) uint64 {
	if id, ok := c.passing[t]; ok {
		return id
	}
	return t.ID
}

func (c *chunk) metadata() []byte {
	types := slices.Concat(noteTypes(), c.declared.Types)
	for _, e := range c.declared.Events {
		types = append(types, e.Layout)
	}
	// Some readers look for these whether or not a field uses them.
	for _, name := range []string{"boolean", "int", "long", "float"} {
		types = append(types, layout.Primitive(name))
	}
	return jfr.EncodeMetadata(types, c.idOf)
}

// add takes in what a segment's events refer to.
func (c *chunk) add(s buffer.Segment) {
	for _, id := range s.Goroutines {
		if _, ok := c.goroutines[id]; !ok {
			c.goroutines[id] = struct{}{}
			c.put(pool.Threads.Layout, pool.GoroutineKey(id), pool.EncodeGoroutine(id).Data)
		}
	}
	c.addConstants(s.Constants)
}

func (c *chunk) addConstants(constants []*pool.Constant) {
	for work := [][]*pool.Constant{constants}; len(work) > 0; {
		list := work[len(work)-1]
		work = work[:len(work)-1]
		for _, constant := range list {
			id := constantID{constant.Pool, constant.Key}
			if _, ok := c.seen[id]; ok {
				continue
			}
			c.seen[id] = struct{}{}
			if value, ok := c.valueOf(constant); ok {
				c.put(constant.Pool.Layout, constant.Key, value.Data)
				work = append(work, value.Refs)
			}
		}
	}
}

// valueOf returns a constant's value, or puts it among the pending.
func (c *chunk) valueOf(constant *pool.Constant) (pool.Encoded, bool) {
	switch constant.Origin {
	case pool.Captured:
		return constant.Symbolized(), true
	case pool.Keyed:
		k := c.keyedPool(constant.Pool)
		if value := k.table[constant.UserKey]; value != nil {
			return value.Encoded, true
		}
		k.pending, k.asked = append(k.pending, constant), false
		return pool.Encoded{}, false
	}
	return constant.Encoded, true
}

func (c *chunk) keyedPool(p *pool.Pool) *keyedPool {
	if c.keyed[p] == nil {
		c.keyed[p] = &keyedPool{}
	}
	return c.keyed[p]
}

func (c *chunk) put(t *jfr.Type, key uint64, value []byte) {
	c.fresh.add(c.idOf(t), key, value)
	if c.all != nil {
		c.all.add(c.idOf(t), key, value)
	}
}

// unresolved returns the pools whose serializers should run: those with constants
// that have become pending since the last call or, to retry, with any.
func (c *chunk) unresolved(retry bool) []*pool.Pool {
	var pools []*pool.Pool
	for p, k := range c.keyed {
		if len(k.pending) > 0 && (retry || !k.asked) {
			pools, k.asked, k.awaited = append(pools, p), true, true
		}
	}
	return pools
}

// awaitsValues reports whether constants wait for serializers that have not yet
// run for this chunk.
func (c *chunk) awaitsValues() bool {
	for _, k := range c.keyed {
		if len(k.pending) > 0 && k.table == nil {
			return true
		}
	}
	return false
}

// mayResolve reports whether constants are pending that the serializers have not
// answered for.
func (c *chunk) mayResolve() bool {
	for _, k := range c.keyed {
		if len(k.pending) > 0 && (!k.asked || k.awaited) {
			return true
		}
	}
	return false
}

// resolve gives values to the pending constants that the tables have.
func (c *chunk) resolve(values tables) {
	for p, table := range values {
		if table == nil {
			table = pool.Table{}
		}
		k := c.keyedPool(p)
		k.table, k.awaited = table, false
	}
	for p := range values {
		k := c.keyed[p]
		var found []*pool.Constant
		k.pending = slices.DeleteFunc(k.pending, func(constant *pool.Constant) bool {
			if k.table[constant.UserKey] == nil {
				return false
			}
			delete(c.seen, constantID{p, constant.Key})
			found = append(found, constant)
			return true
		})
		c.addConstants(found)
	}
}

// settle gives the constants that are still pending the last values known.
func (c *chunk) settle() {
	latest := tables{}
	for _, p := range c.declared.Pools {
		if p.HasKeys() {
			latest[p] = p.Latest()
		}
	}
	c.resolve(latest)
}

// takePools returns the values that have not been written yet.
func (c *chunk) takePools() []*jfr.Pool {
	pools := c.fresh.pools
	c.fresh = poolSet{}
	return pools
}

// forget is for a write that failed: what it held must be written again.
func (c *chunk) forget() {
	clear(c.seen)
	clear(c.goroutines)
	c.fresh = poolSet{}
	for _, k := range c.keyed {
		for _, constant := range k.pending {
			c.seen[constantID{constant.Pool, constant.Key}] = struct{}{}
		}
	}
	c.all = nil
	c.addEnums(c.declared.Enums)
}
