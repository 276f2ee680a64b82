package jfr

import (
	"bufio"
	"io"
	"slices"
)

// Repair writes all that can be read of the chunk as a sound and finished one,
// without any room it had reserved. keep chooses among the events; nil keeps all.
//
// From a damaged chunk it drops the pooled values that have lost a part, such as
// a stack whose method is gone, because the JDK's tools fail on them.
func (c *Chunk) Repair(w io.Writer, keep func(Event) bool) error {
	contents := Contents{Metadata: append(openRecord(nil, metadataID), c.metadata...)}
	putSize(contents.Metadata, len(contents.Metadata))
	from, to := 0, 0
	damaged := false
	for e, err := range c.Events() {
		if damaged = err != nil; damaged {
			break
		}
		if keep != nil && !keep(e) {
			continue
		}
		if int(e.start) != to {
			contents.Events = append(contents.Events, c.data[from:to])
			from = int(e.start)
		}
		to = int(e.start) + e.Size()
	}
	contents.Events = append(contents.Events, c.data[from:to])

	for pass := 0; damaged && pass < MaxNesting; pass++ {
		damaged = c.dropIncomplete()
	}
	for _, t := range c.Types {
		if t.constants == nil {
			continue
		}
		pool := &Pool{TypeID: t.ID}
		for _, key := range t.constants.keys {
			pos := t.constants.find(key)
			pool.Add(key, c.data[pos:c.data.skipValue(t, pos, c.size)])
		}
		contents.Pools = append(contents.Pools, pool)
	}

	h := c.header
	h.flags = flagVarints
	buffered := bufio.NewWriter(w)
	if err := writeChunk(buffered, h, contents); err != nil {
		return err
	}
	return buffered.Flush()
}

// dropIncomplete forgets the constants that refer to one that is missing, and
// reports whether there were any.
func (c *Chunk) dropIncomplete() (dropped bool) {
	for _, t := range c.Types {
		if t.constants == nil {
			continue
		}
		t.constants.keys = slices.DeleteFunc(t.constants.keys, func(key uint64) bool {
			if c.isComplete(t, t.constants.find(key)) {
				return false
			}
			t.constants.set(key, 0)
			dropped = true
			return true
		})
	}
	return dropped
}

func (c *Chunk) isComplete(t *Type, pos int) bool {
	for i := range t.Fields {
		f, count := &t.Fields[i], uint64(1)
		if f.Array {
			count, pos = varint(c.data, pos)
		}
		for ; count > 0; count-- {
			if key, _ := varint(c.data, pos); f.Pooled && key != 0 && f.Type.constants.find(key) == 0 {
				return false
			}
			if !f.Pooled && !c.isComplete(f.Type, pos) {
				return false
			}
			pos = c.data.skipElement(f, pos, c.size)
		}
	}
	return true
}
