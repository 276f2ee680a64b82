package event

import (
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func init() {
	pool.Threads, pool.Stacks = &poolOfThread.pool, &poolOfStackTrace.pool
	pool.EncodeGoroutine = func(id uint64) pool.Encoded { return encodeBuiltin(goroutineThread(id)) }
	pool.EncodeCallers = func(callers []uintptr) pool.Encoded { return encodeBuiltin(symbolize(callers)) }
}

// CurrentThread returns the calling goroutine, for a field of type Thread.
func CurrentThread() Ref[Thread] { return InternThread(goroutineThread(sys.Goroutine())) }

// CurrentStack returns the caller's stack, without its innermost skip frames, for
// a field of type StackTrace.
//
//go:noinline
func CurrentStack(skip int) Ref[StackTrace] { return Ref[StackTrace]{buffer.Stack(max(0, skip) + 1)} }

func goroutineThread(id uint64) Thread {
	return Thread{JavaName: "goroutine " + strconv.FormatUint(id, 10), JavaThreadID: int64(id)}
}

var goFrame = sync.OnceValue(func() Ref[FrameType] { return InternFrameType(FrameType{Description: "Go"}) })

func symbolize(callers []uintptr) StackTrace {
	var trace StackTrace
	frames := runtime.CallersFrames(callers)
	for more := len(callers) > 0; more; {
		if trace.Truncated = len(trace.Frames) == buffer.MaxFrames; trace.Truncated {
			break
		}
		var frame runtime.Frame
		frame, more = frames.Next()
		method := methodOf(function{frame.Function, frame.File})
		trace.Frames = append(trace.Frames, StackFrame{Method: method, LineNumber: int32(frame.Line), Type: goFrame()})
	}
	return trace
}

type function struct{ name, file string }

// methods can grow no larger than the program has functions.
var methods sync.Map

// methodOf presents a Go function as Java's tools expect: its package is the
// class, and that package's parent is the Java package.
func methodOf(f function) Ref[Method] {
	if method, ok := methods.Load(f); ok {
		return method.(Ref[Method])
	}
	plain, _, _ := strings.Cut(f.name, "[")
	slash := strings.LastIndexByte(plain, '/')
	path, name := "unknown", f.name
	if dot := strings.IndexByte(plain[slash+1:], '.'); dot >= 0 {
		path, name = f.name[:slash+1+dot], f.name[slash+2+dot:]
	}
	parent := InternPackage(Package{Name: plain[:max(0, slash)], Exported: true})
	class := InternClass(Class{Name: path, Package: parent, SourceFile: f.file})
	method := InternMethod(Method{Type: class, Name: name, Descriptor: "()V"})
	methods.Store(f, method)
	return method
}
