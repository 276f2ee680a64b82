package perfdata

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// A file is locked for as long as it is open. That keeps a JVM from deleting it
// when, as across containers, its process id looks dead.
type file struct {
	path string
	open *os.File
}

func createFile(root string, contents []byte) (*file, error) {
	owner, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	if err != nil {
		return nil, fmt.Errorf("the JDK's tools find the file by the user's name: %w", err)
	}
	f := &file{path: filepath.Join(root, "hsperfdata_"+owner.Username, strconv.Itoa(os.Getpid()))}
	if err := f.create(contents); err != nil {
		return nil, err
	}
	sweep(filepath.Dir(f.path))
	return f, nil
}

func (f *file) create(contents []byte) error {
	if err := makeFolder(filepath.Dir(f.path)); err != nil {
		return err
	}
	open, err := openLocked(f.path, os.O_CREATE)
	if err != nil {
		return err
	}
	_, err = open.WriteAt(contents, 0)
	if err == nil {
		err = errors.Join(open.Truncate(int64(len(contents))), open.Chmod(0o600))
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.path), open.Close())
	}
	f.open = open
	return nil
}

// makeFolder refuses a folder in which another user could put a link for the file.
// The JDK's tools would not trust it either.
func makeFolder(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s must be a folder, not a link, that belongs to this user and that only this user can write", dir)
	}
	return nil
}

// openLocked opens a regular file that has one name and that nobody has locked.
func openLocked(path string, flags int) (*os.File, error) {
	open, err := os.OpenFile(path, flags|os.O_RDWR|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := open.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink != 1:
		err = fmt.Errorf("%s is not a regular file with one name", path)
	case syscall.Flock(int(open.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil:
		err = fmt.Errorf("%s is locked by another process, which has this process id in another container", path)
	default:
		return open, nil
	}
	return nil, errors.Join(err, open.Close())
}

// sweep deletes the files that dead processes left, as every JVM does.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid <= 0 || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			continue
		}
		if stale, err := openLocked(filepath.Join(dir, entry.Name()), 0); err == nil {
			_, _ = os.Remove(stale.Name()), stale.Close() // the next sweep tries again
		}
	}
}

// update also puts the file back if a cleaner of /tmp has taken it.
func (f *file) update(contents []byte) error {
	if f.isInPlace() {
		_, err := f.open.WriteAt(contents, 0)
		return err
	}
	_ = f.open.Close() // nobody can find its contents
	return f.create(contents)
}

func (f *file) isInPlace() bool {
	ours, err := f.open.Stat()
	there, missing := os.Lstat(f.path)
	return err == nil && missing == nil && os.SameFile(ours, there)
}

func (f *file) remove() error {
	defer f.open.Close()
	if !f.isInPlace() {
		return nil
	}
	return os.Remove(f.path)
}
