package explain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Part is the time that went to one state in one place.
type Part struct {
	State    State
	Duration time.Duration
	Stack    *Stack
	// Times counts the separate spans.
	Times int
	// By is nil unless others have caused the part.
	By *Cause
	// During is nil, or the innermost event that took up most of the waits.
	During *Event

	spans []Span
	// times are kept for the waits of the event's own goroutine.
	times   Intervals
	longest Span
}

// Parts returns those of the cause, if there is one.
func (p *Part) Parts() []*Part {
	if p.By == nil {
		return nil
	}
	return p.By.Parts
}

// A Role says what some goroutines have to do with a part.
type Role string

// The roles.
const (
	// Ended is for the goroutine that ended a wait, or that held what was waited for the longest.
	Ended Role = "ended"
	// Cancelled is for a wait that a context has ended, and Timer for one that a timer has.
	Cancelled Role = "cancelled"
	Timer     Role = "timer"
	// Suspected is for a goroutine that seems to hold a lock, where the trace does not say who does.
	Suspected Role = "suspected"
	// Unreleased is for such a lock if no goroutine does, and has only Suspects.
	Unreleased Role = "unreleased"
	// Outlasted is for a goroutine that the waiter had started, and that was still at work when a context or a timer ended the wait.
	Outlasted Role = "outlasted"
	// Competed is for goroutines of another kind of work that queued at the same rate limiter.
	Competed Role = "competed"
	// Ran is for goroutines that had the processors, and Paused for one that had stopped the world.
	Ran    Role = "ran"
	Paused Role = "paused"
	// Allocated is for goroutines that made the collector's work.
	Allocated Role = "allocated"
)

// A Cause is who is behind a part.
type Cause struct {
	Role      Role
	Goroutine int64
	Stack     *Stack
	// Others counts the further goroutines in the same role.
	Others int
	// Event is nil, or what the goroutine was working on.
	Event *Event
	// Parts say what they did during the wait.
	Parts []*Part
	// Waker is the last in a line of goroutines, unless that is Goroutine itself.
	Waker      int64
	WakerStack *Stack
	// Suspects are where other goroutines have been stuck during a wait that has not ended.
	Suspects []*Stack
	// Bytes is what they allocated.
	Bytes uint64

	// from and to are a time in which Goroutine had the role.
	from, to int64
}

// Function returns the one that stands for the cause: the application's own in its stack, or else in that of its longest part.
func (c *Cause) Function() string {
	if !c.Stack.IsApplications() && len(c.Parts) > 0 && c.Parts[0].Stack.IsApplications() {
		return c.Parts[0].Stack.OwnFrame().Function
	}
	return c.Stack.OwnFrame().Function
}

// maxDepth bounds a chain of waits, which may be a circle.
const maxDepth = 8

// An analysis takes one event apart.
type analysis struct {
	*Timeline
	// least is the duration from which a part is worth following.
	least time.Duration
	// from is the event's start.
	from int64
	// waits are those that have led to the goroutine at hand, the event's own first.
	waits []Span
}

// behind goes on to those who have caused a wait.
func (a analysis) behind(wait Span) analysis {
	a.waits = append(slices.Clip(a.waits), wait)
	return a
}

type partKey struct {
	state    State
	top, own jfr.Frame
}

