// Package disk opens the runtime's files. It never overwrites one, and it locks each that it
// writes, by which other processes know that the writer lives.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/stall"
)

// A Volume makes one goroutine's calls to the disk.
type Volume struct {
	System System
	// Mode is the permission of new files.
	Mode fs.FileMode
	// Pulse shows others whether a call hangs.
	Pulse stall.Pulse
	// freeing counts the files that RemoveSoon has yet to close.
	freeing atomic.Int32
}

// Create makes a file that was not there, with exactly the volume's mode, and locks it.
func (v *Volume) Create(path string) (*File, error) { return v.create(path, 0, v.Mode) }

// CreateLock is Create for a file that holds nothing private, and whose lock any user may test.
func (v *Volume) CreateLock(path string) (*File, error) { return v.create(path, 0, 0o644) }

func (v *Volume) create(path string, flag int, mode fs.FileMode) (*File, error) {
	if err := v.MakeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return v.openLocked(path, flag|os.O_CREATE|os.O_EXCL, mode)
}

func (v *Volume) openLocked(path string, flag int, mode fs.FileMode) (*File, error) {
	f, err := v.open(path, flag|os.O_RDWR, mode)
	if err != nil {
		return nil, err
	}
	defer v.Pulse.Enter().Leave()
	// Another process may be testing the lock just now. IsInUse allows for a file system that has none.
	for try := 0; errors.Is(f.handle.Lock(true), ErrBusy) && try < 10; try++ {
		time.Sleep(time.Millisecond)
	}
	if mode&0o077 != 0 {
		_ = f.handle.Chmod(mode) // past the umask, where the file system has modes
	}
	return f, nil
}

// Open opens a file for reading.
func (v *Volume) Open(path string) (*File, error) { return v.open(path, os.O_RDONLY, 0) }

// Reopen opens a file that this user has written, to write more, even if its mode is read-only.
func (v *Volume) Reopen(path string) (*File, error) {
	defer v.Pulse.Enter().Leave()
	const readWrite = 0o600
	if info, err := os.Stat(path); err == nil && info.Mode()&readWrite != readWrite && os.Chmod(path, info.Mode()|readWrite) == nil {
		defer os.Chmod(path, info.Mode()) //nolint:errcheck // it has just worked
	}
	return v.open(path, os.O_RDWR, 0)
}

// Take opens and locks the file of a process that has died. It waits so long for another that has it, and then fails with
// ErrBusy. If that one has renamed or deleted the file, it fails with fs.ErrNotExist.
func (v *Volume) Take(path string, patience time.Duration) (*File, error) {
	f, err := v.Reopen(path)
	if err != nil {
		return nil, err
	}
	isFree := stall.Poll(patience, func() bool {
		v.Pulse.Enter()
		isBusy := errors.Is(f.handle.Lock(true), ErrBusy) // a file system may have no locks
		v.Pulse.Leave()
		return !isBusy || f.Fate() != InPlace
	})
	switch {
	case f.Fate() != InPlace:
		err = fs.ErrNotExist
	case !isFree:
		err = ErrBusy
	default:
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

func (v *Volume) open(path string, flag int, mode fs.FileMode) (*File, error) {
	defer v.Pulse.Enter().Leave()
	handle, err := v.System.Open(path, flag, mode)
	if err != nil {
		return nil, err
	}
	return &File{Path: path, volume: v, handle: handle}, nil
}

// IsInUse reports whether the writer of a file still has it open. Where no lock can tell, as on some
// network file systems, a file is in use until it has not been written for an hour.
func (v *Volume) IsInUse(path string) bool {
	f, err := v.Open(path)
	if err == nil {
		defer f.Close()
		defer v.Pulse.Enter().Leave()
		err = f.handle.Lock(false)
	}
	if err == nil || errors.Is(err, ErrBusy) {
		return err != nil
	}
	info, err := v.Stat(path)
	return err == nil && IsFresh(info)
}

// IsFresh reports whether a file has been written within the hour.
func IsFresh(info fs.FileInfo) bool { return time.Since(info.ModTime()) < time.Hour }

// Client returns a number for this host if a folder is on NFS or SMB, and otherwise 0.
func (v *Volume) Client(dir string) uint32 {
	defer v.Pulse.Enter().Leave()
	return v.System.Client(dir)
}

// Stat describes a file, through any links.
func (v *Volume) Stat(path string) (fs.FileInfo, error) {
	defer v.Pulse.Enter().Leave()
	return os.Stat(path)
}

// List returns a folder's regular files whose names are wanted, in order of name. A missing folder has none.
func (v *Volume) List(dir string, wanted func(name string) bool) ([]fs.FileInfo, error) {
	defer v.Pulse.Enter().Leave()
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if entry.Type().IsRegular() && wanted(entry.Name()) {
			if info, err := v.Stat(filepath.Join(dir, entry.Name())); err == nil {
				files = append(files, info)
			}
		}
	}
	return files, err
}

// Rename replaces any file that has the new name.
func (v *Volume) Rename(from, to string) error {
	defer v.Pulse.Enter().Leave()
	return v.System.Rename(from, to)
}

// Remove deletes a file, unless it is gone already.
func (v *Volume) Remove(path string) error {
	defer v.Pulse.Enter().Leave()
	return unlessMissing(v.System.Remove(path))
}

// RemoveSoon is Remove, but leaves it to another goroutine to wait while the space is freed. A healthy
// disk can take a third of a second for that, if it is told of each free block.
func (v *Volume) RemoveSoon(path string) error {
	const most = 16
	if v.freeing.Load() < most {
		if f, err := v.Open(path); err == nil {
			v.freeing.Add(1)
			defer func() {
				go func() {
					defer v.freeing.Add(-1)
					_ = f.release() // it was not even read
				}()
			}()
		}
	}
	return v.Remove(path)
}

// SetTime sets when a file was last written.
func (v *Volume) SetTime(path string, written time.Time) error {
	defer v.Pulse.Enter().Leave()
	return os.Chtimes(path, time.Time{}, written)
}

// Free returns the bytes that are left on a folder's volume, or 0 if that is not known.
func (v *Volume) Free(dir string) int64 {
	defer v.Pulse.Enter().Leave()
	return v.System.Free(dir)
}

// MakeFolder makes a folder that those can enter who may read its files.
func (v *Volume) MakeFolder(path string) error {
	defer v.Pulse.Enter().Leave()
	return os.MkdirAll(FollowLinks(path), 0o700|v.Mode|v.Mode&0o044>>2)
}

// FollowLinks returns where a path leads, also if nothing is there yet. A path that the
// system will not follow stays as it is, so that using it gives the reason.
func FollowLinks(path string) string {
	const maxLinks = 255
	for range maxLinks {
		_, err := os.Stat(path)
		if err == nil {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				return target
			}
		}
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			break
		}
		dir := FollowLinks(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
	}
	return path
}
