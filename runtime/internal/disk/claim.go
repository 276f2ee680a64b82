package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Kind says what is written to a path.
type Kind struct {
	Name string
	// Magic opens each such file. If it is empty, any file may be one.
	Magic string
	// Appends says that the file is written with Write, and not WriteAt.
	Appends bool
}

// Claim creates the file at path. It moves aside an earlier file of the kind, and refuses to touch
// any other. Of those that have been moved aside, it keeps [MaxAside].
func (v *Volume) Claim(path string, kind Kind) (*File, error) {
	const maxTries = 100 // others may be claiming it too
	defer v.Pulse.Enter().Leave()
	flag := 0
	if kind.Appends {
		flag = os.O_APPEND
	}
	for try := 0; ; try++ {
		if err := v.checkInTheWay(path, kind); err != nil {
			return nil, err
		}
		target := FollowLinks(path)
		file, err := v.create(target, flag, v.Mode)
		if errors.Is(err, fs.ErrExist) && try < maxTries {
			file, err = v.moveAside(target, flag)
		}
		if err != nil {
			return nil, err
		}
		if file != nil {
			earlier := &earlierFiles{v, target, kind}
			earlier.thinOut(MaxAside)
			file.Path, file.Room = path, earlier
			return file, nil
		}
	}
}

// isVacant reports whether nobody uses a path: it has no file, or an empty one that a log rotator has left.
func (v *Volume) isVacant(path string) bool {
	info, err := v.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 && !v.IsInUse(path)
}

// RemoveIfEmpty deletes an empty file that nobody is writing. One that stays does no harm.
func (v *Volume) RemoveIfEmpty(path string) {
	defer v.Pulse.Enter().Leave()
	if v.isVacant(path) {
		_ = v.Remove(FollowLinks(path))
	}
}

func (v *Volume) checkInTheWay(path string, kind Kind) error {
	info, err := v.Stat(path)
	if err != nil {
		return unlessMissing(err)
	}
	for name, stream := range map[string]*os.File{"output": os.Stdout, "error": os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(own, info) {
			return fmt.Errorf("%s is the program's standard %s; a %s needs a file of its own", path, name, kind.Name)
		}
	}
	if filepath.Dir(path) == "/dev/fd" {
		return fmt.Errorf("%s is open already; a %s needs a file of its own", path, kind.Name)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is in the way, and is not a regular file", path)
	}
	if holds, err := v.holds(path, kind); holds || err != nil {
		return unlessMissing(err)
	}
	return fmt.Errorf("%s is in the way, and is not a %s", path, kind.Name)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// holds reports whether a file is of the kind, or empty. A power cut can leave one that is all zeros.
func (v *Volume) holds(path string, kind Kind) (bool, error) {
	const maxZeros = 256 << 20
	if kind.Magic == "" {
		return true, nil
	}
	file, err := v.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	data := make([]byte, 64<<10)
	for offset := 0; offset < maxZeros; offset += len(data) {
		n, err := file.ReadAt(data, int64(offset))
		switch {
		case bytes.Count(data[:n], []byte{0}) < n:
			return offset == 0 && bytes.HasPrefix(data[:n], []byte(kind.Magic)), nil
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil:
			return false, err
		}
	}
	return false, nil
}

// moveAside renames app.jfr to app.20270102T150405Z.jfr, by the time it was last written. It makes a
// file of that name first, since a rename replaces what it finds. If a reader on Windows keeps the old
// file in place, it returns that new one to be written instead.
func (v *Volume) moveAside(path string, flag int) (instead *File, err error) {
	info, err := v.Stat(path)
	if err != nil {
		return nil, unlessMissing(err)
	}
	for n := 1; ; n++ {
		aside := AsideName(path, info.ModTime(), n)
		placeholder, err := v.create(aside, flag, v.Mode)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		_ = placeholder.Close() // nothing was written to it
		err = v.Rename(path, aside)
		if errors.Is(err, ErrBusy) {
			return v.openLocked(aside, flag, v.Mode)
		}
		// On NFS, a rename that reports an error may still have happened.
		v.RemoveIfEmpty(aside)
		return nil, unlessMissing(err)
	}
}
