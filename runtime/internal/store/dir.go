package store

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// inFolder puts each chunk of a series in a file of its own, which ends in .part while it is
// written. Followers of the folder read only the finished ones.
type inFolder struct {
	*tenancy
	// series is empty for the ordinary chunks, whose place also looks after the lease.
	series string
	file   *disk.File
	name   fileName
}

// A tenancy is what all the series of one recording have in a folder.
type tenancy struct {
	*folder
	config *Config
	lease  *disk.File
	// finished lists the files, oldest first.
	finished []finishedChunk
	// fitting is the size of chunks that suits the volume, as of the last prune.
	fitting int64
}

// newInFolder tells overwritten of the events in each file of its own that it deletes.
func newInFolder(config *Config, overwritten func(events uint64)) *inFolder {
	s := &tenancy{config: config, folder: newFolder(config.Volume, config.Dir, lease{id: config.Notes.ID, limits: limits{config.MaxSize, config.MaxAge}})}
	s.onRemove = func(n fileName) {
		if i := slices.IndexFunc(s.finished, func(c finishedChunk) bool { return c.name.id == n.id && c.name.start.Equal(n.start) }); i >= 0 {
			overwritten(s.finished[i].events)
			s.finished = slices.Delete(s.finished, i, i+1)
		}
	}
	return &inFolder{tenancy: s}
}

// newSeries returns the place for a retained event type. Any goroutine may call it.
func (s *tenancy) newSeries(event string) *inFolder {
	s.ownSeries.Add(1)
	return &inFolder{tenancy: s, series: seriesOf(event)}
}

func (s *inFolder) open(start int64, begin beginner) (*jfr.LiveChunk, error) {
	if s.fitting == 0 {
		s.takeLease()
		s.fitting = s.config.ChunkSize
		_ = s.prune() // it is tried again, and reported, when the chunk ends
	}
	s.name = fileName{start: time.Unix(0, start), id: s.own.id, series: s.series, suffix: partSuffix}
	file, err := s.create(s.name.with(temporarySuffix)) // until it is a recording
	if err != nil {
		return nil, err
	}
	file.Room = s.folder
	live, err := begin(file, 0)
	if err == nil {
		err = s.volume.Rename(file.Path, s.path(s.name))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), s.volume.Remove(file.Path))
	}
	s.file, file.Path = file, s.path(s.name)
	return live, nil
}

// takeLease may fail, and is then tried again at each check.
func (s *inFolder) takeLease() {
	_ = s.lease.Close() // it holds only a hint
	s.lease, _ = s.createLease(s.config.Notes.BufferDir)
}

func (s *inFolder) finish(c finishedChunk, length int64) (bool, error) {
	c.name, c.size = s.name, length
	var err error
	if fate := fateOf(s.file, nil, length); fate == disk.Deleted || fate == disk.Truncated { // since the last check
		err = errors.Join(errors.New(s.file.Path+" was deleted or truncated during the recording"), s.closeFile())
	} else {
		// The lock is held until the name no longer invites recovery. NFS reports failed writes only now.
		renamed := s.rename(&c)
		if err = s.closeFile(); err == nil {
			s.finished = append(s.finished, c)
			return true, renamed
		}
	}
	removed := s.volume.Remove(s.path(c.name))
	if disk.IsFull(err) {
		s.shortage.written = 0 // those writes only seemed to succeed
		s.MakeRoom(length)
	}
	return false, errors.Join(err, removed)
}

// rename takes .part from a name. One that a reader on Windows holds in place is tried again later.
func (s *inFolder) rename(c *finishedChunk) error {
	name := c.name.with("")
	name.crash = c.crash
	err := s.volume.Rename(s.path(c.name), s.path(name))
	switch {
	case errors.Is(err, disk.ErrBusy):
		return nil
	case err == nil || errors.Is(err, fs.ErrNotExist): // somebody has taken it
		c.name = name
		return nil
	}
	return err
}

