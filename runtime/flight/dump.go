package flight

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Dump writes all that the recording holds as a file that is complete in itself.
// Commits go on meanwhile, and so may other dumps. It also works after Stop.
//
// If the error is [ErrCallback], the dump is whole but for what the callback
// should have given.
func (r *Recording) Dump(w io.Writer) error {
	if !r.exists() {
		return ErrNotRunning
	}
	plan := &dumpPlan{pulse: new(stall.Pulse), traceSize: math.MaxInt64, wholeAsOf: sys.Now()}
	if r.disk != nil {
		plan.holds = []hold{{mark: r.disk.MarkEnd(math.MaxInt64)}}
	}
	failed, err := r.dump(w, plan)
	return cmp.Or(err, failed)
}

// A hold keeps what a dump is made for, which a flood would otherwise push out before the dump gets going:
// a snapshot of a ring, or a mark for a recording on disk.
type hold struct {
	segments map[*lane][]buffer.Segment
	work     chunk.Moment
	mark     *store.Mark
}

func (r *Recording) holdRing(collect func(*buffer.Buffer) []buffer.Segment) hold {
	// An event leaves the board after its commit, so one that ends meanwhile is in either, or both.
	h := hold{segments: map[*lane][]buffer.Segment{}, work: chunk.Observe(r.board.Load())}
	for _, l := range r.lanes() {
		h.segments[l] = collect(l.buffer)
	}
	return h
}

func (r *Recording) release(holds ...hold) {
	for _, h := range holds {
		for l, segments := range h.segments {
			l.buffer.Release(segments...)
			delete(h.segments, l)
		}
		if h.mark != nil {
			r.disk.Take(h.mark).Close()
		}
	}
}

// A dumpPlan says what a dump is made of.
type dumpPlan struct {
	// holds are in order of time. The dump takes them, and leaves nil.
	holds []hold
	// progress, if not nil, says how far the file reaches already. The dump updates it.
	progress *dumpProgress
	pulse    *stall.Pulse
	// traceSize is how much of the trace the dump takes, newest first.
	traceSize int64
	// wholeAsOf is a reading of the clock up to which the dump has all of the recording's files, or 0.
	wholeAsOf int64
}

// A dumpProgress says how much of a recording is in a file: of a ring's blocks, or up to which chunks on disk.
type dumpProgress struct {
	ring    map[*lane]*chunk.Dumped
	serials store.Serials
}

func newDumpProgress() *dumpProgress {
	return &dumpProgress{map[*lane]*chunk.Dumped{}, store.Serials{}}
}

// dump returns the failures of callbacks apart from any error that spoils the dump.
func (r *Recording) dump(w io.Writer, plan *dumpPlan) (failed, err error) {
	holds, progress := plan.holds, cmp.Or(plan.progress, newDumpProgress())
	plan.holds = nil
	if r.disk == nil {
		latest, ok, failed := r.snapshot()
		if !ok {
			r.release(holds...)
			return nil, r.last.writeTo(w)
		}
		holds = append(holds, latest)
		defer r.release(holds...) // if w fails or panics before writeRing has them
		if err := r.writeTrace(w, plan); err != nil {
			return failed, err
		}
		unserialized, err := r.writeRing(w, holds, progress)
		return errors.Join(failed, unserialized), err
	}
	last := holds[len(holds)-1].mark
	holds = slices.Insert(holds, 0, hold{mark: r.disk.MarkRetained(last)})
	failed = r.rotate(store.End{Marks: marksOf(holds)})
	if err := r.writeTrace(w, plan); err != nil {
		r.release(holds...)
		return failed, err
	}
	for i, h := range holds {
		if err := r.disk.Take(h.mark).Copy(w, progress.serials, plan.pulse); err != nil {
			r.release(holds[i+1:]...)
			return failed, err
		}
	}
	return failed, nil
}

func marksOf(holds []hold) (marks []*store.Mark) {
	for _, h := range holds {
		marks = append(marks, h.mark)
	}
	return marks
}

// writeRing writes snapshots, each lane as chunks of its own, and releases them.
func (r *Recording) writeRing(w io.Writer, holds []hold, progress *dumpProgress) (failed, err error) {
	defer r.release(holds...) // what is left after an error, or if w panics
	now := sys.UnixNow()
	for _, l := range r.lanes() {
		segments := l.takeLatest(holds)
		if len(segments) == 0 && l != &r.lane {
			continue
		}
		progress.ring[l] = cmp.Or(progress.ring[l], new(chunk.Dumped))
		now++ // readers drop a chunk that starts with another
		d := r.newDump(l, now)
		d.Earlier = progress.ring[l]
		if l == &r.lane {
			d.Work = holds[len(holds)-1].work
		}
		if l == &r.lane && l.buffer.Counts().Overwritten == 0 {
			d.Since = r.started.UnixNano()
		}
		if r.options.MaxAge > 0 {
			d.Cutoff = now - int64(r.options.MaxAge)
		}
		err := d.Write(w, segments)
		if failed = errors.Join(failed, d.Failed); err != nil {
			return failed, err
		}
	}
	return failed, nil
}

// takeLatest takes the lane's segments out of snapshots. Of each block it returns the latest, and releases the others.
func (l *lane) takeLatest(holds []hold) (segments []buffer.Segment) {
	blocks := map[uint64]bool{}
	for _, h := range slices.Backward(holds) {
		for _, s := range slices.Backward(h.segments[l]) {
			if blocks[s.Block] {
				l.buffer.Release(s)
			} else {
				segments, blocks[s.Block] = append(segments, s), true
			}
		}
		delete(h.segments, l)
	}
	slices.Reverse(segments)
	return segments
}

// snapshot ends a ring's chunk and returns all that the ring holds, or false if it has stopped.
func (r *Recording) snapshot() (_ hold, ok bool, failed error) {
	r.edge.Lock()
	defer r.edge.Unlock()
	if r.hasStopped() {
		return hold{}, false, nil
	}
	// The events that began the chunk may have left the ring, and a dump needs them.
	if r.buffer.Counts().Overwritten != r.overwritten || r.options.MaxAge > 0 && time.Since(r.begunAt) > r.options.MaxAge {
		r.begun.set.Clear()
	}
	failed = r.endChunk()
	h := r.holdRing((*buffer.Buffer).Snapshot)
	r.beginChunk()
	return h, true, failed
}

// newDump prepares to write segments of a lane: one of the ring, or that of a subscriber.
func (r *Recording) newDump(from *lane, now int64) *chunk.Dump {
	return &chunk.Dump{Notes: from.notes, Buffer: from.buffer, ChunkSize: int(r.options.ChunkSize), Serialize: r.serialize, Now: now}
}

// finishRing turns the ring into its last dump. The ring lies outside the heap, where its size
// would give the collector no reason to come and free it. It is called with the edge held.
func (r *Recording) finishRing() {
	all := r.holdRing(func(b *buffer.Buffer) []buffer.Segment {
		b.Close()
		return b.Drain(true)
	})
	_, r.last.err = r.writeRing(&r.last, []hold{all}, newDumpProgress()) // the recording keeps the failures of callbacks
}

// A savedDump keeps what is written to it, in pieces, so that it is never copied to grow.
type savedDump struct {
	pieces [][]byte
	err    error
}

func (d *savedDump) Write(piece []byte) (int, error) {
	d.pieces = append(d.pieces, slices.Clone(piece))
	return len(piece), nil
}

func (d *savedDump) writeTo(w io.Writer) error {
	for _, piece := range d.pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return d.err
}
