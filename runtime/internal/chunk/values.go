package chunk

import (
	"slices"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A poolState is what a chunk knows of one pool.
type poolState struct {
	// seen has the keys that are in the chunk, or pending.
	seen keySet

	// pending are the keyed values that wait for a serializer.
	pending []keyed
	// resolved are those that were pending. Their events may be in the file already, so Forget needs them.
	resolved []keyed
	table    pool.Table // nil until the serializers have run for this chunk
	asked    bool       // they have been asked to run since the last value became pending
	awaited  bool       // and their answer has not come
}

// A keySet has a bit for each key. Those of a chunk are mostly close together, so it stays small enough for the processor's cache.
type keySet map[uint64]uint64

// add reports whether the key is new.
func (s keySet) add(key uint64) bool {
	word, bit := s[key/64], uint64(1)<<(key%64)
	if word&bit == 0 {
		s[key/64] = word | bit
	}
	return word&bit == 0
}

// isNew reports whether the chunk meets a key for the first time.
func (m *Maker) isNew(index int, key uint64) bool {
	if uint(index) >= uint(len(m.pools)) {
		if m.declare(); uint(index) >= uint(len(m.pools)) {
			m.damaged = true
			return false
		}
	}
	p := &m.pools[index]
	if p.seen == nil {
		p.seen = keySet{}
	}
	return p.seen.add(key)
}

// Add takes in what some events refer to. The caller writes the events themselves.
func (m *Maker) Add(events *Events) {
	if events.Damaged {
		m.damaged = true
		return
	}
	threads := m.declared.threads
	for _, id := range events.goroutines {
		if key := pool.GoroutineKey(id); m.isNew(threads, key) {
			m.scratch.Data = m.scratch.Data[:0]
			registry.Builtins.EncodeGoroutine(id, &m.scratch)
			m.put(m.declared.Pools[threads].Layout, key, m.scratch.Data)
		}
	}
	number := func(numbers []byte, i int) uint32 {
		return buffer.Get[uint32](unsafe.Pointer(&numbers[buffer.PlaceSize*i]))
	}
	for work := events.places; len(work) > 0; {
		place := work[len(work)-1]
		work = work[:len(work)-1]
		switch v, isInTable := events.Values.At(place); {
		case events.Values.Constants[place] != nil:
			m.addConstants([]pool.Ref{events.Values.Constants[place].Ref()})
		case !isInTable:
			m.damaged = m.damaged || !events.MayLackValues
		case !m.isNew(v.Pool, v.Key):
		case v.IsKeyed:
			m.addConstants(m.addKeyed(v.Pool, keyed{v.Key, v.UserKey}))
		default:
			m.putSpliced(v.Pool, v.Key, v.Data, len(v.Holes)/buffer.PlaceSize, func(i int) (uint32, uint64) {
				work = append(work, number(v.Places, i))
				return number(v.Holes, i), events.Values.Key(number(v.Places, i))
			})
		}
	}
}

// addConstants is Add for what a serializer's value refers to, which lies in no buffer.
func (m *Maker) addConstants(refs []pool.Ref) {
	for work := slices.Clone(refs); len(work) > 0; {
		c := work[len(work)-1].Constant()
		work = work[:len(work)-1]
		switch {
		case !m.isNew(c.Pool.Index, c.Key):
		case c.IsKeyed:
			work = append(work, m.addKeyed(c.Pool.Index, keyed{c.Key, c.UserKey})...)
		default:
			work = append(work, m.putEncoded(c.Pool.Index, c.Key, &c.Encoded)...)
		}
	}
}

// putEncoded returns the value's references.
func (m *Maker) putEncoded(index int, key uint64, e *pool.Encoded) []pool.Ref {
	m.putSpliced(index, key, append(slices.Clip(e.Data), e.Tail...), len(e.Holes), func(i int) (uint32, uint64) { return e.Holes[i], e.Refs[i].Constant().Key })
	return e.Refs
}

func (m *Maker) putSpliced(index int, key uint64, data []byte, holes int, hole func(int) (uint32, uint64)) {
	if holes > 0 {
		var out unsafe.Pointer
		m.scratch.Data, out = wire.Grow(m.scratch.Data[:0], len(data)+wire.MaxVarint*holes)
		data = wire.Until(m.scratch.Data, splice(out, data, holes, hole))
	}
	layout := m.declared.Pools[index].Layout
	if index == m.declared.symbols && string(data) == wire.EmptySymbol {
		m.put(layout, key+1, []byte(wire.FillerSymbol)) // the keys of constants are odd, so this one is free
	}
	m.put(layout, key, data)
}
