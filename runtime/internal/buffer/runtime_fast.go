//go:build (amd64 || arm64) && gc && !purego && !go1.28

package buffer

import (
	"os"
	"runtime"
	"strings"

	"github.com/petermattis/goid"
)

// readCounter returns the processor's time counter.
func readCounter() uint64

// counterIsSteady reports whether the kernel keeps its own time by the counter,
// which it does only if all cores agree on it and its rate is constant.
func counterIsSteady() bool {
	source, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	counter := map[string]string{"amd64": "tsc", "arm64": "arch_sys_counter"}[runtime.GOARCH]
	return strings.TrimSpace(string(source)) == counter
}

// walkFrames stores the return addresses of the calling goroutine's frames, at
// most limit of them, and returns their number. It returns 0 if the chain of
// frame pointers leaves the goroutine's stack, as it may under foreign code.
//
// It relies on two things. Each Go frame saves the caller's frame pointer just
// below the return address, and the outermost saves 0 (cmd/compile/abi-internal.md).
// A goroutine's g starts with the bounds of its stack, as runtime/cgo also assumes.
//
//go:noescape
func walkFrames(addresses *uintptr, limit int) int

// goidWorks says that package goid knows the layout of this runtime's g.
var goidWorks = readGoroutine() == parseGoroutine()

func readGoroutine() uint64 { return uint64(goid.Get()) }
