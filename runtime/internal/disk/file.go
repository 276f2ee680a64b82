package disk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// A File is an open file, for the goroutine that has its volume.
type File struct {
	// Path is where the file should be.
	Path string
	// Room, if not nil, can help a write that finds the volume full.
	Room Room

	volume *Volume
	handle Handle
	// hasFailed says that a write has failed since the last IsInDoubt.
	hasFailed bool
	// readers counts those from Share that are open. Whoever takes it below 0 closes the handle.
	readers atomic.Int32
}

// A Room deletes other files, for a write that finds the volume full.
type Room interface {
	// MakeRoom reports whether it has deleted any, for a file that must grow by need bytes.
	MakeRoom(need int64) bool
	// Wrote tells it of a write that has succeeded.
	Wrote(size int64)
}

// WriteAt writes all of b, or fails.
func (f *File) WriteAt(b []byte, offset int64) (n int, err error) {
	defer f.volume.Pulse.Enter().Leave()
	for again := true; again; again = f.madeRoom(err, int64(len(b))) {
		n, err = f.handle.WriteAt(b, offset)
		f.hasFailed = f.hasFailed || err != nil
	}
	if err == nil && f.Room != nil {
		f.Room.Wrote(int64(n))
	}
	return n, err
}

// Truncate sets the length. That takes space on a file system without holes, such as NTFS.
func (f *File) Truncate(size int64) (err error) {
	defer f.volume.Pulse.Enter().Leave()
	for again := true; again; again = f.madeRoom(err, size) {
		err = f.handle.Truncate(size)
	}
	return err
}

// IsInDoubt reports whether a write that seemed to succeed since the last call may have failed. NFS and SMB
// report that at some later write, or at a sync. Only reading the file then tells what it holds.
func (f *File) IsInDoubt() bool {
	defer f.volume.Pulse.Enter().Leave()
	hasFailed := f.hasFailed
	f.hasFailed = false
	return f.volume.Client(filepath.Dir(f.Path)) != 0 && (f.handle.Sync() != nil || hasFailed)
}

func (f *File) madeRoom(err error, need int64) bool {
	return err != nil && f.Room != nil && IsFull(err) && f.Room.MakeRoom(need)
}

// Write adds to a file that was claimed for appending.
func (f *File) Write(b []byte) (int, error) {
	defer f.volume.Pulse.Enter().Leave()
	return f.handle.Write(b)
}

// ReadAt reads.
func (f *File) ReadAt(b []byte, offset int64) (int, error) {
	defer f.volume.Pulse.Enter().Leave()
	return f.handle.ReadAt(b, offset)
}

// Stat describes the file.
func (f *File) Stat() (fs.FileInfo, error) {
	defer f.volume.Pulse.Enter().Leave()
	return f.handle.Stat()
}

// Allocate asks for disk space ahead of the writes. It may get none.
func (f *File) Allocate(offset, size int64) {
	defer f.volume.Pulse.Enter().Leave()
	f.handle.Allocate(offset, size)
}

// Close closes the file, as soon as no reader from Share needs it. It does nothing for nil.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	defer f.volume.Pulse.Enter().Leave()
	return f.release()
}

func (f *File) release() error {
	if f.readers.Add(-1) < 0 {
		return f.handle.Close()
	}
	return nil
}

// Share returns a reader of a part of the file, for another goroutine.
func (f *File) Share(offset, size int64) io.ReadCloser {
	f.readers.Add(1)
	return share{io.NewSectionReader(f.handle, offset, size), f}
}

type share struct {
	io.Reader
	file *File
}

func (s share) Close() error { return s.file.release() }

// A Fate is what others have done to an open file.
type Fate uint8

// The fates. Only the writer can tell that a file was Truncated.
const (
	InPlace Fate = iota
	Moved
	Deleted
	Truncated
)

// Fate tells whether the file has left its Path vacant, or has lost its name. One whose path another
// file has taken counts as InPlace, since its writer has nowhere else to go.
func (f *File) Fate() Fate {
	defer f.volume.Pulse.Enter().Leave()
	own, _ := f.Stat() // without it, no file is the same
	isOwn := func(info fs.FileInfo) bool { return os.SameFile(own, info) }
	switch info, _ := f.volume.Stat(f.Path); {
	case isOwn(info):
		return InPlace
	case !f.handle.HasName():
		return Deleted
	case !f.volume.isVacant(f.Path):
		return InPlace
	}
	// A client of NFS deletes an open file by renaming it until it is closed.
	doomed, _ := f.volume.List(filepath.Dir(FollowLinks(f.Path)), func(name string) bool { return strings.HasPrefix(name, ".nfs") })
	if slices.ContainsFunc(doomed, isOwn) {
		return Deleted
	}
	return Moved
}
