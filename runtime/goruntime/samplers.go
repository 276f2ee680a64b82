package goruntime

import (
	"math"
	"runtime/metrics"
	"slices"
	"time"
)

// The samplers report the change since their last call. The runtime makes the
// calls of one callback one at a time.

type latencySampler struct {
	at     time.Time
	counts []uint64
}

func newLatencySampler() *latencySampler { return &latencySampler{time.Now(), readLatencies().Counts} }

func readLatencies() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/latencies:seconds"}}
	if metrics.Read(sample); sample[0].Value.Kind() != metrics.KindFloat64Histogram {
		return &metrics.Float64Histogram{}
	}
	return sample[0].Value.Float64Histogram()
}

func (s *latencySampler) emit() {
	now, histogram := time.Now(), readLatencies()
	var total uint64
	running := make([]uint64, len(histogram.Counts))
	for i, count := range histogram.Counts {
		total += count - s.counts[i]
		running[i] = total
	}
	percentile := func(share float64) time.Duration {
		if total == 0 {
			return 0
		}
		i, _ := slices.BinarySearch(running, uint64(math.Ceil(share*float64(total))))
		// The last bucket has no upper edge.
		return time.Duration(max(0, histogram.Buckets[min(i+1, len(running)-1)]) * float64(time.Second))
	}
	var e EventSchedulerLatency
	e.SetInterval(now.Sub(s.at))
	e.SetSamples(total)
	e.SetP50(percentile(0.5))
	e.SetP99(percentile(0.99))
	e.SetMax(percentile(1))
	e.Commit()
	s.at, s.counts = now, histogram.Counts
}

type cpuSampler struct {
	at           time.Time
	user, system time.Duration
}

func newCPUSampler() *cpuSampler {
	user, system, _ := cpuTime()
	return &cpuSampler{time.Now(), user, system}
}

func (s *cpuSampler) emit() {
	user, system, ok := cpuTime()
	now := time.Now()
	interval := now.Sub(s.at)
	if !ok || interval <= 0 {
		return
	}
	var e EventCPU
	e.SetInterval(interval)
	e.SetUser(float32(user-s.user) / float32(interval))
	e.SetSystem(float32(system-s.system) / float32(interval))
	e.SetTotal(user + system)
	e.Commit()
	*s = cpuSampler{now, user, system}
}
