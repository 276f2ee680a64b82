//go:build !((amd64 || arm64) && gc && !purego)

package sys

import "unsafe"

const hasRegisters = false

func readRegisters() (count uint64, goroutine unsafe.Pointer) { return 0, nil }
func readFrame() (frame uintptr, goroutine unsafe.Pointer)    { return 0, nil }
