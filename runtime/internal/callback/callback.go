// Package callback runs the application's serializers and periodic callbacks so
// that one that panics or hangs costs the recorder nothing but its result.
package callback

import (
	"errors"
	"reflect"
	"strconv"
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
	stuck := func() error { return errors.New(r.name + " is stuck: it has not returned after " + timeout.String()) }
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
				err = errors.New(r.name + " panicked: " + Describe(p))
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

// Describe returns the text of a panic's value. It does without package fmt, which would add
// a third of a megabyte to a program that only commits.
func Describe(value any) (text string) {
	defer func() {
		if recover() != nil { // in the value's own method
			text = "a " + reflect.TypeOf(value).String()
		}
	}()
	switch value := value.(type) {
	case error:
		return value.Error()
	case interface{ String() string }:
		return value.String()
	case int:
		return strconv.Itoa(value)
	}
	return reflect.ValueOf(value).String()
}

// Signal makes a buffered channel deliver, and never waits.
func Signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
