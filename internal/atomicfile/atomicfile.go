// Package atomicfile replaces a file with a whole new one, or leaves it alone.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is written under a hidden name, beside the one that it will replace.
type File struct {
	*os.File
	path string
}

// Create starts a file, and makes its folder. A file that it replaces passes on
// its mode, and a symbolic link is followed.
func Create(path string, mode fs.FileMode) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "write", Path: path, Err: errors.New("not a regular file")}
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	hidden := filepath.Join(filepath.Dir(path), ".eventgen-"+rand.Text())
	file, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return &File{file, path}, nil
}

// Commit puts the file in place.
func (f *File) Commit() error {
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), f.path)
}

// Discard removes the file, unless it has been committed.
func (f *File) Discard() {
	// After Commit both fail, as they should.
	_ = f.Close()
	_ = os.Remove(f.Name())
}
