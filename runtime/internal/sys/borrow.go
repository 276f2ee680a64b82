package sys

import "unsafe"

// borrowed is never set. The compiler cannot know that.
var borrowed struct {
	leaks bool
	value any
}

// Borrow returns p for a callee that copies what p points at and does not keep p.
// Passing p itself to a function value would move the variable to the heap. What
// the variable refers to does move there, since the copy may be kept.
//
//go:nosplit
//go:nocheckptr
func Borrow[T any](p *T) *T {
	if borrowed.leaks {
		borrowed.value = *p
	}
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// Enclosing returns a copy of the struct whose first field p points at.
func Enclosing[S, F any](p *F) S { return *(*S)(unsafe.Pointer(p)) }
