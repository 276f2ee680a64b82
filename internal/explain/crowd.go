package explain

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"
)

// This file finds what the other goroutines did while one waited for a processor, or worked for the collector.

// collector is the function under which a crowd lists the collector's work.
const collector = "the collector"

// A crowd weighs goroutines by the functions that they were in.
type crowd struct {
	stacks tally
	// members has each goroutine's heaviest span in each function.
	members map[string]map[int64]weighed
}

type weighed struct {
	Span
	weight int64
}

// survey weighs all that ran in an interval.
func (a analysis) survey(from, to int64, weigh func(s *Span, allocated int64) (function string, weight int64)) crowd {
	c := crowd{tally{}, map[string]map[int64]weighed{}}
	for h := range a.histories(from, to) {
		for id, g := range h.goroutines {
			first := max(0, sort.Search(len(g.steps), func(i int) bool { return g.steps[i].start > from })-1)
			for i := first; i < len(g.steps) && g.steps[i].start < to; i++ {
				if g.steps[i].flags&hasProcessor == 0 {
					continue
				}
				s := h.span(id, g.steps, i)
				s.Stack = cmp.Or(s.Stack, h.stacks[g.origin], h.stacks[g.steps[max(0, i-1)].stack])
				if function, weight := weigh(&s, pageSize*int64(g.steps[i].allocated)); weight > 0 {
					c.add(function, weighed{s, weight})
				}
			}
		}
	}
	return c
}

func (c crowd) add(function string, w weighed) {
	if c.stacks.add(function, w.Stack, w.weight); c.members[function] == nil {
		c.members[function] = map[int64]weighed{}
	}
	if w.weight > c.members[function][w.Goroutine].weight {
		c.members[function][w.Goroutine] = w
	}
}

// heaviest returns nil for an empty crowd.
func (c crowd) heaviest(role Role) (cause *Cause, function string, weight int64) {
	for _, name := range slices.Sorted(maps.Keys(c.stacks)) {
		if total, stack := c.stacks.of(name); total > weight {
			cause, function, weight = &Cause{Role: role, Stack: stack}, name, total
		}
	}
	if cause != nil {
		first := slices.MaxFunc(slices.Collect(maps.Values(c.members[function])), func(a, b weighed) int {
			return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(b.Goroutine, a.Goroutine))
		})
		cause.Goroutine, cause.Others, cause.from, cause.to = first.Goroutine, len(c.members[function])-1, first.Start, first.End
	}
	return cause, function, weight
}

// pausesIn returns the longest that overlaps some intervals, and how much of those all take.
func (a analysis) pausesIn(within Intervals) (longest pause, total time.Duration) {
	for h := range a.histories(within[0].Start, within[len(within)-1].End) {
		for _, one := range h.pauses {
			if length := within.overlap(one.start, one.end); length > 0 {
				if total += time.Duration(length); one.end-one.start > longest.end-longest.start {
					longest = one
				}
			}
		}
	}
	return longest, total
}

func (p pause) isCollectors() bool {
	return p.stack == nil || p.stack.Calls("runtime.gcStart", "runtime.gcMarkDone", "runtime.gcBgMarkWorker", "runtime.mallocgc")
}

// causeOfQueue names who had the processors during a part. For the collector, it names who made its work.
func (a analysis) causeOfQueue(p *Part) *Cause {
	waits := p.intervals()
	from, to := p.bounds()
	if longest, total := a.pausesIn(waits); 2*total > p.Duration && !longest.isCollectors() {
		return &Cause{Role: Paused, Goroutine: longest.goroutine, Stack: longest.stack, from: longest.start, to: longest.end}
	}
	cause, function, _ := a.survey(from, to, func(s *Span, _ int64) (string, int64) {
		if s.State == GC || s.Stack.Calls("runtime.gcBgMarkWorker", "runtime.bgsweep") {
			return collector, waits.overlap(s.Start, s.End)
		}
		return s.Stack.OwnFrame().Function, waits.overlap(s.Start, s.End)
	}).heaviest(Ran)
	if function == collector {
		return cmp.Or(a.allocators(from, to), cause)
	}
	return cause
}

// allocators names the function in which the heap grew most.
func (a analysis) allocators(from, to int64) *Cause {
	cause, _, bytes := a.survey(from, to, func(s *Span, allocated int64) (string, int64) {
		return s.Stack.OwnFrame().Function, allocated
	}).heaviest(Allocated)
	if cause != nil {
		cause.Bytes = uint64(bytes)
	}
	return cause
}
