package store

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
)

// A shortage is what a folder has learned from writes that found the volume full. Retention leaves room
// ahead, so that takes a quota, a volume that does not tell its size, or another program that fills it.
type shortage struct {
	// occurred says that there was such a write during this chunk, and held what could then have been deleted.
	occurred bool
	held     int64

	// freed has been deleted, and then written has been written. If that is far less, deleting does
	// not help: another program takes the room, or a snapshot keeps it. The folder then tries ever
	// less often, or it would soon have nothing left.
	freed, written int64
	lastTry        time.Time
	pause          time.Duration
}

const (
	firstPause = time.Second
	// slack is for the file system's own blocks.
	slack = 64 << 10
)

// isFutile reports whether deleting should have made room for a write of need bytes, and has not.
func (s *shortage) isFutile(need int64) bool {
	if s.written >= s.freed/4 {
		s.freed, s.written, s.pause = 0, 0, firstPause
	}
	return s.freed >= 2*need+slack
}

// Wrote notes a write that has succeeded.
func (f *folder) Wrote(size int64) { f.shortage.written += size }

// MakeRoom deletes the file that goes first, and reports whether it has.
func (f *folder) MakeRoom(need int64) bool {
	s, list := &f.shortage, f.expendable()
	s.occurred, s.held = true, spaceOf(list)
	isFutile := s.isFutile(need)
	if isFutile && time.Since(s.lastTry) < s.pause {
		return false
	}
	for _, c := range list {
		if c.rank >= latest && (disk.SpaceOf(c) < slack || isFutile || s.pause > firstPause) {
			continue // it would not help, and only such are left
		}
		if f.remove(c.fileName, f.volume.Remove) == nil {
			if isFutile {
				s.freed, s.written, s.pause = 0, 0, 2*s.pause
			}
			s.freed, s.lastTry = s.freed+disk.SpaceOf(c), time.Now()
			return true
		}
	}
	return false
}

// expendable returns the files that could make room on a full volume, whose capacity is what the folder
// holds. A folder that cannot be read has none.
func (f *folder) expendable() []candidate {
	found, _ := f.survey()
	var held int64
	for _, stored := range found.files {
		held += stored.Size()
	}
	return f.candidates(found, f.widest.size/4, min(held, f.widest.size))
}

func spaceOf(files []candidate) (size int64) {
	for _, c := range files {
		size += disk.SpaceOf(c)
	}
	return size
}
