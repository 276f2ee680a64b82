//go:build race

package buffer

import (
	"runtime"
	"unsafe"
)

// Race reports whether the race detector is on.
const Race = true

func hideSync() { runtime.RaceDisable() }
func showSync() { runtime.RaceEnable() }

var writes byte

// showWrites orders what a committer has written before the next seeWrites of a
// reader. It does not order one committer with another.
func showWrites() { runtime.RaceReleaseMerge(unsafe.Pointer(&writes)) }
func seeWrites()  { runtime.RaceAcquire(unsafe.Pointer(&writes)) }

// The detector watches copy and encoding/binary, even from a go:norace function.

//go:norace
func move(to, from unsafe.Pointer, n int) {
	for i := range n {
		*(*byte)(unsafe.Add(to, i)) = *(*byte)(unsafe.Add(from, i))
	}
}

//go:norace
func storeWord(p unsafe.Pointer, word uint64) {
	for i := range 8 {
		*(*byte)(unsafe.Add(p, i)) = byte(word >> (8 * i))
	}
}

// Unordered runs f, whose atomic operations then order no goroutines.
func Unordered(f func()) {
	hideSync()
	f()
	showSync()
}
