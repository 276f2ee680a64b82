package event

import (
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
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
	unlist := t.hooks.Add(new(hook(func(s *State) { call(sys.Enclosing[E](s)) })))
	registry.SetHooked(&t.entry, true)
	return func() {
		hooking.Lock()
		defer hooking.Unlock()
		unlist()
		registry.SetHooked(&t.entry, len(t.hooks.All()) > 0)
	}
}

func (t *Type) runHooks(hooks []*hook, s *State, start, duration int64) {
	var goroutine uint64
	if t.Schema.Thread {
		goroutine = sys.Goroutine()
	}
	defer s.Clear() // also if a hook panics
	for _, call := range hooks {
		s.observe(start, duration, goroutine, nil)
		(*call)(sys.Borrow(s))
	}
}
