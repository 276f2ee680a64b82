package event

import (
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

// A hook takes the state that opens an event's struct. That spares each event's
// writer any code for hooks, so a program without them is no larger.
type hook func(*State)

// hooking keeps the list of a type's hooks and its gate in step.
var hooking sync.Mutex

// Hook adds a hook to a type. E must be the type's generated struct.
func Hook[E any](t *Type, call func(E)) (remove func()) {
	if !on || call == nil {
		return func() {}
	}
	hooking.Lock()
	defer hooking.Unlock()
	unlist := t.hooks.Add(new(hook(func(s *State) { call(buffer.Enclosing[E](s)) })))
	atomic.OrUint32(&t.entry.Gate, registry.Hooked)
	return func() {
		hooking.Lock()
		defer hooking.Unlock()
		if unlist(); len(t.hooks.All()) == 0 {
			atomic.AndUint32(&t.entry.Gate, ^uint32(registry.Hooked))
		}
	}
}

func (t *Type) runHooks(hooks []*hook, s *State, start, duration int64) {
	var goroutine uint64
	if t.Schema.Thread {
		goroutine = buffer.Goroutine()
	}
	defer s.Clear() // also if a hook panics
	for _, call := range hooks {
		s.observe(start, duration, goroutine, nil)
		(*call)(buffer.Borrow(s))
	}
}
