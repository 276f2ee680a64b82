package flight

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Options describe a recording. The zero value keeps a ring of 32 MiB in memory.
type Options struct {
	Name string
	// Path streams to one file, which grows until Stop. A recording that is already there is moved
	// aside under a dated name, and ten of those are kept. Any other file is an error.
	Path string
	// Dir streams to a folder, a file for each chunk, and deletes the oldest. With
	// neither Path nor Dir, the recording is a ring in memory.
	Dir string
	// CrashDir is the folder that gets a ring's contents if the process dies. A Path and a Dir need none. See [Recover].
	CrashDir string
	// CrashOutput also keeps the message and the tracebacks of a panic or a fatal error. Until Stop it
	// takes the process's one debug.SetCrashOutput, from the application or from an earlier recording.
	CrashOutput bool
	// BufferDir is the folder on tmpfs in which events wait, so that they outlive the process. The default is
	// $EVENTGEN_BUFFER_DIR, or else /dev/shm. With "off", and on any system but Linux, they wait in private memory.
	BufferDir string

	// MaxSize bounds the ring (by default 32 MiB) or the folder (256 MiB). A ring's stacks and
	// pooled values count against it too. Retained event types have equal parts of an eighth of it.
	MaxSize int64
	// MaxAge bounds the age of what a ring dumps (by default, not at all) or of the
	// folder's files (7 days).
	MaxAge time.Duration

	// Settings apply on top of the catalog's defaults.
	Settings Settings
	// Labels say who wrote the recording, such as the pod and the version. They are
	// in every chunk, along with the label "pid".
	Labels map[string]string

	// Sensitive says what is recorded of the fields that a catalog marks as sensitive: by default, nothing.
	Sensitive Disclosure
	// HashKey is the secret for [Hash]. Processes that have the same one give the same hashes. By default
	// it is random in each process. It is never recorded.
	HashKey []byte

	// Trace, if not nil, also keeps the execution trace around slow events, as [Recording.Trace] does.
	Trace *TraceOptions

	// FlushInterval is how often buffered events reach the file and subscribers.
	// The default is a second.
	FlushInterval time.Duration
	// ChunkSize is the size at which a chunk ends: by default 8 MiB, and no more
	// than an eighth of a folder.
	ChunkSize int64
	// ChunkAge is the age at which a folder's chunk ends: by default 5 minutes, and
	// no more than a quarter of MaxAge.
	ChunkAge time.Duration
	// FileMode is the permission of new files. The default is 0600.
	FileMode fs.FileMode

	// BufferSize is the memory in which events and their values wait for the disk, by default 8 MiB.
	BufferSize int64
	// NeverWait makes a commit drop its event when that memory is full. By default
	// it waits, unless a call to the disk has hung for 100 ms.
	NeverWait bool
	// Timeout is how long to wait for a callback, or for one call to the disk,
	// before going on without it. The default is 2 seconds.
	Timeout time.Duration

	// system, if not nil, is a test's stand-in for the operating system.
	system disk.System
}

const (
	minSize       = 64 << 10
	maxMemory     = min(16<<30, math.MaxInt/2)
	minChunkSize  = 4 << 10
	maxChunkSize  = store.MaxChunkSize
	maxLabelsSize = 64 << 10
	// off is a value of BufferDir.
	off = "off"
)

// Kind returns "file", "folder" or "memory".
func (o Options) Kind() string {
	switch {
	case o.Path != "":
		return jfr.InFile
	case o.Dir != "":
		return jfr.InFolder
	}
	return jfr.InMemory
}

func (o *Options) onDisk() bool { return o.Kind() != jfr.InMemory }

// place returns where the recording is after a crash, or "" for nowhere.
func (o *Options) place() string { return o.Path + o.Dir + o.CrashDir }

// destination leaves out the folders above, which may name a user: recordings get passed on.
func (o *Options) destination() string {
	if !o.onDisk() {
		return ""
	}
	return filepath.Base(o.Path + o.Dir)
}

