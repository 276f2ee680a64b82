package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Folder holds files that eventgen has named, and perhaps others, which it
// never touches. Several processes may share it.
type Folder struct {
	Dir  string
	Mode fs.FileMode
}

// A fileName reads eventgen-20270102T150405.000000000Z-ID.jfr, with -crash after
// the ID if the process ended there.
type fileName struct {
	start  time.Time
	id     string
	crash  bool
	suffix string // after .jfr, for a file that is being written
}

const (
	partSuffix      = ".part"
	temporarySuffix = ".tmp"
	timeLayout      = "20060102T150405.000000000Z"
	// IDLength is that of a recording's id.
	IDLength = 12
)

func (n fileName) String() string {
	crash := ""
	if n.crash {
		crash = "-crash"
	}
	return "eventgen-" + n.start.UTC().Format(timeLayout) + "-" + n.id + crash + ".jfr" + n.suffix
}

func parseFileName(name string) (fileName, bool) {
	stem, suffix, _ := strings.Cut(name, ".jfr")
	parts := strings.Split(stem, "-")
	if len(parts) < 3 || len(parts[2]) != IDLength || suffix != "" && suffix != partSuffix && suffix != temporarySuffix {
		return fileName{}, false
	}
	start, err := time.Parse(timeLayout, parts[1])
	n := fileName{start, parts[2], len(parts) > 3, suffix}
	return n, err == nil && n.String() == name
}

func (f Folder) path(n fileName) string { return filepath.Join(f.Dir, n.String()) }

// create makes a file and locks it, which tells others that its writer is alive.
func (f Folder) create(n fileName) (*os.File, error) {
	if err := disk.MakeFolder(f.Dir, f.Mode); err != nil {
		return nil, err
	}
	file, err := disk.Create(f.path(n), f.Mode)
	if err == nil {
		lock(file)
	}
	return file, err
}

// write makes a finished file, whole or not at all.
func (f Folder) write(n fileName, contents func(io.Writer) error) (string, error) {
	path := f.path(n)
	n.suffix = temporarySuffix
	file, err := f.create(n)
	if err != nil {
		return "", err
	}
	err = errors.Join(contents(file), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return path, nil
}

// AddDump writes a dump of a recording, and keeps the folder within maxSize. The path is empty
// if the dump failed.
func (f Folder) AddDump(id string, crash bool, maxSize int64, contents func(io.Writer) error) (path string, err error) {
	f.recoverCrashes()
	path, err = f.write(fileName{start: time.Now(), id: id, crash: crash}, contents)
	_, pruned := f.prune(maxSize, 0)
	return path, errors.Join(err, pruned)
}

type storedFile struct {
	fileName
	fs.FileInfo
}

// list returns eventgen's files, oldest first.
func (f Folder) list() ([]storedFile, error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []storedFile
	for _, entry := range entries {
		if name, ok := parseFileName(entry.Name()); ok && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, storedFile{name, info})
			}
		}
	}
	return files, err
}

// recoverCrashes finishes the files that dead processes were writing. One that it
// cannot finish stays as it is.
func (f Folder) recoverCrashes() {
	files, _ := f.list()
	for _, stored := range files {
		if stored.suffix != "" {
			f.recover(stored)
		}
	}
}

func (f Folder) recover(stored storedFile) {
	if stored.suffix == temporarySuffix && time.Since(stored.ModTime()) < time.Minute {
		return // its writer may be about to lock or rename it
	}
	file, ok := openAbandoned(f.path(stored.fileName))
	if !ok {
		return
	}
	var err error
	if stored.suffix == partSuffix {
		err = f.finishCrashed(stored, file)
	}
	if errors.Join(err, file.Close()) == nil {
		_ = os.Remove(file.Name()) // if it stays, the next start tries again
	}
}

func (f Folder) finishCrashed(stored storedFile, file *os.File) error {
	path, err := f.write(fileName{start: stored.start, id: stored.id, crash: true}, func(w io.Writer) error {
		for c, err := range jfr.Chunks(file) {
			if err == nil {
				err = c.Repair(w, nil)
			}
			return err // anything after the first chunk is its unused room
		}
		return nil
	})
	if err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, stored.ModTime())
}

// crashMemory is how long a crash counts as the first of a crash loop.
const crashMemory = 24 * time.Hour

// prune deletes the files that are older than maxAge, and then the oldest until
// the rest fit maxSize. The newest file is never too large, and the end of the
// first crash goes last: the crashes after it often only repeat its effects.
func (f Folder) prune(maxSize int64, maxAge time.Duration) (removed map[string]bool, err error) {
	files, err := f.list()
	var total int64
	for _, stored := range files {
		total += stored.Size()
	}
	files = slices.DeleteFunc(files, func(stored storedFile) bool { return stored.suffix != "" })
	if len(files) == 0 {
		return nil, err
	}
	removed = map[string]bool{}
	remove := func(stored storedFile) {
		path := f.path(stored.fileName)
		if removed[path] {
			return
		}
		if failed := os.Remove(path); failed != nil && !errors.Is(failed, fs.ErrNotExist) {
			err = failed
			return
		}
		removed[path], total = true, total-stored.Size()
	}
	for _, stored := range files {
		if maxAge > 0 && time.Since(stored.ModTime()) > maxAge {
			remove(stored)
		}
	}
	spared := firstCrash(files, maxSize/3)
	for _, last := range []bool{false, true} {
		for i, stored := range files[:len(files)-1] {
			if total > maxSize && spared[i] == last {
				remove(stored)
			}
		}
	}
	return removed, err
}

// firstCrash marks the oldest recent crash, and as many of the files that led up
// to it as fit the budget.
func firstCrash(files []storedFile, budget int64) []bool {
	spared := make([]bool, len(files))
	first := slices.IndexFunc(files, func(f storedFile) bool { return f.crash && time.Since(f.ModTime()) < crashMemory })
	for i := first; i >= 0; i-- {
		if files[i].id != files[first].id {
			continue
		}
		budget -= files[i].Size()
		if budget < 0 && i != first {
			break
		}
		spared[i] = true
	}
	return spared
}
