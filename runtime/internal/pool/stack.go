package pool

import "github.com/eventgen/eventgen/runtime/internal/sys"

// A Describer gives the values for goroutines and stacks, whose types package event defines.
type Describer interface {
	// Threads returns the pool that goroutines are in, and EncodeGoroutine writes the value of one.
	Threads() *Pool
	EncodeGoroutine(id uint64, e *Encoder)
	// EncodeStack names the frames of a stack, and writes them. It also returns their pool, the Go value, and
	// whether the stack runs through the handler of a fault.
	EncodeStack(callers []uintptr, e *Encoder) (_ *Pool, value any, faulted bool)
}

// stacks keeps the IDs of stacks apart from those of other values.
var stacks byte

// StackID returns the ID of the stack that starts skip frames above the caller. It is quick
// where frame pointers serve, so a committer asks for [Stack] only if the ID is new to a recording.
//
//go:noinline
func StackID(skip int) ID {
	// The walk has a limit, which leaves room for only so many frames to skip. One call may be made
	// with several values of skip, so that is part of the ID.
	if high, low, ok := sys.Walk(); ok && skip < sys.MaxFrames/8 {
		return ID{high + uint64(skip), low}
	}
	return slowStackID(skip + 1)
}

//go:noinline
func slowStackID(skip int) ID { return identifyCallers(sys.Callers(skip+1, new(sys.Room))) }

func identifyCallers(callers []uintptr) ID {
	e := NewEncoder()
	defer e.Free()
	for _, pc := range callers {
		e.Long(uint64(pc))
	}
	return e.identify(&stacks)
}

// Stack returns the constant for a stack whose ID the caller has from [StackID]. The constant
// gets another ID if the stack runs through a fault, so that the caller's never finds it.
//
//go:noinline
func Stack(d Describer, id ID, skip int) *Constant {
	if c := cached(id); c != nil {
		return c
	}
	callers := sys.Callers(skip+1, new(sys.Room))
	e := NewEncoder()
	defer e.Free()
	p, value, faulted := d.EncodeStack(callers, e)
	// The function that faulted may have had no frame. The walk has then missed its caller, and gives
	// one ID to stacks that differ there.
	if faulted {
		id = identifyCallers(callers)
	}
	c := p.newConstant(id).fill(e, value)
	remember(c)
	return c
}
