package pool

import "github.com/eventgen/eventgen/runtime/internal/sys"

// Package event defines the built-in types, and gives the runtime these ways to them.
var (
	Threads, Stacks *Pool
	// EncodeGoroutine writes the value that Threads has for a goroutine.
	EncodeGoroutine func(id uint64, e *Encoder)
	// EncodeStack names the frames of a stack, and writes them. It returns the Go value, and
	// whether the stack runs through the handler of a fault.
	EncodeStack func(callers []uintptr, e *Encoder) (value any, faulted bool)
)

// StackID returns the ID of the stack that starts skip frames above the caller. It is quick
// where frame pointers serve, so a committer asks for [Stack] only if the ID is new to a recording.
//
//go:noinline
func StackID(skip int) ID {
	// The walk has a limit, which leaves room for only so many frames to skip.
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
	return e.identify(&EncodeStack)
}

// Stack returns the constant for a stack whose ID the caller has from [StackID]. The constant
// has another ID if that one cannot be trusted.
//
//go:noinline
func Stack(id ID, skip int) *Constant {
	if c := cached(id); c != nil {
		return c
	}
	callers := sys.Callers(skip+1, new(sys.Room))
	e := NewEncoder()
	defer e.Free()
	value, faulted := EncodeStack(callers, e)
	if faulted { // in a function that may have had no frame, so that the walk missed its caller
		id = identifyCallers(callers)
	}
	c := Stacks.newConstant(id).fill(e, value)
	remember(c)
	return c
}
