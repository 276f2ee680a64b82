// Package registry knows the event types of the process and who listens to them, and decides
// who gets each event. It is where generated code, which commits, meets package flight, which records.
package registry

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// FirstEventID leaves the ids below it to the recorder's own events.
const FirstEventID = 16

// GoroutinesID is that of the one event of the recorder's own that passes through a buffer. Its field is a string.
const GoroutinesID = FirstEventID - 1

// The bits of a gate. Its upper half is the semaphore of the event's USDT probe,
// which tracers write from outside the process.
const (
	recorded = 1 << iota
	hooked
	firstProbed = 1 << 16
)

// An Event is an event type. Generated code sets its Schema, which must not change.
type Event struct {
	// gate is not 0 while anything listens. It comes first, where eventgen stamp looks for it.
	// It is read with the functions of sync/atomic, whose methods would cost too much of the
	// compiler's budget for inlining.
	gate uint32
	// route is nil while the type has no listener and no hook.
	route atomic.Pointer[route]
	// only is the buffer of the route's only, which spares Commit two loads.
	only atomic.Pointer[buffer.Buffer]

	// These are set when the catalog is admitted, as it is by [All].
	shape         buffer.Shape
	shapes        buffer.Shapes
	inFlightShape *buffer.Shape
	catalog       *Catalog

	hooks     callback.List[hook]
	callbacks callback.List[Callback]

	Schema Schema
}

// ID returns the number under which this process records the type.
func (e *Event) ID() uint64 { return uint64(e.shape.Type) }

// variant returns the type's shape under some of the bits that package buffer has for that.
func (e *Event) variant(bits uint32) *buffer.Shape { return e.shapes.Of(e.shape.Type | bits) }

// Catalog returns the catalog that declares the type.
func (e *Event) Catalog() *Catalog { return e.catalog }

// Contents is what has been registered. Its slices only ever grow.
type Contents struct {
	// Catalogs starts with that of the built-in types, which every other may use.
	Catalogs []*Catalog
	Events   []*Event     // by their ID, from FirstEventID
	Pools    []*pool.Pool // by their Index
	Shapes   buffer.Shapes
}

// Builtins is set by package event. The linker keeps a method only if something calls it, so a
// program that never records has none of the built-in types.
var Builtins interface {
	Types() []DataType
	pool.Describer
}

// state is what its lock guards. No commit takes that: it sees only the gates and routes.
var state struct {
	sync.Mutex
	contents  Contents
	listeners []*Listener
	// Catalogs wait until something needs them, which sets admit. Until then the program has no use
	// for routes, or for the code that writes events, and one in which nothing does links none of it.
	waiting []*Catalog
	admit   func(*Catalog)
}

// Register makes a catalog known to recordings, also to those that are running.
func Register(c *Catalog) {
	runtime.Callers(3, c.callers[:]) // past eventimpl
	state.Lock()
	defer state.Unlock()
	if state.admit == nil {
		state.waiting = append(state.waiting, c)
	} else {
		state.admit(c)
	}
}

// lock takes the lock, and admits the catalogs that wait.
func lock() {
	state.Lock()
	if state.admit == nil {
		state.admit = admit
		state.contents.Shapes = buffer.Shapes{}.With(buffer.Shape{Type: GoroutinesID, Layout: string(buffer.String)})
		admit(&Catalog{Types: Builtins.Types()})
		for _, c := range state.waiting {
			admit(c)
		}
		state.waiting = nil
	}
}

func admit(c *Catalog) {
	all := &state.contents
	all.Catalogs = append(all.Catalogs, c)
	for _, t := range c.Types {
		if t.Pool != nil {
			t.Pool.Base().Index = len(all.Pools)
			all.Pools = append(all.Pools, t.Pool.Base())
		}
	}
	for _, e := range c.Events {
		s := &e.Schema
		id := uint32(FirstEventID + len(all.Events))
		all.Shapes = all.Shapes.With(buffer.Shape{Type: id, HasDuration: s.Duration, HasThread: s.Thread, HasStack: s.StackTrace, Layout: s.Layout})
		e.shape, e.shapes, e.catalog, all.Events = *all.Shapes.Of(id), all.Shapes, c, append(all.Events, e)
		e.inFlightShape = e.variant(buffer.InFlightBit)
	}
	for _, l := range state.listeners {
		l.declare()
	}
	for _, e := range c.Events {
		e.reroute()
	}
}

// All returns the declarations so far.
func All() Contents {
	lock()
	defer state.Unlock()
	return state.contents
}

// A Listener receives events.
type Listener struct {
	// Sink says how the listener wants events of a type, or returns nil for not at
	// all. It is called under the registry's lock.
	Sink func(*Event) *Sink
	// NewCallback, if not nil, is signalled when a periodic callback has been registered.
	NewCallback chan struct{}
	// Declare, if not nil, is told of all types before the listener gets an event of any. It is called under the registry's lock.
	Declare func(Contents)
}

func (l *Listener) declare() {
	if l.Declare != nil {
		l.Declare(state.contents)
	}
}

// Attach adds a listener.
func Attach(l *Listener) {
	lock()
	defer state.Unlock()
	state.listeners = append(state.listeners, l)
	l.declare()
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

// Listening reports whether any listener is attached.
func Listening() bool {
	state.Lock()
	defer state.Unlock()
	return len(state.listeners) > 0
}

func rerouteAll() {
	for _, e := range state.contents.Events {
		e.reroute()
	}
}

// reroute brings the type's route and gate in line with its listeners and hooks. The gate
// opens last, so a commit that passes it finds the route.
func (e *Event) reroute() {
	var sinks []Sink
	for _, l := range state.listeners {
		if sink := l.Sink(e); sink != nil {
			sinks = append(sinks, *sink)
		}
	}
	var r *route
	isHooked := len(e.hooks.All()) > 0
	if len(sinks) > 0 || isHooked {
		r = newRoute(e, sinks)
	}
	var only *buffer.Buffer
	if r != nil && r.only != nil {
		only = r.only.Buffer
	}
	e.route.Store(r)
	e.only.Store(only)
	e.setGate(recorded, len(sinks) > 0)
	e.setGate(hooked, isHooked)
}

func (e *Event) setGate(bit uint32, isOpen bool) {
	if isOpen {
		atomic.OrUint32(&e.gate, bit)
	} else {
		atomic.AndUint32(&e.gate, ^bit)
	}
}
