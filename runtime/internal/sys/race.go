//go:build race

package sys

import (
	"runtime"
	"unsafe"
)

// Race reports whether the race detector is on.
const Race = true

// HideSync keeps the race detector from seeing the caller's locks and atomic operations,
// until ShowSync. Calls may nest.
func HideSync() { runtime.RaceDisable() }

// ShowSync undoes a HideSync.
func ShowSync() { runtime.RaceEnable() }

var writes byte

// ShowWrites orders what a committer has written before the next SeeWrites of a
// reader. It does not order one committer with another.
func ShowWrites() { runtime.RaceReleaseMerge(unsafe.Pointer(&writes)) }

// SeeWrites is the reader's side of ShowWrites.
func SeeWrites() { runtime.RaceAcquire(unsafe.Pointer(&writes)) }

// Move copies n bytes. The detector would watch copy, even from a go:norace function.
//
//go:norace
func Move(to, from unsafe.Pointer, n int) {
	for i := range n {
		*(*byte)(unsafe.Add(to, i)) = *(*byte)(unsafe.Add(from, i))
	}
}
