package flight

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Stats count what has become of the events that a recording wanted. Every commit
// that passed its settings is among Events or Lost.
type Stats struct {
	Started time.Time
	// Events were recorded, or are on their way to the file.
	Events uint64
	// Overwritten are those of Events that a ring or a folder has given up for newer ones, or for their age.
	Overwritten uint64
	// Lost is the sum of Losses.
	Lost   uint64
	Losses []Loss
	// Throttled events were refused by a throttle, which is no loss.
	Throttled uint64
	// Bytes and Chunks have been written to disk.
	Bytes, Chunks uint64
	// Portable names the jobs that this process does the slow, portable way, since the quick one
	// is missing or failed its check: "clock", "goroutine ids", "stack traces" or "pinning".
	Portable []string
	// Buffers is "shared" if all events wait in memory that outlives the process. Otherwise it is "private", and then
	// a colon and the reason, unless the recording is a ring that has no CrashDir.
	Buffers string
	// Unlisted counts the events that began while [MaxInFlight] others were in flight, or whose fields fit no slot. Their commits are recorded.
	Unlisted uint64
	// Err holds the failed recoveries, write errors, failed callbacks and clashes of names so far.
	Err error
}

// A Loss is a number of events that were lost for one cause.
type Loss struct {
	Cause Cause
	Count uint64
}

// Cause says why events were lost. It is recorded as it reads.
type Cause string

// The causes of loss.
const (
	BufferFull    Cause = buffer.FullName // under NeverWait, or for a subscriber
	WriterStalled Cause = buffer.StalledName
	EventTooLarge Cause = buffer.TooLargeName
	WriteFailed   Cause = "write failed"
	FileDeleted   Cause = "file deleted"
	FileTruncated Cause = "file truncated" // as by logrotate's copytruncate, whose copy has the events
)

// A LossError reports events that were lost.
type LossError struct {
	Count  uint64
	Losses []Loss
}

func (e *LossError) Error() string {
	parts := make([]string, len(e.Losses))
	for i, loss := range e.Losses {
		parts[i] = fmt.Sprintf("%s: %d", loss.Cause, loss.Count)
	}
	return fmt.Sprintf("%d events were lost (%s)", e.Count, strings.Join(parts, ", "))
}

// Stats returns the recording's figures, also after Stop.
func (r *Recording) Stats() Stats {
	if !r.exists() {
		return Stats{Err: ErrNotRunning}
	}
	s := Stats{Started: r.started, Losses: r.losses(), Portable: sys.Portable(), Buffers: r.bufferState(), Unlisted: r.board.Load().Unlisted(), Err: r.problems.all()}
	for _, l := range r.lanes() {
		counts := l.buffer.Counts()
		s.Events, s.Overwritten = s.Events+counts.Taken, s.Overwritten+counts.Overwritten
	}
	if r.disk != nil {
		disk := r.disk.Counts()
		s.Events, s.Overwritten = s.Events-min(s.Events, disk.Lost()), disk.Overwritten
		s.Bytes, s.Chunks = disk.Bytes, disk.Chunks
	}
	for _, loss := range s.Losses {
		s.Lost += loss.Count
	}
	for _, refused := range r.config.Refusals() {
		s.Throttled += refused.Count
	}
	return s
}

func (r *Recording) losses() []Loss {
	var t store.Counts
	if r.disk != nil {
		t = r.disk.Counts()
	}
	return lossesOf(t, r.lanes()...)
}

func (r *Recording) lossesByName(yield func(string, uint64) bool) {
	for _, loss := range r.losses() {
		if !yield(string(loss.Cause), loss.Count) {
			return
		}
	}
}

func (r *Recording) lostBytes() (size uint64) {
	if r.disk != nil {
		size = r.disk.Counts().FailedBytes
	}
	for _, l := range r.lanes() {
		size += l.buffer.LostBytes()
	}
	return size
}

func lossesOf(t store.Counts, lanes ...*lane) []Loss {
	lost := func(cause buffer.Cause) (events uint64) {
		for _, l := range lanes {
			events += l.buffer.Lost(cause)
		}
		return events
	}
	return slices.DeleteFunc([]Loss{
		{BufferFull, lost(buffer.Full)},
		{WriterStalled, lost(buffer.Stalled) + t.Abandoned},
		{EventTooLarge, lost(buffer.TooLarge)},
		{WriteFailed, t.Failed},
		{FileDeleted, t.Deleted},
		{FileTruncated, t.Truncated},
	}, func(loss Loss) bool { return loss.Count == 0 })
}

// problems keeps the first few errors that differ.
type problems struct {
	mu           sync.Mutex
	ever, recent []error
}

func (p *problems) note(err error) error {
	const most = 8
	if err == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, list := range []*[]error{&p.ever, &p.recent} {
		if len(*list) < most && !slices.ContainsFunc(*list, func(known error) bool { return known.Error() == err.Error() }) {
			*list = append(*list, err)
		}
	}
	return err
}

func (p *problems) all() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return errors.Join(p.ever...)
}

func (p *problems) takeRecent() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := errors.Join(p.recent...)
	p.recent = nil
	return err
}
