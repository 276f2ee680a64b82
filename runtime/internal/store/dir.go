package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// inFolder puts each chunk in a file of its own, which ends in .part while it is
// written. Followers of the folder read only the finished ones.
type inFolder struct {
	config *Config
	file   *os.File
	name   fileName
	// finished lists this recording's files, oldest first.
	finished  []finishedChunk
	recovered bool
}

func (s *inFolder) folder() Folder { return Folder{s.config.Dir, s.config.FileMode} }

func (s *inFolder) open(start int64, begin func(*os.File, int64) (*jfr.LiveChunk, error)) (*jfr.LiveChunk, error) {
	if !s.recovered {
		s.recovered = true
		s.folder().recoverCrashes()
		_ = s.prune() // it is tried again, and reported, when the chunk ends
	}
	s.name = fileName{start: time.Unix(0, start), id: s.config.Notes.ID, suffix: partSuffix}
	if canRenameOpenFile {
		s.name.suffix = temporarySuffix // until it is a recording
	}
	file, err := s.folder().create(s.name)
	if err != nil {
		return nil, err
	}
	s.file = file
	live, err := begin(file, 0)
	if err == nil && canRenameOpenFile {
		err = s.rename(partSuffix, false)
	}
	if err != nil {
		return nil, errors.Join(err, s.close(), os.Remove(file.Name()))
	}
	return live, nil
}

func (s *inFolder) rename(suffix string, crash bool) error {
	from := s.folder().path(s.name)
	s.name.suffix, s.name.crash = suffix, crash
	return os.Rename(from, s.folder().path(s.name))
}

func (s *inFolder) finish(size int64, events uint64, crash bool) error {
	var closed error
	if !canRenameOpenFile {
		closed = s.close()
	}
	// Where it can, the lock is held until the name no longer invites recovery.
	renamed := s.rename("", crash)
	s.finished = append(s.finished, finishedChunk{path: s.folder().path(s.name), size: size, events: events})
	return errors.Join(closed, renamed, s.close())
}

func (s *inFolder) prune() error {
	// The next chunk needs room too.
	removed, err := s.folder().prune(s.config.MaxSize-2*s.config.ChunkSize, s.config.MaxAge)
	s.finished = slices.DeleteFunc(s.finished, func(f finishedChunk) bool { return removed[f.path] })
	// Files that others take away, as a shipper does, are not lost.
	for len(s.finished) > 1 && !exists(s.finished[0].path) && exists(s.config.Dir) {
		s.finished = s.finished[1:]
	}
	return err
}

func (s *inFolder) vanished() (name string, events uint64, gone bool) {
	if s.file != nil && !isDeleted(s.file) || s.file == nil && (len(s.finished) == 0 || exists(s.config.Dir)) {
		return "", 0, false
	}
	_ = s.close() // its contents are gone
	s.finished = slices.DeleteFunc(s.finished, func(f finishedChunk) bool {
		if exists(f.path) {
			return false
		}
		events += f.events
		return true
	})
	return s.config.Dir, events, true
}

func (s *inFolder) parts(budget int64) ([]part, error) {
	var parts []part
	for _, f := range newest(s.finished, budget) {
		file, err := os.Open(f.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			closeParts(parts)
			return nil, err
		}
		parts = append(parts, part{file, file})
	}
	return parts, nil
}

func (s *inFolder) close() error {
	file := s.file
	s.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
