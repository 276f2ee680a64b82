package flight

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/blackbox"
	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

var (
	// ErrNotRunning is the error for a recording that has stopped or never started.
	ErrNotRunning = errors.New("the recording is not running")
	// ErrCallback marks an error that a serializer or periodic callback caused. The
	// call that returns it has done the rest of its work.
	ErrCallback = errors.New("a callback failed")
	// ErrNameClash says that two packages declare an event of one name. Both are recorded, one under
	// another name. Stats has the error from the start, and the next Flush and Stop return it.
	ErrNameClash = errors.New("two events have one name")
)

// A Recording collects events from Start to Stop. Its methods are safe to call
// from any goroutine.
type Recording struct {
	options Options
	serial  uint64 // among the recordings of the process
	id      string
	started time.Time

	// The recording's own lane has all events but those of its retained types.
	lane
	retained     callback.List[lane]
	config       *settings.Config
	redactor     *pool.Redactor
	began        int64 // started, by the clock of events
	bufferConfig buffer.Config
	listener     registry.Listener
	disk         *store.Store // nil for a ring
	problems     problems
	// board is nil until a type that is inFlight is enabled.
	board atomic.Pointer[buffer.Board]

	// box is nil if the buffers are private. Unless the recording is a plain ring, noBox then says why.
	box             *blackbox.Box
	noBox           error
	releaseCrashDir func()
	// These say what the box knows: of the settings' changes, and of each pool's KeysMade.
	boxedChanges atomic.Int64
	keysMade     sync.Map

	triggers    callback.List[trigger]
	dumping     callback.List[dumpJob] // of triggers
	subscribers callback.List[subscriber]
	panics      panics
	begun       begunCallbacks
	// keeper is nil until the recording is first traced.
	keeper atomic.Pointer[keeper]

	// edge is held while a chunk ends and the next begins, so that the callbacks of two edges do not
	// mix. No commit takes it, nor does the drain. It guards the next three fields.
	edge sync.Mutex
	// last is the dump that a ring became when it stopped.
	last savedDump
	// begunAt and overwritten say when a ring's chunk began, and how many events
	// it had overwritten by then.
	begunAt     time.Time
	overwritten uint64

	stopping atomic.Bool
	quit     chan struct{} // closed when Stop is called
	stopped  chan struct{} // closed when it has finished
}

// Start begins a recording.
func Start(options Options) (*Recording, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if options.Trace == nil {
		return start(options)
	}
	// The tracer comes first, so that a Start that fails for it moves no earlier recording aside.
	t, err := openTracer(*options.Trace)
	if err != nil {
		return nil, err
	}
	r, err := start(options)
	if err != nil {
		t.close()
		return nil, err
	}
	_, _ = r.follow(t) // it fails only if another goroutine has found the recording, and stopped or traced it
	return r, nil
}

