package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// OpenShared opens a file that others can still rename and delete. An os.Root asks for
// FILE_SHARE_DELETE, which os.OpenFile does not, but it opens no pipe or device.
func OpenShared(path string, flag int, mode fs.FileMode) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.OpenFile(path, flag, mode)
	}
	path = FollowLinks(path)
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), flag, mode)
}

// markBusy includes the denial that a rename gets if the file that it would replace is open.
func markBusy(err error) error {
	_, isRename := errors.AsType[*os.LinkError](err)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) || isRename && errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return err
}

// Lock takes a byte that no file reaches, since a lock on Windows also keeps others from reading.
func (f nativeFile) Lock(exclusive bool) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrBusy
	}
	return err
}

func (f nativeFile) HasName() bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info) != nil || info.NumberOfLinks > 0
}

// SpaceOf returns the bytes that a file takes.
func SpaceOf(info fs.FileInfo) int64 { return info.Size() }

// IsFull reports whether an error says that the volume, or the user's quota on it, is used up.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) || errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// Free returns the bytes that this user can still write.
func (Native) Free(dir string) int64 {
	var free uint64
	if name, err := windows.UTF16PtrFromString(dir + `\`); err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return 0
	}
	return int64(min(free, maxFree))
}

// Client is 0: Windows takes its locks on the server.
func (Native) Client(string) uint32 { return 0 }

func (nativeFile) Allocate(int64, int64) {}
