package sys

import "sync"

// A Recycler is a sync.Pool for committers. Under the race detector it recycles nothing,
// since handing a value from one goroutine to another would order the two.
type Recycler[T any] struct{ pool sync.Pool }

// Get returns a value that was put back, or a new one.
func (r *Recycler[T]) Get() *T {
	if !Race {
		if value, ok := r.pool.Get().(*T); ok {
			return value
		}
	}
	return new(T)
}

// Put gives a value back.
func (r *Recycler[T]) Put(value *T) {
	if !Race {
		r.pool.Put(value)
	}
}
