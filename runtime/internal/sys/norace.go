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

// Move copies n bytes. A short string costs no call, and no length is checked.
func Move(to, from unsafe.Pointer, n int) {
	type slice struct {
		data     unsafe.Pointer
		len, cap int
	}
	if uint(n-8) <= 8 {
		*(*[8]byte)(to) = *(*[8]byte)(from)
		*(*[8]byte)(unsafe.Add(to, n-8)) = *(*[8]byte)(unsafe.Add(from, n-8))
		return
	}
	copy(*(*[]byte)(unsafe.Pointer(&slice{to, n, n})), *(*[]byte)(unsafe.Pointer(&slice{from, n, n})))
}
