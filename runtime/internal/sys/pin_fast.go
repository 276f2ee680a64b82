//go:build gc && !purego && !race

package sys

import (
	"runtime"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

const canPin = true

// The runtime promises to keep these two, with their signatures, for packages outside it
// (go.dev/issue/67401).

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// Pin returns a slot that no other goroutine has until Unpin: the id of the caller's P.
// Meanwhile the caller must not block, allocate, panic or call the application.
func Pin() int { return procPin() }

// Unpin gives up the slot.
func Unpin(int) { procUnpin() }

// Slots returns how many slots are in use now.
func Slots() int { return runtime.GOMAXPROCS(0) }

// Publish stores v after all earlier stores. An amd64 processor keeps stores in
// order, and so does the compiler, so a plain one is enough there.
func Publish(p *uint64, v uint64) {
	if runtime.GOARCH == "amd64" {
		*p = v
	} else {
		atomic.StoreUint64(p, v)
	}
}

// Announce is Publish, and also lets no later load go ahead of the store. Of two goroutines
// that each announce a word and then observe the other's, at least one sees the other.
func Announce(p *uint64, v uint64) { atomic.StoreUint64(p, v) }

// Observe loads what Publish or Announce stored.
func Observe(p *uint64) uint64 { return atomic.LoadUint64(p) }

// Confirm reports whether a word still has a value, after all earlier loads.
func Confirm(p *uint64, v uint64) bool { return atomic.CompareAndSwapUint64(p, v, v) }

// A goroutine that is not pinned may use those four only between Pause and Resume. Here
// they are atomic, so there is nothing to pause.

// Pause does nothing.
func Pause() {}

// Resume does nothing.
func Resume() {}
