package store

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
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

// FinishFile completes the file of a Path, also where that has been moved aside. If the file is gone, or others
// have added to it, contentsAlone get one of their own, as if moved aside. It returns the file's path.
func (o Orphan) FinishFile(at Position, contents, contentsAlone Contents) (string, error) {
	revealed := false
	for _, path := range o.Volume.WithEarlier(o.Place) {
		if idOfFile(o.Volume, path) != o.ID {
			continue
		}
		file, err := o.Volume.Reopen(path)
		if err != nil {
			return "", err
		}
		length, hasDue, err := o.seal(file, at)
		if revealed = revealed || hasDue; errors.Is(err, jfr.ErrNoSuchChunk) {
			_ = file.Close() // nothing was written
			continue
		}
		if err == nil {
			err = appendTo(file, length, hasDue, contents)
		}
		defer o.stamp(path)
		return path, errors.Join(err, file.Close())
	}
	path := disk.AsideName(o.Place, time.Unix(0, at.End), int(crc32.ChecksumIEEE([]byte(o.ID))>>2))
	return o.create(path, func(w io.Writer) error { return contentsAlone(w, revealed) })
}

// seal ends the writer's last chunk, or removes one that it had not used, with what an earlier try has added. It fails with
// jfr.ErrNoSuchChunk, and changes nothing, unless that is just what the file has from there on.
func (o Orphan) seal(file *disk.File, at Position) (length int64, revealed bool, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, false, err
	}
	first, isAllOwn := o.chunksFrom(file, at.Base, info.Size())
	switch {
	case !isAllOwn:
		return 0, at.IsUsed && first.Start() == at.Start && hasAll(file, at, at.Base+int64(first.Size)), jfr.ErrNoSuchChunk
	case at.IsUsed:
		if length, err = jfr.Seal(file, at.Base, at.Start); err != nil {
			return 0, false, err
		}
		return length, hasAll(file, at, length), nil
	case info.Size() != at.Base && jfr.ReadOrigin(io.NewSectionReader(file, at.Base, info.Size())).Serial != at.Serial:
		return 0, false, jfr.ErrNoSuchChunk
	}
	return at.Base, false, file.Truncate(at.Base)
}

// chunksFrom returns the chunk at an offset, and whether no other recording has one after it, as cat would leave.
func (o Orphan) chunksFrom(file *disk.File, offset, size int64) (first jfr.Outline, isAllOwn bool) {
	var before jfr.Outline
	for c, err := range jfr.Outlines(io.NewSectionReader(file, offset, size-offset), max(0, size-offset)) {
		if err != nil { // such as unused room, or a chunk that a kill has cut
			continue
		}
		if c.Offset == 0 {
			first = c
		}
		// The empty chunk that covers the room of one that is ending names no recording.
		if c.RecordingID != o.ID && (c.RecordingID != "" || c.Offset > 0 && c.Start() != before.End()+1) {
			return first, false
		}
		before = c
	}
	return first, true
}

// hasAll reports whether the writer's last chunk, which ends at a length, has the events that were due.
func hasAll(file *disk.File, at Position, length int64) bool {
	events, tallies, _ := readBack(file, at.Base, length) // those before any damage count
	return events+tallies >= at.Events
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
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) { // as for the copy of another user
		return inNewFile(o.showsDue(crashed, at) || o.showsDue(finished, at))
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	length, revealed, err := o.endOfChunk(file, at, file.Path == part)
	switch {
	case errors.Is(err, jfr.ErrNoSuchChunk):
		return inNewFile(revealed)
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

// showsDue reports whether a finished file of a Dir can be read, and has the events that were due.
func (o Orphan) showsDue(path string, at Position) bool {
	file, err := o.Volume.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, revealed, _ := o.endOfChunk(file, at, false) // others may have added to it
	return revealed
}

// endOfChunk is seal for a file of a Dir. One that is finished may be a neighbour's copy, in which the chunk is no longer a live one.
func (o Orphan) endOfChunk(file *disk.File, at Position, isLive bool) (length int64, revealed bool, err error) {
	info, err := file.Stat()
	if isLive || err != nil {
		return o.seal(file, at)
	}
	first, isAllOwn := o.chunksFrom(file, 0, info.Size())
	if length = int64(first.Size); !isAllOwn || length == 0 {
		err = jfr.ErrNoSuchChunk
	}
	return length, at.IsUsed && hasAll(file, at, length), err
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

// EndLease comes once the buffers are gone, for a Dir or a CrashDir. It leaves a lease that a neighbour must learn of,
// and also deletes the files that the process had only begun.
func (o Orphan) EndLease() {
	f := newFolder(o.Volume, o.Place, lease{})
	found, _ := f.survey() // or the next recording there sees to all this
	for _, stored := range found.files {
		if stored.id == o.ID && stored.suffix == temporarySuffix && !o.Volume.IsInUse(f.path(stored.fileName)) {
			_ = o.Volume.Remove(f.path(stored.fileName))
		}
	}
}

// AddDump writes a ring's last dump for the given time, and keeps its folder within a size.
func (o Orphan) AddDump(start, maxSize int64, contents func(io.Writer) error) (string, error) {
	f := DumpFolder{Volume: o.Volume, Dir: o.Place, ID: o.ID, MaxSize: maxSize}.folder()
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
