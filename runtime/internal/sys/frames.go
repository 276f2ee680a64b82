package sys

import (
	"math/bits"
	"runtime"
	"unsafe"
)

// MaxFrames is the depth at which a stack trace is cut.
const MaxFrames = 64

// Room holds one call more than a stack trace, which shows that it was cut.
type Room [MaxFrames + 1]uintptr

// Callers is runtime.Callers for the stack that starts skip frames above the caller.
func Callers(skip int, room *Room) []uintptr { return room[:runtime.Callers(skip+2, room[:])] }

// Walk returns a hash of the return addresses on the caller's stack, long enough to stand
// for them. It reports false if it cannot follow them.
//
// Frame pointers are quick to follow, but know nothing of inlining and wrappers. So the
// hash cannot replace Callers. It only tells that Callers would give what it gave before.
//
// The walk relies on two things, which checkFrames tests. A g starts with the bounds of
// its stack. Each Go frame saves its caller's frame pointer just below the return address,
// and the outermost saves 0.
//
//go:norace
//go:nocheckptr
//go:noinline
func Walk() (high, low uint64, ok bool) {
	// There is room for a wrapper, which Callers hides, at every frame.
	const maxWalk = 2*MaxFrames + 16
	if !framesChain {
		return 0, 0, false
	}
	frame, g := readFrame()
	below, top := (*[2]uintptr)(g)[0], (*[2]uintptr)(g)[1]-16
	// The loop makes no call, so the stack cannot move under it. Below C code the chain
	// may lead anywhere, so each step must climb, and stay within the stack.
	for left := maxWalk; below < frame && frame <= top; left-- {
		saved := (*[2]uintptr)(unsafe.Add(nil, frame))
		high = high*0x9e3779b97f4a7c15 + uint64(saved[1])
		low ^= high
		below, frame = frame, saved[0]
		if left == 0 {
			frame = 0
			break
		}
	}
	// The upper halves are the better mixed, and hash tables look at the lower.
	return bits.RotateLeft64(high*0xc2b2ae3d27d4eb4f, 32), bits.RotateLeft64(low*0xc2b2ae3d27d4eb4f, 32), frame == 0 && high != 0
}

// checkFrames compares the chain of frame pointers with runtime.Callers, for two calls
// that are never inlined. It follows no pointer that leads out of the stack.
//
//go:noinline
func checkFrames() bool { return chainsToCallers() }

//go:norace
//go:nocheckptr
//go:noinline
func chainsToCallers() bool {
	var room Room
	callers := Callers(1, &room)
	frame, g := readFrame()
	bottom, top, local := (*[2]uintptr)(g)[0], (*[2]uintptr)(g)[1], uintptr(unsafe.Pointer(&room))
	// A stack's size is a power of two, so two other numbers will hardly pass for its bounds.
	if size := top - bottom; local < bottom || local >= top || size&(size-1) != 0 {
		return false
	}
	for _, want := range callers[:2] {
		if frame <= bottom || frame > top-16 || (*[2]uintptr)(unsafe.Add(nil, frame))[1] != want {
			return false
		}
		frame = *(*uintptr)(unsafe.Add(nil, frame))
	}
	return true
}
