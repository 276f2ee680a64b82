package flight

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A drain is the goroutine that moves events from the buffer to the disk. It never
// calls the application, and waits for nothing but the disk. Others reach it
// through ask, and so can give up on a disk that hangs.
type drain struct {
	r        *Recording
	writer   fileWriter
	requests chan request
	progress atomic.Uint64
	// These call on keepFiles.
	chunkFull, needsValues chan struct{}
	// abandoned is closed when Stop has given up on the drain.
	abandoned chan struct{}
	// sealed keeps new events out of a chunk that is about to end, so that none comes
	// with a key that its serializers have not seen. It yields to a buffer that fills.
	sealed bool

	mu    sync.Mutex
	tally tally
}

// A tally counts events by their fate, and what was written.
type tally struct {
	written, failed, deleted, abandoned uint64
	bytes, chunks                       uint64
	final                               bool
}

func (t tally) lost() uint64 { return t.failed + t.deleted + t.abandoned }

// A request asks for a flush, and for what its fields add.
type request struct {
	values chunk.Tables
	retry  bool // name all pools with missing values, not only new ones
	end    ending
	crash  bool // the chunk that ends is the last before a panic
	seal   bool // the chunk is about to end
	sealed bool // take no more events
	// patient postpones the end while keys wait for their serializers.
	patient bool
	// dump, if not 0, opens about so many bytes of the newest finished chunks.
	dump  int64
	reply chan answer
}

type ending uint8

const (
	endNothing ending = iota
	endIfFull
	endChunk
	endRecording
)

type answer struct {
	unresolved []*pool.Pool
	postponed  bool
	parts      []part
	err        error
}

var errStalled = errors.New("the disk has stalled")

func newDrain(r *Recording) (*drain, error) {
	d := &drain{
		r:           r,
		requests:    make(chan request),
		chunkFull:   make(chan struct{}, 1),
		needsValues: make(chan struct{}, 1),
		abandoned:   make(chan struct{}),
	}
	var s store = &pathStore{options: &r.options}
	if r.options.Dir != "" {
		s = &dirStore{options: &r.options, id: r.id}
	}
	d.writer = fileWriter{drain: d, store: s}
	if err := d.writer.open(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return d, nil
}

func (d *drain) run() {
	for {
		select {
		case <-d.r.buffer.Ready():
			if d.sealed && !d.r.buffer.IsHalfFull() {
				continue
			}
			_ = d.r.problems.note(d.writer.flush(d.r.buffer.Drain(false), nil))
			if d.writer.awaitsValues() {
				callback.Signal(d.needsValues)
			}
		case q := <-d.requests:
			a := d.serve(q)
			a.err = d.r.problems.note(a.err)
			select {
			case q.reply <- a:
			default: // the caller has given up
				closeParts(a.parts)
			}
			if q.end == endRecording {
				return
			}
		case <-d.abandoned:
			_ = d.writer.store.close() // nobody is left to tell
			return
		}
		if d.writer.isFull() {
			callback.Signal(d.chunkFull)
		}
	}
}

func (d *drain) serve(q request) answer {
	w := &d.writer
	var segments []buffer.Segment
	if !q.sealed {
		segments = d.r.buffer.Drain(true)
	}
	errs := []error{w.checkFile(), w.flush(segments, q.values)}
	if q.patient && w.live != nil && w.chunk.MayResolve() {
		return answer{postponed: true, err: errors.Join(errs...)}
	}
	if d.sealed = (d.sealed || q.seal) && q.end == endNothing; q.end != endNothing {
		d.r.buffer.Signal() // for the blocks that were kept back
	}
	if q.end == endRecording && w.live == nil {
		errs = append(errs, w.open()) // to mark the end, and to hold the last notes
	}
	if q.end > endIfFull || q.end == endIfFull && w.isFull() {
		errs = append(errs, w.closeChunk(q.end == endRecording, q.crash), w.store.prune())
	}
	var a answer
	if q.dump > 0 {
		var err error
		a.parts, err = w.store.parts(q.dump)
		errs = append(errs, err)
	}
	if q.end == endRecording {
		errs = append(errs, w.store.close())
	} else if w.live != nil {
		a.unresolved = w.chunk.Unresolved(q.retry)
	}
	a.err = errors.Join(errs...)
	return a
}

// ask has a request served, and waits for as long as the drain makes progress.
func (d *drain) ask(q request) (answer, error) {
	q.reply = make(chan answer, 1)
	timeout := time.NewTicker(d.r.options.Timeout)
	defer timeout.Stop()
	stopped := d.r.stopped
	for requests, progress := d.requests, d.progress.Load(); ; {
		select {
		case requests <- q:
			requests, stopped = nil, nil
		case a := <-q.reply:
			return a, a.err
		case <-stopped:
			return answer{}, nil // Stop has flushed
		case <-timeout.C:
			if now := d.progress.Load(); now != progress {
				progress = now
				continue
			}
			select {
			case q.reply <- answer{}: // the full channel tells the drain
			case a := <-q.reply:
				return a, a.err
			}
			err := d.r.problems.note(fmt.Errorf("%w: no write has finished in %v", errStalled, d.r.options.Timeout))
			return answer{err: err}, err
		}
	}
}

// abandon counts all that has not reached the disk as lost. Should the drain wake
// up, it reveals nothing more.
func (d *drain) abandon() {
	taken := d.r.buffer.Counts().Taken
	d.count(func(t *tally) { t.abandoned, t.final = taken-t.written-t.lost(), true })
	close(d.abandoned)
}

func (d *drain) count(change func(*tally)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.tally.final {
		change(&d.tally)
	}
}

func (d *drain) counts() tally {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tally
}
