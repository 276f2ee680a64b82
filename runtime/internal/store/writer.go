package store

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A writer writes the segments of one buffer into chunks on disk. Only the drain uses it.
type writer struct {
	*Store
	from  *buffer.Buffer
	notes *chunk.Notes
	place place

	// The chunk that is open, if live is not nil.
	live       *jfr.LiveChunk
	chunk      *chunk.Maker
	file       *disk.File
	base       int64 // of the chunk in the file
	began      int64
	payload    int64  // bytes of events and values
	uncounted  int64  // bytes that do not count against the chunk's size
	events     uint64 // that readers can see
	tallies    uint64 // the notes of losses and refusals that they can see
	committed  int64  // bytes that they can see
	introduced bool   // they can see whose chunk it is
	crashed    bool   // a panic has come during it

	// What has been written since the last commit, which will reveal it.
	hidden       bool
	hiddenEvents uint64
	hiddenBytes  uint64 // as they were in the buffer
	held         []buffer.Segment
	position     Position

	// What the chunks so far leave for the next.
	since    int64 // when the last one ended
	told     chunk.Told
	toldThen chunk.Told // before the open chunk
	lastSize int64
	// writtenUntil is after the commits of all their events. In a flood, the next chunk opens well after that.
	writtenUntil int64
	opened       uint64 // their number
	// checked is the time of the last checkFiles.
	checked time.Time
}

// open begins a chunk. A quiet recording reserves little, and a busy one all that
// it can need, since a file is briefly unfinished whenever it grows.
func (w *writer) open() error {
	w.chunk = chunk.NewMaker(w.notes, true)
	w.told.ForNewChunk()
	metadata, told := w.chunk.Metadata(w.told)
	start := max(w.since+1, w.lastStart+1, sys.UnixNow())
	// Taking disk space before it is needed pays only if a chunk fills within a second.
	racing := w.lastSize >= w.place.chunkSize() && start-w.began < int64(time.Second)
	manifest := w.notes.Manifest()
	manifest.Serial, manifest.CompleteFrom = w.opened+1, w.writtenUntil
	live, err := w.place.open(start, func(file *disk.File, base int64) (*jfr.LiveChunk, error) {
		room := w.hardLimit()
		if w.lastSize < room/16 {
			room /= 16
		}
		w.file, w.base = file, base
		w.position = Position{Serial: manifest.Serial, Start: start, Base: base, End: start}
		w.post(w.told)
		live, err := jfr.OpenChunk(file, base, room, start, manifest, metadata)
		if err == nil && racing {
			file.Allocate(base, min(room, w.place.chunkSize())) // no more, since giving space back can be slow
		}
		return live, err
	})
	if err != nil {
		return err
	}
	if w.since == 0 {
		w.since = start
	}
	w.live, w.began, w.payload, w.events, w.tallies, w.committed = live, start, 0, 0, 0, 0
	w.crashed, w.lastStart = false, start
	if w.isRetained() { // its chunks may be smaller than their metadata
		w.uncounted = live.Used()
		if w.opened == 0 {
			w.config.Notes.Series.Add(w.notes.Retained)
		}
	}
	w.introduced, w.toldThen, w.told, w.opened = false, w.told, told, manifest.Serial
	w.count(func(c *Counts) { c.Chunks++ })
	return nil
}

// A chunk that is full is ended by the recording, with its callbacks. At the hard
// limit the drain does not wait for that.
func (w *writer) isFull() bool {
	return w.live != nil && max(w.payload, w.used()*2/3) >= w.place.chunkSize()
}
func (w *writer) hardLimit() int64 { return 2 * w.place.chunkSize() }
func (w *writer) used() int64      { return w.live.Used() - w.uncounted }
func (w *writer) isRetained() bool { return w.notes.Retained != nil }
func (w *writer) mayResolve() bool { return w.live != nil && w.chunk.MayResolve() }

// mustEnd reports whether the chunk has no room for more events. One that waits for
// its serializers grows instead, within reason, or its references would be null.
func (w *writer) mustEnd(next *chunk.Events) bool {
	if w.live == nil || w.events+w.hiddenEvents == 0 {
		return false
	}
	size := w.used() + int64(w.chunk.Size()+len(next.Bytes))
	if size <= w.hardLimit()*7/8 {
		return false
	}
	if w.chunk.MayResolve() {
		callback.Signal(w.ChunkFull)
		return size > 2*MaxChunkSize
	}
	return true
}

// flush writes, reveals and releases segments. After a write has failed, the rest are lost.
func (w *writer) flush(segments []buffer.Segment, values chunk.Tables) error {
	if w.live != nil {
		w.chunk.Resolve(values)
	}
	var err error
	for s := range w.config.Converter.All(segments, registry.All().Shapes) {
		if s.Damaged {
			_ = w.config.Report(buffer.ErrDamaged) // other blocks may be sound
		} else if before := w.place.chunkSize(); err == nil {
			err = w.write(s)
			// If the chunk alone has filled the volume, it must now end, and can then make room.
			if disk.IsFull(err) && w.place.chunkSize() < before {
				err = w.write(s)
			}
		}
		if err != nil || s.Damaged {
			w.fail(uint64(s.Events), uint64(s.Size()))
			s.Gone()
			w.from.Release(s.Segment)
			continue
		}
		// Commits may be waiting for the blocks that are held.
		if w.held = append(w.held, s.Segment); w.hiddenBytes >= uint64(w.from.Batch()) {
			err = w.commit(false)
		}
	}
	err = cmp.Or(err, w.commit(false))
	w.release() // those that had no events
	return err
}

