package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// This file looks for the cause of a wait that no goroutine has ended.

// othersAt returns the last span, with its whole beginning, of each other goroutine that is in the application's code as a wait ends.
func (a analysis) othersAt(wait Span) (spans []Span) {
	var last *history
	if first, end := a.overlapping(wait.Start, wait.End); first < end {
		last = a.generations[end-1].whole()
	}
	if last == nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(last.goroutines)) {
		for s := range a.Backward(id, math.MinInt64, wait.End) {
			if s.Stack.IsApplications() && id != wait.Goroutine {
				spans = append(spans, s)
			}
			if s.Stack != nil || s.State == absent || s.Start <= wait.Start {
				break
			}
		}
	}
	return spans
}

// blame gives a goroutine a role for all of a wait.
func (a analysis) blame(role Role, who, wait Span) *Cause {
	return &Cause{
		Role: role, Goroutine: who.Goroutine, Stack: who.Stack, from: wait.Start, to: wait.End,
		Parts: a.behind(wait).partsOf(slices.Collect(a.Backward(who.Goroutine, wait.Start, wait.End))),
	}
}

// holderOfMutex is for a lock that has not been released. Its holder is likely to be further down in the function in
// which the waiter wants it. Otherwise it is among those that have been stuck for as long, the latest to stop first.
func (a analysis) holderOfMutex(wait Span) *Cause {
	place, others := wait.Stack.OwnFrame(), a.othersAt(wait)
	slices.SortStableFunc(others, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	if i := slices.IndexFunc(others, func(s Span) bool {
		return slices.ContainsFunc(s.Stack.Frames, func(f Frame) bool { return f.Function == place.Function && f.Line > place.Line })
	}); i >= 0 {
		return a.blame(Suspected, others[i], wait)
	}
	cause := &Cause{Role: Unreleased}
	for _, atMutex := range []bool{false, true} { // two of the first, and one that may just as well wait for the same lock
		most := len(cause.Suspects) + map[bool]int{false: 2, true: 1}[atMutex]
		for _, s := range slices.Backward(others) {
			isStuck := s.Start <= wait.Start+int64(wait.duration()/4) && !s.Stack.Calls("net/http.(*Server).Serve", "internal/poll.(*FD).Accept")
			isNew := s.Stack.OwnFrame() != place && !slices.ContainsFunc(cause.Suspects, func(known *Stack) bool { return known.OwnFrame() == s.Stack.OwnFrame() })
			if isStuck && isNew && s.Stack.IsAtMutex() == atMutex && len(cause.Suspects) < most {
				cause.Suspects = append(cause.Suspects, s.Stack)
			}
		}
	}
	return cause
}

func (s *Stack) isAtFileLock() bool {
	return s.Calls("syscall.Flock", "syscall.FcntlFlock", "golang.org/x/sys/unix.Flock", "golang.org/x/sys/unix.FcntlFlock")
}

// holderOfFile returns the goroutine that unlocked a file, or closed one in the waiter's function, just before a wait for a file's lock ended, or nil.
func (a analysis) holderOfFile(wait Span) *Cause {
	from := max(wait.Start, wait.End-int64(max(5*time.Millisecond, wait.duration()/10))) // the kernel may be slow to wake the waiter
	var release Span
	for h := range a.histories(from, wait.End) {
		for id := range h.goroutines {
			for s := range a.Backward(id, from, wait.End) {
				closes := s.Stack.Calls("os.(*File).Close") && s.Stack.OwnFrame().Function == wait.Stack.OwnFrame().Function
				if s.State == Syscall && s.Start > from && (closes || s.Stack.isAtFileLock()) && id != wait.Goroutine && (release.Stack == nil || s.Start < release.Start) {
					release = s
				}
			}
		}
	}
	if release.Stack == nil {
		return nil
	}
	return a.blame(Suspected, release, wait)
}

// outlasting returns the goroutine that a waiter had last started, if that was still at work when it gave up, or nil.
func (a analysis) outlasting(wait Span) *Cause {
	born := map[int64]int64{}
	for h := range a.histories(a.from, wait.Start+1) {
		for id, g := range h.goroutines {
			if first := g.steps[0]; first.state == absent && h.ids[first.waker] == wait.Goroutine && len(g.steps) > 1 && g.steps[1].start >= a.from && g.steps[1].start <= wait.Start {
				born[id] = g.steps[1].start
			}
		}
	}
	if len(born) == 0 {
		return nil
	}
	children := slices.DeleteFunc(a.othersAt(wait), func(s Span) bool { return born[s.Goroutine] == 0 })
	if len(children) == 0 {
		return nil
	}
	return a.blame(Outlasted, slices.MaxFunc(children, func(a, b Span) int { return cmp.Compare(born[a.Goroutine], born[b.Goroutine]) }), wait)
}
