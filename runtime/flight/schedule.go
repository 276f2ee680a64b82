package flight

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// This file holds all that calls the application back. None of it runs on the
// goroutine that drains the buffer, so a callback may commit, and may take locks
// that committers hold.

// keepTime keeps a goroutine for each event with an interval, and runs the callbacks that come too
// late for the beginning of a chunk.
func (r *Recording) keepTime() {
	const settling = 10 * time.Millisecond // for the code that has registered a callback
	timers := map[settings.Periodic]chan struct{}{}
	var settled <-chan time.Time
	for {
		select {
		case <-r.quit:
			return
		case <-settled:
			settled = nil
			r.fireLatecomers()
		case <-r.config.Rescheduled:
			if settled == nil {
				settled = time.After(settling)
			}
			wanted := r.config.Periodics()
			for p, cancel := range timers {
				if !slices.Contains(wanted, p) {
					close(cancel)
					delete(timers, p)
				}
			}
			for _, p := range wanted {
				if p.Interval > 0 && timers[p] == nil {
					timers[p] = make(chan struct{})
					go r.fireEvery(p, timers[p])
				}
			}
		}
	}
}

func (r *Recording) fireEvery(p settings.Periodic, cancel <-chan struct{}) {
	ticker := time.NewTicker(p.Interval)
	defer ticker.Stop()
	for {
		select {
		case <-r.quit:
			return
		case <-cancel:
			return
		case <-ticker.C:
			_ = r.run(p.Event.Callbacks()) // the recording keeps the error
		}
	}
}

// Fire runs the callbacks of periodic events now, whatever their period, and waits
// for them. The pattern is a name or a glob, as in a Setting.
func (r *Recording) Fire(pattern string) error {
	if !r.isRunning() {
		return ErrNotRunning
	}
	matched, err := settings.Match(pattern, registry.All().Events)
	if err != nil {
		return err
	}
	due := func(p settings.Periodic) bool { return slices.Contains(matched, p.Event) }
	if !slices.ContainsFunc(r.config.Periodics(), due) {
		return fmt.Errorf("%q matches no event that is periodic and enabled", pattern)
	}
	callbacks := r.callbacks(due)
	r.begun.add(callbacks)
	return r.run(callbacks)
}

// callbacks returns those of the periodic events that are due.
func (r *Recording) callbacks(due func(settings.Periodic) bool) (list []*registry.Callback) {
	for _, p := range r.config.Periodics() {
		if due(p) {
			list = append(list, p.Event.Callbacks()...)
		}
	}
	return list
}

func atBeginning(p settings.Periodic) bool { return p.Begin }

func (r *Recording) run(callbacks []*registry.Callback) error {
	calls := make([]callback.Call, len(callbacks))
	for i, c := range callbacks {
		calls[i] = c.For(r.serial)
	}
	return r.noteCallback(callback.RunAll(r.options.Timeout, calls))
}

// begunCallbacks are those that have run since the chunk began.
type begunCallbacks struct{ set sync.Map }

// add returns those that are new.
func (b *begunCallbacks) add(callbacks []*registry.Callback) []*registry.Callback {
	return slices.DeleteFunc(slices.Clone(callbacks), func(c *registry.Callback) bool {
		_, isKnown := b.set.LoadOrStore(c, true)
		return isKnown
	})
}

func (b *begunCallbacks) lacks(c *registry.Callback) bool {
	_, isKnown := b.set.Load(c)
	return !isKnown
}

// beginChunk is called with the edge held.
func (r *Recording) beginChunk() {
	r.begunAt, r.overwritten = time.Now(), r.buffer.Counts().Overwritten
	r.begun.set.Clear()
	_ = r.run(r.begun.add(r.callbacks(atBeginning))) // the recording keeps the error
}

// endChunk is called with the edge held.
func (r *Recording) endChunk() error {
	registry.CatchUp(r.options.Timeout)
	ending := r.callbacks(func(p settings.Periodic) bool { return p.End })
	r.begun.add(ending)
	latecomers := r.begun.add(r.callbacks(atBeginning))
	return r.run(append(latecomers, ending...))
}

// fireLatecomers runs the callbacks for a chunk's beginning that were registered or enabled after it.
func (r *Recording) fireLatecomers() {
	if !slices.ContainsFunc(r.callbacks(atBeginning), r.begun.lacks) {
		return // without the edge, which a callback that flushes would wait for
	}
	r.edge.Lock()
	defer r.edge.Unlock()
	if r.isRunning() {
		_ = r.run(r.begun.add(r.callbacks(atBeginning))) // the recording keeps the error
	}
}

func (r *Recording) serialize(pools []*pool.Pool) (chunk.Tables, error) {
	tables, err := pool.Serialize(pools, r.options.Timeout)
	if r.box != nil {
		r.box.KeepValues(pools)
	}
	return tables, r.noteCallback(err)
}

func (r *Recording) noteCallback(err error) error {
	if err == nil {
		return nil
	}
	return r.problems.note(fmt.Errorf("%w: %w", ErrCallback, err))
}

// keepFiles flushes, ends chunks, and serves the drain's calls for serializers.
func (r *Recording) keepFiles() {
	flush := time.NewTicker(r.options.FlushInterval)
	defer flush.Stop()
	var aged <-chan time.Time
	if r.options.Dir != "" {
		ticker := time.NewTicker(r.options.ChunkAge)
		defer ticker.Stop()
		aged = ticker.C
	}
	for { // the recording keeps the errors
		select {
		case <-r.quit:
			return
		case <-flush.C:
			_ = r.disk.Sync()
		case <-r.disk.NeedsValues:
			_ = r.disk.Sync()
		case <-r.disk.ChunkFull:
			_ = r.rotate(store.End{IfFull: true})
		case <-aged:
			_ = r.rotate(store.End{})
		case <-r.disk.Renewed:
			r.begun.set.Clear()
			r.fireLatecomers()
		}
	}
}

// rotate ends the chunk on disk, with the callbacks of both its edges.
func (r *Recording) rotate(end store.End) error {
	r.edge.Lock()
	defer r.edge.Unlock()
	if r.hasStopped() {
		return nil
	}
	defer r.beginChunk()
	return errors.Join(r.endChunk(), r.disk.EndChunk(end))
}
