package buffer

import (
	"runtime"
	"sync"
)

// Goroutine returns the id of the calling goroutine.
func Goroutine() uint64 {
	if goidWorks {
		return readGoroutine()
	}
	return parseGoroutine()
}

// tracebacks keeps the buffers that runtime.Stack forces onto the heap.
var tracebacks = sync.Pool{New: func() any { return new([32]byte) }}

// parseGoroutine reads the goroutine's id from the first line of its traceback,
// which is slow, but the only public way.
func parseGoroutine() uint64 {
	var text *[32]byte
	if Race {
		text = new([32]byte) // a shared pool would order the committers
	} else {
		text = tracebacks.Get().(*[32]byte)
		defer tracebacks.Put(text)
	}
	var id uint64
	for _, c := range text[len("goroutine "):runtime.Stack(text[:], false)] {
		if c < '0' || c > '9' {
			break
		}
		id = 10*id + uint64(c-'0')
	}
	return id
}
