package flight

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Trigger dumps a recording when an event takes too long.
type Trigger struct {
	// Event is a name or a glob, as in a Setting. The event must be enabled.
	Event string
	// Over is the duration to exceed; such an event passes threshold and throttle.
	// With 0, every event that is recorded sets the trigger off. An event that the catalog marks
	// as inFlight does so once, as soon as it has lasted that long, and so also if it never ends.
	Over time.Duration
	// Goroutines adds the stacks of all goroutines to each dump, as [Recording.RecordGoroutines] does.
	Goroutines bool
	// Dir is the folder for the dumps.
	Dir string
	// MinInterval is the least time from one dump to the next. The default is a minute.
	MinInterval time.Duration
	// MaxSize bounds the folder, by default to 256 MiB. The oldest dumps go first, and the newest always stays.
	// Of a recording on disk, a dump takes the newest chunks, up to an eighth of this.
	MaxSize int64
	// Done, if not nil, is told of each dump, on a goroutine of its own.
	Done func(path string, err error)
}

type trigger struct {
	Trigger
	r     *Recording
	alarm registry.Alarm
	// quietUntil is a reading of the clock. busy is full while a dump is written.
	quietUntil atomic.Int64
	busy       chan struct{}
	// dumped has, by slot, the tickets of the events in flight that have had their dump.
	dumped [buffer.Slots]atomic.Uint64
}

// AddTrigger arms a trigger. The dump is written in the background, and holds the
// event that set it off.
func (r *Recording) AddTrigger(options Trigger) (remove func(), err error) {
	if !r.isRunning() {
		return nil, ErrNotRunning
	}
	t := &trigger{Trigger: options, r: r, busy: make(chan struct{}, 1)}
	if err := t.prepare(); err != nil {
		return nil, fmt.Errorf("trigger on %q: %w", options.Event, err)
	}
	unlist := r.triggers.Add(t)
	registry.Refresh()
	removed := make(chan struct{})
	if t.Over > 0 && slices.ContainsFunc(registry.All().Events, func(e *registry.Event) bool { return e.Schema.InFlight && t.watches(e) }) {
		go t.watchWork(removed)
	}
	return sync.OnceFunc(func() {
		close(removed)
		unlist()
		registry.Refresh()
	}), nil
}

func (t *trigger) prepare() error {
	matched, err := settings.Match(t.Event, registry.All().Events)
	switch {
	case err != nil:
		return err
	case t.Over < 0 || t.MinInterval < 0 || t.MaxSize < 0:
		return errors.New("its limits must not be negative")
	case t.Over > 0 && !slices.ContainsFunc(matched, func(e *registry.Event) bool { return e.Schema.Duration }):
		return fmt.Errorf("%s has no duration to exceed", matched[0].Schema.Name)
	case !slices.ContainsFunc(matched, func(e *registry.Event) bool { return t.r.config.Sink(e) != nil }):
		return fmt.Errorf("%s is not enabled in the recording", matched[0].Schema.Name)
	}
	t.Dir, err = t.r.dumpFolder(t.Dir, t.r.options.newVolume())
	if err != nil {
		return err
	}
	t.MinInterval, t.MaxSize = cmp.Or(t.MinInterval, time.Minute), cmp.Or(t.MaxSize, store.DefaultDumpFolderSize)
	t.alarm = registry.Alarm{Over: cmp.Or(t.Over, -1), Arm: t.arm}
	return nil
}

