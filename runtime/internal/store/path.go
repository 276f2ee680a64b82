package store

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// inFile puts all chunks in one file. It only ever writes to a file that it
// created itself, so two processes with one Path cannot damage each other's.
type inFile struct {
	config *Config
	file   *os.File
	info   fs.FileInfo
	size   int64
	events uint64
	// recent holds the last chunks, from which a dump of a part may start.
	recent []finishedChunk
}

func (s *inFile) open(_ int64, begin func(*os.File, int64) (*jfr.LiveChunk, error)) (*jfr.LiveChunk, error) {
	if s.file == nil {
		file, err := disk.Claim(s.config.Path, s.config.FileMode)
		if err != nil {
			return nil, err
		}
		s.file, s.size, s.events, s.recent = file, 0, 0, nil
		s.info, err = file.Stat()
		if err != nil {
			return nil, err
		}
	}
	return begin(s.file, s.size)
}

func (s *inFile) finish(size int64, events uint64, _ bool) error {
	const maxRecent = 1024
	s.recent = append(s.recent[max(0, len(s.recent)+1-maxRecent):], finishedChunk{offset: s.size, size: size - s.size})
	s.size, s.events = size, s.events+events
	return nil
}

func (*inFile) prune() error { return nil }

func (s *inFile) vanished() (string, uint64, bool) {
	if s.file == nil || !isDeleted(s.file) {
		return "", 0, false
	}
	_ = s.file.Close() // its contents are gone
	s.file = nil
	return s.config.Path, s.events, true
}

func (s *inFile) parts(budget int64) ([]part, error) {
	var from int64
	if s.size > budget {
		from = newest(s.recent, budget)[0].offset
	}
	last := s.size
	if len(s.recent) > 0 {
		last = s.recent[len(s.recent)-1].offset
	}
	split := func(file *os.File, closer io.Closer) []part {
		return []part{{io.NewSectionReader(file, from, last-from), io.NopCloser(nil)}, {io.NewSectionReader(file, last, s.size-last), closer}}
	}
	if file, err := os.Open(s.config.Path); err == nil {
		if info, err := file.Stat(); err == nil && os.SameFile(info, s.info) {
			return split(file, file), nil
		}
		_ = file.Close() // it is somebody else's
	}
	if s.file == nil {
		return nil, fmt.Errorf("%s is no longer the file that was recorded", s.config.Path)
	}
	return split(s.file, io.NopCloser(nil)), nil
}

func (s *inFile) close() error {
	file := s.file
	s.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}
