package pool

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/packing"
)

// This file stores constants for another process, which has none of their Go types. It is a stored format.

// A name tells a constant from the others of its process.
type name struct {
	pool int
	key  uint64
}

// An entry is a constant. If it is a root, its packer has given it a label, and otherwise another refers to it.
type entry struct {
	name
	isRoot, isKeyed bool
	label, userKey  uint64
	data            []byte
	refs            []packedRef
}

type packedRef struct {
	name
	hole uint32
}

func (e *entry) code(c *packing.Coder) {
	c.Number(&e.pool)
	c.Number(&e.key)
	c.Bool(&e.isRoot)
	c.Bool(&e.isKeyed)
	c.Number(&e.label)
	c.Number(&e.userKey)
	c.Text(&e.data)
	c.List(&e.refs, func(r *packedRef) {
		c.Number(&r.pool)
		c.Number(&r.key)
		c.Number(&r.hole)
	})
}

// A Packer writes constants, and once each those that they refer to. The zero value is ready.
type Packer struct{ seen map[name]bool }

// Append appends a constant of a pool under a label. It adds nothing, and returns false, if that would take more than limit bytes.
func (p *Packer) Append(data []byte, label uint64, pool int, root *Constant, limit int) ([]byte, bool) {
	if p.seen == nil {
		p.seen = map[name]bool{}
	}
	start, queue := len(data), []*Constant{root}
	for i := 0; i < len(queue); i++ {
		c := queue[i]
		if c.TooLarge || len(data)-start+len(c.Data)+len(c.Tail) > limit {
			for _, unwritten := range queue[1:] {
				delete(p.seen, name{unwritten.Pool.Index, unwritten.Key})
			}
			return data[:start], false
		}
		e := entry{name: name{pool, c.Key}, isRoot: i == 0, isKeyed: c.IsKeyed, userKey: c.UserKey, data: append(slices.Clip(c.Data), c.Tail...)}
		if e.isRoot {
			e.label = label
		} else {
			e.pool = c.Pool.Index
		}
		for j, ref := range c.Refs {
			inner := ref.Constant()
			n := name{inner.Pool.Index, inner.Key}
			if e.refs = append(e.refs, packedRef{n, c.Holes[j]}); !p.seen[n] {
				p.seen[n], queue = true, append(queue, inner)
			}
		}
		data = packing.Append(data, e.code)
	}
	return data, true
}

// Unpack returns the roots that a Packer wrote, by their labels. pools stands for those of its process. It
// returns false if the data is damaged.
func Unpack(data []byte, pools []*Pool) (map[uint64]*Constant, bool) {
	roots, inner, refs := map[uint64]*Constant{}, map[name]*Constant{}, map[*Constant][]packedRef{}
	for len(data) > 0 {
		var e entry
		var ok bool
		if data, ok = packing.Read(data, e.code); !ok || uint(e.pool) >= uint(len(pools)) {
			return nil, false
		}
		c := &Constant{Pool: pools[e.pool], Key: e.key, Data: e.data, IsKeyed: e.isKeyed, UserKey: e.userKey}
		if refs[c] = e.refs; e.isRoot {
			roots[e.label] = c
		} else {
			inner[e.name] = c
		}
	}
	for c, list := range refs {
		for _, ref := range list {
			if inner[ref.name] == nil {
				return nil, false
			}
			c.Holes, c.Refs = append(c.Holes, ref.hole), append(c.Refs, inner[ref.name].Ref())
		}
	}
	return roots, true
}
