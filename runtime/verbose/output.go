package verbose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// maxQueued is how many bytes of cycles can wait for busy agents.
	maxQueued = 4 << 20
	// maxWait is how long a commit waits, once, for agents that make no progress.
	maxWait = 100 * time.Millisecond
	// maxFlushWait is the same for Flush and Close.
	maxFlushWait = 2 * time.Second
)

// An output gives cycles to the agents, one at a time. No lock is held meanwhile,
// so an agent that hangs holds up one goroutine, and an agent may commit events.
type output struct {
	agents []Agent
	note   func(string) string

	mu      sync.Mutex
	busy    bool // a goroutine is writing, and will see to the queue
	closed  bool
	stalled bool
	queue   [][]byte
	size    int
	// queued and written count the cycles that have passed through the queue.
	queued, written uint64
	// progress, if not nil, is closed when a cycle has been written.
	progress     chan struct{}
	lost, untold int
	err          error
}

func (o *output) open(agents []Agent, f frame, note func(string) string) error {
	o.agents, o.note = slices.Clone(agents), note
	for i, a := range agents {
		if err := a.open(f); err != nil {
			for _, opened := range agents[:i] {
				err = errors.Join(err, opened.close())
			}
			return err
		}
	}
	return nil
}

func (o *output) fail(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = cmp.Or(o.err, err)
}

// send does not keep cycle.
func (o *output) send(cycle []byte) {
	o.mu.Lock()
	for o.busy && o.size >= maxQueued && !o.stalled {
		o.stalled = !o.await(maxWait)
	}
	switch {
	case o.closed:
	case o.stalled:
		o.lost++
		o.untold++
	case o.busy:
		o.enqueue(slices.Clone(cycle))
	default:
		o.busy = true
		if o.write(cycle) {
			go o.drain() // this goroutine has work of its own
		}
	}
	o.mu.Unlock()
}

func (o *output) enqueue(cycle []byte) {
	o.queue, o.size = append(o.queue, cycle), o.size+len(cycle)
	o.queued++
}

// await lets go of the lock until a cycle has been written, or reports that none was.
func (o *output) await(timeout time.Duration) bool {
	if o.progress == nil {
		o.progress = make(chan struct{})
	}
	progress := o.progress
	o.mu.Unlock()
	select {
	case <-progress:
	case <-time.After(timeout):
	}
	o.mu.Lock()
	return o.progress != progress
}

// write lets go of the lock while the agents work, and reports whether more is queued.
func (o *output) write(cycle []byte) (more bool) {
	o.mu.Unlock()
	var failed error
	for _, a := range o.agents {
		if err := writeSafely(a, cycle); failed == nil {
			failed = err
		}
	}
	o.mu.Lock()
	if o.err == nil {
		o.err = failed
	}
	if o.untold > 0 {
		o.enqueue([]byte(o.note(fmt.Sprintf("%d cycles are missing: the output had stalled", o.untold))))
	}
	if o.progress != nil {
		close(o.progress)
	}
	o.progress, o.stalled, o.untold, o.busy = nil, false, 0, len(o.queue) > 0
	return o.busy
}

func writeSafely(a Agent, cycle []byte) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("an agent panicked: %v", p)
		}
	}()
	return a.write(cycle)
}

func (o *output) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for more := true; more; o.written++ {
		cycle := o.queue[0]
		o.queue[0], o.queue, o.size = nil, o.queue[1:], o.size-len(cycle)
		more = o.write(cycle)
	}
}

var errStalled = errors.New("an agent has stalled")

func (o *output) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	err := o.settle()
	return errors.Join(err, o.problems())
}

// settle waits for the cycle that is being written, and for those that are queued.
func (o *output) settle() error {
	for first, last := true, o.queued; o.busy && (first || o.closed || o.written < last); first = false {
		if !o.await(maxFlushWait) {
			return errStalled
		}
	}
	return nil
}

func (o *output) problems() error {
	if o.lost > 0 {
		return errors.Join(o.err, fmt.Errorf("%d cycles were lost while the output had stalled", o.lost))
	}
	return o.err
}

func (o *output) close() error {
	o.mu.Lock()
	o.closed = true
	stalled := o.settle()
	err := errors.Join(stalled, o.problems())
	o.mu.Unlock()
	if stalled == nil {
		for _, a := range o.agents {
			err = errors.Join(err, a.close())
		}
	}
	return err
}
