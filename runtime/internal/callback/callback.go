// Package callback runs the application's serializers and periodic callbacks so
// that one that panics or hangs costs the recorder nothing but its result.
package callback

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultTimeout is how long a callback may take unless a recording says otherwise.
const DefaultTimeout = 2 * time.Second

// A Runner makes the calls of one callback, one at a time.
type Runner struct {
	name  string
	turn  chan struct{}
	stuck atomic.Bool
}

// NewRunner returns a runner whose errors speak of the callback by name.
func NewRunner(name string) *Runner { return &Runner{name: name, turn: make(chan struct{}, 1)} }

// Run calls f on a goroutine of its own and waits for it, at most for timeout.
// While a call that has run out of time goes on, Run fails at once.
func (r *Runner) Run(timeout time.Duration, f func() error) error {
	stuck := func() error { return fmt.Errorf("%s is stuck: it has not returned after %v", r.name, timeout) }
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	if r.stuck.Load() && len(r.turn) > 0 {
		return stuck()
	}
	select {
	case r.turn <- struct{}{}:
		r.stuck.Store(false)
	case <-deadline.C:
		return stuck()
	}

	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("%s panicked: %v", r.name, p)
			}
			<-r.turn
			done <- err
		}()
		err = f()
	}()
	select {
	case err := <-done:
		return err
	case <-deadline.C:
		r.stuck.Store(true)
		return stuck()
	}
}

// A List holds callbacks in order of registration. Reading it takes no lock.
type List[T any] struct {
	mu    sync.Mutex
	items atomic.Pointer[[]*T]
}

// Add appends an item and returns the function that takes it out again.
func (l *List[T]) Add(item *T) (remove func()) {
	l.replace(func(items []*T) []*T { return append(items, item) })
	return func() {
		l.replace(func(items []*T) []*T {
			return slices.DeleteFunc(items, func(other *T) bool { return other == item })
		})
	}
}

func (l *List[T]) replace(change func([]*T) []*T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	items := change(slices.Clone(l.All()))
	l.items.Store(&items)
}

// All returns the items. The caller must not change the slice.
func (l *List[T]) All() []*T {
	if items := l.items.Load(); items != nil {
		return *items
	}
	return nil
}

// Signal makes a channel of capacity 1 deliver, and never waits.
func Signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
