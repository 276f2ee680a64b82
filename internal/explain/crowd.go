package explain

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sort"
	"time"
)

// This file finds what the other goroutines did while one waited for a processor or a rate limiter, or worked for the collector.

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

func hasRun(_ *history, s *step) bool { return s.flags&hasProcessor != 0 }

// survey weighs the chosen steps of all goroutines in an interval.
func survey(histories iter.Seq[*history], from, to int64, choose func(*history, *step) bool, weigh func(s *Span, allocated int64) (function string, weight int64)) crowd {
	c := crowd{tally{}, map[string]map[int64]weighed{}}
	for h := range histories {
		for id, g := range h.goroutines {
			first := max(0, sort.Search(len(g.steps), func(i int) bool { return g.steps[i].start > from })-1)
			for i := first; i < len(g.steps) && g.steps[i].start < to; i++ {
				if !choose(h, &g.steps[i]) {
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
	cause, function, _ := survey(a.histories(from, to), from, to, hasRun, func(s *Span, _ int64) (string, int64) {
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
	cause, _, bytes := survey(a.histories(from, to), from, to, hasRun, func(s *Span, allocated int64) (string, int64) {
		return s.Stack.OwnFrame().Function, allocated
	}).heaviest(Allocated)
	if cause != nil {
		cause.Bytes = uint64(bytes)
	}
	return cause
}

// rivals is for a wait in a rate limiter, which a timer ends. No goroutine holds that up, but others may have used up the
// allowance. It names the work that waited there most often meanwhile, or returns nil if that is the waiter's own kind.
func (a analysis) rivals(wait Span) *Cause {
	isAtLimiter := func(h *history, s *step) bool {
		return s.state == wait.State && h.stacks[s.stack].TopFrame() == wait.Stack.TopFrame() && h.stacks[s.stack].IsAtLimiter()
	}
	cause, function, _ := survey(a.wholeHistories(wait.Start, wait.End), wait.Start, wait.End, isAtLimiter, func(s *Span, _ int64) (string, int64) {
		return s.Stack.apartFrom(wait.Stack).OwnFrame().Function, 1
	}).heaviest(Competed)
	if function == "" {
		return nil
	}
	cause.Stack = cause.Stack.apartFrom(wait.Stack)
	return cause
}

// apartFrom returns a copy whose Own is the outermost function of the application's that another stack lacks, or else nil.
func (s *Stack) apartFrom(other *Stack) *Stack {
	for i, f := range slices.Backward(s.Frames) {
		if ownerOf(f) == application && !slices.ContainsFunc(other.Frames, func(g Frame) bool { return g.Function == f.Function }) {
			return &Stack{s.Frames, s.Top, i}
		}
	}
	return nil
}
