//go:build !race

package buffer

import (
	"encoding/binary"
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

func storeWord(p unsafe.Pointer, word uint64) { binary.LittleEndian.PutUint64((*[8]byte)(p)[:], word) }

// Unordered runs f, whose atomic operations then order no goroutines in the eyes
// of the race detector.
func Unordered(f func()) { f() }
