// Package registry knows the event types of the process and who listens to them.
// It is where package event, which commits, meets package flight, which records.
package registry

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// FirstEventID leaves the ids below it to the recorder's own events.
const FirstEventID = 8

// The bits of a gate. Its upper half is the semaphore of the event's USDT probe,
// which tracers write from outside the process.
const (
	Recorded = 1 << iota
	hooked
	FirstProbed = 1 << 16
)

// An Event is the runtime's side of an event type.
type Event struct {
	// Gate is not 0 while anything listens. It is read with sync/atomic's
	// functions, whose methods would cost too much of the budget for inlining.
	Gate  uint32
	Route atomic.Pointer[Route]

	// These are set when the catalog is resolved.
	Layout   *jfr.Type
	Prefix   buffer.Prefix
	Periodic bool
	// Final says that a periodic event also fires when a chunk ends.
	Final bool

	callbacks callback.List[periodicCallback]
}

// An Enum is a pool whose values are the same in every chunk.
type Enum struct {
	Layout *jfr.Type
	Values [][]byte // encoded; keys count from 1
}

// Contents is what catalogs declare.
type Contents struct {
	Events []*Event
	Types  []*jfr.Type // all but the events
	Pools  []*pool.Pool
	Enums  []Enum
}

var state struct {
	sync.Mutex
	unresolved []func(*Contents)
	contents   Contents
	listeners  []*Listener
}

// Add registers a catalog. Its resolve function, which appends its declarations,
// runs when they are first needed, so a program that never records pays little.
func Add(resolve func(*Contents)) {
	state.Lock()
	defer state.Unlock()
	state.unresolved = append(state.unresolved, resolve)
	if len(state.listeners) > 0 {
		resolveAll()
	}
}

// All returns the declarations so far. Its slices only ever grow.
func All() Contents {
	state.Lock()
	defer state.Unlock()
	resolveAll()
	return state.contents
}

func resolveAll() {
	known := len(state.contents.Events)
	for _, resolve := range state.unresolved {
		resolve(&state.contents)
	}
	state.unresolved = nil
	for _, e := range state.contents.Events[known:] {
		reroute(e)
	}
}

// A Listener receives events.
type Listener struct {
	// Sink says how the listener wants events of a type, or returns nil for not at
	// all. It is called under the registry's lock.
	Sink func(*Event) *Sink
}

// Attach adds a listener.
func Attach(l *Listener) {
	state.Lock()
	defer state.Unlock()
	resolveAll()
	state.listeners = append(state.listeners, l)
	rerouteAll()
}

// Refresh asks the listeners for their wishes anew.
func Refresh() {
	state.Lock()
	defer state.Unlock()
	rerouteAll()
}

// Detach removes a listener. A commit that is under way may still reach it.
func Detach(l *Listener) {
	state.Lock()
	defer state.Unlock()
	state.listeners = slices.DeleteFunc(state.listeners, func(other *Listener) bool { return other == l })
	rerouteAll()
}

// SetHooked says whether an event has hooks.
func SetHooked(e *Event, has bool) {
	state.Lock()
	defer state.Unlock()
	if has {
		atomic.OrUint32(&e.Gate, hooked)
	} else {
		atomic.AndUint32(&e.Gate, ^uint32(hooked))
	}
	if e.Layout != nil {
		reroute(e)
	}
}

// Listening reports whether any listener is attached.
func Listening() bool {
	state.Lock()
	defer state.Unlock()
	return len(state.listeners) > 0
}

func rerouteAll() {
	for _, e := range state.contents.Events {
		reroute(e)
	}
}

func reroute(e *Event) {
	route := &Route{}
	for _, l := range state.listeners {
		if sink := l.Sink(e); sink != nil {
			route.Sinks = append(route.Sinks, *sink)
		}
	}
	if len(route.Sinks) == 0 {
		atomic.AndUint32(&e.Gate, ^uint32(Recorded))
		e.Route.Store(nil)
		return
	}
	route.Plain = !e.Periodic && atomic.LoadUint32(&e.Gate)&hooked == 0 &&
		!slices.ContainsFunc(route.Sinks, func(s Sink) bool { return s.Stack || s.Throttle != nil || s.Alarms != nil })
	if route.Plain && len(route.Sinks) == 1 {
		route.Only = route.Sinks[0].Buffer
	}
	e.Route.Store(route)
	atomic.OrUint32(&e.Gate, Recorded)
}
