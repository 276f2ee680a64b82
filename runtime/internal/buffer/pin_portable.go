//go:build !((amd64 || arm64) && gc && !purego && !go1.28 && !race)

package buffer

import (
	"sync"
	"unsafe"
)

// With no P to own a block, a lock does.
var shards [16]struct {
	sync.Mutex
	_ [56]byte // a cache line each
}

// pin locks a shard and returns its index. The address of its stack brings a
// goroutine back to the same shard while that is free.
//
//go:norace
func pin() int {
	var local byte
	home := int(uint64(uintptr(unsafe.Pointer(&local))>>13) * golden >> 60)
	for i := range len(shards) {
		if slot := (home + i) % len(shards); shards[slot].TryLock() {
			return slot
		}
	}
	shards[home].Lock()
	return home
}

//go:norace
func unpin(slot int) { shards[slot].Unlock() }

func slotCount() int { return len(shards) }

//go:norace
func publish(p *uint64, v uint64) { *p = v }

// observe loads what publish stored, between pauseWriters and resumeWriters.
//
//go:norace
func observe(p *uint64) uint64 { return *p }

//go:norace
func pauseWriters() {
	for i := range shards {
		shards[i].Lock()
	}
}

//go:norace
func resumeWriters() {
	for i := range shards {
		shards[i].Unlock()
	}
}
