package event

import (
	"math"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// State is what an event holds besides its fields: its times and the verdict on
// it. Only the flags say which of the other members count.
type State struct {
	flags      flags
	sinks      uint32 // a bit for each of the route's that said yes
	start, end int64
	route      *registry.Route
	goroutine  uint64
	stack      *[]Frame
	// throttledBy has a bit for each of the route's sinks that counted a refusal.
	throttledBy uint32
}

type flags uint32

const (
	begun      flags = 1 << iota // start is a reading of the clock
	ended                        // and so is end
	endImplied                   // ShouldCommit read the clock for end
	accepted
	refused

	// With any of these, an event is not the usual one.
	startGiven // start is in Unix nanoseconds
	endGiven
	missed // Begin or End ran while the event was disabled
	kept
	throttled // throttledBy counts
	observed  // read back, or in the hands of a hook

	anyStart = begun | startGiven | missed
	anyEnd   = ended | endGiven | endImplied
)

// A Frame is one call in a stack trace.
type Frame = jfr.Frame

// Begin starts the interval afresh.
//
// The generated methods that test the gate just fit the compiler's budget for
// inlining, and only as long as what they call is not inlined into them.
//
//go:noinline
func (s *State) Begin() { s.flags, s.start = begun, sys.Now() }

// End ends the interval.
//
//go:noinline
func (s *State) End() {
	s.flags = s.flags&^(anyEnd|accepted) | ended
	s.end = sys.Now()
}

// Miss is Begin or End for an event that is disabled. Its duration is then not
// known, so it is dropped even if it is enabled by the time of its commit.
func (s *State) Miss() { s.flags = missed }

// Clear forgets times and verdict.
func (s *State) Clear() { s.flags = 0 }

// Keep lets the event past threshold and throttle.
func (s *State) Keep() { s.flags = s.flags&^(accepted|refused) | kept }

// SetStartTime puts the caller's time in place of the clock's. The zero time
// takes it back.
func (s *State) SetStartTime(t time.Time) { s.give(&s.start, t, anyStart, startGiven) }

// SetEndTime is SetStartTime for the end.
func (s *State) SetEndTime(t time.Time) { s.give(&s.end, t, anyEnd, endGiven) }

func (s *State) give(field *int64, t time.Time, replaces, given flags) {
	// A new time after a verdict belongs to the value's next use, but a start stays
	// until it is replaced: the caller may be correcting only the end.
	if s.flags&(accepted|refused) != 0 && (given == startGiven || s.flags&endImplied != 0) {
		s.flags &^= anyEnd
	}
	if given == startGiven || s.flags&(begun|startGiven) == 0 {
		s.flags &^= throttled
	}
	s.flags &^= replaces | accepted | refused
	if nanos, ok := unixNanos(t); ok {
		*field, s.flags = nanos, s.flags|given
	}
}

func (s *State) endNow() { s.end, s.flags = sys.Now(), s.flags|ended|endImplied }

// length is never negative. Between two readings of the clock, it does not
// depend on the wall clock.
func (s *State) length() int64 {
	switch s.flags & (begun | startGiven | ended | endGiven) {
	case begun | ended, startGiven | endGiven:
		return max(0, s.end-s.start)
	case begun | endGiven:
		return max(0, s.end-sys.UnixNanos(s.start))
	case startGiven | ended:
		return max(0, sys.UnixNanos(s.end)-s.start)
	}
	return 0
}

// interval returns the start in Unix nanoseconds, and the duration.
func (s *State) interval() (start, duration int64) {
	switch {
	case s.flags&begun != 0:
		return sys.UnixNanos(s.start), s.length()
	case s.flags&startGiven != 0:
		return s.start, s.length()
	case s.flags&endGiven != 0:
		return s.end, 0
	case s.flags&ended != 0:
		return sys.UnixNanos(s.end), 0
	}
	return sys.UnixNow(), 0
}

// StartTime returns the start, or the zero time if the event has none yet.
func (s *State) StartTime() time.Time {
	if s.flags&(begun|startGiven) == 0 {
		return time.Time{}
	}
	start, _ := s.interval()
	return time.Unix(0, start)
}

// Duration returns the length of an interval that has ended, and otherwise 0.
func (s *State) Duration() time.Duration { return time.Duration(s.length()) }

// observe makes the state that of an event that has been committed.
func (s *State) observe(start, duration int64, goroutine uint64, stack *[]Frame) {
	s.flags, s.start, s.end, s.goroutine, s.stack = startGiven|endGiven|observed, start, start+duration, goroutine, stack
}

// Goroutine returns the id of the goroutine that committed an event that was read
// back or hooked, or 0.
func (s *State) Goroutine() uint64 {
	if s.flags&observed == 0 {
		return 0
	}
	return s.goroutine
}

// Stack returns the stack trace of an event that was read back, innermost call
// first, or nil. Events share the slice.
func (s *State) Stack() []Frame {
	if s.flags&observed == 0 || s.stack == nil {
		return nil
	}
	return *s.stack
}

// unixNanos fails for a time outside the years 1678 to 2261, such as the zero time.
func unixNanos(t time.Time) (int64, bool) {
	const limit = math.MaxInt64 / int64(time.Second)
	seconds := t.Unix()
	return t.UnixNano(), -limit <= seconds && seconds < limit
}
