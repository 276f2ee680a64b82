//go:build !race

package buffer

import (
	"encoding/binary"
	"runtime"
	"unsafe"
)

// Race reports whether the race detector is on.
const Race = false

func hideSync()   {}
func showSync()   {}
func showWrites() {}
func seeWrites()  {}

func move(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}

// storeWord stores eight bytes, lowest first. Where it knows some to be zero, the
// compiler makes several stores of PutUint64.
func storeWord(p unsafe.Pointer, word uint64) {
	if runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" {
		*(*uint64)(p) = word
	} else {
		binary.LittleEndian.PutUint64((*[8]byte)(p)[:], word)
	}
}

// Unordered runs f, whose atomic operations then order no goroutines in the eyes
// of the race detector.
func Unordered(f func()) { f() }
