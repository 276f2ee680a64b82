package export

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/google/pprof/profile"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
)

// samplePeriod is that of Go's CPU profiler.
const samplePeriod = 10 * time.Millisecond

var errNoSamples = errors.New("the trace has no CPU samples for that time: they take trace.cpu=true in -record, or TraceOptions.CPU")

// eachSamples gives visit the CPU samples of each generation that has any. If the filter chooses events, it gives only
// those that a goroutine has had during its own.
func eachSamples(q *query.Query, trace *explain.Trace, visit func(explain.Stretch, []explain.Sample)) error {
	if trace.IsEmpty() {
		return explain.ErrNoTrace
	}
	var inside map[string]map[int64]explain.Intervals
	if q.Filter.ChoosesEvents() {
		inside = trace.Inside()
	}
	wanted := func(s explain.Stretch) bool {
		for _, during := range inside[s.Process] {
			if len(during.Touching(s.Start, s.End)) > 0 {
				return true
			}
		}
		return inside == nil && q.Filter.Overlaps(s.Start, s.End)
	}
	none := errNoSamples
	trace.Each(wanted, func(s explain.Stretch) {
		var chosen []explain.Sample
		for _, sample := range s.AllSamples() {
			isInside := len(inside[s.Process][sample.Goroutine].Touching(sample.Time, sample.Time)) > 0
			if sample.Stack != nil && (isInside || inside == nil && q.Filter.Overlaps(sample.Time, sample.Time)) {
				chosen = append(chosen, sample)
			}
		}
		if chosen != nil {
			none = nil
			visit(s, chosen)
		}
	})
	return cmp.Or(trace.Err(), q.Unmatched(), none)
}

// CPUProfile writes the CPU samples for pprof.
func CPUProfile(w io.Writer, q *query.Query) error {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p, byStack := newPprofWriter(cpu.Type, &profile.ValueType{Type: "samples", Unit: "count"}, cpu), map[*explain.Stack]*profile.Sample{}
	p.PeriodType, p.Period = cpu, int64(samplePeriod)
	p.Comments = []string{"the samples are only of the time for which the trace was kept"}
	if err := eachSamples(q, explain.Open(q), func(s explain.Stretch, samples []explain.Sample) {
		p.TimeNanos, p.DurationNanos = cmp.Or(p.TimeNanos, s.Start), p.DurationNanos+s.End-s.Start
		for _, sample := range samples {
			total := byStack[sample.Stack]
			if total == nil {
				total = &profile.Sample{Value: make([]int64, 2)}
				for _, f := range sample.Stack.Frames {
					total.Location = append(total.Location, p.location(f))
				}
				byStack[sample.Stack], p.Sample = total, append(p.Sample, total)
			}
			total.Value[0]++
			total.Value[1] += int64(samplePeriod)
		}
	}); err != nil {
		return err
	}
	return p.Write(w)
}
