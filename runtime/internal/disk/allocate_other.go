//go:build !linux

package disk

import "os"

// Allocate does nothing on this system.
func Allocate(*os.File, int64, int64) {}
