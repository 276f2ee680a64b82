//go:build !(gc && !purego && !race)

package sys

import (
	"sync"
	"unsafe"
)

// These are the twins of what pin_fast.go describes. A slot is a lock here, and Pause takes
// all of them, so plain loads and stores are enough. The race detector would report atomic ones.

const canPin = false

var shards [16]struct {
	sync.Mutex
	_ [56]byte // a cache line each
}

// Pin locks a shard and returns its index. The address of its stack brings a
// goroutine back to the same shard while that is free.
//
//go:norace
func Pin() int {
	HideSync()
	var local byte
	home := int(uint64(uintptr(unsafe.Pointer(&local))>>13) * 0x9e3779b97f4a7c15 >> 60)
	for i := range len(shards) {
		if slot := (home + i) % len(shards); shards[slot].TryLock() {
			return slot
		}
	}
	shards[home].Lock()
	return home
}

// Unpin unlocks the shard.
//
//go:norace
func Unpin(slot int) {
	shards[slot].Unlock()
	ShowSync()
}

// Slots returns the number of shards.
func Slots() int { return len(shards) }

// Publish stores v.
//
//go:norace
func Publish(p *uint64, v uint64) { *p = v }

// Announce stores v.
//
//go:norace
func Announce(p *uint64, v uint64) { *p = v }

// Observe loads a word.
//
//go:norace
func Observe(p *uint64) uint64 { return *p }

// Confirm compares a word.
//
//go:norace
func Confirm(p *uint64, v uint64) bool { return *p == v }

// Pause waits for all that are pinned, and keeps others from pinning.
//
//go:norace
func Pause() {
	HideSync()
	for i := range shards {
		shards[i].Lock()
	}
}

// Resume ends a Pause.
//
//go:norace
func Resume() {
	for i := range shards {
		shards[i].Unlock()
	}
	ShowSync()
}
