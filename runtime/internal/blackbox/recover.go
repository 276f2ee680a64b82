package blackbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Rescue recovers what dead processes have left, for one goroutine.
//
// A file names its place, but in another container that name may lead elsewhere, and the place may have another
// name. So a recording counts as being where one of its files or its lease is. Only a caller who names the
// very same place gets it without those: the place may have gone with the container.
type Rescue struct {
	// Volume is the way to the places. Each recording sets its Mode.
	Volume *disk.Volume
	// Dir is the folder of the buffer files.
	Dir string
	// Lingering is how long to wait for a place's process that may be dying. After a kill, the kernel
	// frees its memory before it frees its lock.
	Lingering time.Duration
	// ids remembers the recordings at each place.
	ids map[string][]string
}

// A find is a dead process's file.
type find struct {
	*shm.Leftover
	contents *shm.Contents
	// identity is zero if err is set.
	identity Identity
	err      error
}

func open(entry shm.Entry) (*find, error) {
	leftover, err := entry.Open()
	if err != nil {
		return nil, err
	}
	f := &find{Leftover: leftover}
	if f.contents, f.err = leftover.Contents(); f.err == nil {
		f.identity, f.err = readIdentity(f.contents)
	}
	if f.err != nil || f.identity.ID != entry.ID {
		f.identity, f.err = Identity{}, cmp.Or(f.err, shm.ErrDamaged)
	}
	return f, nil
}

func (r *Rescue) holds(place, id string) bool {
	if _, known := r.ids[place]; !known && place != "" {
		if r.ids == nil {
			r.ids = map[string][]string{}
		}
		r.ids[place] = store.RecordingsAt(r.Volume, place)
	}
	return slices.Contains(r.ids[place], id)
}

// destination returns where a file is recovered to for a caller who has named a place, or "" if it is none of theirs.
// Unless exact is set, theirs include those in any folder below.
func (r *Rescue) destination(f *find, place string, exact bool) string {
	own := f.identity.Place
	isBelow := !exact && own != "" && strings.HasPrefix(disk.FollowLinks(own), strings.TrimSuffix(disk.FollowLinks(place), "/")+"/")
	switch {
	case own == place:
		return own
	case (isBelow || r.holds(place, f.ID)) && r.holds(own, f.ID): // which comes first, since the caller may have named a copy
		return own
	case !r.holds(place, f.ID):
		return ""
	}
	// A folder with dumps of a Path has its id too.
	if info, err := r.Volume.Stat(place); err == nil && f.err == nil && info.IsDir() == (f.identity.Kind == jfr.InFile) {
		return ""
	}
	return place
}

// each visits the files that belong to a place, with their destinations. It returns why it has passed over any.
func (r *Rescue) each(place string, exact bool, visit func(f *find, to string) error) error {
	var errs []error
	dead := time.Now().Add(r.Lingering)
	for _, entry := range shm.List(r.Dir) {
		isOfPlace := entry.MayBeOf(place) || r.holds(place, entry.ID)
		if exact && !isOfPlace {
			continue
		}
		var f *find
		var err error
		stall.Poll(time.Until(dead), func() bool {
			f, err = open(entry)
			return !isOfPlace || !errors.Is(err, shm.ErrInUse)
		})
		switch {
		case errors.Is(err, shm.ErrInUse) || errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil && !r.holds(place, entry.ID):
			continue
		case err == nil:
			if to := r.destination(f, place, exact); to != "" {
				if err = f.err; err == nil {
					err = visit(f, to)
				}
			}
			f.Close()
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot recover %s: %w", entry.Path, err))
		}
	}
	return errors.Join(errs...)
}

// Count returns how many files await recovery at a place or below it.
func (r *Rescue) Count(place string) (files int) {
	_ = r.each(place, false, func(*find, string) error { // those that are not trusted await nothing
		files++
		return nil
	})
	return files
}

// Recover finishes the recordings of a place and, unless exact is set, those below it. It returns the paths of the
// files that have their ends. It waits so long for another process that is at one.
func (r *Rescue) Recover(place string, exact bool, patience time.Duration) (paths []string, err error) {
	err = r.each(place, exact, func(f *find, to string) error {
		if !f.TakeTurn(patience) {
			if f.IsGone() {
				return nil
			}
			return errors.New("another process is recovering it")
		}
		written, err := r.finish(f, to)
		paths = append(paths, written...)
		return err
	})
	return paths, err
}

// finish deletes the file if it succeeds.
func (r *Rescue) finish(f *find, to string) (paths []string, err error) {
	w, err := readWreck(f.contents, f.identity, f.Info.ModTime())
	orphan := store.Orphan{Volume: r.Volume, Place: to, ID: f.ID, Alive: func() time.Time { return time.Unix(0, w.salvage.Alive) }}
	if err == nil && w != nil {
		r.Volume.Mode = w.Mode
		paths, err = w.finish(orphan)
	}
	if errors.Is(err, buffer.ErrDamaged) {
		err = shm.ErrDamaged
	}
	if err != nil {
		return nil, err
	}
	if f.identity.Kind != jfr.InFile {
		defer orphan.EndLease()
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), f.Remove()
}

func (w *wreck) finish(o store.Orphan) (paths []string, err error) {
	var path string
	switch w.Kind {
	case jfr.InFile:
		write := func(to io.Writer, revealed bool) error { return w.write(to, w.own(), revealed) }
		path, err = o.FinishFile(w.own().Position, write, func(to io.Writer, revealed bool) error {
			w.isPartial = true
			return write(to, revealed)
		})
	case jfr.InFolder:
		start := w.salvage.Last
		for _, l := range w.lanes {
			start++
			path, err = o.FinishSeries(l.Position, l.retainedName, start, func(to io.Writer, revealed bool) error { return w.write(to, l, revealed) })
			if paths = append(paths, path); err != nil {
				return nil, err
			}
		}
		return paths, nil
	default:
		path, err = o.AddDump(w.Time, max(w.FolderSize, store.DefaultDumpFolderSize), w.writeAll)
	}
	return []string{path}, err
}
