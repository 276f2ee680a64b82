package jfr

import (
	"errors"
	"fmt"
)

// constants finds the pooled values of one type in a chunk.
type constants struct {
	// dense serves the small keys that most pools have, and sparse the others.
	dense  [64]int32
	sparse map[uint64]int32
	keys   []uint64 // in order of definition
}

// find returns the position of a value, or 0.
func (c *constants) find(key uint64) int {
	switch {
	case c == nil:
		return 0
	case key < uint64(len(c.dense)):
		return int(c.dense[key])
	}
	return int(c.sparse[key])
}

func (c *constants) set(key uint64, pos int) {
	if key < uint64(len(c.dense)) {
		c.dense[key] = int32(pos)
	} else {
		c.sparse[key] = int32(pos)
	}
}

// define keeps the earliest definition of a key, as the JDK does.
func (t *Type) define(key uint64, pos int) {
	if t.constants == nil {
		t.constants = &constants{sparse: map[uint64]int32{}}
	}
	if t.constants.find(key) == 0 {
		t.constants.set(key, pos)
		t.constants.keys = append(t.constants.keys, key)
	}
}

var errCheckpointCut = errors.New("a checkpoint's values run past its end")

// checkpointDelta returns the distance to the previous checkpoint, and the
// position of the pools.
func (c *Chunk) checkpointDelta(r record) (int64, int) {
	delta, pos := varint(c.data, skipVarint(c.data, skipVarint(c.data, r.body)))
	return int64(delta), pos + 1
}

// loadCheckpoint defines the values of a checkpoint, as far as they are sound.
func (c *Chunk) loadCheckpoint(r record) error {
	_, pos := c.checkpointDelta(r)
	if pos > r.end {
		return errCheckpointCut
	}
	pools, pos := varint(c.data, pos)
	for ; pools > 0 && pos < r.end; pools-- {
		var id, count uint64
		id, pos = varint(c.data, pos)
		t := c.typeByID[id]
		if t == nil {
			return fmt.Errorf("a checkpoint holds values of type id %d, which the metadata lacks", id)
		}
		for count, pos = varint(c.data, pos); count > 0; count-- {
			if pos >= r.end {
				return errCheckpointCut
			}
			key, value := varint(c.data, pos)
			if value > r.end {
				return errCheckpointCut
			}
			pos = c.data.skipValue(t, value, r.end)
			if pos > r.end {
				return errCheckpointCut
			}
			if !c.isOnlyChecked {
				t.define(key, value)
			}
		}
	}
	if pools > 0 || pos > r.end {
		return errCheckpointCut
	}
	return nil
}
