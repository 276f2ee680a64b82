package goruntime

import (
	"maps"
	"math"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/eventimpl"
	"github.com/eventgen/eventgen/runtime/flight"
)

// sample returns a periodic callback that emits the change since its last call for
// the same recording, so that each recording's intervals join up. The runtime makes
// the calls of one callback one at a time.
func sample[T any](t *event.Type, read func() T, emit func(interval time.Duration, before, after T)) func() {
	type reading struct {
		at    time.Time
		value T
	}
	latest, byRecording := reading{time.Now(), read()}, map[uint64]reading{}
	return func() {
		recording := (*eventimpl.Type)(t).FiringFor()
		before, known := byRecording[recording]
		if !known {
			before = latest
		}
		latest = reading{time.Now(), read()}
		byRecording[recording] = latest
		if len(byRecording) > 2*flight.MaxRecordings {
			oldest := slices.MinFunc(slices.Collect(maps.Keys(byRecording)), func(a, b uint64) int { return byRecording[a].at.Compare(byRecording[b].at) })
			delete(byRecording, oldest)
		}
		emit(latest.at.Sub(before.at), before.value, latest.value)
	}
}

func readLatencies() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/latencies:seconds"}}
	metrics.Read(sample)
	if sample[0].Value.Kind() != metrics.KindFloat64Histogram {
		return &metrics.Float64Histogram{}
	}
	return sample[0].Value.Float64Histogram()
}

func emitLatency(interval time.Duration, before, after *metrics.Float64Histogram) {
	var total uint64
	running := make([]uint64, len(after.Counts))
	for i, count := range after.Counts {
		total += count - before.Counts[i]
		running[i] = total
	}
	percentile := func(share float64) time.Duration {
		if total == 0 {
			return 0
		}
		i, _ := slices.BinarySearch(running, uint64(math.Ceil(share*float64(total))))
		// The last bucket has no upper edge.
		return time.Duration(max(0, after.Buckets[min(i+1, len(running)-1)]) * float64(time.Second))
	}
	var e EventSchedulerLatency
	e.SetInterval(interval)
	e.SetSamples(total)
	e.SetP50(percentile(0.5))
	e.SetP99(percentile(0.99))
	e.SetMax(percentile(1))
	e.Commit()
}

type cpuReading struct {
	user, system time.Duration
	ok           bool
}

func readCPU() (r cpuReading) {
	r.user, r.system, r.ok = cpuTime()
	return r
}

func emitCPU(interval time.Duration, before, after cpuReading) {
	if !before.ok || !after.ok || interval <= 0 {
		return
	}
	var e EventCPU
	e.SetInterval(interval)
	e.SetUser(float32(after.user-before.user) / float32(interval))
	e.SetSystem(float32(after.system-before.system) / float32(interval))
	e.SetTotal(after.user + after.system)
	e.Commit()
}