func start(options Options) (*Recording, error) {
	r := &Recording{
		options: options,
		id:      newID(),
		quit:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
	r.config = settings.New(r.refusalMemory)
	if err := r.config.Add(options.Settings); err != nil {
		return nil, err
	}
	converter, volume := new(chunk.Converter), options.newVolume()
	r.bufferConfig, r.redactor = options.bufferConfig(converter.Assist, &volume.Pulse), options.redactor()
	r.listener = registry.Listener{Sink: r.sink, NewCallback: r.config.Rescheduled}
	r.panics.volume = options.newVolume()
	r.recoverEarlier()

	sys.StartClock()
	r.started, r.began = time.Now(), sys.UnixNow()
	r.notes = r.newNotes(nil)
	if err := r.open(converter, volume); err != nil {
		if r.buffer != nil {
			r.buffer.Close()
		}
		r.closeBox()
		sys.StopClock()
		return nil, err
	}
	// Others can find the recording from here on, and their Stop or Dump waits for the edge.
	r.edge.Lock()
	defer r.edge.Unlock()
	running.add(r)
	registry.CatchUp(r.options.Timeout)
	registry.Announce(r.serial, true)
	registry.Attach(&r.listener)
	go r.keepTime()
	if r.disk != nil {
		go r.keepFiles()
	}
	if r.updateBox(); r.box != nil {
		go r.keepBox()
	}
	r.noteClashes()
	r.beginChunk()
	if r.disk != nil {
		// A reader can tell from the first moment whose file this is.
		_ = r.disk.Sync() // the recording keeps the error
	}
	return r, nil
}

func (r *Recording) newNotes(retained *registry.Event) *chunk.Notes {
	o := &r.options
	bufferDir := o.BufferDir
	if bufferDir == off || bufferDir == shm.DefaultDir || o.place() == "" {
		bufferDir = ""
	}
	return &chunk.Notes{
		BufferDir: bufferDir, BufferState: r.bufferState,
		ID: r.id, Name: o.Name, Kind: o.Kind(), Labels: o.Labels, Destination: o.destination(), MaxSize: o.MaxSize, MaxAge: o.MaxAge, FlushInterval: o.FlushInterval,
		Process: processID(), Began: r.began, Settings: r.config, Redactor: r.redactor, Losses: r.lossesByName, LostBytes: r.lostBytes, Retained: retained,
	}
}

func newID() string { return strings.ToLower(rand.Text()[:store.IDLength]) }

// processID tells this process from all others, which its pid does not across containers.
var processID = sync.OnceValue(newID)

// open makes the box and the buffer, takes a place among the running recordings, and opens the first file.
func (r *Recording) open(converter *chunk.Converter, volume *disk.Volume) (err error) {
	o := &r.options
	if err := r.openBox(); err != nil {
		return err
	}
	r.bufferConfig.Shared = r.sharedFor(r.notes)
	if r.buffer, err = buffer.New(r.bufferConfig); err != nil {
		return fmt.Errorf("reserving memory for the recording: %w", err)
	}
	config := store.Config{
		Path: o.Path, Dir: o.Dir, MaxSize: o.MaxSize, ChunkSize: o.ChunkSize, MaxAge: o.MaxAge, Timeout: o.Timeout,
		Volume: volume, Buffer: r.buffer, Converter: converter, Notes: r.notes, Serialize: r.serialize, Report: r.problems.note, Board: r.board.Load,
	}
	if r.box != nil {
		r.listener.Declare, config.Mileposts = r.box.Declare, r.box.Post
		if err = r.leaseCrashDir(); err == nil && o.CrashOutput {
			err = r.box.TakeOutput()
		}
		if err != nil {
			return err
		}
	}
	r.serial, err = running.reserve()
	if err == nil && o.onDisk() {
		r.disk = store.New(config)
		if err = r.disk.Open(); err != nil {
			running.remove(r)
		}
	}
	return err
}

// wishes returns what the recording and its subscribers alike want of an event type, or nil.
func (r *Recording) wishes(e *registry.Event) *registry.Sink {
	sink := r.config.Sink(e)
	if sink == nil {
		return nil
	}
	sink.Recording = r.serial
	if r.options.Sensitive != Omit && e.Schema.Disclose != nil {
		sink.Redactor = r.redactor
	}
	return sink
}

func (r *Recording) sink(e *registry.Event) *registry.Sink {
	sink := r.wishes(e)
	if sink == nil {
		return nil
	}
	sink.Buffer, sink.Board = r.laneOf(e).buffer, r.boardFor(e)
	for _, t := range r.triggers.All() {
		if t.watches(e) {
			sink.Alarms = append(sink.Alarms, &t.alarm)
		}
	}
	return sink
}

func (r *Recording) isRunning() bool { return r.exists() && !r.stopping.Load() }

// exists reports whether Start made r.
func (r *Recording) exists() bool { return r != nil && r.buffer != nil }

// ID returns the random name by which files know the recording.
func (r *Recording) ID() string {
	if !r.exists() {
		return ""
	}
	return r.id
}

// Options returns the options that the recording started with, defaults filled in.
func (r *Recording) Options() Options {
	if !r.exists() {
		return Options{}
	}
	o := r.options
	o.Settings, o.Labels, o.HashKey = slices.Clone(o.Settings), maps.Clone(o.Labels), slices.Clone(o.HashKey)
	o.Trace = o.Trace.clone()
	return o
}

// Settings returns every setting of every event type, as it is now.
func (r *Recording) Settings() Settings {
	if !r.exists() {
		return nil
	}
	var list Settings
	for _, v := range r.config.Current() {
		list = append(list, v.Setting)
	}
	return list
}

// Configure applies settings on top of those in force. If one is wrong, it
// applies none.
func (r *Recording) Configure(settings Settings) error {
	if !r.isRunning() {
		return ErrNotRunning
	}
	if err := r.config.Add(settings); err != nil {
		return err
	}
	registry.Refresh()
	r.updateBox()
	r.noteClashes()
	return nil
}

// noteClashes leaves out events that the recording does not take.
func (r *Recording) noteClashes() {
	for _, c := range layout.All().Clashes {
		if r.config.Sink(c.Second) != nil {
			_ = r.problems.note(fmt.Errorf("%w: %w", ErrNameClash, c)) // the recording keeps the error
		}
	}
}

// Flush delivers every commit that returned before the call: to the file, and to
// the subscriptions. It returns what has gone wrong since the last Flush. It
// hands the data to the operating system, and does not wait for the device.
func (r *Recording) Flush() error {
	if !r.isRunning() {
		return ErrNotRunning
	}
	registry.CatchUp(r.options.Timeout)
	r.fireLatecomers()
	if r.disk != nil {
		_ = r.disk.Sync() // the recording keeps the error
	}
	r.serializeNewKeys()
	for _, s := range r.subscribers.All() {
		callback.Signal(s.flushed)
	}
	return r.problems.takeRecent()
}

// Stop ends the recording and finishes its file. It reports everything that went
// wrong, and any loss as a *[LossError]. What was recorded can still be dumped.
func (r *Recording) Stop() error {
	if !r.exists() {
		return ErrNotRunning
	}
	if !r.stopping.CompareAndSwap(false, true) {
		<-r.stopped // the caller may be about to exit
		return ErrNotRunning
	}
	close(r.quit)
	r.awaitTriggers()
	r.finishTrace()

	r.edge.Lock()
	_ = r.endChunk() // the recording keeps the error
	registry.Detach(&r.listener)
	registry.Announce(r.serial, false)
	if r.disk != nil {
		r.disk.Close()
	} else {
		r.finishRing()
	}
	r.closeBox()
	close(r.stopped)
	r.edge.Unlock()

	for _, s := range r.subscribers.All() {
		s.close()
	}
	sys.StopClock()
	running.remove(r)

	stats := r.Stats()
	if stats.Lost == 0 {
		return stats.Err
	}
	return errors.Join(stats.Err, &LossError{Count: stats.Lost, Losses: stats.Losses})
}

func (r *Recording) hasStopped() bool {
	select {
	case <-r.stopped:
		return true
	default:
		return false
	}
}
