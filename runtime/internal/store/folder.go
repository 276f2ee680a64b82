package store

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A folder is one recording's view of a folder. That holds files which eventgen has named, and
// perhaps others, which it never touches. Several recordings and processes may share it.
type folder struct {
	volume *disk.Volume
	dir    string
	own    lease
	// widest has the most generous limits of the recordings that have run beside this one.
	widest limits
	// hasSurveyed says that the leases which were there from the first have been seen.
	hasSurveyed bool
	// mostKept is the most bytes that the folder has held after a prune.
	mostKept int64
	// onRemove, if not nil, is told of each file that retention deletes.
	onRemove func(fileName)
	shortage shortage
	// ownSeries counts the recording's retained types.
	ownSeries atomic.Int64
}

func newFolder(volume *disk.Volume, dir string, own lease) *folder {
	return &folder{volume: volume, dir: dir, own: own, widest: own.limits}
}

func (f *folder) path(n fileName) string { return filepath.Join(f.dir, n.String()) }

// create makes a file. If the volume has no room even for that, older ones make some.
func (f *folder) create(n fileName) (*disk.File, error) {
	for {
		file, err := f.volume.Create(f.path(n))
		if !disk.IsFull(err) || !f.MakeRoom(0) {
			return file, err
		}
	}
}

// createLease also says where the recording's buffers are, unless that is the default.
func (f *folder) createLease(bufferDir string) (*disk.File, error) {
	_ = f.volume.MakeFolder(f.dir) // creating the lease fails too
	f.own.client = f.volume.Client(f.dir)
	file, err := f.volume.CreateLock(filepath.Join(f.dir, f.own.String()))
	if err == nil && bufferDir != "" {
		_, _ = file.WriteAt([]byte(bufferDir), 0) // the next Start knows it anyway
	}
	return file, err
}

// write makes a finished file, whole or not at all.
func (f *folder) write(n fileName, contents func(*disk.File) error) error {
	file, err := f.create(n.with(temporarySuffix))
	if err != nil {
		return err
	}
	return f.finish(file, n, contents)
}

// finish fills a temporary file, and gives it its name.
func (f *folder) finish(file *disk.File, n fileName, contents func(*disk.File) error) error {
	err := errors.Join(contents(file), file.Close())
	if err == nil {
		err = f.volume.Rename(file.Path, f.path(n))
	}
	if err != nil {
		return errors.Join(err, f.volume.Remove(file.Path))
	}
	return nil
}

type storedFile struct {
	fileName
	fs.FileInfo
}

// A survey is what a folder holds at one moment.
type survey struct {
	// Both are oldest first. Those of the trace have a size of their own, and do not count against the folder's.
	files, trace []storedFile
	// neighbours has the ids of the other recordings that are running.
	neighbours map[string]bool
	// theirLimits are those of the neighbours that have leases.
	theirLimits []limits
}

// mustLearnOf reports whether a neighbour would keep less than the limits do. Until it has seen
// a lease with those, it would delete that recording's files, so the lease outlasts the recording.
func (s *survey) mustLearnOf(l limits) bool {
	return slices.ContainsFunc(s.theirLimits, func(theirs limits) bool { return theirs.widen(l) != theirs })
}

// survey also deletes the leases of dead recordings, but for those that a neighbour must learn of.
func (f *folder) survey() (survey, error) {
	infos, err := f.volume.List(f.dir, func(name string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "."), "eventgen-") })
	s := survey{neighbours: map[string]bool{}}
	var ended []lease
	for _, info := range infos {
		path := filepath.Join(f.dir, info.Name())
		if name, ok := parseFileName(info.Name()); ok && name.isTrace && name.suffix == "" {
			s.trace = append(s.trace, storedFile{name, info})
		} else if ok {
			s.files = append(s.files, storedFile{name, info})
			if name.suffix == partSuffix && name.id != f.own.id && f.volume.IsInUse(path) {
				s.neighbours[name.id] = true
			}
		} else if other, ok := parseLease(info.Name()); ok && other.id != f.own.id {
			// Under NFS's nolock, each host sees only its own locks.
			if f.volume.IsInUse(path) || disk.IsFresh(info) && other.client != f.volume.Client(f.dir) {
				s.neighbours[other.id], s.theirLimits, f.widest = true, append(s.theirLimits, other.limits), f.widest.widen(other.limits)
			} else {
				ended = append(ended, other)
			}
		}
	}
	var kept limits
	for _, other := range ended {
		// One that had ended before this recording began did not run beside it. It may be an earlier
		// run of the same program, whose limits have since been lowered.
		if f.hasSurveyed {
			f.widest = f.widest.widen(other.limits)
		}
		path := filepath.Join(f.dir, other.String())
		if s.mustLearnOf(other.limits) && kept.widen(other.limits) != kept {
			kept = kept.widen(other.limits)
		} else if !shm.Has(cmp.Or(bufferDirOfLease(f.volume, path), shm.DefaultDir), other.id) { // or its recovery needs it
			_ = f.volume.Remove(path) // or the next survey does
		}
	}
	f.hasSurveyed = true
	return s, err
}

// recoverCrashes finishes the files that dead processes were writing, and reports whether there were any.
func (f *folder) recoverCrashes(s survey) (found bool) {
	for i, stored := range s.files {
		path := f.path(stored.fileName)
		switch {
		case stored.suffix == partSuffix && stored.id != f.own.id && !s.neighbours[stored.id]:
			f.recover(stored, stored.series == "" && !slices.ContainsFunc(s.files[i+1:], func(later storedFile) bool {
				return later.id == stored.id && later.suffix != temporarySuffix && later.series == ""
			}))
			found = true
		// The writer of a new one may be about to lock or rename it.
		case stored.suffix == temporarySuffix && time.Since(stored.ModTime()) > time.Minute && !f.volume.IsInUse(path):
			_ = f.volume.Remove(path) // or the next survey does
			found = true
		}
	}
	return found
}

// recover copies a .part without its unused room. It is no crash if its recording went on or
// was stopped: a reader then kept it from being renamed.
func (f *folder) recover(stored storedFile, isLatest bool) {
	part, finished := f.path(stored.fileName), stored.with("")
	finished.crash = isLatest
	// A process that recovers the buffers may be adding to it. One of another user's cannot be locked, and is only read.
	lock, err := f.volume.Take(part, 10*time.Millisecond)
	if errors.Is(err, disk.ErrBusy) {
		return
	}
	defer lock.Close()
	c, err := f.firstChunk(part)
	if err == nil {
		finished.crash = isLatest && !c.IsLast()
		err = f.write(finished, func(file *disk.File) error {
			return c.Repair(io.NewOffsetWriter(file, 0), nil)
		})
	}
	// What fails here is tried again at the next survey.
	if err != nil { // it is nearly always sound as it is, and retention must reach it
		_ = f.volume.Rename(part, f.path(finished))
		return
	}
	_ = f.volume.SetTime(f.path(finished), stored.ModTime())
	_ = f.volume.Remove(part)
}

// firstChunk leaves out what follows, which is that chunk's unused room.
func (f *folder) firstChunk(path string) (*jfr.Chunk, error) {
	file, err := f.volume.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for c, err := range jfr.Chunks(io.NewSectionReader(file, 0, math.MaxInt64)) {
		return c, err
	}
	return nil, io.ErrUnexpectedEOF
}
