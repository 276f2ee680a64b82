package buffer

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// MaxFrames is the depth at which a stack trace is cut.
const MaxFrames = 64

// Stack returns the stack trace that starts skip frames above the caller. Its
// Callers are those of runtime.Callers, with one more than MaxFrames if it is cut.
//
// Frame pointers are quick to follow, but know nothing of inlining and wrappers.
// So the walk only serves as a key, and a stack that is new goes to the runtime.
//
//go:noinline
func Stack(skip int) *pool.Constant {
	high, low, ok := sys.Walk()
	if !ok || skip >= MaxFrames/8 {
		return unwind(skip + 1)
	}
	// No address is as small as skip, so this is no key of unwind's.
	key := []uintptr{uintptr(skip), uintptr(high), uintptr(low)}
	hash := hashAddresses(key)
	c := findStack(hash, key)
	if c == nil {
		if c = unwind(skip + 1); !passesSignal(c) {
			storeStack(hash, key, c)
		}
	}
	return c
}

func unwind(skip int) *pool.Constant {
	var addresses [MaxFrames + 1]uintptr
	callers := addresses[:runtime.Callers(skip+2, addresses[:])]
	hash := hashAddresses(callers)
	c := findStack(hash, callers)
	if c == nil {
		sys.HideSync()
		c = pool.Stacks.New(pool.Captured)
		sys.ShowSync()
		c.Callers = slices.Clone(callers)
		c.Weight += 32 * len(callers) // with its symbols
		storeStack(hash, callers, c)
	}
	return c
}

// passesSignal reports whether the stack runs through a fault. The function that
// faulted may have had no frame, and then the walk has missed its caller.
//
//go:norace
func passesSignal(c *pool.Constant) bool {
	for _, pc := range c.Callers {
		if runtime.FuncForPC(pc).Name() == "runtime.sigpanic" {
			return true
		}
	}
	return false
}

// stacks is a cache of fixed size. A stack that falls out of it and comes back
// gets a new key, and is written once more.
var stacks [1 << 14]atomic.Pointer[cachedStack]

const stackProbes = 8

type cachedStack struct {
	hash     uint64
	key      []uintptr
	constant *pool.Constant
}

func hashAddresses(addresses []uintptr) uint64 {
	var hash uint64
	for _, a := range addresses {
		hash = hash*31 + uint64(a)
	}
	return hash * golden
}

func stackSlot(hash uint64, probe int) *atomic.Pointer[cachedStack] {
	return &stacks[(hash>>50+uint64(probe))%uint64(len(stacks))]
}

//go:norace
func findStack(hash uint64, key []uintptr) *pool.Constant {
probing:
	for probe := range stackProbes {
		sys.HideSync()
		s := stackSlot(hash, probe).Load()
		sys.ShowSync()
		if s == nil {
			break
		}
		if s.hash != hash || len(s.key) != len(key) {
			continue
		}
		for i, a := range s.key {
			if a != key[i] {
				continue probing
			}
		}
		return s.constant
	}
	return nil
}

func storeStack(hash uint64, key []uintptr, c *pool.Constant) {
	s := &cachedStack{hash, slices.Clone(key), c}
	sys.ShowWrites()
	sys.HideSync()
	defer sys.ShowSync()
	for probe := range stackProbes {
		if stackSlot(hash, probe).CompareAndSwap(nil, s) {
			return
		}
	}
	stackSlot(hash, int(uint64(sys.Now())%stackProbes)).Store(s)
}
