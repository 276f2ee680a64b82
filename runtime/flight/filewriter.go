package flight

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A fileWriter writes segments into chunks on disk. Only the drain uses it.
type fileWriter struct {
	*drain
	store store

	// The chunk that is open, if live is not nil.
	live       *jfr.LiveChunk
	chunk      *chunk
	since      int64 // when the chunk before it ended
	began      int64
	payload    int64 // bytes of events and constants
	events     uint64
	introduced bool
	newTypes   bool

	// What has been written since the last commit, and is not yet revealed.
	hidden       bool
	hiddenEvents uint64
	committed    int64

	told     noted
	lastSize int64
	opened   uint64 // chunks so far
}

// open begins a chunk. A quiet recording reserves little, and a busy one all that
// it can need, since a file is briefly unfinished whenever it grows.
func (w *fileWriter) open() error {
	room := w.hardLimit()
	if w.lastSize < room/16 {
		room /= 16
	}
	w.chunk = newChunk()
	if slices.ContainsFunc(registry.All().Events, isProfileSample) {
		w.chunk.all = &poolSet{}
	}
	w.chunk.declare()
	start := max(w.since+1, sys.UnixNow())
	// Only at such a rate is it worth taking disk space before it is needed.
	racing := w.lastSize >= w.r.options.ChunkSize && start-w.began < int64(time.Second)
	manifest := w.r.manifest()
	manifest.Serial = w.opened + 1
	live, err := w.store.open(start, func(file *os.File, base int64) (*jfr.LiveChunk, error) {
		var target jfr.File = file
		if w.r.options.wrapFile != nil {
			target = w.r.options.wrapFile(file)
		}
		live, err := jfr.OpenChunk(target, base, room, start, manifest, w.chunk.metadata())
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
	w.introduced, w.newTypes, w.opened = false, false, manifest.Serial
	w.told.forNewChunk()
	w.count(func(t *tally) { t.chunks++ })
	return nil
}

// isProfileSample tells the event that Grafana's parser reads. That parser keeps
// only one pool of each type, so a chunk that may hold the event ends with a
// checkpoint that repeats all constants.
func isProfileSample(e *registry.Event) bool { return e.Layout.Name == "jdk.ExecutionSample" }

// A chunk that is full is ended by keepFiles, with its callbacks. At the hard
// limit the drain does not wait for that.
func (w *fileWriter) isFull() bool {
	return w.live != nil && max(w.payload, w.live.Used()*2/3) >= w.r.options.ChunkSize
}
func (w *fileWriter) hardLimit() int64 { return 2 * w.r.options.ChunkSize }

func (w *fileWriter) awaitsValues() bool { return w.live != nil && w.chunk.awaitsValues() }

// mustEnd reports whether the chunk has no room for a segment. One that waits for
// its serializers grows instead, within reason, or its references would be null.
func (w *fileWriter) mustEnd(s buffer.Segment) bool {
	if w.live == nil || w.events+w.hiddenEvents == 0 {
		return false
	}
	size := w.live.Used() + int64(w.chunk.fresh.size+len(s.Records))
	if size <= w.hardLimit()*7/8 {
		return false
	}
	if w.chunk.mayResolve() {
		callback.Signal(w.chunkFull)
		return size > 2*maxChunkSize
	}
	return true
}

// flush writes, reveals and releases segments.
func (w *fileWriter) flush(segments []buffer.Segment, values tables) error {
	var err error
	if w.live != nil {
		w.newTypes = w.chunk.declare() || w.newTypes
		w.chunk.resolve(values)
	}
	for _, s := range segments {
		if err == nil {
			err = w.write(s)
		} else {
			w.count(func(t *tally) { t.failed += uint64(s.Events) })
		}
		w.r.buffer.Release(s)
		w.progress.Add(1)
	}
	if err != nil {
		return err
	}
	return w.commit(false)
}

// write counts the segment as lost if it fails.
func (w *fileWriter) write(s buffer.Segment) error {
	if s.Events == 0 {
		return nil
	}
	var err error
	if w.mustEnd(s) {
		err = errors.Join(w.closeChunk(false, false), w.store.prune())
		_ = w.r.problems.note(err) // the next chunk may fare better
	}
	w.hiddenEvents += uint64(s.Events)
	if err = w.hide(s.Records); err == nil {
		w.chunk.add(s)
		w.payload += int64(len(s.Records))
	}
	return err
}

// hide writes records where no reader sees them yet.
func (w *fileWriter) hide(records []byte) error {
	if w.live == nil {
		if err := w.open(); err != nil {
			return w.discard(err)
		}
	}
	if !w.introduced && !w.hidden {
		records = append(w.r.appendIntroduction(nil, w.live.End()), records...)
	}
	w.hidden = true
	if err := w.live.Write(records); err != nil {
		return w.discard(err)
	}
	return nil
}

// commit reveals what was written, along with its constants and the latest notes.
func (w *fileWriter) commit(whole bool) error {
	now := sys.UnixNow()
	notes, told := w.r.appendCounts(nil, now, w.told)
	notes, told.change = w.r.appendSettings(notes, w.since, told.change)
	if w.live == nil && len(notes) > 0 {
		if err := w.open(); err != nil {
			return err
		}
		return w.commit(whole)
	}
	if w.live == nil || w.introduced && !w.hidden && !whole && len(notes) == 0 && w.chunk.fresh.size == 0 {
		return nil
	}
	if err := w.hide(notes); err != nil {
		return err
	}
	var metadata []byte
	if w.newTypes = w.chunk.declare() || w.newTypes; w.newTypes {
		metadata = w.chunk.metadata()
	}
	w.payload += int64(w.chunk.fresh.size)
	pools := w.chunk.takePools()
	if whole {
		pools = w.chunk.all.pools
	}
	if w.counts().final {
		return w.discard(errStalled)
	}
	if err := w.live.Commit(now, metadata, pools, whole); err != nil {
		return w.discard(err)
	}
	w.count(func(t *tally) {
		t.written += w.hiddenEvents
		t.bytes += uint64(w.live.Used() - w.committed)
	})
	w.events += w.hiddenEvents
	w.told, w.committed = told, w.live.Used()
	w.introduced, w.newTypes, w.hidden, w.hiddenEvents = true, false, false, 0
	return nil
}

// discard counts the hidden events as lost.
func (w *fileWriter) discard(err error) error {
	w.count(func(t *tally) { t.failed += w.hiddenEvents })
	w.hidden, w.hiddenEvents = false, 0
	if w.live != nil {
		w.live.Discard()
		w.chunk.forget()
	}
	return err
}

func (w *fileWriter) closeChunk(last, crash bool) error {
	if w.live == nil {
		return nil
	}
	w.chunk.settle()
	committed := w.commit(w.chunk.all != nil)
	size, err := w.live.Close(last)
	w.since, w.lastSize = w.live.End()+1, w.live.Used()
	w.live, w.chunk = nil, nil
	w.progress.Add(1)
	return errors.Join(committed, err, w.store.finish(size, w.events, crash))
}

// checkFile notices that the file has been deleted, as with its folder. Its
// events are lost, and the next chunk starts a new one.
func (w *fileWriter) checkFile() error {
	name, finished, gone := w.store.vanished()
	if !gone {
		return nil
	}
	if w.live != nil {
		finished += w.events
	}
	w.count(func(t *tally) { t.written, t.deleted = t.written-finished, t.deleted+finished })
	w.live, w.chunk, w.told = nil, nil, noted{}
	return fmt.Errorf("%s was deleted during the recording", name)
}
