package tracing

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// Profiler is set by package goruntime, so that a program which only records does not link package pprof.
var Profiler struct {
	Start func(io.Writer) error
	Stop  func()
}

// sampling is the use of the process's one CPU profiler, which recordings share.
var sampling struct {
	sync.Mutex
	users      int
	quit, done chan struct{}
}

// Sample has the trace hold CPU samples, which it does while the profiler runs.
func Sample() (stop func(), err error) {
	s := &sampling
	s.Lock()
	defer s.Unlock()
	if Profiler.Start == nil {
		return nil, errors.New("CPU samples need a program that imports package goruntime")
	}
	if s.users == 0 {
		if err := Profiler.Start(io.Discard); err != nil {
			return nil, fmt.Errorf("sampling the processor: %w", err)
		}
		s.quit, s.done = make(chan struct{}), make(chan struct{})
		go renewProfile(s.quit, s.done)
	}
	s.users++
	return func() {
		s.Lock()
		defer s.Unlock()
		if s.users--; s.users == 0 {
			close(s.quit)
			<-s.done
		}
	}, nil
}

// renewProfile bounds the memory of the profile, which keeps each stack and set of labels until it ends.
func renewProfile(quit <-chan struct{}, done chan<- struct{}) {
	defer close(done)
	ticker := time.NewTicker(5 * time.Minute)
	defer ticker.Stop()
	for isOurs := true; ; isOurs = Profiler.Start(io.Discard) == nil { // another may have taken it in between
		hasQuit := false
		select {
		case <-quit:
			hasQuit = true
		case <-ticker.C:
		}
		if isOurs {
			Profiler.Stop()
		}
		if hasQuit {
			return
		}
	}
}
