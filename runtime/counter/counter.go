// Package counter holds the counters that a catalog declares. Recordings sample
// them, package control lists them, and package perfdata shows them to jstat.
package counter

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Number is what a counter counts.
type Number interface{ int64 | time.Duration }

// cell has a cache line to itself, or busy counters would slow their neighbours.
type cell[T Number] struct {
	n atomic.Int64
	_ [56]byte
}

// Load returns the counter's value.
func (c *cell[T]) Load() T { return T(c.n.Load()) }

func (c *cell[T]) value() int64 { return c.n.Load() }

// Monotonic is a counter that only grows.
type Monotonic[T Number] struct{ cell[T] }

// Add adds n, unless it is negative.
func (c *Monotonic[T]) Add(n T) { c.n.Add(int64(max(0, n))) }

// Variable is a counter that goes up and down.
type Variable[T Number] struct{ cell[T] }

// Add adds n, which may be negative.
func (c *Variable[T]) Add(n T) { c.n.Add(int64(n)) }

// Set replaces the value.
func (c *Variable[T]) Set(n T) { c.n.Store(int64(n)) }

// Constant is a counter that gets its value once.
type Constant[T Number] struct{ cell[T] }

// Set gives the value, unless the counter has one other than 0 already.
func (c *Constant[T]) Set(n T) { c.n.CompareAndSwap(0, int64(n)) }

// Info describes a counter.
type Info struct {
	Name, Label, Description string
	// Units is none, bytes, ticks (nanoseconds), events or hertz.
	Units string
	// Variability is constant, monotonic or variable.
	Variability string
	Counter     interface{ value() int64 }
}

// Value returns the counter's value now.
func (i Info) Value() int64 { return i.Counter.value() }

var registered struct {
	sync.Mutex
	list []Info
}

// Register makes counters known. Generated code calls it, as it does eventimpl.Register.
func Register(counters []Info) bool {
	registered.Lock()
	defer registered.Unlock()
	registered.list = append(registered.list, counters...)
	return true
}

// All returns the counters of every catalog in the program.
func All() []Info {
	registered.Lock()
	defer registered.Unlock()
	return slices.Clone(registered.list)
}