// partsOf returns parts that add up to the spans, the longest first.
func (a analysis) partsOf(spans []Span) []*Part {
	groups := map[partKey]*Part{}
	var parts []*Part
	for _, s := range spans {
		if s.State == absent {
			s.State = Unknown
		}
		key := partKey{state: s.State}
		if s.State != Running && s.State != Runnable && s.State != GC { // where those strike is mostly chance
			key.top.Function, key.own = s.Stack.TopFrame().Function, s.Stack.OwnFrame()
		}
		if groups[key] == nil {
			groups[key] = &Part{State: s.State}
			parts = append(parts, groups[key])
		}
		groups[key].add(s)
	}
	if running := groups[partKey{state: Running}]; running != nil {
		parts = append(slices.DeleteFunc(parts, func(p *Part) bool { return p == running }), a.byFunction(running)...)
	}
	slices.SortStableFunc(parts, func(a, b *Part) int { return cmp.Compare(b.Duration, a.Duration) })
	for _, p := range parts {
		switch matters := p.Duration >= a.least && len(a.waits) < maxDepth; {
		case p.State == Lock || p.State == Channel:
			p.By = a.causeOfWait(p, matters)
		case p.State == Syscall && matters && p.Stack.isAtFileLock():
			p.By = a.holderOfFile(p.longest)
		case p.State == Sleep && matters && p.Stack.IsAtLimiter():
			p.By = a.rivals(p.longest)
		case p.State == Runnable && matters:
			p.By = a.causeOfQueue(p)
		case p.State == GC && matters:
			p.By = a.allocators(p.bounds())
		}
	}
	for _, p := range parts {
		if len(a.waits) == 0 && p.isCall() {
			p.times = p.intervals()
		}
		p.spans = nil
	}
	return parts
}

func (p *Part) add(s Span) {
	p.Duration, p.Times, p.spans = p.Duration+s.duration(), p.Times+1, append(p.spans, s)
	if s.duration() > p.longest.duration() {
		p.longest = s
	}
	if s.Stack != nil && (p.Stack == nil || s == p.longest) {
		p.Stack = s.Stack
	}
}

// isCall reports whether a part may be the wait for a query or a call.
func (p *Part) isCall() bool {
	return p.State == Network || p.State == Channel || p.State == Syscall || p.State == Sleep || p.State == Lock && !p.Stack.IsAtMutex()
}

func (p *Part) intervals() Intervals {
	list := make(Intervals, len(p.spans))
	for i, s := range p.spans {
		list[i] = Interval{s.Start, s.End}
	}
	return list.merged()
}

func (p *Part) bounds() (from, to int64) {
	from, to = p.longest.Start, p.longest.End
	for _, s := range p.spans {
		from, to = min(from, s.Start), max(to, s.End)
	}
	return from, to
}

// A tally weighs stacks by their own functions.
type tally map[string]map[*Stack]int64

func (t tally) add(function string, s *Stack, weight int64) {
	if t[function] == nil {
		t[function] = map[*Stack]int64{}
	}
	t[function][s] += weight
}

// of returns a function's weight, and its heaviest stack.
func (t tally) of(function string) (total int64, heaviest *Stack) {
	var most int64
	for s, weight := range t[function] {
		if total += weight; s != nil && (weight > most || weight == most && s.precedes(heaviest)) {
			heaviest, most = s, weight
		}
	}
	return total, heaviest
}

// precedes only makes the output the same in each run.
func (s *Stack) precedes(other *Stack) bool {
	return other == nil || slices.CompareFunc(s.Frames, other.Frames, func(a, b jfr.Frame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line))
	}) < 0
}

// byFunction shares out running time as the CPU samples fall. Without any, it goes by where the
// scheduler has interrupted the goroutine, which it does every 10 ms.
func (a analysis) byFunction(whole *Part) (parts []*Part) {
	weights := tally{}
	var total int64
	for _, s := range whole.spans {
		for sample := range a.Samples(s.Start, s.End) {
			if sample.Goroutine == s.Goroutine {
				weights.add(sample.Stack.OwnFrame().Function, sample.Stack, 1)
				total++
			}
		}
	}
	if total == 0 {
		for _, s := range whole.spans {
			if !s.isPreempted { // where it went on to wait says nothing of where it ran
				s.Stack = nil
			}
			weights.add(s.Stack.OwnFrame().Function, s.Stack, int64(s.duration()))
		}
		total = int64(whole.Duration)
	}
	left := whole.Duration
	for _, function := range slices.Sorted(maps.Keys(weights)) {
		weight, stack := weights.of(function)
		share := time.Duration(float64(left) * float64(weight) / float64(total))
		if total -= weight; total == 0 {
			share = left
		}
		left, parts = left-share, append(parts, &Part{State: Running, Duration: share, Stack: stack, longest: whole.longest})
	}
	return parts
}
