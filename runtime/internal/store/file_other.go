//go:build !(darwin || dragonfly || freebsd || linux || netbsd || openbsd)

package store

import (
	"os"
	"runtime"
)

const canRenameOpenFile = false

func lock(*os.File) bool { return false }

// openAbandoned opens a file if nobody is writing it. Windows refuses to rename a
// file that is open, which stands in for a lock.
func openAbandoned(path string) (*os.File, bool) {
	if runtime.GOOS != "windows" || os.Rename(path, path) != nil {
		return nil, false
	}
	file, err := os.Open(path)
	return file, err == nil
}

func isDeleted(*os.File) bool { return false }
