// Package disk creates the runtime's files, and never overwrites one.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Claim creates the file at path, and moves aside whatever is there.
func Claim(path string, mode fs.FileMode) (*os.File, error) {
	const maxTries = 100 // others may be claiming it too
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := MakeFolder(filepath.Dir(path), mode); err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		file, err := Create(path, mode)
		if !errors.Is(err, fs.ErrExist) || try == maxTries {
			return file, err
		}
		if err := moveAside(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// moveAside renames app.jfr to app.20270102T150405Z.jfr, by the time it was last
// written. The new name is reserved first, since a rename replaces what it finds.
func moveAside(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is in the way, and is not a regular file", path)
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension) + "." + info.ModTime().UTC().Format("20060102T150405Z")
	for n, aside := 2, stem+extension; ; n, aside = n+1, fmt.Sprintf("%s-%d%s", stem, n, extension) {
		placeholder, err := Create(aside, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := errors.Join(placeholder.Close(), os.Rename(path, aside)); err != nil {
			_ = os.Remove(aside) // the error that matters is the other
			return err
		}
		return nil
	}
}

// Create makes a file that was not there, with exactly the given mode.
func Create(path string, mode fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && mode&0o077 != 0 {
		_ = f.Chmod(mode) // past the umask, where the file system has modes
	}
	return f, err
}

// MakeFolder makes a folder that those can enter who may read its files.
func MakeFolder(path string, fileMode fs.FileMode) error {
	return os.MkdirAll(path, 0o700|fileMode|fileMode&0o044>>2)
}
