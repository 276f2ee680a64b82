package sys

import (
	"runtime"
	"unsafe"
)

// borrowed is never set. The compiler cannot know that.
var borrowed struct {
	leaks bool
	value unsafe.Pointer
}

// Borrow returns p for a callee that copies what p points at and does not keep p.
// Passing p itself to a function value would move the variable to the heap. What
// the variable refers to does move there, since the copy may be kept.
//
//go:nosplit
//go:nocheckptr
func Borrow[T any](p *T) *T {
	if borrowed.leaks {
		borrowed.value = *(*unsafe.Pointer)(unsafe.Pointer(p))
	}
	return (*T)(Hide(unsafe.Pointer(p)))
}

// Hide returns p in a way that the compiler's escape analysis cannot follow. Pass the result, or that of Borrow,
// straight to a function that is not inlined. Until then the compiler may hold it as a number, which
// is not adjusted when another call moves the stack.
//
//go:nosplit
//go:nocheckptr
func Hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// BytesOf returns the memory of a struct that holds only numbers.
func BytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

// NeedsAlignment reports whether the processor may fault on a number at an odd address.
const NeedsAlignment = runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" && runtime.GOARCH != "386"

// An interface's second word points at its value, unless that is a single pointer. Package reflect
// and sync/atomic's Value rely on this too.

// Box returns an interface of the same type as like, whose value is the one at p, and not a copy.
func Box(like any, p unsafe.Pointer) any {
	box := like
	(*[2]unsafe.Pointer)(unsafe.Pointer(&box))[1] = p
	return box
}

// Unbox returns the pointer that Box was given, or nil for a nil interface.
func Unbox(box any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&box))[1] }
