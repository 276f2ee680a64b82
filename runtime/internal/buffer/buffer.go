package buffer

import (
	"cmp"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Policy says what happens when a buffer is full.
type Policy uint8

// The policies.
const (
	Overwrite Policy = iota // the oldest block makes room
	Wait                    // commits wait, unless the reader hangs
	Drop                    // commits are lost
)

// Cause says why an event was lost.
type Cause uint8

// The causes of loss.
const (
	Full Cause = iota
	Stalled
	TooLarge
	causes
)

// These are the names under which losses are recorded.
const (
	FullName     = "buffer full"
	StalledName  = "writer stalled"
	TooLargeName = "event too large"
)

// String returns one of those names.
func (c Cause) String() string {
	return [...]string{Full: FullName, Stalled: StalledName, TooLarge: TooLargeName}[c]
}

// Config describes a buffer.
type Config struct {
	Policy Policy
	// Size bounds the memory, in bytes.
	Size int
	// Batch is how many bytes of full blocks make the buffer Ready. No block is larger, unless it is 0.
	Batch int
	// Assist, if not nil, does a little of the reader's work. Under the policy Wait, a committer
	// calls it for each block that it takes while the buffer is half full. It must not block.
	Assist func()
	// Reader shows, under the policy Wait, when the reader is in a call to the disk.
	Reader *stall.Pulse
	// Ready, if not nil, is the channel of another buffer that has the same reader.
	Ready chan struct{}
	// Shared, if not nil, holds the blocks, so that they outlive the process.
	Shared Shared
}

// A Buffer holds the events of one recording.
type Buffer struct {
	// slots has each P's block. Only a goroutine that is pinned to a slot touches it. The last
	// stands for all further Ps, and never gets a block.
	slots [maxSlots + 1]*Block
	// index is that of the current table.
	index     atomic.Pointer[index]
	config    Config
	blockSize int
	ready     chan struct{}
	closed    atomic.Bool
	// stalled says that the reader has hung for MaxWait. Commits that need a block
	// then fail at once, until the reader gives one back.
	stalled atomic.Bool
	lost    [causes]atomic.Uint64
	// lostBytes is the size of those events' records.
	lostBytes atomic.Uint64

	// slow is held to add to the current table, to replace it, and to write a large record.
	// Its holder may go on to take mu, and may wait for the reader. The reader never takes it.
	slow    sync.Mutex
	plan    plan
	scratch weak.Pointer[[]byte] // in which a large record is put together

	// renewing lets one goroutine of a P at a time take a block. Otherwise each of thousands that found
	// the block full would hold one of its own. Its holder may wait for the reader. Locks are taken in
	// the order slow, renewing, mu.
	renewing [64]sync.Mutex

	// mu guards the rest. It is never held while pinned.
	mu    lock
	open  blockList // handed out, and not queued
	full  blockList // oldest first
	arena arena
	table *table // the current one
	// oldTables is the size of the earlier tables that still have blocks in the lists.
	oldTables int
	// serials numbers blocks and tables.
	serials uint64
	// segments counts those that have not been released.
	segments int
	disposed bool
	// These count the events that are no longer in any block.
	drained, overwritten uint64
	// overwrittenUntil is when the last block that a ring gave up was queued.
	overwrittenUntil int64

	// Commits that find no room wait for a token on progress, and each that stops waiting passes one on.
	// (A sync.Cond would be fatal for a committer in a testing/synctest bubble, when the reader woke it.)
	progress chan struct{}
	waiters  int
	// The first waiter wakes the watchdog through watched.
	watched chan struct{}
}

const (
	// maxSlots is the number of Ps that can own a block. On any other, each event
	// takes a block to itself.
	maxSlots     = 1024
	minBlockSize = 4 << 10
	maxBlockSize = 128 << 10
)

// New returns a buffer whose blocks are ready, so that commits do not allocate. The caller closes it.
func New(config Config) (*Buffer, error) {
	b := &Buffer{config: config, ready: cmp.Or(config.Ready, make(chan struct{}, 1)), progress: make(chan struct{}, 1), watched: make(chan struct{}, 1)}
	// Blocks are small enough that a ring gives up little at a time, and that those of all Ps
	// take at most a quarter of the buffer.
	stride := maxBlockSize
	for stride > minBlockSize && (stride > config.Size/max(32, 4*sys.Slots()) || config.Batch > 0 && stride > config.Batch) {
		stride /= 2
	}
	b.blockSize = stride - labelSize
	if err := b.arena.open(config.Shared, stride, config.Size/b.blockSize+2); err != nil {
		return nil, err
	}
	for slot := range b.slots {
		b.slots[slot] = &noBlock
	}
	b.startTable()
	if config.Policy == Wait {
		go b.watchdog()
	}
	return b, nil
}

// lose counts an event as lost.
//
//go:norace
func (b *Buffer) lose(e *Event, cause Cause) {
	sys.HideSync()
	if !b.closed.Load() {
		b.lost[cause].Add(1)
		atomic.AddUint64(&b.arena.ledger.lost[cause], 1)
		b.lostBytes.Add(uint64(max(0, e.size())))
	}
	sys.ShowSync()
}

// shortage returns the cause of the loss of an event that finds no room.
//
//go:norace
func (b *Buffer) shortage() Cause {
	if b.config.Policy == Drop {
		return Full
	}
	return Stalled
}

// LostBytes returns the room that the lost events would have taken.
func (b *Buffer) LostBytes() uint64 { return b.lostBytes.Load() }

// Lost returns the number of events lost for a cause.
func (b *Buffer) Lost(cause Cause) uint64 { return b.lost[cause].Load() }

// Close makes the buffer take no more events, and ends the waiting of commits. What it holds
// can still be read, and its memory goes back to the system as that is drained.
//
//go:norace
func (b *Buffer) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed.Store(true)
	b.replaceTable()
	b.arena.close()
	callback.Signal(b.watched)
	b.wakeWaiter()
}

// A lock is a mutex that the race detector does not see, and that pauses committers where
// package sys needs that. Readers still see all that was done under it.
type lock struct{ mu sync.Mutex }

//go:norace
func (l *lock) Lock() {
	sys.HideSync()
	l.mu.Lock()
	sys.Pause()
}

//go:norace
func (l *lock) Unlock() {
	sys.Resume()
	sys.ShowSync()
	sys.ShowWrites()
	sys.HideSync()
	l.mu.Unlock()
	sys.ShowSync()
}
