package registry

import (
	"math"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// State is what an event holds besides its fields: its times and the verdict on it. Only the
// flags say which of the other members count. Generated structs embed it, so its exported
// methods are theirs.
type State struct {
	flags flags
	// takenBy has a bit for each of the route's sinks that said yes, and throttledBy for each
	// whose throttle has counted a refusal.
	takenBy, throttledBy uint32
	start, end           int64
	route                *route
	goroutine            uint64
	readBack             *ReadBack
}

// A ReadBack is what only an event that was read from a recording has. Events share it.
type ReadBack struct {
	Stack    []wire.Frame
	Withheld []string
}

// TimedState is the State of an event that has a duration.
type TimedState struct{ EventState }

// EventState is the name under which generated code finds the State in any event.
type EventState = State

type flags uint32

const (
	begun      flags = 1 << iota // start is a reading of the clock
	ended                        // and so is end
	endImplied                   // Decide read the clock for end
	accepted                     // the last verdict was yes
	refused                      // it was no
	startGiven                   // start is in Unix nanoseconds
	endGiven                     // and so is end
	missed                       // Begin or End ran while the event was disabled
	kept                         // Keep was called
	throttled                    // throttledBy counts
	abandoned                    // Close is committing the event
	observed                     // read back, or in the hands of a hook

	anyStart = begun | startGiven | missed
	anyEnd   = ended | endGiven | endImplied
)

//go:noinline
func (s *State) begin() {
	s.flags = begun
	moment := sys.Read()
	if line := moment.Line(); line != nil { // sys.Now, less a call
		s.start = line.At(moment)
	} else {
		s.start = sys.Now()
	}
}

//go:noinline
func (s *State) finish() { s.flags, s.end = s.flags&^(anyEnd|accepted)|ended, sys.Now() }

// Keep lets this one event past threshold and throttle.
func (s *State) Keep() { s.flags = s.flags&^(accepted|refused) | kept }

// SetStartTime puts the caller's time in place of the clock's. The zero time
// takes it back.
func (s *State) SetStartTime(t time.Time) { s.give(&s.start, t, anyStart, startGiven) }

// SetEndTime puts the caller's time in place of the clock's. The zero time takes it back.
func (s *TimedState) SetEndTime(t time.Time) { s.give(&s.end, t, anyEnd, endGiven) }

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
	if nanos, ok := UnixNanos(t); ok {
		*field, s.flags = nanos, s.flags|given
	}
}

// length is never negative. Between two readings of the clock, it does not
// depend on the wall clock.
func (s *State) length() int64 {
	if s.flags&(begun|ended) == begun|ended {
		return max(0, s.end-s.start)
	}
	return s.givenLength()
}

func (s *State) givenLength() int64 {
	switch s.flags & (begun | startGiven | ended | endGiven) {
	case startGiven | endGiven:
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

// StartTime returns the start of an event that was begun, read back or hooked, or the zero time.
func (s *State) StartTime() time.Time {
	if s.flags&(begun|startGiven) == 0 {
		return time.Time{}
	}
	start, _ := s.interval()
	return time.Unix(0, start)
}

// Duration returns the length of an interval that has ended, and otherwise 0.
func (s *State) Duration() time.Duration { return time.Duration(s.length()) }

// Observe makes the state that of an event that has been committed.
func Observe(s *State, start, duration int64, goroutine uint64, readBack *ReadBack) {
	s.flags, s.start, s.end, s.goroutine, s.readBack = startGiven|endGiven|observed, start, start+duration, goroutine, readBack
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
func (s *State) Stack() []wire.Frame { return s.asRead().Stack }

// Withheld names the fields of an event that was read back whose values its recording does not have: its
// own as "email", and those of a type as "Tenant.email". They are zero, but a string has its hash if there is
// one. Events share the slice.
func (s *State) Withheld() []string { return s.asRead().Withheld }

func (s *State) asRead() ReadBack {
	if s.flags&observed == 0 || s.readBack == nil {
		return ReadBack{}
	}
	return *s.readBack
}

// UnixNanos fails for a time outside the years 1678 to 2261, such as the zero time.
func UnixNanos(t time.Time) (int64, bool) {
	const limit = math.MaxInt64 / int64(time.Second)
	seconds := t.Unix()
	return t.UnixNano(), -limit <= seconds && seconds < limit
}