// dumpFolder checks and makes a folder for dumps, and returns its absolute path.
func (r *Recording) dumpFolder(dir string, volume *disk.Volume) (string, error) {
	if dir == "" {
		return "", errors.New("it needs a folder")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if dir == r.options.Dir {
		return "", errors.New("dumps need another folder than the recording's own, whose events they repeat")
	}
	return dir, volume.MakeFolder(dir)
}

func (t *trigger) watches(e *registry.Event) bool { return settings.Selects(t.Event, e) }

// arm, and the function that it returns, run in the committing goroutine.
func (t *trigger) arm(typeID uint64, start int64, ticket buffer.Ticket) (ring func()) {
	if sys.Now() < t.quietUntil.Load() || t.hasDumped(ticket) {
		return nil
	}
	return t.claim(func(s *store.Store, size int64) *store.Mark { return s.MarkEvent(size, typeID, start) }, ticket)
}

// claim returns the function that starts a dump for some events, or nil if it is too soon for another.
func (t *trigger) claim(mark func(s *store.Store, size int64) *store.Mark, tickets ...buffer.Ticket) (ring func()) {
	now := sys.Now()
	select {
	case t.busy <- struct{}{}:
	default:
		return nil
	}
	if now < t.quietUntil.Load() || !slices.ContainsFunc(tickets, func(ticket buffer.Ticket) bool { return !t.hasDumped(ticket) }) {
		<-t.busy
		return nil
	}
	for _, ticket := range tickets {
		if ticket != 0 {
			t.dumped[ticket.Slot()].Store(uint64(ticket))
		}
	}
	t.quietUntil.Store(now + int64(min(t.MinInterval, 1<<62)))
	r := t.r
	job := &dumpJob{r.options.newVolume(), make(chan struct{})}
	unlist := r.dumping.Add(job)
	var h hold
	if r.disk != nil {
		h.mark = mark(r.disk, max(1, t.MaxSize/8))
	}
	return func() {
		if r.disk == nil {
			h = r.holdRing((*buffer.Buffer).Snapshot)
		}
		go func() {
			plan := &dumpPlan{holds: []hold{h}, traceSize: max(1, t.MaxSize/8)}
			if t.Goroutines {
				_, _ = r.RecordGoroutines() // unless the recording is stopping
				if r.disk != nil {          // in a flood, the dump may have had its last chunk
					plan.holds = append(plan.holds, hold{mark: r.disk.MarkEnd(max(1, t.MaxSize/8))})
				}
			}
			dump, err := r.dumpTo(r.dumpsIn(t.Dir, t.MaxSize, job.volume), false, plan)
			close(job.done)
			unlist()
			<-t.busy
			if t.Done != nil {
				_ = r.noteCallback(callSafely("a trigger's Done", func() { t.Done(dump.Path, err) }))
			}
		}()
	}
}

// A dumpJob is a dump that is being written to a folder.
type dumpJob struct {
	volume *disk.Volume
	done   chan struct{}
}

// await returns false if the folder's disk hangs. All else that a dump waits for has a timeout of its own.
func (r *Recording) await(job *dumpJob) bool {
	watch := job.volume.Pulse.Watch(5 * min(r.options.Timeout, time.Hour))
	defer watch.Stop()
	_, ok := watch.Await(job.done)
	return ok
}

func callSafely(name string, f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s panicked: %v", name, p)
		}
	}()
	f()
	return nil
}

// awaitTriggers lets the dumps that are under way finish, since the program may be
// about to exit.
func (r *Recording) awaitTriggers() {
	for _, job := range r.dumping.All() {
		if !r.await(job) {
			return
		}
	}
}

// dumpsIn gives a folder the largest size that any trigger of the process has for it, so that
// none erases another's dumps.
func (r *Recording) dumpsIn(dir string, maxSize int64, volume *disk.Volume) store.DumpFolder {
	for _, other := range append(Recordings(), r) {
		for _, t := range other.triggers.All() {
			if t.Dir == dir {
				maxSize = max(maxSize, t.MaxSize)
			}
		}
	}
	return store.DumpFolder{Volume: volume, Dir: dir, ID: r.id, MaxSize: maxSize}
}

// dumpTo adds a dump to a folder, and takes the plan's holds.
func (r *Recording) dumpTo(folder store.DumpFolder, crash bool, plan *dumpPlan) (store.DumpFile, error) {
	defer func() { r.release(plan.holds...) }() // if the file could not be made
	plan.pulse = &folder.Volume.Pulse
	var failed error
	dump, err := folder.Add(crash, func(w io.Writer) (err error) {
		failed, err = r.dump(w, plan)
		return err
	})
	return dump, r.problems.note(errors.Join(failed, err))
}