func (o *Options) check() error {
	labels := len(o.Name)
	for key, value := range o.Labels {
		labels += len(key) + len(value)
	}
	outside := func(size, low, high int64) bool { return size != 0 && (size < low || size > high) }
	switch {
	case o.Path != "" && o.Dir != "":
		return errors.New("a recording has a Path or a Dir, not both")
	case o.Path != "" && (o.MaxSize != 0 || o.MaxAge != 0):
		return errors.New("MaxSize and MaxAge do not apply to a Path: use a Dir")
	case o.onDisk() && o.CrashDir != "":
		return errors.New("CrashDir is for a ring: after a crash, a Path or a Dir is finished where it is")
	case o.CrashOutput && o.place() == "":
		return errors.New("CrashOutput needs a Path, a Dir or a CrashDir")
	case outside(o.MaxSize, minSize, math.MaxInt64):
		return fmt.Errorf("MaxSize is %d bytes; the least is 64 KiB", o.MaxSize)
	case !o.onDisk() && o.MaxSize > maxMemory:
		return fmt.Errorf("MaxSize is %d bytes; a ring holds at most %d", o.MaxSize, maxMemory)
	case outside(o.BufferSize, minSize, maxMemory):
		return fmt.Errorf("BufferSize is %d bytes; it must be from 64 KiB to %d", o.BufferSize, maxMemory)
	case outside(o.ChunkSize, minChunkSize, maxChunkSize):
		return fmt.Errorf("ChunkSize is %d bytes; it must be from 4 KiB to 64 MiB", o.ChunkSize)
	case o.FileMode&^fs.ModePerm != 0:
		return fmt.Errorf("FileMode %v is not a permission", o.FileMode)
	case o.Sensitive > Show:
		return fmt.Errorf("the option Sensitive is %v; it must be Omit, Hash or Show", o.Sensitive)
	case labels > maxLabelsSize:
		return errors.New("the name and labels exceed 64 KiB")
	}
	for name, d := range map[string]time.Duration{"MaxAge": o.MaxAge, "FlushInterval": o.FlushInterval, "ChunkAge": o.ChunkAge, "Timeout": o.Timeout} {
		if d != 0 && d < time.Millisecond {
			return fmt.Errorf("%s is %v; the least is a millisecond", name, d)
		}
	}
	return o.Trace.check()
}

// withDefaults returns options that share no memory with the caller's, and whose
// paths do not depend on the working directory.
func (o Options) withDefaults() (Options, error) {
	o.Settings, o.HashKey = slices.Clone(o.Settings), slices.Clone(o.HashKey)
	o.Trace = o.Trace.clone()
	labels := map[string]string{"pid": strconv.Itoa(os.Getpid())}
	maps.Copy(labels, o.Labels)
	o.Labels = labels
	o.FlushInterval = cmp.Or(o.FlushInterval, time.Second)
	o.ChunkSize = cmp.Or(o.ChunkSize, 8<<20)
	o.FileMode = cmp.Or(o.FileMode, 0o600)
	o.BufferSize = cmp.Or(o.BufferSize, 8<<20)
	o.Timeout = cmp.Or(o.Timeout, callback.DefaultTimeout)
	var err error
	switch {
	case o.Dir != "":
		o.MaxSize = cmp.Or(o.MaxSize, 256<<20)
		o.MaxAge = cmp.Or(o.MaxAge, 7*24*time.Hour)
		o.ChunkSize = min(o.ChunkSize, o.MaxSize/8)
		o.ChunkAge = min(cmp.Or(o.ChunkAge, 5*time.Minute), o.MaxAge/4)
		o.Dir, err = filepath.Abs(o.Dir)
	case o.Path != "":
		o.Path, err = filepath.Abs(o.Path)
	default:
		if o.MaxSize = cmp.Or(o.MaxSize, 32<<20); o.CrashDir != "" {
			o.CrashDir, err = filepath.Abs(o.CrashDir)
		}
	}
	if o.BufferDir = bufferDirOr(o.BufferDir); o.BufferDir != off && o.BufferDir != shm.DefaultDir && err == nil {
		o.BufferDir, err = filepath.Abs(o.BufferDir)
	}
	return o, err
}

// newVolume returns the way to the disk for one goroutine.
func (o *Options) newVolume() *disk.Volume {
	return &disk.Volume{System: cmp.Or[disk.System](o.system, disk.Native{}), Mode: o.FileMode}
}

func (o *Options) bufferConfig(assist func(), drain *stall.Pulse) buffer.Config {
	if !o.onDisk() {
		return buffer.Config{Policy: buffer.Overwrite, Size: int(o.MaxSize)}
	}
	config := buffer.Config{Policy: buffer.Wait, Size: int(o.BufferSize), Batch: int(min(o.BufferSize/8, o.ChunkSize/4)), Assist: assist, Reader: drain}
	if o.NeverWait {
		config.Policy = buffer.Drop
	}
	return config
}
