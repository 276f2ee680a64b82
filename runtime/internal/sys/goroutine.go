package sys

import (
	"runtime"
	"unsafe"
)

// Goroutine returns the id of the calling goroutine.
//
//go:norace
func Goroutine() uint64 {
	if idOffset == 0 {
		return slowGoroutine()
	}
	_, g := readFrame()
	return idIn(g)
}

//go:norace
func slowGoroutine() uint64 {
	Check()
	if idOffset != 0 {
		return Goroutine()
	}
	return parseGoroutine()
}

//go:norace
//go:nocheckptr
func idIn(g unsafe.Pointer) uint64 { return *(*uint64)(unsafe.Add(g, idOffset)) }

// findIDOffset returns the place in a g that holds the goroutine's id, or 0. Another
// field may hold the same number by chance, but hardly in several goroutines.
//
//go:norace
func findIDOffset() uintptr {
	const witnesses = 4
	places, answers := ^uint64(0), make(chan uint64)
	for range witnesses {
		go func() {
			found := placesOfID()
			HideSync()
			answers <- found
			ShowSync()
		}()
		places &= <-answers
	}
	for word := uintptr(1); word < searchedWords; word++ {
		if places>>word&1 != 0 {
			return 8 * word
		}
	}
	return 0
}

// searchedWords stays within a g, which has over 50 words in Go 1.27 and has only ever grown.
const searchedWords = 40

// placesOfID has a bit for each word of the caller's g that equals its id.
//
//go:norace
//go:nocheckptr
func placesOfID() (places uint64) {
	id := parseGoroutine()
	_, g := readFrame()
	for i, word := range (*[searchedWords]uint64)(g) {
		if word == id && id != 0 {
			places |= 1 << i
		}
	}
	return places
}

// tracebacks keeps the buffers that runtime.Stack forces onto the heap.
var tracebacks Recycler[[32]byte]

// parseGoroutine reads the goroutine's id from the first line of its traceback,
// which is slow, but the only public way.
func parseGoroutine() uint64 {
	text := tracebacks.Get()
	defer tracebacks.Put(text)
	var id uint64
	for _, c := range text[len("goroutine "):runtime.Stack(text[:], false)] {
		if c < '0' || c > '9' {
			break
		}
		id = 10*id + uint64(c-'0')
	}
	return id
}

// HasQuickIDs reports whether Check has found where the runtime keeps a goroutine's id.
//
//go:norace
func HasQuickIDs() bool { return idOffset != 0 }
