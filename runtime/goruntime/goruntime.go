// Package goruntime records what the Go runtime does: garbage collections, the
// heap, goroutines, scheduler latency, CPU use, the limits on memory and CPU, and the program's
// build. EVENTS.md in this folder lists the events. [Trace] adds the execution trace.
//
//	defer goruntime.Register()()
//
// By default it never stops the world. It records neither arguments nor the environment.
package goruntime

//go:generate go run ../../cmd/eventgen --out . --docs EVENTS.md

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

var registered struct {
	sync.Mutex
	users   int
	removes []func()
}

// Register has recordings take the events until remove is called. If several parts
// of a program call it, the events still come once.
func Register() (remove func()) {
	registered.Lock()
	defer registered.Unlock()
	registered.users++
	if registered.users == 1 {
		collections := watchCollections()
		fireLatency, removeLatency := sample(EventSchedulerLatency{}.Type(), readLatencies, emitLatency)
		fireCPU, removeCPU := sample(EventCPU{}.Type(), readCPU, emitCPU)
		fireThrottling, removeThrottling := sample(EventCPUThrottling{}.Type(), findCgroup(os.DirFS("/")).read, emitThrottling)
		firePressure, removePressure := sample(EventMemoryPressure{}.Type(), readMemory, emitPressure)
		registered.removes = []func(){
			collections.stop,
			registry.Sources.Add(&registry.Source{CatchUp: collections.catchUp}),
			RegisterHeapPeriodic(emitHeap),
			RegisterGoroutinesPeriodic(emitGoroutines),
			RegisterSchedulerLatencyPeriodic(fireLatency),
			removeLatency,
			RegisterCPUPeriodic(fireCPU),
			removeCPU,
			RegisterCPUThrottlingPeriodic(fireThrottling),
			removeThrottling,
			RegisterMemoryPressurePeriodic(firePressure),
			removePressure,
			RegisterGoroutineLeakPeriodic(new(leakFinder).emit),
			RegisterBuildPeriodic(emitBuild),
		}
		for _, rec := range flight.Recordings() { // now, in case the program soon removes the callback
			_ = rec.Fire(EventBuild{}.Type().Name()) // it may be disabled there
		}
	}
	return sync.OnceFunc(func() {
		registered.Lock()
		defer registered.Unlock()
		registered.users--
		if registered.users == 0 {
			for _, remove := range registered.removes {
				remove()
			}
		}
	})
}

const cyclesMetric = "/gc/cycles/total:gc-cycles"

// read returns metrics that are integers. One that this Go lacks is 0.
func read(names ...string) []uint64 {
	samples, values := make([]metrics.Sample, len(names)), make([]uint64, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	for i, s := range samples {
		if s.Value.Kind() == metrics.KindUint64 {
			values[i] = s.Value.Uint64()
		}
	}
	return values
}

func emitHeap() {
	values := read(cyclesMetric, "/memory/classes/heap/objects:bytes", "/gc/heap/goal:bytes", "/gc/heap/allocs:bytes",
		"/memory/classes/total:bytes", "/memory/classes/heap/released:bytes")
	var e EventHeap
	e.SetGCID(values[0])
	e.SetUsed(values[1])
	e.SetGoal(values[2])
	e.SetAllocated(values[3])
	e.SetMapped(values[4] - values[5])
	e.Commit()
}

func emitGoroutines() {
	values := read("/sched/goroutines/runnable:goroutines", "/sched/gomaxprocs:threads")
	var e EventGoroutines
	e.SetCount(uint64(runtime.NumGoroutine())) // the metric would add the runtime's own
	e.SetRunnable(values[0])
	e.SetMaxProcs(uint32(values[1]))
	e.Commit()
}

func emitBuild() {
	var e EventBuild
	e.SetGoVersion(runtime.Version())
	e.SetPlatform(runtime.GOOS + "/" + runtime.GOARCH)
	if info, ok := debug.ReadBuildInfo(); ok {
		e.SetPath(info.Path)
		e.SetVersion(info.Main.Version)
		for _, s := range info.Settings {
			switch s.Key {
			case "vcs.revision":
				e.SetRevision(s.Value)
			case "vcs.modified":
				e.SetModified(s.Value == "true")
			}
		}
	}
	e.Commit()
}
