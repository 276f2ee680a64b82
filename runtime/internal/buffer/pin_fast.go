//go:build (amd64 || arm64) && gc && !purego && !go1.28 && !race

package buffer

import (
	"runtime"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

// pin returns the id of the goroutine's P, and keeps every other goroutine off
// that P until unpin. The runtime promises to keep both functions, with these
// signatures, for packages outside it (go.dev/issue/67401).
//
//go:linkname pin runtime.procPin
func pin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

func unpin(int) { procUnpin() }

func slotCount() int { return min(runtime.GOMAXPROCS(0), maxSlots) }

// publish stores v after all earlier stores. An amd64 processor keeps stores in
// order, and so does the compiler, so a plain one is enough there.
func publish(p *uint64, v uint64) {
	if runtime.GOARCH == "amd64" {
		*p = v
	} else {
		atomic.StoreUint64(p, v)
	}
}

// observe loads what publish stored, between pauseWriters and resumeWriters.
func observe(p *uint64) uint64 { return atomic.LoadUint64(p) }

func pauseWriters()  {}
func resumeWriters() {}
