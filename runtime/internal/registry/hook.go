package registry

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A hook takes the state that opens an event's struct. That spares each event's
// writer any code for hooks, so a program without them is no larger.
type hook func(*State)

// Hook has every commit call a function with a copy of the event. E must be the type's generated struct.
func (e *Event) Hook[E any](call func(E)) (remove func()) {
	if !On || call == nil {
		return func() {}
	}
	return e.addHook(func(s *State) { call(*(*E)(unsafe.Pointer(s))) })
}

func (e *Event) addHook(call hook) (remove func()) {
	sys.Check() // now, and not in some commit
	reroute := func() {
		lock()
		defer state.Unlock()
		if e.catalog != nil { // or else Register will
			e.reroute()
		}
	}
	unlist := e.hooks.Add(&call)
	reroute()
	return func() {
		unlist()
		reroute()
	}
}

func runHooks(hooks []*hook, s *State, h *buffer.Event) {
	defer func() { s.flags = 0 }() // also if a hook panics
	for _, call := range hooks {
		Observe(s, h.Start, h.Duration, h.Goroutine, nil)
		(*call)(sys.Borrow(s))
	}
}
