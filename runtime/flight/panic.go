package flight

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// DumpOnPanic saves the recording if the goroutine that deferred it is panicking,
// and leaves the panic to go on as it was.
//
//	defer rec.DumpOnPanic("/var/crash")
//
// It adds a dump to dir, which it keeps within 256 MiB, and says so on standard
// error. A recording on disk needs no dir: with "", its own file is finished.
//
// A panic may be recovered further up, as net/http does, and nothing tells beforehand. So those that
// follow within a minute append to that dump what is new. If that is more than 32 MiB, they share a second.
func (r *Recording) DumpOnPanic(dir string) {
	if !r.exists() || !panicking() {
		return
	}
	// The panic must go on even if the folder's disk hangs.
	if save := r.requestSave(dir); r.await(&save.dumpJob) {
		println("eventgen:", save.outcome)
	} else {
		println("eventgen: gave up saving the recording")
	}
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

// panics has a recording's saves take turns.
type panics struct {
	mu sync.Mutex
	// waiting has the saves that have not begun, by their folder. Each serves all who ask meanwhile.
	waiting map[string]*panicSave

	// turn guards the rest.
	turn   sync.Mutex
	volume *disk.Volume
	series map[string]*panicSeries // by folder
}

type panicSave struct {
	dumpJob
	// holds are those of the first three panics and the latest. More would have a flood take ever more memory.
	holds   []hold
	outcome string
}

// A panicSeries is the saves of one minute. Each extends the dump before it. Once that has grown by
// panicDumpSize, a new one takes over, which replaces any but the series' first.
type panicSeries struct {
	began time.Time
	saves int
	// next is when the next save may begin.
	next time.Time

	file        store.DumpFile
	firstPath   string
	sizeAtBirth int64
	progress    *dumpProgress
	// isFinal says that the recording had stopped, and so has no more to add.
	isFinal bool
}

const panicDumpSize = store.DefaultDumpFolderSize / 8

// requestSave runs in the panicking goroutine.
func (r *Recording) requestSave(dir string) *panicSave {
	p, held := &r.panics, r.holdPanic(dir) // before anything that could cost it its turn
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting, p.series = map[string]*panicSave{}, map[string]*panicSeries{}
	}
	save := p.waiting[dir]
	if save == nil {
		save = &panicSave{dumpJob: dumpJob{p.volume, make(chan struct{})}}
		p.waiting[dir] = save
		go r.saveInTurn(dir, save)
	}
	earlier := min(3, len(save.holds))
	if replaced := slices.Clone(save.holds[earlier:]); len(replaced) > 0 {
		go r.release(replaced...) // which may close files
	}
	save.holds = append(save.holds[:earlier], held)
	return save
}

func (r *Recording) holdPanic(dir string) hold {
	switch {
	case r.disk == nil:
		return r.holdRing((*buffer.Buffer).Snapshot)
	case dir == "":
		return hold{mark: r.disk.MarkPanic(0)}
	}
	return hold{mark: r.disk.MarkPanic(panicDumpSize)}
}

func (r *Recording) saveInTurn(dir string, save *panicSave) {
	defer close(save.done)
	p := &r.panics
	p.turn.Lock()
	defer p.turn.Unlock()
	maps.DeleteFunc(p.series, func(_ string, s *panicSeries) bool { return time.Since(s.began) > time.Minute })
	series := cmp.Or(p.series[dir], &panicSeries{began: time.Now(), progress: newDumpProgress()})
	p.series[dir] = series
	time.Sleep(time.Until(series.next))
	p.mu.Lock()
	delete(p.waiting, dir)
	p.mu.Unlock()

	plan := &dumpPlan{holds: save.holds, progress: series.progress, pulse: &p.volume.Pulse}
	defer func() { r.release(plan.holds...) }()
	saver := r.saveInFolder
	if dir == "" && r.disk != nil {
		saver = r.saveInPlace
	}
	if path, err := saver(dir, series, plan); path == "" {
		save.outcome = "saving the recording failed: " + err.Error()
	} else {
		save.outcome = "the recording is in " + path
	}
	r.saveTrace(series.saves == 0 && dir == "")
	series.saves++
}

// saveInPlace finishes the recording's own file, or flushes it. Like saveInFolder, it returns no path if it has failed.
func (r *Recording) saveInPlace(_ string, s *panicSeries, _ *dumpPlan) (path string, err error) {
	if s.saves == 0 {
		err = r.rotate(store.End{})
	} else {
		err = r.disk.Sync()
	}
	if err != nil && !errors.Is(err, ErrCallback) {
		return "", err
	}
	return cmp.Or(r.options.Path, r.options.Dir), nil
}

func (r *Recording) saveInFolder(given string, s *panicSeries, plan *dumpPlan) (path string, err error) {
	volume, hasStopped, before := r.panics.volume, r.hasStopped(), s.file
	dir, err := r.dumpFolder(given, volume)
	if err != nil {
		return "", err
	}
	folder := r.dumpsIn(dir, store.DefaultDumpFolderSize, volume)
	if before.Path != "" && before.Size-s.sizeAtBirth <= panicDumpSize && s.isFinal == hasStopped && r.extend(folder, s, plan) == nil {
		s.rest(s.file.Size - before.Size)
		return s.file.Path, nil
	}
	if plan.holds == nil { // the extension has used them up
		plan.holds = []hold{r.holdPanic(given)}
	}
	plan.traceSize = panicDumpSize
	*s.progress, s.isFinal = *newDumpProgress(), hasStopped
	s.file, err = r.dumpTo(folder, true, plan)
	if s.file.Path != "" && before.Path != "" && before.Path != s.firstPath {
		_ = volume.Remove(before.Path) // or else retention does
	}
	s.firstPath, s.sizeAtBirth = cmp.Or(s.firstPath, s.file.Path), s.file.Size
	if s.saves > 0 {
		s.rest(s.file.Size)
	}
	return s.file.Path, err
}

func (r *Recording) extend(folder store.DumpFolder, s *panicSeries, plan *dumpPlan) error {
	return folder.Extend(&s.file, func(w io.Writer) (err error) {
		if !s.isFinal {
			_, err = r.dump(w, plan) // the recording keeps the failures of callbacks
		}
		return err
	})
}

// rest puts off the next save, by up to a second for panicDumpSize. Even one with no events repeats the
// metadata and ends a chunk on disk, so the least pause grows as they go on.
func (s *panicSeries) rest(written int64) {
	least := min(time.Duration(s.saves)*5*time.Millisecond, 250*time.Millisecond)
	s.next = time.Now().Add(max(least, time.Second*time.Duration(min(written, panicDumpSize))/panicDumpSize))
}
