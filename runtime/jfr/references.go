package jfr

import (
	"bytes"
	"cmp"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// references gathers the pooled values that some events need, directly or not.
type references struct {
	chunk *Chunk
	// needed holds the positions of the values.
	needed map[int]bool
	// recent spares the map, since runs of events name the same goroutine and stack.
	recent [61]int
	work   []reference
}

type reference struct {
	pool *Type
	pos  int
}

func newReferences(c *Chunk) *references { return &references{chunk: c, needed: map[int]bool{}} }

// add takes in what the sound value of type t at pos refers to.
func (r *references) add(t *Type, pos int) {
	for r.work = append(r.work, reference{t, pos}); len(r.work) > 0; {
		next := r.work[len(r.work)-1]
		r.work = r.work[:len(r.work)-1]
		r.chunk.data.eachReference(next.pool, next.pos, r.need)
	}
}

func (r *references) need(pool *Type, key uint64) {
	pos := pool.constants.find(key)
	if recent := &r.recent[pos%len(r.recent)]; pos != 0 && *recent != pos {
		*recent = pos
		if !r.needed[pos] {
			r.needed[pos], r.work = true, append(r.work, reference{pool, pos})
		}
	}
}

func (r *references) pools() (pools []*Pool) {
	c := r.chunk
	var value []byte
	for _, t := range c.Types {
		if t.constants == nil {
			continue
		}
		pool := &Pool{TypeID: t.ID}
		for _, key := range t.constants.keys {
			if pos := t.constants.find(key); r.needed[pos] || r.isFiller(t, key, pos) {
				value, _ = c.appendScrubbed(value[:0], t, cmp.Or(c.recordedAt[pos], pos))
				pool.Add(key, value)
			}
		}
		pools = append(pools, pool)
	}
	return pools
}

// isFiller reports whether the value at pos is the filler of a symbol that is needed.
func (r *references) isFiller(t *Type, key uint64, pos int) bool {
	return t.Name == "jdk.types.Symbol" && bytes.HasPrefix(r.chunk.data[pos:], []byte(wire.FillerSymbol)) && r.needed[t.constants.find(key-1)]
}

// eachReference calls found with each key in the sound value of type t at pos, and
// returns the position after the value.
func (data span) eachReference(t *Type, pos int, found func(pool *Type, key uint64)) int {
	if t.wire == wireString && data[pos] == wire.TagPooled {
		key, _ := varint(data, pos+1)
		found(t, key)
	}
	if t.wire != wireStruct {
		return data.skipValue(t, pos, invalid-1)
	}
	for i := range t.Fields {
		f, count := &t.Fields[i], uint64(1)
		if f.removed || !f.Pooled && f.Type.wire != wireStruct && f.Type.wire != wireString {
			pos = data.skipFields(t.Fields[i:i+1], pos, invalid-1)
			continue
		}
		if f.Array {
			count, pos = varint(data, pos)
		}
		for ; count > 0; count-- {
			if f.Pooled {
				var key uint64
				key, pos = varint(data, pos)
				found(f.Type, key)
			} else {
				pos = data.eachReference(f.Type, pos, found)
			}
		}
	}
	return pos
}
