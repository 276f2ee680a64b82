package flight

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A pathStore puts all chunks in one file. It only ever writes to a file that it
// created itself, so two processes with one Path cannot damage each other's.
type pathStore struct {
	options *Options
	file    *os.File
	info    fs.FileInfo
	size    int64
	events  uint64
}

func (s *pathStore) open(_ int64, begin func(jfr.File, int64) (*jfr.LiveChunk, error)) (*jfr.LiveChunk, error) {
	if s.file == nil {
		file, err := claim(s.options.Path, s.options.FileMode)
		if err != nil {
			return nil, err
		}
		s.file, s.size, s.events = file, 0, 0
		if s.info, err = file.Stat(); err != nil {
			return nil, err
		}
	}
	return begin(s.file, s.size)
}

// claim creates the file at path, and moves aside whatever is there.
func claim(path string, mode fs.FileMode) (*os.File, error) {
	const maxTries = 100 // others may be claiming it too
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := makeFolder(filepath.Dir(path), mode); err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		file, err := createFile(path, mode)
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
		return fmt.Errorf("%s is not a regular file, which a recording's Path must be", path)
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension) + "." + info.ModTime().UTC().Format("20060102T150405Z")
	for n, aside := 2, stem+extension; ; n, aside = n+1, fmt.Sprintf("%s-%d%s", stem, n, extension) {
		placeholder, err := createFile(aside, 0o600)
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

func (s *pathStore) finish(size int64, events uint64, _ bool) error {
	s.size, s.events = size, s.events+events
	return nil
}

func (*pathStore) prune() error { return nil }

func (s *pathStore) vanished() (string, uint64, bool) {
	if s.file == nil || !isDeleted(s.file) {
		return "", 0, false
	}
	_ = s.file.Close() // its contents are gone
	s.file = nil
	return s.options.Path, s.events, true
}

func (s *pathStore) parts() ([]part, error) {
	if file, err := os.Open(s.options.Path); err == nil {
		if info, err := file.Stat(); err == nil && os.SameFile(info, s.info) {
			return []part{{io.NewSectionReader(file, 0, s.size), file}}, nil
		}
		_ = file.Close() // it is somebody else's
	}
	if s.file == nil {
		return nil, fmt.Errorf("%s is no longer the file that was recorded", s.options.Path)
	}
	return []part{{io.NewSectionReader(s.file, 0, s.size), io.NopCloser(nil)}}, nil
}

func (s *pathStore) close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
