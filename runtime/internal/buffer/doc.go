// Package buffer keeps a recording's events in memory, from their commit until a reader takes
// them or a ring needs their room.
//
// # Blocks
//
// A buffer's memory is cut into blocks of one size. Each P, one of the scheduler's places to run
// a goroutine, owns one block at a time. A committer pins itself to its P, so that nobody else
// can touch that block, and stores a record after the last. It then publishes the block's new
// length, and unpins. That takes no lock, and in between it never blocks, allocates, panics or
// calls the application.
//
// A record holds the event's fields at their natural width, because a plain store is all that
// this costs. Package chunk turns records into JFR's varints later, on other goroutines.
// record.go has the layout.
//
// A committer whose block has no room takes a fresh one, under the buffer's lock, and retires
// the old one to the queue of full blocks. The goroutines of one P take turns at this, and the
// later ones find room. A record that is larger than a block gets a chain of blocks to itself.
// If the buffer is full, its [Policy] decides: a ring gives up its oldest block, and any other
// buffer waits for its reader or drops the event.
//
// # Readers
//
// Every block is in a list from the moment at which it is handed out. A reader walks the lists,
// and gets a [Segment] for the published part of each block, also of those that Ps still write
// to. No block is ever taken away from a P, so the world is never stopped. A block is not used
// again until all its segments are released.
//
// # Values
//
// A record does not hold its stack or its pooled values. Each lies once in the buffer's current
// table, an append-only log in blocks of its own, and the record holds its place there. A
// committer finds the place in the table's index, by the value's ID. If it is missing, the
// committer unpins, copies the value in, with all that it refers to, and tries again. So no
// block holds a Go pointer, and a block and its table are all that a reader needs.
//
// Nothing is removed from a table. Once it has taken half of the buffer's size, an empty one
// succeeds it, and values that are still in use are copied again. (If those alone take more than
// half, most commits copy their values: they are slower, and the buffer holds fewer.) Each block
// belongs to the table that was current when it was handed out, and a table is freed with the
// last of its blocks.
//
// # Idle Ps
//
// A P may never commit again, and its block must not keep an old table alive. So a new table
// seals the blocks of the old one: it sets their limit to 0, and queues them as full although
// their Ps still own them. A P's next commit finds no room, and takes a new block. But a commit
// that has just passed the limit can still add its record. If that refers to values, the table
// must stay. So such a commit announces that the block is busy before it looks at the limit, and
// the buffer parts a sealed block from its table only while it is not busy. So either the commit
// sees the seal, or the buffer sees the busy mark. Events that refer to no value skip this, since
// they need no table.
//
// # Size
//
// Config.Size bounds blocks, tables and the index together. It is exceeded only by what cannot be
// given up: the newest event and its values, the blocks of more Ps than fit a quarter of the
// size, and blocks that a ring has given up while a slow dump still reads them.
//
// Package sys explains why the functions here are go:norace.
package buffer
