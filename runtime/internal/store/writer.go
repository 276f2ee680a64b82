package store

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A writer writes segments into chunks on disk. Only the drain uses it.
type writer struct {
	*Store
	place place

	// The chunk that is open, if live is not nil.
	live       *jfr.LiveChunk
	chunk      *chunk.Maker
	began      int64
	payload    int64  // bytes of events and values
	events     uint64 // that readers can see
	committed  int64  // bytes that they can see
	introduced bool   // they can see whose chunk it is

	// What has been written since the last commit, which will reveal it.
	hidden       bool
	hiddenEvents uint64

	// What the chunks so far leave for the next.
	since    int64 // when the last one ended
	told     chunk.Told
	lastSize int64
	opened   uint64 // their number
}

// open begins a chunk. A quiet recording reserves little, and a busy one all that
// it can need, since a file is briefly unfinished whenever it grows.
func (w *writer) open() error {
	room := w.hardLimit()
	if w.lastSize < room/16 {
		room /= 16
	}
	w.chunk = chunk.NewMaker(w.config.Notes, true)
	w.told.ForNewChunk()
	metadata, told := w.chunk.Metadata(w.told)
	start := max(w.since+1, sys.UnixNow())
	// Taking disk space before it is needed pays only if a chunk fills within a second.
	racing := w.lastSize >= w.config.ChunkSize && start-w.began < int64(time.Second)
	manifest := w.config.Notes.Manifest()
	manifest.Serial = w.opened + 1
	live, err := w.place.open(start, func(file *os.File, base int64) (*jfr.LiveChunk, error) {
		var target jfr.File = file
		if w.config.WrapFile != nil {
			target = w.config.WrapFile(file)
		}
		live, err := jfr.OpenChunk(target, base, room, start, manifest, metadata)
		if err == nil && racing {
			disk.Allocate(file, base, room)
		}
		return live, err
	})
	if err != nil {
		return err
	}
	if w.since == 0 {
		w.since = start
	}
	w.live, w.began, w.payload, w.events, w.committed = live, start, 0, 0, 0
	w.introduced, w.told, w.opened = false, told, manifest.Serial
	w.count(func(c *Counts) { c.Chunks++ })
	return nil
}

// A chunk that is full is ended by the recording, with its callbacks. At the hard
// limit the drain does not wait for that.
func (w *writer) isFull() bool {
	return w.live != nil && max(w.payload, w.live.Used()*2/3) >= w.config.ChunkSize
}
func (w *writer) hardLimit() int64 { return 2 * w.config.ChunkSize }

// mustEnd reports whether the chunk has no room for more events. One that waits for
// its serializers grows instead, within reason, or its references would be null.
func (w *writer) mustEnd(next *chunk.Events) bool {
	if w.live == nil || w.events+w.hiddenEvents == 0 {
		return false
	}
	size := w.live.Used() + int64(w.chunk.Size()+len(next.Bytes))
	if size <= w.hardLimit()*7/8 {
		return false
	}
	if w.chunk.MayResolve() {
		callback.Signal(w.ChunkFull)
		return size > 2*MaxChunkSize
	}
	return true
}

// flush writes, reveals and releases segments.
func (w *writer) flush(segments []buffer.Segment, values chunk.Tables) error {
	var err error
	if w.live != nil {
		w.chunk.Resolve(values)
	}
	for s := range w.config.Converter.All(segments) {
		if err == nil {
			err = w.write(s)
		} else {
			w.count(func(c *Counts) { c.Failed += uint64(s.Events) })
		}
		w.config.Buffer.Release(s.Segment)
		w.progress.Add(1)
	}
	if err != nil {
		return err
	}
	return w.commit(false)
}

// write counts the segment as lost if it fails.
func (w *writer) write(s *chunk.Events) error {
	if s.Events == 0 {
		return nil
	}
	if w.mustEnd(s) {
		_ = w.config.Report(errors.Join(w.closeChunk(false, false), w.place.prune())) // the next chunk may fare better
	}
	w.hiddenEvents += uint64(s.Events)
	if err := w.hide(s.Bytes); err != nil {
		return err
	}
	w.chunk.Add(s)
	w.payload += int64(len(s.Bytes))
	return nil
}

// hide writes records where no reader sees them yet.
func (w *writer) hide(records []byte) error {
	if w.live == nil {
		if err := w.open(); err != nil {
			return w.discard(err)
		}
	}
	if !w.introduced && !w.hidden {
		records = append(w.config.Notes.Introduction(w.live.End()), records...)
	}
	w.hidden = true
	if err := w.live.Write(records); err != nil {
		return w.discard(err)
	}
	return nil
}

// commit reveals what was written, along with its constants and the latest notes.
func (w *writer) commit(isLast bool) error {
	now := sys.UnixNow()
	if w.live == nil { // between two chunks, only news are worth opening one
		if notes, _ := w.config.Notes.Append(nil, w.since, now, w.told); len(notes) == 0 {
			return nil
		}
		if err := w.open(); err != nil {
			return err
		}
	}
	w.payload += int64(w.chunk.Size())
	part := w.chunk.Next(w.since, now, w.told, isLast)
	if w.introduced && !w.hidden && part.IsEmpty() {
		return nil
	}
	if err := w.hide(part.Notes); err != nil {
		return err
	}
	if w.Counts().final {
		return w.discard(errStalled)
	}
	if err := w.live.Commit(now, part.Metadata, part.Pools, part.Whole); err != nil {
		return w.discard(err)
	}
	w.count(func(c *Counts) {
		c.Written += w.hiddenEvents
		c.Bytes += uint64(w.live.Used() - w.committed)
	})
	w.events += w.hiddenEvents
	w.told, w.committed = part.Told, w.live.Used()
	w.introduced, w.hidden, w.hiddenEvents = true, false, 0
	return nil
}

// discard counts the hidden events as lost.
func (w *writer) discard(err error) error {
	w.count(func(c *Counts) { c.Failed += w.hiddenEvents })
	w.hidden, w.hiddenEvents = false, 0
	if w.live != nil {
		w.live.Discard()
		w.chunk.Forget()
	}
	return err
}

func (w *writer) closeChunk(last, crash bool) error {
	if w.live == nil {
		return nil
	}
	w.chunk.Settle()
	committed := w.commit(true)
	size, err := w.live.Close(last)
	w.since, w.lastSize = w.live.End()+1, w.live.Used()
	w.live, w.chunk = nil, nil
	w.progress.Add(1)
	return errors.Join(committed, err, w.place.finish(size, w.events, crash))
}

// checkFile notices that the file has been deleted, as with its folder. Its
// events are lost, and the next chunk starts a new one.
func (w *writer) checkFile() error {
	name, finished, gone := w.place.vanished()
	if !gone {
		return nil
	}
	if w.live != nil {
		finished += w.events
	}
	w.count(func(c *Counts) { c.Written, c.Deleted = c.Written-finished, c.Deleted+finished })
	w.live, w.chunk, w.told = nil, nil, chunk.Told{}
	return fmt.Errorf("%s was deleted during the recording", name)
}
