package flight

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// This file holds all that calls the application back. None of it runs on the
// goroutine that drains the buffer, so a callback may commit, and may take locks
// that committers hold.

// keepTime keeps a goroutine for each event with an interval.
func (r *Recording) keepTime() {
	timers := map[settings.Periodic]chan struct{}{}
	for {
		select {
		case <-r.quit:
			return
		case <-r.config.Rescheduled:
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
			_ = r.noteCallback(p.Event.Fire(r.serial, r.options.Timeout)) // the recording keeps the error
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
	return r.fire(due)
}

// fire runs the callbacks of the periodic events that are due.
func (r *Recording) fire(due func(settings.Periodic) bool) error {
	var errs []error
	for _, p := range r.config.Periodics() {
		if due(p) {
			errs = append(errs, r.noteCallback(p.Event.Fire(r.serial, r.options.Timeout)))
		}
	}
	return errors.Join(errs...)
}

// beginChunk is called with the edge held.
func (r *Recording) beginChunk() {
	r.begunAt, r.overwritten = time.Now(), r.buffer.Counts().Overwritten
	_ = r.fire(func(p settings.Periodic) bool { return p.Begin }) // the recording keeps the error
}

func (r *Recording) serialize(pools []*pool.Pool) (chunk.Tables, error) {
	all := chunk.Tables{}
	var errs []error
	for _, p := range pools {
		table, err := p.Serialize(r.options.Timeout)
		all[p], errs = table, append(errs, r.noteCallback(err))
	}
	return all, errors.Join(errs...)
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
			_, _ = r.rotate(store.End{IfFull: true})
		case <-aged:
			_, _ = r.rotate(store.End{})
		}
	}
}

// rotate ends the chunk on disk, with the callbacks of both its edges.
func (r *Recording) rotate(end store.End) (store.Dump, error) {
	r.edge.Lock()
	defer r.edge.Unlock()
	if r.hasStopped() {
		return store.Dump{}, ErrNotRunning
	}
	fired := r.fire(func(p settings.Periodic) bool { return p.End })
	dump, err := r.disk.EndChunk(end)
	r.beginChunk()
	return dump, errors.Join(fired, err)
}
