package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file adds the last chunks to a recording whose process has died. Each step can be made again, with
// the same result, so a kill in the midst of one does no harm. The caller lets one process at a time take them.

// An Orphan is such a recording.
type Orphan struct {
	Volume *disk.Volume
	// Place is its Path, its Dir or its CrashDir.
	Place, ID string
	// Alive returns when its process was last known to live, which becomes the time of its files.
	Alive func() time.Time
}

// Contents writes chunks. revealed says that the records which were due are on disk already.
type Contents func(w io.Writer, revealed bool) error

// FinishFile completes the file of a Path, also where that has been moved aside. If the
// file is gone, the chunks get one of their own, as if moved aside. It returns the file's path.
func (o Orphan) FinishFile(at Position, contents Contents) (string, error) {
	for _, path := range o.Volume.WithEarlier(o.Place) {
		if idOfFile(o.Volume, path) != o.ID {
			continue
		}
		file, err := o.Volume.Reopen(path)
		if err != nil {
			return "", err
		}
		length, revealed, err := seal(file, at)
		if errors.Is(err, jfr.ErrNoSuchChunk) {
			_ = file.Close() // nothing was written
			continue
		}
		if err == nil {
			err = appendTo(file, length, revealed, contents)
		}
		defer o.stamp(path)
		return path, errors.Join(err, file.Close())
	}
	path := disk.AsideName(o.Place, time.Unix(0, at.End), int(crc32.ChecksumIEEE([]byte(o.ID))>>2))
	return o.create(path, func(w io.Writer) error { return contents(w, false) })
}

// seal ends the writer's last chunk, or removes one that it had not used.
func seal(file *disk.File, at Position) (length int64, revealed bool, err error) {
	if !at.IsUsed {
		if info, err := file.Stat(); err != nil || info.Size() < at.Base {
			return 0, false, errors.Join(err, jfr.ErrNoSuchChunk)
		}
		return at.Base, false, file.Truncate(at.Base)
	}
	if length, err = jfr.Seal(file, at.Base, at.Start); err != nil {
		return 0, false, err
	}
	return length, hasAll(file, at, length), nil
}

func hasAll(file *disk.File, at Position, length int64) bool {
	events, _ := readBack(file, at.Base, length) // those before any damage count
	return events >= at.Events
}

