package disk

import (
	"os"
	"syscall"
)

// Allocate gives disk space to a part of a file in one step, which spares each later
// write that work. It is only a hint: the writes report a disk that is full.
func Allocate(file *os.File, offset, size int64) {
	const keepSize = 1 // FALLOC_FL_KEEP_SIZE
	_ = syscall.Fallocate(int(file.Fd()), keepSize, offset, size)
}
