//go:build (amd64 || arm64) && gc && !purego

package sys

import "unsafe"

const hasRegisters = true

// readRegisters returns the processor's time counter and the runtime's descriptor of the
// calling goroutine, its g. A commit needs both, and one call costs less than two.
func readRegisters() (count uint64, goroutine unsafe.Pointer)

// readFrame returns the caller's frame pointer, and the g.
func readFrame() (frame uintptr, goroutine unsafe.Pointer)
