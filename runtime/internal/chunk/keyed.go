package chunk

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A maker never runs a serializer, which is the application's code. It says which pools lack
// values, and its caller has those serializers run and hands back their tables.

// Tables holds what serializers gave.
type Tables map[*pool.Pool]pool.Table

// A keyed is a reference whose value comes from a serializer.
type keyed struct{ key, userKey uint64 }

// addKeyed adds a keyed value and returns its references, or makes it pending.
func (m *Maker) addKeyed(index int, k keyed) []pool.Ref {
	p := &m.pools[index]
	if value := p.table[k.userKey]; value != nil {
		return m.putSerialized(index, k.key, value)
	}
	p.pending, p.asked = append(p.pending, k), false
	return nil
}

// putSerialized adds what a serializer gave, in the recording's form, and returns its references.
func (m *Maker) putSerialized(index int, key uint64, value *pool.Constant) (refs []pool.Ref) {
	m.redactor.Use(&value.Encoded, func(redacted *pool.Encoded) {
		if !redacted.TooLarge { // as by its hashes; the reference is then null
			refs = slices.Clone(m.putEncoded(index, key, redacted))
		}
	})
	return refs
}

// Unresolved returns the pools whose serializers should run: those with values
// that have become pending since the last call or, to retry, with any.
func (m *Maker) Unresolved(retry bool) []*pool.Pool {
	var pools []*pool.Pool
	for i := range m.pools {
		if p := &m.pools[i]; len(p.pending) > 0 && (retry || !p.asked) {
			pools, p.asked, p.awaited = append(pools, m.declared.Pools[i].Pool), true, true
		}
	}
	return pools
}

// AwaitsValues reports whether values wait for serializers that have not yet run for this chunk.
func (m *Maker) AwaitsValues() bool {
	return slices.ContainsFunc(m.pools, func(p poolState) bool { return len(p.pending) > 0 && p.table == nil })
}

// MayResolve reports whether values are pending that the serializers have not answered for.
func (m *Maker) MayResolve() bool {
	return slices.ContainsFunc(m.pools, func(p poolState) bool { return len(p.pending) > 0 && (!p.asked || p.awaited) })
}

// Resolve gives their values to those of the pending that the tables have.
func (m *Maker) Resolve(tables Tables) {
	m.declare()
	// All tables are set first, since the values of one pool may refer to keys of another.
	for from, table := range tables {
		if table == nil {
			table = pool.Table{}
		}
		m.pools[from.Index].table, m.pools[from.Index].awaited = table, false
	}
	for from := range tables {
		var refs []pool.Ref
		p := &m.pools[from.Index]
		p.pending = slices.DeleteFunc(p.pending, func(k keyed) bool {
			value := p.table[k.userKey]
			if value != nil {
				p.resolved = append(p.resolved, k)
				refs = append(refs, m.putSerialized(from.Index, k.key, value)...)
			}
			return value != nil
		})
		m.addConstants(refs)
	}
}

// Settle gives the values that are still pending the last ones known.
func (m *Maker) Settle() {
	latest := Tables{}
	for _, p := range m.declared.Pools {
		if p.HasKeys() {
			latest[p.Pool] = p.Latest()
		}
	}
	m.Resolve(latest)
}
