package flight

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/tracing"
	"github.com/eventgen/eventgen/runtime/jfr"
)

const (
	// snapshotPause bounds the rate of snapshots for slow events. The tracer's window is several times as long.
	snapshotPause = 2 * time.Second
	// maxFollowed is the age up to which an event in flight calls for snapshots. Older ones are mostly streams.
	maxFollowed   = time.Minute
	tracePatience = 10 * time.Second
)

var errTraceHangs = errors.New("the execution tracer or the disk hangs")

// A keeper takes snapshots of the execution trace for one recording, and keeps what they add. Its jobs take turns, each on
// a goroutine of its own, so that a caller can give up on a tracer or a disk that hangs.
type keeper struct {
	r      *Recording
	tracer atomic.Pointer[tracer] // nil while the recording is not traced
	pulse  *stall.Pulse
	isHung atomic.Bool
	// turn is full during a job. It guards the rest.
	turn  chan struct{}
	stock tracing.Stock
}

func (r *Recording) newKeeper() *keeper {
	volume := r.options.newVolume()
	k := &keeper{r: r, pulse: &volume.Pulse, turn: make(chan struct{}, 1), stock: tracing.Stock{ID: r.id}}
	if r.options.Dir != "" {
		k.stock.Shelf = &store.FolderShelf{Volume: volume, Dir: r.options.Dir, Notes: r.notes}
	} else {
		k.stock.Shelf = &store.MemoryShelf{Notes: r.notes, ChunkSize: r.options.ChunkSize, MaxAge: r.options.MaxAge, File: r.disk}
	}
	return k
}

func (k *keeper) hangs() bool { return k.isHung.Load() && len(k.turn) > 0 }

// try is do for a job that must not pile up behind one that hangs.
func (k *keeper) try(job func() error) (hasEnded bool) { return !k.hangs() && k.do(job) }

// do reports whether the job has ended. If not, it still runs in its turn. The recording keeps its error.
func (k *keeper) do(job func() error) (hasEnded bool) {
	hangs := k.hangs()
	fail := func(err error) {
		if err != nil {
			_ = k.r.problems.note(fmt.Errorf("keeping the trace: %w", err))
		}
	}
	done := make(chan struct{})
	go func() {
		k.turn <- struct{}{}
		fail(job())
		<-k.turn
		close(done)
	}()
	if hangs {
		return false
	}
	watch := k.pulse.Watch(min(5*min(k.r.options.Timeout, time.Hour), tracePatience))
	defer watch.Stop()
	_, hasEnded = watch.Await(done)
	if k.isHung.Store(!hasEnded); !hasEnded {
		fail(errTraceHangs)
	}
	return hasEnded
}

func (k *keeper) begin(t *tracer) error {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-time.After(tracePatience):
		return errTraceHangs
	}
	if !k.r.isRunning() {
		return ErrNotRunning
	}
	if !k.tracer.CompareAndSwap(nil, t) {
		return ErrTraced
	}
	t.listener.Sink = func(e *registry.Event) *registry.Sink { return k.sink(t, e) }
	registry.Attach(&t.listener)
	go k.watch(t)
	return nil
}

// end is a job.
func (k *keeper) end(t *tracer) error {
	if t == nil || k.tracer.Load() != t {
		return nil
	}
	err := k.snapshot(true)
	k.tracer.Store(nil)
	close(t.quit)
	registry.Detach(&t.listener)
	defer k.pulse.Enter().Leave()
	t.close()
	return err
}

// isCircumstance reports whether a type tells what has held up the whole process.
func isCircumstance(e *registry.Event) bool {
	return e.Schema.Final && strings.HasPrefix(e.Schema.Name, "go.")
}

func (t *tracer) counts(e *registry.Event) bool {
	return e.Schema.Duration && e.Schema.Thread && settings.Selects(t.Events, e)
}

// sink takes the slow events that the recording has enabled, also those that its throttle refuses.
func (k *keeper) sink(t *tracer, e *registry.Event) *registry.Sink {
	sink := k.r.wishes(e)
	if sink == nil || !t.counts(e) && !isCircumstance(e) {
		return nil
	}
	sink.Buffer, sink.Throttle = t.slow, nil
	if t.counts(e) {
		sink.Threshold, sink.IsStrict = max(sink.Threshold, t.Over), true
		sink.Alarms = []*registry.Alarm{{Over: -1, Arm: func(uint64, int64, buffer.Ticket) func() {
			callback.Signal(t.found)
			return nil
		}}}
	}
	return sink
}

// watch takes a snapshot after slow events, and while one is in flight, since its start would leave the window before it ends.
func (k *keeper) watch(t *tracer) {
	const settling = 50 * time.Millisecond // for the others that the same cause has held up
	rest := func(d time.Duration) bool {
		select {
		case <-t.quit:
			return false
		case <-time.After(d):
			return true
		}
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-t.quit:
			return
		case <-ticker.C:
			if !k.hasOverdue(t) {
				continue
			}
		case <-t.found:
		}
		if !rest(settling) {
			return
		}
		if k.try(func() error { return k.snapshot(false) }); !rest(snapshotPause) {
			return
		}
	}
}

