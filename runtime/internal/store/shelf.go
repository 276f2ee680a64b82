package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/tracing"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A FolderShelf is a [tracing.Shelf] with a file for each item. Their names say all that is needed to choose among
// them, so they outlast a restart. It looks after the recording's own, and those of recordings that have ended.
type FolderShelf struct {
	Volume *disk.Volume
	Dir    string
	Notes  *chunk.Notes
	packed int64
}

func (s *FolderShelf) folder() *folder { return newFolder(s.Volume, s.Dir, lease{id: s.Notes.ID}) }

func nameOf(c tracing.Claim) fileName {
	return fileName{start: time.Unix(0, c.Start), id: c.ID, isTrace: true, slowest: c.Slowest}
}

func (s *FolderShelf) path(c tracing.Claim) string { return s.folder().path(nameOf(c)) }

// Pack dates each chunk before the recording. The JDK follows a folder in order of those dates, and would skip the chunk that is still open.
func (s *FolderShelf) Pack(item jfr.TraceItem, data []byte) [][]byte {
	var packed bytes.Buffer
	s.packed++
	_ = s.Notes.WriteTrace(&packed, s.Notes.Began-2*s.packed, chunk.TraceNotes(item, data)) // a Buffer takes all
	return [][]byte{packed.Bytes()}
}

// List gives the trace at most a quarter of what the volume could give it, since events matter more.
func (s *FolderShelf) List(maxSize int64) (claims []tracing.Claim, room int64, err error) {
	found, err := s.folder().survey()
	var total int64
	for _, stored := range slices.DeleteFunc(found.trace, func(stored storedFile) bool { return found.neighbours[stored.id] }) {
		claims = append(claims, tracing.Claim{ID: stored.id, Start: stored.start.UnixNano(), Size: stored.Size(), Slowest: stored.slowest})
		total += stored.Size()
	}
	if free := s.Volume.Free(s.Dir); free > 0 {
		maxSize = min(maxSize, (total+free)/4)
	}
	return claims, maxSize, err
}

// Add writes a file, whole or not at all. It deletes no events to make room.
func (s *FolderShelf) Add(c tracing.Claim, packed [][]byte) error {
	file, err := s.Volume.Create(s.folder().path(nameOf(c).with(temporarySuffix)))
	if err != nil {
		return err
	}
	return s.folder().finish(file, nameOf(c), func(file *disk.File) error {
		_, err := file.WriteAt(packed[0], 0)
		return err
	})
}

// Promote renames a file.
func (s *FolderShelf) Promote(c tracing.Claim, slowest tracing.Slowest) error {
	promoted := c
	promoted.Slowest = slowest
	return unlessGone(s.Volume.Rename(s.path(c), s.path(promoted)))
}

// Remove deletes a file.
func (s *FolderShelf) Remove(c tracing.Claim) error { return unlessGone(s.Volume.Remove(s.path(c))) }

// Chunks reads the files.
func (s *FolderShelf) Chunks(size, _ int64) (chunks [][]byte, err error) {
	claims, _, err := s.List(0)
	for _, c := range tracing.Newest(slices.DeleteFunc(claims, func(c tracing.Claim) bool { return c.ID != s.Notes.ID }), size) {
		contents, failed := s.read(c)
		if err = errors.Join(err, unlessGone(failed)); failed == nil {
			chunks = append(chunks, contents)
		}
	}
	return chunks, err
}

func (s *FolderShelf) read(c tracing.Claim) ([]byte, error) {
	file, err := s.Volume.Open(s.path(c))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents := make([]byte, c.Size)
	_, err = io.ReadFull(io.NewSectionReader(file, 0, c.Size), contents)
	return contents, err
}

// unlessGone passes over a file that somebody has taken away, and one that a reader on Windows holds in place.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrBusy) {
		return nil
	}
	return err
}
