//go:build darwin || dragonfly || freebsd || linux || netbsd || openbsd

package store

import (
	"errors"
	"os"
	"syscall"
)

const canRenameOpenFile = true

// lock takes a lock that lasts until the file is closed or the process dies.
// It reports false if another holds it, or if the file system has no locks.
func lock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// openAbandoned opens a file if nobody is writing it.
func openAbandoned(path string) (*os.File, bool) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	if !lock(file) {
		_ = file.Close() // it was not even read
		return nil, false
	}
	return file, true
}

// isDeleted reports whether an open file has lost its last name.
func isDeleted(file *os.File) bool {
	var stat syscall.Stat_t
	err := syscall.Fstat(int(file.Fd()), &stat)
	return err == nil && stat.Nlink == 0 || errors.Is(err, syscall.ESTALE)
}