func (s *inFolder) renameLeftovers() {
	for i := range s.finished {
		if c := &s.finished[i]; c.name.suffix != "" {
			_ = s.rename(c) // the first failure was reported
		}
	}
}

func (s *inFolder) prune() (err error) {
	// After a volume was full, chunks grow back step by step.
	s.fitting, err = s.folder.prune(min(s.config.ChunkSize, 2*s.fitting, s.shortSize()))
	s.shortage.occurred = false
	if s.lease == nil || s.lease.Fate() != disk.InPlace {
		return err
	}
	_ = s.volume.SetTime(s.lease.Path, time.Now()) // for a file system without locks
	// Files that others take away, as a shipper does, are not lost.
	for len(s.finished) > 1 && s.isGone(s.finished[0]) {
		s.finished = s.finished[1:]
	}
	return err
}

func (s *inFolder) chunkSize() int64 {
	const least = 4 << 10
	size := min(s.fitting, s.shortSize())
	if s.series != "" { // deleting one leaves most of the type's share
		return min(size, max(least, s.own.size/RetainedParts/s.ownSeries.Load()/8))
	}
	return size
}

// shortSize is the size of chunks that suits a volume which has just been full.
func (s *inFolder) shortSize() int64 {
	if s.shortage.occurred {
		return chunkSizeFor(s.shortage.held)
	}
	return s.config.ChunkSize
}

func (s *inFolder) isGone(c finishedChunk) bool {
	_, err := s.volume.Stat(s.path(c.name))
	return errors.Is(err, fs.ErrNotExist)
}

func (s *inFolder) check(live *jfr.LiveChunk) (c change) {
	s.renameLeftovers()
	if live != nil {
		c.fate = fateOf(s.file, live, 0)
	}
	if s.series == "" && (s.lease == nil || s.lease.Fate() != disk.InPlace) {
		if live == nil && s.isDeleted() {
			c.fate = disk.Deleted
		}
		s.takeLease()
	}
	switch c.fate {
	case disk.Deleted:
		c.events = s.forgetDeleted()
	case disk.Truncated:
		_ = s.volume.Remove(s.file.Path) // or the next start finds it
	default:
		return c
	}
	_ = s.closeFile() // its contents are gone
	c.isTotal = len(s.finished) == 0
	return c
}

// isDeleted tells a folder that was deleted from one that was moved, or has lost only its lease.
func (s *inFolder) isDeleted() bool {
	_, err := s.volume.Stat(s.dir)
	return errors.Is(err, fs.ErrNotExist) && s.lease != nil && s.lease.Fate() == disk.Deleted
}

// forgetDeleted returns the events in the finished files that are gone.
func (s *inFolder) forgetDeleted() (events uint64) {
	s.finished = slices.DeleteFunc(s.finished, func(c finishedChunk) bool {
		isGone := s.isGone(c)
		if isGone {
			events += c.events
		}
		return isGone
	})
	return events
}

func (s *inFolder) parts(budget int64) ([]part, error) {
	var parts []part
	own := slices.DeleteFunc(slices.Clone(s.finished), func(c finishedChunk) bool { return c.name.series != s.series })
	for _, c := range newest(own, budget) {
		file, err := s.volume.Open(s.path(c.name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			closeParts(parts)
			return nil, err
		}
		parts = append(parts, partOf(file, c))
		_ = file.Close() // the part keeps it open
	}
	return parts, nil
}

func (s *inFolder) closeFile() error {
	file := s.file
	s.file = nil
	return file.Close()
}

func (s *inFolder) close() error {
	s.renameLeftovers()
	if s.lease != nil {
		_ = s.lease.Close() // first, or NFS would keep it under another name
		if found, _ := s.survey(); !found.mustLearnOf(s.own.limits) {
			_ = s.volume.Remove(s.lease.Path) // or the next start does
		}
		s.lease = nil
	}
	return s.closeFile()
}
