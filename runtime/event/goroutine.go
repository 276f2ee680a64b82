package event

import (
	"runtime"
	"strconv"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// builtins gives the runtime its ways to the built-in types. Its method Types is generated.
type builtins struct{}

// This runs before the init functions of every package that has events.
func init() { registry.Builtins = builtins{} }

func (builtins) Threads() *pool.Pool { return &poolOfThread.Pool }

func (builtins) EncodeGoroutine(id uint64, e *pool.Encoder) { goroutineThread(id).write(e) }

// CurrentThread returns the calling goroutine, for a field of type Thread.
func CurrentThread() Ref[Thread] { return InternThread(goroutineThread(sys.Goroutine())) }

// CurrentStack returns the caller's stack, without its innermost skip frames, for
// a field of type StackTrace.
//
//go:noinline
func CurrentStack(skip int) Ref[StackTrace] {
	sys.Check()
	skip = max(0, skip) + 1
	return Ref[StackTrace](pool.Stack(builtins{}, pool.StackID(skip), skip).Ref())
}

func goroutineThread(id uint64) Thread {
	return Thread{JavaName: "goroutine " + strconv.FormatUint(id, 10), JavaThreadID: int64(id)}
}

func (builtins) EncodeStack(callers []uintptr, e *pool.Encoder) (_ *pool.Pool, value any, faulted bool) {
	trace := StackTrace{Truncated: len(callers) > sys.MaxFrames, Frames: make([]StackFrame, min(len(callers), sys.MaxFrames))}
	for i := range trace.Frames {
		c := callAt(callers[i])
		trace.Frames[i], faulted = c.frame, faulted || c.handlesFault
	}
	trace.write(e)
	return &poolOfStackTrace.Pool, trace, faulted
}

// A call is a place in the program from which a function is called.
type call struct {
	frame        StackFrame
	handlesFault bool
}

type function struct{ name, file string }

// named remembers what has been worked out. It can grow no larger than the program has calls.
// The race detector gets none of it, since the lock would order the committers.
var named struct {
	sync.RWMutex
	calls   map[uintptr]call
	methods map[function]Ref[Method]
	// Some readers take only small keys for a frame's type, so there is just one.
	frameType Ref[FrameType]
}

// callAt names one of the addresses that runtime.Callers gives.
func callAt(pc uintptr) call {
	if sys.Race {
		return newCall(pc, newMethod, InternFrameType(FrameType{Description: "Go"}))
	}
	named.RLock()
	c, ok := named.calls[pc]
	named.RUnlock()
	if ok {
		return c
	}
	named.Lock()
	defer named.Unlock()
	if named.calls == nil {
		named.calls, named.methods = map[uintptr]call{}, map[function]Ref[Method]{}
		named.frameType = Ref[FrameType](pool.Ref(InternFrameType(FrameType{Description: "Go"})).Lasting())
	}
	named.calls[pc] = newCall(pc, func(f function) Ref[Method] {
		if !named.methods[f].HasValue() {
			named.methods[f] = Ref[Method](pool.Ref(newMethod(f)).Lasting())
		}
		return named.methods[f]
	}, named.frameType)
	return named.calls[pc]
}

func newCall(pc uintptr, methodOf func(function) Ref[Method], frameType Ref[FrameType]) call {
	f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return call{StackFrame{Method: methodOf(function{f.Function, f.File}), LineNumber: int32(f.Line), Type: frameType}, f.Function == "runtime.sigpanic"}
}

func newMethod(f function) Ref[Method] {
	above, path, name := wire.SplitFunction(f.name)
	parent := InternPackage(Package{Name: above, Exported: true})
	class := InternClass(Class{Name: path, Package: parent, SourceFile: f.file})
	return InternMethod(Method{Type: class, Name: name, Descriptor: "()V"})
}