// isOverdue reports whether an event in flight is slow by now.
func (k *keeper) isOverdue(t *tracer, w buffer.Work, now int64) bool {
	age, i, events := time.Duration(now-w.Began()), w.TypeID()-registry.FirstEventID, registry.All().Events
	if age <= t.Over || age >= maxFollowed || i >= uint64(len(events)) || !t.counts(events[i]) {
		return false
	}
	sink := k.r.config.Sink(events[i])
	return sink != nil && age >= sink.Threshold
}

func (k *keeper) hasOverdue(t *tracer) bool {
	if board, now := k.r.board.Load(), sys.Now(); board != nil {
		for w := range board.Work {
			if k.isOverdue(t, w, now) {
				return true
			}
		}
	}
	return false
}

// snapshot is a job. It keeps the generations that slow events overlap, or for a dump all in the window.
func (k *keeper) snapshot(isForDump bool) error {
	t := k.tracer.Load()
	if t == nil {
		return nil
	}
	items, slow := k.takeSlowEvents(t) // before the trace, which so covers them
	if len(slow) == 0 && !isForDump {
		return nil
	}
	var tooLarge error
	k.pulse.Enter()
	generations, err := t.window.Snapshot(func(g jfr.TraceItem) bool {
		if g.Size > t.MaxSize {
			tooLarge = fmt.Errorf("a second of it takes more than its MaxSize of %d bytes", t.MaxSize)
		}
		return g.Size <= t.MaxSize && !k.stock.Has(g) && (isForDump || tracing.Slowest{}.With(slow, g.Start, g.End) != tracing.Slowest{})
	})
	k.pulse.Leave()
	return errors.Join(err, tooLarge, k.stock.Update(append(items, generations...), slow, t.MaxSize))
}

// takeSlowEvents returns the copies as an item, if there are any, and their intervals. It includes those in
// flight, which a recording on disk would otherwise show only at the end of a chunk.
func (k *keeper) takeSlowEvents(t *tracer) (_ []tracing.Item, slow []tracing.Event) {
	r := k.r
	_ = r.run(r.callbacks(func(p settings.Periodic) bool { return isCircumstance(p.Event) })) // the recording keeps the error
	clock := sys.Now()
	work := chunk.Observe(r.board.Load()).Only(func(w buffer.Work) bool {
		isOverdue := k.isOverdue(t, w, clock)
		if isOverdue {
			slow = append(slow, tracing.Event{Start: sys.WallTime(w.Began()), End: sys.WallTime(clock), IsInFlight: true})
		}
		return isOverdue
	})
	segments, all := t.slow.Drain(true), registry.All()
	for events := range new(chunk.Converter).All(segments, all.Shapes) {
		jfr.SelectRecords(events.Bytes, func(typeID uint64, start, duration int64) bool {
			if all.Shapes.Of(uint32(typeID)).HasDuration {
				slow = append(slow, tracing.Event{Start: start, End: start + duration})
			}
			return false
		}, nil)
	}
	if len(slow) == 0 {
		t.slow.Release(segments...)
		return nil, nil
	}
	now, earliest := sys.UnixNow(), int64(math.MaxInt64)
	for _, s := range slow {
		earliest = min(earliest, s.Start)
	}
	var copies bytes.Buffer
	d := r.newDump(&lane{t.slow, r.newNotes(nil)}, now)
	d.Cutoff, d.Work = earliest, work
	_ = d.Write(&copies, segments) // a Buffer takes all
	item := jfr.TraceItem{Kind: jfr.SlowEvents, Number: uint64(now), Start: min(earliest, now), End: now, Size: int64(copies.Len())}
	return []tracing.Item{{TraceItem: item, Data: copies.Bytes()}}, slow
}

// writeTrace takes a snapshot for a dump, and writes what is kept. A dump goes on without a trace that hangs.
func (r *Recording) writeTrace(w io.Writer, plan *dumpPlan) error {
	k, size := r.keeper.Load(), plan.traceSize
	if k == nil || size == 0 {
		return nil
	}
	var chunks [][]byte
	if !k.try(func() (err error) {
		failed := k.snapshot(true)
		chunks, err = k.stock.Chunks(size, plan.wholeAsOf)
		return errors.Join(failed, err)
	}) {
		return nil
	}
	return (&savedDump{pieces: chunks}).writeTo(w)
}

// saveTrace is for a panic, which may end the process before the next snapshot. That is one for slow events, or for the whole window.
func (r *Recording) saveTrace(whole bool) {
	if k := r.keeper.Load(); k != nil && r.disk != nil {
		k.try(func() error { return k.snapshot(whole) })
	}
}

// finishTrace is for Stop.
func (r *Recording) finishTrace() {
	k := r.keeper.Load()
	if k == nil {
		return
	}
	var chunks [][]byte
	if k.do(func() error {
		err := k.end(k.tracer.Load())
		if shelf, isInMemory := k.stock.Shelf.(*store.MemoryShelf); isInMemory && r.disk != nil {
			err = errors.Join(err, shelf.Finish())
		} else if isInMemory { // which stays as it is, for a dump that is under way
			chunks, _ = shelf.Chunks(math.MaxInt64, 0) // only a disk can fail
		}
		return err
	}) {
		r.edge.Lock()
		defer r.edge.Unlock()
		r.last.pieces = chunks
	}
}