func (w *writer) write(s *chunk.Events) error {
	if s.Events == 0 {
		return nil
	}
	if w.mustEnd(s) {
		_ = w.config.Report(errors.Join(w.closeChunk(false), w.place.prune())) // the next chunk may fare better
	}
	if err := w.hide(s.Bytes); err != nil {
		return err
	}
	w.chunk.Add(s)
	w.payload, w.writtenUntil = w.payload+int64(len(s.Bytes)), max(w.writtenUntil, s.Closed)
	w.hiddenEvents, w.hiddenBytes = w.hiddenEvents+uint64(s.Events), w.hiddenBytes+uint64(s.Size())
	for _, m := range w.marks.All() {
		m.reached = m.reached || m.isIn(s)
	}
	return nil
}

func (w *writer) addNotes(notes []byte) error {
	var ended error
	if w.live != nil && w.payload > 0 && w.used()+int64(len(notes)) > w.hardLimit()*7/8 && !w.mayResolve() {
		ended = w.closeChunk(false)
	}
	if err := w.hide(notes); err != nil {
		return errors.Join(ended, err)
	}
	w.payload += int64(len(notes))
	return errors.Join(ended, w.commit(false))
}

// hide writes records where no reader sees them yet.
func (w *writer) hide(records []byte) error {
	if w.live == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	if !w.introduced && !w.hidden {
		records = append(w.notes.Introduction(w.live.End()), records...)
	}
	err := w.live.Write(records)
	w.hidden = w.hidden || err == nil
	return err
}

// commit reveals what was written, along with its constants and the latest notes.
func (w *writer) commit(isLast bool) error {
	now := sys.UnixNow()
	if w.live == nil { // between two chunks, only news are worth opening one
		if w.isRetained() && w.opened == 0 || !w.notes.HasNews(w.since, now, w.told) {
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
		return w.discard(err)
	}
	if w.Counts().final {
		return w.discard(errStalled)
	}
	tallies := w.tallies + part.Tallies()
	w.announce(now, tallies, part.Told)
	if err := w.live.Commit(now, part.Metadata, part.Pools, part.Whole); err != nil {
		return w.discard(err)
	}
	w.count(func(c *Counts) {
		c.Written += w.hiddenEvents
		c.Bytes += uint64(w.live.Used() - w.committed)
	})
	w.events, w.tallies = w.events+w.hiddenEvents, tallies
	w.told, w.committed = part.Told, w.live.Used()
	w.introduced, w.hidden, w.hiddenEvents, w.hiddenBytes = true, false, 0, 0
	if w.release(); len(part.Notes) > 0 {
		w.post(w.told)
	}
	return nil
}

// discard counts the hidden events as lost.
func (w *writer) discard(err error) error {
	w.fail(w.hiddenEvents, w.hiddenBytes)
	w.hidden, w.hiddenEvents, w.hiddenBytes = false, 0, 0
	w.release()
	w.live.Discard()
	w.chunk.Forget()
	return err
}

// fail comes before the events' records are marked as gone, so that no kill finds them neither there nor counted.
func (w *writer) fail(events, bytes uint64) {
	w.count(func(c *Counts) { c.Failed, c.FailedBytes = c.Failed+events, c.FailedBytes+bytes })
	w.post(w.told)
}

func (w *writer) closeChunk(last bool) error {
	if w.live == nil {
		return nil
	}
	listed := w.listWork()
	w.chunk.Settle()
	committed := cmp.Or(w.commit(true), listed)
	length, err := w.live.Close(last)
	w.since, w.lastSize = w.live.End()+1, w.live.Used()
	w.live, w.chunk = nil, nil
	if w.file.IsInDoubt() {
		found, _, damage := readBack(w.file, w.base, length)
		w.loseWritten(w.events - min(found, w.events))
		err = errors.Join(err, damage)
	}
	isKept, finished := w.place.finish(finishedChunk{serial: w.opened, events: w.events, crash: w.crashed}, length)
	if !isKept {
		w.told = w.toldThen
		w.loseWritten(w.events)
	}
	if !w.isRetained() {
		w.settle()
	}
	return errors.Join(committed, err, finished)
}

// work returns what the ordinary chunks list as in flight.
func (w *writer) work() chunk.Moment {
	if w.isRetained() {
		return chunk.Moment{}
	}
	return chunk.Observe(w.config.Board())
}

func (w *writer) listWork() error {
	if notes := w.chunk.AddMoment(w.work()); len(notes) > 0 {
		return w.hide(notes)
	}
	return nil
}

// loseWritten is for events of the chunk that has just ended.
func (w *writer) loseWritten(events uint64) {
	w.events -= events
	w.count(func(c *Counts) { c.Written, c.Failed = c.Written-events, c.Failed+events })
}

// checkFiles notices what others have done to the files, and begins a new one if need be. The events
// of one that was deleted or truncated are lost, since nothing tells whether a copy was made.
func (w *writer) checkFiles() error {
	c := w.place.check(w.live)
	if w.checked = time.Now(); c.fate == disk.InPlace {
		return nil
	}
	var err error
	switch {
	case c.fate == disk.Moved:
		err = w.closeChunk(false)
	case w.live != nil:
		c.events += w.events
		w.live, w.chunk, w.told = nil, nil, w.toldThen
	}
	if c.isTotal {
		w.told.ForNewFile()
	}
	if c.events > 0 {
		w.count(func(counts *Counts) {
			cause, what := &counts.Deleted, "deleted"
			if c.fate == disk.Truncated {
				cause, what = &counts.Truncated, "truncated"
			}
			counts.Written, *cause = counts.Written-c.events, *cause+c.events
			err = errors.Join(err, fmt.Errorf("%s was %s during the recording", cmp.Or(w.config.Path, "a file in "+w.config.Dir), what))
		})
	}
	if w.isRetained() { // its next event begins a file
		return err
	}
	callback.Signal(w.Renewed)
	return errors.Join(err, w.open())
}
