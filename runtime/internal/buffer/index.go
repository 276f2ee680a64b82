package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// An index finds the place of a value in the current table. Pinned committers read it with no
// lock, while the holder of the slow lock adds to it. An entry never changes, so a reader can at
// worst miss one. It then takes the slow lock, and looks again.
type index struct {
	table *table
	// entries is a hash table with linear probing, whose length is a power of two. It is
	// never more than half full, so every search ends.
	entries []indexEntry
	count   int
}

type indexEntry struct {
	// place is 0 in an empty entry. It is published after id.
	place uint64
	id    pool.ID
}

//go:norace
func (x *index) size() int { return len(x.entries) * int(unsafe.Sizeof(indexEntry{})) }

// search returns the entry for an ID, or the empty one where it would go.
//
//go:norace
func (x *index) search(id *pool.ID) (entry *indexEntry, place uint64) {
	for i := id[0]; ; i++ {
		entry = &x.entries[i&uint64(len(x.entries)-1)]
		place = sys.Observe(&entry.place)
		if place == 0 || entry.id[0] == id[0] && entry.id[1] == id[1] {
			return entry, place
		}
	}
}

// find returns the place of a value, or 0.
//
//go:norace
func (x *index) find(id *pool.ID) uint32 {
	_, place := x.search(id)
	return uint32(place)
}

//go:norace
func (x *index) add(id *pool.ID, place uint64) {
	entry, _ := x.search(id)
	entry.id = *id
	sys.Publish(&entry.place, place)
	x.count++
}

// withRoom returns an index with the same entries that can take so many more: x itself, or a larger one.
//
//go:norace
func (x *index) withRoom(more int) *index {
	length := max(16, len(x.entries))
	for length < 2*(x.count+more) {
		length *= 2
	}
	if length == len(x.entries) {
		return x
	}
	larger := &index{table: x.table, entries: make([]indexEntry, length)}
	for i := range x.entries {
		if entry := &x.entries[i]; entry.place != 0 {
			larger.add(&entry.id, entry.place)
		}
	}
	return larger
}
