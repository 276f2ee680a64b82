package store

import (
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
)

// DefaultDumpFolderSize is the MaxSize of a DumpFolder for which the application has given none.
const DefaultDumpFolderSize = 256 << 20

// A DumpFolder takes dumps of one recording, and stays within MaxSize.
type DumpFolder struct {
	Volume  *disk.Volume
	Dir, ID string
	MaxSize int64
}

// A DumpFile is a dump in such a folder.
type DumpFile struct {
	Path  string
	Size  int64
	crash bool
}

func (d DumpFolder) folder() *folder {
	return newFolder(d.Volume, d.Dir, lease{id: d.ID, limits: limits{d.MaxSize, math.MaxInt64}})
}

// Add writes a dump. The path is empty if that failed.
func (d DumpFolder) Add(crash bool, contents func(io.Writer) error) (DumpFile, error) {
	f, name := d.folder(), fileName{start: time.Now(), id: d.ID, crash: crash}
	dump := DumpFile{Path: f.path(name), crash: crash}
	err := f.write(name, func(file *disk.File) error { return dump.add(f, file, contents) })
	if err != nil {
		dump = DumpFile{}
	}
	_, pruned := f.prune(0)
	return dump, errors.Join(err, pruned)
}

// Extend appends chunks to a dump. If it cannot, as when the dump has been taken away, that stays as it is.
func (d DumpFolder) Extend(dump *DumpFile, contents func(io.Writer) error) error {
	file, err := d.Volume.Reopen(dump.Path)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() != dump.Size {
		return errors.Join(errors.New(dump.Path+" has been changed"), err, file.Close())
	}
	f := d.folder()
	if err := dump.add(f, file, contents); err != nil {
		return errors.Join(err, file.Truncate(dump.Size), file.Close())
	}
	_, _ = f.prune(0) // the next Add reports what stays
	return file.Close()
}

func (d *DumpFile) add(f *folder, file *disk.File, contents func(io.Writer) error) error {
	w := &dumpWriter{folder: f, file: file, offset: d.Size, isCrash: d.crash}
	if err := contents(w); err != nil {
		return err
	}
	if err := w.writeRest(); err != nil {
		return err
	}
	if file.IsInDoubt() {
		if _, _, err := readBack(file, d.Size, w.offset); err != nil {
			return err
		}
	}
	d.Size = w.offset
	return nil
}

// A dumpWriter deletes earlier dumps from a full volume only if the new one will then fit. To
// learn that, it keeps the rest of the dump in memory, for as long as that may be so.
type dumpWriter struct {
	folder  *folder
	file    *disk.File
	offset  int64
	isCrash bool

	// These are set once the volume is full.
	full       error
	expendable []candidate
	rest       []byte
}

func (w *dumpWriter) Write(b []byte) (int, error) {
	var n int
	if w.full == nil {
		var err error
		n, err = w.file.WriteAt(b, w.offset)
		if w.offset += int64(n); !disk.IsFull(err) {
			return n, err
		}
		w.full, w.expendable = err, slices.DeleteFunc(w.folder.expendable(), func(c candidate) bool {
			return w.folder.path(c.fileName) == w.file.Path || c.crash && c.rank != ordinary && !w.isCrash
		})
	}
	if int64(len(w.rest)+len(b)-n) > spaceOf(w.expendable) {
		return n, w.full
	}
	w.rest = append(w.rest, b[n:]...)
	return len(b), nil
}

func (w *dumpWriter) writeRest() error {
	err := w.full
	for i := 0; i < len(w.expendable) && disk.IsFull(err); i++ {
		_ = w.folder.remove(w.expendable[i].fileName, w.folder.volume.Remove) // or the next one goes
		var n int
		n, err = w.file.WriteAt(w.rest, w.offset)
		w.offset, w.rest = w.offset+int64(n), w.rest[n:]
	}
	return err
}
