package flight

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/text/names"
)

// A Trigger dumps a recording when an event takes too long.
type Trigger struct {
	// Event is a name or a glob, as in a Setting. The event must be enabled.
	Event string
	// Over is the duration to exceed; such an event passes threshold and throttle.
	// With 0, every event that is recorded sets the trigger off.
	Over time.Duration
	// Dir is the folder for the dumps.
	Dir string
	// MinInterval is the least time from one dump to the next. The default is a minute.
	MinInterval time.Duration
	// MaxSize bounds the folder, by default to 256 MiB. The oldest dumps go first.
	// Of a recording on disk, a dump takes the newest chunks, up to an eighth of this.
	MaxSize int64
	// Done, if not nil, is told of each dump, on a goroutine of its own.
	Done func(path string, err error)
}

const defaultDumpFolderSize = 256 << 20

type trigger struct {
	Trigger
	r     *Recording
	alarm registry.Alarm
	// quietUntil is a reading of the clock. busy is full while a dump is written.
	quietUntil atomic.Int64
	busy       chan struct{}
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
	return func() {
		unlist()
		registry.Refresh()
	}, nil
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
	t.Dir, err = t.r.dumpFolder(t.Dir)
	if err != nil {
		return err
	}
	t.MinInterval, t.MaxSize = cmp.Or(t.MinInterval, time.Minute), cmp.Or(t.MaxSize, defaultDumpFolderSize)
	t.alarm = registry.Alarm{Over: cmp.Or(t.Over, -1), Ring: t.ring}
	return nil
}

// dumpFolder checks and makes a folder for dumps, and returns its absolute path.
func (r *Recording) dumpFolder(dir string) (string, error) {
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
	return dir, disk.MakeFolder(dir, r.options.FileMode)
}

func (t *trigger) watches(e *registry.Event) bool { return names.Matches(t.Event, e.Schema.Name) }

// ring runs in the committing goroutine.
func (t *trigger) ring() {
	now := sys.Now()
	if now < t.quietUntil.Load() {
		return
	}
	select {
	case t.busy <- struct{}{}:
	default:
		return
	}
	if now < t.quietUntil.Load() {
		<-t.busy
		return
	}
	t.quietUntil.Store(now + int64(min(t.MinInterval, 1<<62)))
	// A busy ring could overwrite the event before the dump gets going.
	var held []buffer.Segment
	if t.r.disk == nil {
		held = t.r.buffer.Snapshot()
	}
	done := make(chan struct{})
	unlist := t.r.dumping.Add(&done)
	go func() {
		path, err := t.r.dumpTo(t.Dir, t.MaxSize, held, false)
		close(done)
		unlist()
		<-t.busy
		if t.Done != nil {
			_ = t.r.noteCallback(callSafely("a trigger's Done", func() { t.Done(path, err) }))
		}
	}()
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
	deadline := time.After(5 * r.options.Timeout)
	for _, done := range r.dumping.All() {
		select {
		case <-*done:
		case <-deadline:
			return
		}
	}
}

// dumpTo adds a dump to a folder, keeps the folder within maxSize, and releases held.
func (r *Recording) dumpTo(dir string, maxSize int64, held []buffer.Segment, crash bool) (string, error) {
	var failed error
	path, err := store.Folder{Dir: dir, Mode: r.options.FileMode}.AddDump(r.id, crash, maxSize, func(w io.Writer) (err error) {
		earlier := held
		held = nil
		failed, err = r.dump(w, earlier, store.End{Dump: max(1, maxSize/8), Crash: crash})
		return err
	})
	r.buffer.Release(held...) // if the file could not be made
	return path, r.problems.note(errors.Join(failed, err))
}

// DumpOnPanic saves the recording if the goroutine that deferred it is panicking,
// and leaves the panic to go on as it was.
//
//	defer rec.DumpOnPanic("/var/crash")
//
// It adds a dump to dir, which it keeps within 256 MiB, and says so on standard
// error. A recording on disk needs no dir: with "", its own file is finished.
func (r *Recording) DumpOnPanic(dir string) {
	if !r.exists() || !panicking() {
		return
	}
	// The panic must go on even if the folder's disk hangs.
	done := make(chan string, 1)
	go func() { done <- r.saveCrash(dir) }()
	select {
	case outcome := <-done:
		println("eventgen:", outcome)
	case <-time.After(5 * r.options.Timeout):
		println("eventgen: gave up saving the recording")
	}
}

func (r *Recording) saveCrash(dir string) string {
	var path string
	var err error
	if dir == "" && r.disk != nil {
		path = cmp.Or(r.options.Path, r.options.Dir)
		_, err = r.rotate(store.End{Crash: true})
	} else {
		dir, err = r.dumpFolder(dir)
		if err == nil {
			path, err = r.dumpTo(dir, defaultDumpFolderSize, nil, true)
		}
	}
	if path == "" || err != nil && !errors.Is(err, ErrCallback) && !errors.Is(err, ErrNotRunning) {
		return "saving the recording failed: " + err.Error()
	}
	return "the recording is in " + path
}

// panicking looks at the stack, because recover would change the panic.
func panicking() bool {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "runtime.gopanic" {
			return true
		}
	}
	return false
}