// FinishSeries completes the files of a Dir that one writer had, which retained an event type unless that is empty. The
// ordinary chunks go after those in the file of the crash. Otherwise, and if there is no such file, they get one that is named
// for the given time. It returns the path of either, or "" if there were no contents.
func (o Orphan) FinishSeries(at Position, retained string, start int64, contents Contents) (string, error) {
	f, name := newFolder(o.Volume, o.Place, lease{}), fileName{start: time.Unix(0, at.Start), id: o.ID}
	if retained != "" {
		name.series = seriesOf(retained)
	}
	part, finished, crashed := f.path(name.with(partSuffix)), f.path(name), f.path(name.ofCrash())
	inNewFile := func(revealed bool) (string, error) {
		name.start = time.Unix(0, start)
		return o.create(f.path(name.ofCrash()), func(w io.Writer) error { return contents(w, revealed) })
	}
	// A neighbour that cannot see the buffers may be finishing the part, or may have. It takes the same lock.
	file, err := o.Volume.Take(part, 5*time.Second)
	if errors.Is(err, fs.ErrNotExist) {
		if file, err = o.Volume.Reopen(crashed); errors.Is(err, fs.ErrNotExist) {
			file, err = o.Volume.Reopen(finished)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		_ = o.Volume.Remove(finished + temporarySuffix) // if the writer had only begun it
		return inNewFile(false)
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	var revealed bool
	length := jfr.FirstChunkSize(file)
	if file.Path == part {
		length, revealed, err = seal(file, at)
	} else {
		revealed = at.IsUsed && hasAll(file, at, length)
	}
	switch {
	case errors.Is(err, jfr.ErrNoSuchChunk):
		return inNewFile(false)
	case err != nil:
		return "", err
	case !at.IsUsed:
		if err := o.Volume.Remove(file.Path); err != nil {
			return "", err
		}
		return inNewFile(false)
	case retained != "" || file.Path == finished:
		if err := o.Volume.Rename(file.Path, finished); err != nil {
			return "", err
		}
		return inNewFile(revealed)
	}
	if err = appendTo(file, length, revealed, contents); err == nil {
		err = o.Volume.Rename(file.Path, crashed)
	}
	o.stamp(crashed)
	return crashed, err
}

// appendTo puts contents in the place of all beyond a length.
func appendTo(file *disk.File, length int64, revealed bool, contents Contents) error {
	err := file.Truncate(length)
	if err == nil {
		err = contents(io.NewOffsetWriter(file, length), revealed)
	}
	if err == nil && file.IsInDoubt() {
		err = errors.New("the server has not taken all of " + file.Path)
	}
	if err != nil {
		return errors.Join(err, file.Truncate(length))
	}
	return nil
}

// EndLease comes after the last FinishSeries. It leaves a lease that a neighbour must learn of.
func (o Orphan) EndLease() {
	_, _ = newFolder(o.Volume, o.Place, lease{}).survey() // or the next recording there does it
}

// AddDump writes a ring's last dump for the given time, and keeps its folder within a size.
func (o Orphan) AddDump(start, maxSize int64, contents func(io.Writer) error) (string, error) {
	f := DumpFolder{Volume: o.Volume, Dir: o.Place, ID: o.ID, MaxSize: maxSize}.folder()
	f.own.id = "" // so that the dead lease goes too
	path, err := o.create(f.path(fileName{start: time.Unix(0, start), id: o.ID, crash: true}), contents)
	if err == nil {
		_, _ = f.prune(0) // the next dump tries again
	}
	return path, err
}

// create makes a file, whole or not at all, in place of any from an earlier try. It makes none for no contents.
func (o Orphan) create(path string, contents func(io.Writer) error) (string, error) {
	temporary := path + temporarySuffix
	_ = o.Volume.Remove(temporary) // or else creating it fails
	file, err := o.Volume.Create(temporary)
	if err != nil {
		return "", err
	}
	w := io.NewOffsetWriter(file, 0)
	err = errors.Join(contents(w), file.Close())
	if size, _ := w.Seek(0, io.SeekCurrent); err != nil || size == 0 {
		return "", errors.Join(err, o.Volume.Remove(temporary))
	}
	if err := o.Volume.Rename(temporary, path); err != nil {
		return "", errors.Join(err, o.Volume.Remove(temporary))
	}
	o.stamp(path)
	return path, nil
}

func (o Orphan) stamp(path string) {
	_ = o.Volume.SetTime(path, o.Alive()) // a file with the wrong time is as good
}

func idOfFile(volume *disk.Volume, path string) string {
	file, err := volume.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return jfr.ReadOrigin(file).RecordingID
}

// RecordingsAt returns the ids of the recordings that have left a file or a lease at a Path or in a folder.
func RecordingsAt(volume *disk.Volume, place string) (ids []string) {
	if info, err := volume.Stat(place); err != nil || !info.IsDir() {
		for _, path := range volume.WithEarlier(place) {
			ids = append(ids, idOfFile(volume, path))
		}
		return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
	}
	_, _ = volume.List(place, func(name string) bool { // a folder that cannot be read has none
		if n, ok := parseFileName(name); ok {
			ids = append(ids, n.id)
		} else if l, ok := parseLease(name); ok {
			ids = append(ids, l.id)
		}
		return false
	})
	return ids
}

// BufferDirsAt returns the folders, other than the default, in which those recordings say that they have their buffers.
func BufferDirsAt(volume *disk.Volume, place string) (dirs []string) {
	const opening = 1 << 20 // enough for the metadata and the first events
	read := func(path string, find func(io.Reader) string) {
		if file, err := volume.Open(path); err == nil {
			defer file.Close()
			dirs = append(dirs, find(io.NewSectionReader(file, 0, opening)))
		}
	}
	if info, err := volume.Stat(place); err == nil && info.IsDir() {
		leases, _ := volume.List(place, func(name string) bool { _, ok := parseLease(name); return ok })
		for _, l := range leases {
			read(filepath.Join(place, l.Name()), func(r io.Reader) string {
				dir, _ := io.ReadAll(r)
				return string(dir)
			})
		}
	} else if err == nil && info.Mode().IsRegular() {
		read(place, func(r io.Reader) string {
			for c, err := range jfr.Chunks(r) {
				if err == nil {
					return c.Recording.BufferDir
				}
				break
			}
			return ""
		})
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !strings.HasPrefix(dir, "/") })
}

// LeaseCrashDir marks a folder as that of a ring until release is called, so that others find it as they do a Dir.
func LeaseCrashDir(d DumpFolder, bufferDir string) (release func(), err error) {
	file, err := d.folder().createLease(bufferDir)
	if err != nil {
		return nil, fmt.Errorf("CrashDir: %w", err)
	}
	return func() { _, _ = file.Close(), d.Volume.Remove(file.Path) }, nil // or the next dump there removes it
}
