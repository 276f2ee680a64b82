package buffer

import "sync/atomic"

// A Tally is a count that many goroutines raise and few read. Each of the first
// Ps has a cache line of its own, and the others share one.
type Tally struct {
	shared atomic.Uint64 // first, where every nil check reads
	own    [64]struct {
		_     [56]byte
		count uint64
	}
}

// Raise adds one.
//
//go:norace
func (t *Tally) Raise() {
	hideSync()
	slot := pin()
	if uint(slot) < uint(len(t.own)) {
		publish(&t.own[slot].count, t.own[slot].count+1)
	} else {
		t.shared.Add(1)
	}
	unpin(slot)
	showSync()
}

// Count includes every Raise that has returned.
//
//go:norace
func (t *Tally) Count() uint64 {
	hideSync()
	pauseWriters()
	sum := t.shared.Load()
	for i := range t.own {
		sum += observe(&t.own[i].count)
	}
	resumeWriters()
	showSync()
	return sum
}
