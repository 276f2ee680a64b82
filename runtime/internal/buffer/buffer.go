package buffer

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// MaxEventSize is the most bytes that an event's own fields may take.
const MaxEventSize = 16 << 20

// Policy says what happens when a buffer is full.
type Policy uint8

// The policies.
const (
	Overwrite Policy = iota // the oldest block makes room
	Wait                    // commits wait for as long as the reader makes progress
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

// Config describes a buffer.
type Config struct {
	Policy Policy
	// Size bounds the bytes held, apart from one block for each P.
	Size int
	// Batch is how many bytes of full blocks make the buffer Ready.
	Batch int
}

// A Buffer holds the events of one recording.
type Buffer struct {
	slots     [maxSlots]*block
	config    Config
	blockSize int
	column    uint8
	ready     chan struct{}
	closed    atomic.Bool
	stalled   atomic.Bool
	lost      [causes]atomic.Uint64

	mu   sync.Mutex
	open blockList // handed out
	full blockList // in order of retirement
	free blockList
	// spare holds blocks of other sizes than blockSize, for large events.
	spare      blockList
	spareBytes int
	openBytes  int // of blocks that are handed out and not installed on a P
	fullBytes  int
	retired    uint64 // events
	serials    uint64 // of blocks
	// overwrittenUntil is when the last block that a ring gave up was closed.
	overwrittenUntil int64
	// How long a new block's lists are. Each doubles when it fills a block.
	goroutineRoom, constantRoom int
	lap                         uint32
	// What a commit waits on, and the timer that ends its wait.
	progress sync.Cond
	watchdog *time.Timer
	waiters  int
	deadline time.Time
}

const (
	// maxSlots is the number of Ps that can own a block. On any other, each event
	// takes a block to itself.
	maxSlots        = 1024
	minBlockSize    = 1 << 10
	maxBlockSize    = 128 << 10
	initialListRoom = 32
	// maxPrepared bounds what New allocates; the rest follows on demand.
	maxPrepared = 64 << 20
)

var buffers, laps atomic.Uint32

// New returns a buffer whose blocks are ready, so that commits do not allocate.
func New(config Config) *Buffer {
	b := &Buffer{
		config:        config,
		blockSize:     maxBlockSize,
		column:        uint8(buffers.Add(1)),
		ready:         make(chan struct{}, 1),
		goroutineRoom: initialListRoom,
		constantRoom:  initialListRoom,
		lap:           laps.Add(1),
	}
	for b.blockSize > minBlockSize && (b.blockSize > config.Size/32 || config.Batch > 0 && b.blockSize > config.Batch) {
		b.blockSize /= 2
	}
	b.progress.L = &b.mu
	b.watchdog = time.AfterFunc(time.Hour, b.checkProgress)
	b.watchdog.Stop()
	for range min(config.Size, maxPrepared)/b.blockSize + sys.Slots() + 1 {
		b.free.push(newBlock(nil, b.blockSize, initialListRoom, initialListRoom))
	}
	return b
}

// Lose counts one event as lost.
//
//go:norace
func (b *Buffer) Lose(cause Cause) {
	sys.HideSync()
	if !b.closed.Load() {
		b.lost[cause].Add(1)
	}
	sys.ShowSync()
}

// Lost returns the number of events lost for a cause.
func (b *Buffer) Lost(cause Cause) uint64 { return b.lost[cause].Load() }

// Close ends the waiting of commits, and makes the buffer take no more blocks.
// What it holds can still be read.
//
//go:norace
func (b *Buffer) Close() {
	b.lock()
	defer b.unlock()
	b.closed.Store(true)
	b.free, b.spare = blockList{}, blockList{}
	b.watchdog.Stop()
	b.progress.Broadcast()
}

func (b *Buffer) lock() {
	sys.HideSync()
	b.mu.Lock()
}

func (b *Buffer) unlock() {
	b.mu.Unlock()
	sys.ShowSync()
}
