//go:build !linux

package testtools

import "testing"

// SharedMemory returns the BufferDir for a system that has none.
func SharedMemory(testing.TB) string { return "off" }
