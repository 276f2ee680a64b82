package flight

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Subscription delivers the events of one type to the running program.
type Subscription[E any] struct {
	*subscriber
	read func(*bytes.Buffer) iter.Seq2[E, error]
	// The rest belongs to the one loop that is reading.
	reading atomic.Bool
	queue   []delivery[E]
}

// A subscriber listens beside its recording, with the same settings and a buffer
// of its own, so that its pace affects nobody else.
type subscriber struct {
	r        *Recording
	typeID   uint64
	buffer   *buffer.Buffer
	listener registry.Listener
	flushed  chan struct{}
	closed   chan struct{}
	close    func()
	missed   map[Cause]uint64 // as reported so far
}

// MaxSubscriptions is how many subscriptions one event type can have at once.
const MaxSubscriptions = registry.MaxSinks - MaxRecordings

var subscriptions struct {
	sync.Mutex
	byType map[uint64]int
}

// Subscribe follows the events of a generated type that the recording takes from
// now on. The caller closes the subscription, unless the recording's Stop does.
func Subscribe[E any, P event.Loadable[E]](r *Recording) (*Subscription[E], error) {
	s, err := r.subscribe(P(new(E)).Type())
	if err != nil {
		return nil, err
	}
	return &Subscription[E]{subscriber: s, read: func(b *bytes.Buffer) iter.Seq2[E, error] { return Read[E, P](b) }}, nil
}

func (r *Recording) subscribe(t *event.Type) (*subscriber, error) {
	if !r.isRunning() {
		return nil, ErrNotRunning
	}
	s := &subscriber{r: r, typeID: t.ID(), flushed: make(chan struct{}, 1), closed: make(chan struct{}), missed: map[Cause]uint64{}}
	size := int(r.options.BufferSize)
	var err error
	s.buffer, err = buffer.New(buffer.Config{Policy: buffer.Drop, Size: size, Batch: size / 8})
	if err != nil {
		return nil, fmt.Errorf("reserving memory for the subscription: %w", err)
	}
	if !countSubscription(s.typeID, 1) {
		return nil, fmt.Errorf("%s has %d subscriptions already", t.Name(), MaxSubscriptions)
	}
	s.listener.Sink = s.sink
	registry.Attach(&s.listener)
	var unlist func()
	listed := make(chan struct{})
	s.close = sync.OnceFunc(func() {
		<-listed
		unlist()
		registry.Detach(&s.listener)
		s.buffer.Close()
		countSubscription(s.typeID, -1)
		close(s.closed)
	})
	unlist = r.subscribers.Add(s)
	close(listed)
	if !r.isRunning() { // Stop may have missed it
		s.close()
	}
	return s, nil
}

func countSubscription(typeID uint64, change int) bool {
	subscriptions.Lock()
	defer subscriptions.Unlock()
	if subscriptions.byType == nil {
		subscriptions.byType = map[uint64]int{}
	}
	if subscriptions.byType[typeID]+change > MaxSubscriptions {
		return false
	}
	subscriptions.byType[typeID] += change
	return true
}

func (s *subscriber) sink(e *registry.Event) *registry.Sink {
	if e.ID() != s.typeID {
		return nil
	}
	sink := s.r.wishes(e)
	if sink != nil {
		sink.Buffer, sink.Throttle = s.buffer, sink.Throttle.Twin()
	}
	return sink
}

// Close ends the subscription. All still delivers what came before.
func (s *Subscription[E]) Close() { s.close() }

// All waits for events and returns them, after each flush of the recording, until
// the subscription is closed. Only one loop at a time can read it.
//
// Commits never wait for a subscriber. One that falls behind by more than the
// recording's BufferSize gets a *[LossError] that says how many events it missed,
// and then goes on.
func (s *Subscription[E]) All() iter.Seq2[E, error] {
	return func(yield func(E, error) bool) {
		if !s.reading.CompareAndSwap(false, true) {
			yield(*new(E), errors.New("the subscription is being read already"))
			return
		}
		defer s.reading.Store(false)
		ticker := time.NewTicker(s.r.options.FlushInterval)
		defer ticker.Stop()
		for last := false; ; {
			for len(s.queue) > 0 {
				next := s.queue[0]
				s.queue[0], s.queue = delivery[E]{}, s.queue[1:]
				if !yield(next.event, next.err) {
					return
				}
			}
			if last {
				return
			}
			select {
			case <-ticker.C:
			case <-s.flushed:
			case <-s.buffer.Ready():
			case <-s.closed:
				last = true
			}
			s.refill()
		}
	}
}

type delivery[E any] struct {
	event E
	err   error
}

func (s *Subscription[E]) refill() {
	var recorded bytes.Buffer
	if segments := s.buffer.Drain(true); len(segments) > 0 {
		if err := s.r.newDump(&lane{s.buffer, s.r.notes}, sys.UnixNow()).Write(&recorded, segments); err != nil {
			s.queue = append(s.queue, delivery[E]{err: err})
		}
		for e, err := range s.read(&recorded) {
			s.queue = append(s.queue, delivery[E]{e, err})
		}
	}
	missed := &LossError{}
	for _, loss := range lossesOf(store.Counts{}, &lane{buffer: s.buffer}) {
		if count := loss.Count - s.missed[loss.Cause]; count > 0 {
			missed.Count, missed.Losses = missed.Count+count, append(missed.Losses, Loss{loss.Cause, count})
			s.missed[loss.Cause] = loss.Count
		}
	}
	if missed.Count > 0 {
		s.queue = append(s.queue, delivery[E]{err: missed})
	}
}
