//go:build !race

package sys

import "unsafe"

// These are the twins of what race.go describes.

// Race reports whether the race detector is on.
const Race = false

// HideSync does nothing.
func HideSync() {}

// ShowSync does nothing.
func ShowSync() {}

// ShowWrites does nothing.
func ShowWrites() {}

// SeeWrites does nothing.
func SeeWrites() {}

// Move copies n bytes.
func Move(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}
