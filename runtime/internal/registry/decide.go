package registry

import (
	"math/bits"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// The methods that test the gate are inlined into generated code, and that into the application.
// They just fit the compiler's budget for that, and only as long as what they call is not inlined.

// Enabled reports whether anything listens.
func (e *Event) Enabled() bool { return On && atomic.LoadUint32(&e.gate) != 0 }

// Begin starts the event's interval afresh. While the type is disabled it reads no clock. The
// duration is then not known, so the event is dropped even if it is enabled by the time of its commit.
func (e *Event) Begin(s *State) {
	if On && atomic.LoadUint32(&e.gate) != 0 {
		s.begin()
	} else {
		s.flags = missed
	}
}

// End ends the event's interval, or marks it as Begin does.
func (e *Event) End(s *State) {
	if On && atomic.LoadUint32(&e.gate) != 0 {
		s.finish()
	} else {
		s.flags = missed
	}
}

// Pass is Enabled for an event that is being committed. After a no, its times and its verdict are cleared.
func (e *Event) Pass(s *State) (enabled bool) {
	if On && atomic.LoadUint32(&e.gate) != 0 {
		return true
	}
	s.flags = 0
	return
}

// Probed reports whether a tracer wants the event, and then ends its interval.
func (e *Event) Probed(s *State) bool {
	return On && atomic.LoadUint32(&e.gate) >= firstProbed && s.flags&abandoned == 0 && e.Decide(s)
}

// Accept is Decide for an event that is being committed. A yes stands even if the route has
// changed since, and after a no the event is done with.
func (e *Event) Accept(s *State) bool {
	if s.flags&accepted != 0 || e.Decide(s) {
		return true
	}
	s.flags = 0
	return false
}

// Decide is the commit decision. It ends the event's interval if that is open, and notes in the
// state which sinks take the event. It reports whether any does, or a hook or a tracer: those
// want all. It remembers a yes.
func (e *Event) Decide(s *State) bool {
	// A shortcut for an event with no times and no verdict, which no hook or tracer wants. The rest of
	// this function would give the same answer.
	if route := e.route.Load(); s.flags == 0 && route != nil && route.isSimple && atomic.LoadUint32(&e.gate) == recorded {
		if route.takesUntimed() {
			s.flags, s.route, s.takenBy = accepted, route, allSinks
			return true
		}
		s.flags, s.route, s.throttledBy = refused|throttled, route, 1
		return false
	}
	// An event that never began is not timed, and meets no threshold. now stays 0 unless the clock is read.
	var now, duration int64
	if s.flags&(begun|startGiven) != 0 && s.flags&(ended|endGiven) == 0 && e.Schema.Duration {
		moment := sys.Read()
		if line := moment.Line(); line != nil { // sys.Now, less a call
			now, s.goroutine = line.At(moment), moment.Goroutine() // which spares Commit a call
		} else {
			now, s.goroutine = sys.Now(), 0
		}
		s.end, s.flags = now, s.flags|ended|endImplied
	}
	// An event that a throttle has refused may be asked about again, and must count only once. Its times
	// or a Keep show that it is the same event. Without them, the struct is taken to hold the next one.
	route := e.route.Load()
	switch {
	case s.flags&accepted != 0 && s.route == route:
		return true
	case s.flags&throttled != 0 && s.flags&(begun|startGiven|endGiven|kept) != 0:
		s.takeBackRefusals()
	}
	s.flags = s.flags&^(accepted|throttled) | refused
	if s.flags&missed != 0 {
		return false
	}
	s.route, s.takenBy, s.throttledBy = route, 0, 0
	if route != nil {
		timed := s.flags&(begun|startGiven) != 0 && e.Schema.Duration
		if timed {
			duration = s.length()
		}
		for i := range route.sinks {
			sink, bit := &route.sinks[i], uint32(1)<<(uint(i)%MaxSinks)
			switch {
			case s.flags&begun != 0 && s.start < sink.Since:
			case sink.IsStrict && duration < int64(sink.Threshold):
			case e.Schema.Periodic && !e.isFiringFor(sink):
			case s.flags&kept != 0 || sink.isAlarming(duration):
				s.takenBy |= bit
			case timed && duration < int64(sink.Threshold):
			case sink.Throttle != nil && !sink.Throttle.Admit(now):
				s.flags, s.throttledBy = s.flags|throttled, s.throttledBy|bit
			default:
				s.takenBy |= bit
			}
		}
	}
	if s.takenBy == 0 && atomic.LoadUint32(&e.gate) <= recorded {
		return false
	}
	s.flags ^= accepted | refused
	return true
}

func (s *State) takeBackRefusals() {
	for sinks := s.throttledBy; sinks != 0; sinks &= sinks - 1 {
		s.route.sinks[bits.TrailingZeros32(sinks)].Throttle.TakeBack()
	}
}
