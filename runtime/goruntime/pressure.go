package goruntime

import (
	"math"
	"time"
)

type memoryReading struct {
	cycles, limit, live, goal uint64
	// limiterCycle is the last in which the limiter stepped in.
	limiterCycle uint64
	// percent is GOGC, and negative for off.
	percent int64
}

func readMemory() memoryReading {
	v := read(cyclesMetric, "/gc/gomemlimit:bytes", "/gc/heap/live:bytes", "/gc/heap/goal:bytes", "/gc/limiter/last-enabled:gc-cycle", "/gc/gogc:percent")
	return memoryReading{v[0], v[1], v[2], v[3], v[4], int64(v[5])}
}

// isAtLimit reports whether the limit has set the goal well below where GOGC would. With GOGC off, it sets
// every goal, and is tight only once the heap cannot double.
func (m memoryReading) isAtLimit() bool {
	growth := uint64(100)
	if m.percent >= 0 {
		growth = uint64(m.percent)
	}
	return m.limit < math.MaxInt64 && m.goal < m.live+m.live/100*growth/4*3
}

func emitPressure(interval time.Duration, before, after memoryReading) {
	limiter := after.limiterCycle != before.limiterCycle
	if !limiter && (after.cycles == before.cycles || !before.isAtLimit() && !after.isAtLimit()) {
		return
	}
	var e EventMemoryPressure
	e.SetInterval(interval)
	if after.limit < math.MaxInt64 {
		e.SetLimit(after.limit)
	}
	e.SetLiveHeap(after.live)
	e.SetCycles(after.cycles - before.cycles)
	e.SetLimiter(limiter)
	e.Commit()
}
