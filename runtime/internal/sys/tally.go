package sys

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

// Add changes the count, for a caller that has pinned the slot. A P's own share may wrap around; the sum does not.
//
//go:norace
func (t *Tally) Add(slot int, n int64) {
	if uint(slot) < uint(len(t.own)) {
		Publish(&t.own[slot].count, t.own[slot].count+uint64(n))
	} else {
		t.shared.Add(uint64(n))
	}
}

// Count includes every Add that has returned.
//
//go:norace
func (t *Tally) Count() uint64 {
	Pause()
	sum := t.shared.Load()
	for i := range t.own {
		sum += Observe(&t.own[i].count)
	}
	Resume()
	// A sum that has seen a decrease, and not the increase before it, may be below 0.
	return uint64(max(0, int64(sum)))
}
