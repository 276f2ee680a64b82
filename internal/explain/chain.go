package explain

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// causeOfWait names who ended the waits of a part. If the part matters, it follows them, and names who took the longest.
func (a analysis) causeOfWait(p *Part, matters bool, depth int) *Cause {
	last := p.longest
	cause := &Cause{Role: Ended, Goroutine: last.Waker, Stack: last.WakerStack, from: last.Start, to: last.End}
	switch {
	case last.WakerStack.Calls("context.(*cancelCtx).cancel"):
		cause.Role = Cancelled
		return cause
	case last.WakerStack.Calls("time.sendTime"):
		return &Cause{Role: Timer}
	case last.Waker == 0 && p.State == Lock && matters:
		return a.suspect(last, depth)
	case last.Waker == 0:
		return nil
	case !matters:
		return cause
	}
	var spans []Span
	held := map[int64]time.Duration{}
	turns := map[int64]turn{} // the longest of each goroutine
	for _, wait := range p.spans {
		for _, t := range a.turnsDuring(wait, &spans) {
			if held[t.goroutine] += t.length(); t.length() >= turns[t.goroutine].length() {
				turns[t.goroutine] = t
			}
		}
	}
	cause.Parts, cause.Others = a.partsOf(spans, depth+1), len(held)-1
	longest := turns[slices.MaxFunc(slices.Sorted(maps.Keys(held)), func(a, b int64) int { return cmp.Compare(held[a], held[b]) })]
	if longest.goroutine != last.Waker {
		cause.Waker, cause.WakerStack = last.Waker, last.WakerStack
	}
	cause.Goroutine, cause.Stack, cause.from, cause.to = longest.goroutine, longest.release, longest.from, longest.to
	return cause
}

// A turn is a time in which one goroutine has kept a waiter waiting. It ended with the stack release.
type turn struct {
	goroutine, from, to int64
	release             *Stack
}

func (t turn) length() time.Duration { return time.Duration(max(0, t.to-t.from)) }

// turnsDuring walks back from the end of a wait, and adds to spans what was done in each turn. The waker's turn began when it
// got what it later passed on, or when it was created. The one who gave it that had the turn before.
func (a analysis) turnsDuring(wait Span, spans *[]Span) (turns []turn) {
	for handover := wait; handover.Waker != 0 && handover.wokenAt > wait.Start; {
		t, until := turn{handover.Waker, wait.Start, min(handover.wokenAt, wait.End), handover.WakerStack}, handover.wokenAt
		handover = Span{}
		for s := range a.Backward(t.goroutine, wait.Start, until) {
			if s.Waker != 0 && s.wokenAt < until && (s.State == absent || isSameWait(s, wait, t.release)) {
				handover, t.from = s, s.End
				break
			}
			if s.End = min(s.End, wait.End); s.Start < s.End {
				*spans = append(*spans, s)
			}
		}
		turns = append(turns, t)
	}
	return turns
}

// isSameWait reports whether a goroutine has stood in the same line as a waiter. The trace does not name locks
// and channels. So that is a wait at the same place, or for a lock in the function that later released one.
func isSameWait(theirs, wait Span, release *Stack) bool {
	switch {
	case theirs.State != wait.State || theirs.WakerStack.Calls("context.(*cancelCtx).cancel"):
		return false
	case wait.State == Channel:
		return theirs.Stack.TopFrame() == wait.Stack.TopFrame()
	}
	return theirs.Stack.OwnFrame() == wait.Stack.OwnFrame() ||
		theirs.Stack.IsAtMutex() && release.IsAtMutex() && theirs.Stack.OwnFrame().Function == release.OwnFrame().Function
}

// IsAtMutex reports whether the innermost call is to a Mutex or an RWMutex.
func (s *Stack) IsAtMutex() bool {
	return s != nil && anyOpens(s.Frames[:min(len(s.Frames), s.Top+4)], []string{"sync.(*Mutex)", "sync.(*RWMutex)", "internal/sync.(*Mutex)"})
}

// suspect looks for the holder of a lock that has not been released: a goroutine that has spent most of
// the wait further down in the function in which the waiter wants to lock.
func (a analysis) suspect(wait Span, depth int) *Cause {
	if !wait.Stack.IsAtMutex() {
		return nil
	}
	place := wait.Stack.OwnFrame()
	var found Span
	for h := range a.histories(wait.End-1, wait.End) {
		for id := range h.goroutines {
			for s := range a.Backward(id, wait.Start, wait.End) {
				if s.Stack == nil {
					continue
				}
				isPast := slices.ContainsFunc(s.Stack.Frames, func(f Frame) bool { return f.Function == place.Function && f.Line > place.Line })
				if isPast && cmp.Or(cmp.Compare(s.duration(), found.duration()), cmp.Compare(found.Goroutine, id)) > 0 {
					found = s
				}
				break
			}
		}
	}
	if found.Stack == nil {
		return nil
	}
	return &Cause{
		Role: Suspected, Goroutine: found.Goroutine, Stack: found.Stack, from: wait.Start, to: wait.End,
		Parts: a.partsOf(slices.Collect(a.Backward(found.Goroutine, wait.Start, wait.End)), depth+1),
	}
}
