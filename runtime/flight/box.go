package flight

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/blackbox"
	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file gives a recording its black box: the file in shared memory from which it is finished after a crash.

// openBox fails only for options that are wrong.
func (r *Recording) openBox() error {
	o := &r.options
	if o.place() == "" {
		return nil
	}
	if o.BufferDir == off {
		r.noBox = errors.New("BufferDir is off")
		return nil
	}
	identity := blackbox.Identity{ID: r.id, Process: processID(), Kind: o.Kind(), Place: o.place(), Began: r.began, Mode: o.FileMode, ChunkSize: int(o.ChunkSize), Shows: o.Sensitive == Show}
	if !o.onDisk() {
		identity.MaxAge = o.MaxAge
	}
	r.box, r.noBox = blackbox.New(o.BufferDir, identity, r.redactor)
	if errors.Is(r.noBox, shm.ErrNotInMemory) && o.BufferDir != shm.DefaultDir {
		return fmt.Errorf("BufferDir %w: use a folder of shared memory, or %q", r.noBox, off)
	}
	return nil
}

// recoverEarlier gives up on a disk that hangs: opening the recording's own files then says so.
func (r *Recording) recoverEarlier() {
	o := &r.options
	if o.place() == "" {
		return
	}
	r.await(startJob(&disk.Volume{System: disk.Native{}}, func(volume *disk.Volume) {
		for _, rescue := range rescuesFor(volume, o.BufferDir, store.BufferDirsAt(volume, o.place(), false)) {
			_, err := rescue.Recover(o.place(), true, 5*o.Timeout)
			_ = r.problems.note(err) // the recording keeps the error
			if rescue.Dir == o.BufferDir {
				rescue.Sweep(int64(r.bufferConfig.Size))
			}
		}
	}))
}

// startJob does work on a volume in a goroutine of its own, so that the caller can give up on it.
func startJob(volume *disk.Volume, work func(*disk.Volume)) *dumpJob {
	job := &dumpJob{volume, make(chan struct{})}
	go func() {
		defer close(job.done)
		work(volume)
	}()
	return job
}

// leaseCrashDir lets other processes find a ring's folder, and shows at once whether that can be written.
func (r *Recording) leaseCrashDir() error {
	if r.options.onDisk() {
		return nil
	}
	var release func()
	var err error
	job := startJob(r.options.newVolume(), func(volume *disk.Volume) {
		release, err = store.LeaseCrashDir(r.dumpsIn(r.options.CrashDir, store.DefaultDumpFolderSize, volume), r.notes.BufferDir)
	})
	if !r.await(job) {
		go func() {
			if <-job.done; err == nil {
				release()
			}
		}()
		return errors.New("CrashDir: the disk has stalled")
	}
	r.releaseCrashDir = release
	return err
}

// sharedFor returns nil if a lane's buffer is to be private.
func (r *Recording) sharedFor(notes *chunk.Notes) buffer.Shared {
	if r.box == nil {
		return nil
	}
	return r.box.AddLane(notes)
}

func (r *Recording) refusalMemory(e *registry.Event) *sys.Region {
	if r.box == nil {
		return nil
	}
	return r.box.MapRefusals(e)
}

// closeBox comes once no buffer will be drained again.
func (r *Recording) closeBox() {
	if r.box != nil {
		r.box.Remove()
	}
	for _, l := range r.lanes() {
		if l.buffer != nil {
			l.buffer.Dispose()
		}
	}
	if r.releaseCrashDir != nil {
		callback.Try(r.options.Timeout, r.releaseCrashDir)
	}
}

// shortage returns why a crash could lose events, or nil. It is also nil for a ring that has no CrashDir.
func (r *Recording) shortage() error {
	if r.box != nil {
		return r.box.Shortage()
	}
	return r.noBox
}

func (r *Recording) bufferState() string {
	if err := r.shortage(); err != nil {
		return jfr.PrivateBuffers + ": " + err.Error()
	}
	if r.box == nil {
		return jfr.PrivateBuffers
	}
	return jfr.SharedBuffers
}

// keepBox tends the box until the recording stops.
func (r *Recording) keepBox() {
	ticker := time.NewTicker(min(r.options.FlushInterval, time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-r.quit:
			return
		case <-ticker.C:
			r.updateBox()
			r.serializeNewKeys()
		}
	}
}

// updateBox tells the box what has changed, and that the process lives.
func (r *Recording) updateBox() {
	if r.box == nil {
		return
	}
	now, since := sys.UnixNow(), r.began
	if r.disk != nil { // whose files have the earlier settings
		since = now
	}
	if changes := int64(r.config.Changes()); r.boxedChanges.Swap(changes) != changes {
		r.box.Reopen(since)
	}
	r.box.Beat(blackbox.Pulse{Time: now, FolderSize: r.dumpsIn(r.options.CrashDir, 0, nil).MaxSize})
}

// serializeNewKeys does for a ring with a box what each flush does on disk. Its keyed values would otherwise be unknown until a dump.
func (r *Recording) serializeNewKeys() {
	if r.box == nil || r.disk != nil {
		return
	}
	var due []*pool.Pool
	for _, p := range registry.All().Pools {
		if made := p.KeysMade(); made > 0 {
			if before, _ := r.keysMade.Swap(p, made); before != made {
				due = append(due, p)
			}
		}
	}
	_, _ = r.serialize(due) // the recording keeps the error
}

// bufferDirOr returns the folder for a BufferDir that may be empty.
func bufferDirOr(given string) string {
	dir := cmp.Or(given, os.Getenv("EVENTGEN_BUFFER_DIR"), shm.DefaultDir)
	if strings.EqualFold(dir, off) {
		return off
	}
	return dir
}
