package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// causeOfWait names who ended the waits of a part. If the part matters, it follows them, and names who took the longest.
func (a analysis) causeOfWait(p *Part, matters bool) *Cause {
	last := p.longest
	cause := &Cause{Role: Ended, Goroutine: last.Waker, Stack: last.WakerStack, from: last.Start, to: last.End}
	isTimers := last.WakerStack.Calls("time.sendTime") || last.Waker == 0 && last.hasEnded && p.State == Channel
	switch {
	case isTimers || last.WakerStack.isOfContext():
		if cause.Role = Cancelled; isTimers {
			cause = &Cause{Role: Timer}
		}
		switch {
		case matters && last.Stack.IsAtLimiter():
			return cmp.Or(a.rivals(last), cause)
		case matters && (!isTimers || last.Stack.opensWith("runtime.select")): // and not just a pause
			return cmp.Or(a.outlasting(last), cause)
		}
		return cause
	case last.Waker == 0 && last.Stack.IsAtMutex() && matters:
		return a.holderOfMutex(last)
	case last.Waker == 0:
		return nil
	case !matters:
		return cause
	}
	a = a.behind(last)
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
	cause.Parts = a.partsOf(spans)
	longest := turns[slices.MaxFunc(slices.Sorted(maps.Keys(held)), func(a, b int64) int { return cmp.Compare(held[a], held[b]) })]
	for goroutine, length := range held {
		if goroutine != longest.goroutine && 100*length >= p.Duration {
			cause.Others++
		}
	}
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
			if s.Waker != 0 && s.wokenAt < until && (s.State == absent || slices.ContainsFunc(a.waits, s.isInLineWith)) {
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

// isInLineWith reports whether two waits are for the same thing. The trace does not name locks and channels, so
// that is taken to hold for those at the same place, and for any at a database's pool.
func (s Span) isInLineWith(other Span) bool {
	switch {
	case s.State != other.State || s.Stack == nil || other.Stack == nil || s.WakerStack.isOfContext():
		return false
	case s.Stack.IsAtPool():
		return other.Stack.IsAtPool()
	case s.State == Channel && s.Stack.Caller() != other.Stack.Caller(): // one helper may serve many channels
		return false
	}
	return s.Stack.OwnFrame() == other.Stack.OwnFrame()
}

// isOfContext reports whether a context has ended, other than by the application's own call.
func (s *Stack) isOfContext() bool {
	return s.Calls("context.(*cancelCtx).cancel") && !s.IsApplications()
}

// IsAtPool reports whether the innermost call waits for a connection of database/sql.
func (s *Stack) IsAtPool() bool { return s.TopFrame().Function == "database/sql.(*DB).conn" }

// IsAtMutex reports whether the innermost call is to a Mutex or an RWMutex.
func (s *Stack) IsAtMutex() bool {
	return s != nil && anyOpens(s.Frames[:min(len(s.Frames), s.Top+4)], []string{"sync.(*Mutex)", "sync.(*RWMutex)", "internal/sync.(*Mutex)"})
}

// IsAtLimiter reports whether a call, up to the application's innermost, is to a rate limiter. It goes by names, since there are many of those.
func (s *Stack) IsAtLimiter() bool {
	return s != nil && slices.ContainsFunc(s.Frames[:s.Own+1], func(f Frame) bool {
		name := strings.ToLower(f.Function)
		return strings.Contains(name, "limiter") || strings.Contains(name, "ratelimit") || strings.Contains(name, "throttle")
	})
}
