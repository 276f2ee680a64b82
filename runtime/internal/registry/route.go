package registry

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
)

// MaxSinks is the most listeners that one event type can have.
const MaxSinks = 32

// A Route lists where the events of a type go. It never changes once stored.
type Route struct {
	Sinks []Sink
	// Plain says that there is no hook, and that no sink wants a stack or asks about
	// more than an event's times. If there is then one sink, Only is its buffer.
	Plain bool
	Only  *buffer.Buffer
}

// A Sink is one listener's wishes for one event type.
type Sink struct {
	Buffer *buffer.Buffer
	// Recording identifies the recording that the sink is part of.
	Recording uint64
	// Since is the reading of the clock at which the type became enabled. An event
	// begun before was begun for another listener.
	Since     int64
	Threshold time.Duration
	Stack     bool
	Throttle  *Throttle
	Alarms    []*Alarm
}

// An Alarm watches for long events. They pass the sink's threshold and throttle.
type Alarm struct {
	// Over is the duration to exceed. Below 0, every event sets the alarm off.
	Over time.Duration
	// Ring is called by the committing goroutine once the event is in the buffer.
	Ring func()
}

// Admits reports whether a plain sink takes an event that the clock has timed.
func (s *Sink) Admits(start int64, duration time.Duration) bool {
	return start >= s.Since && duration >= s.Threshold
}

// A Verdict is a sink's answer for an event.
type Verdict uint8

// The verdicts.
const (
	Taken Verdict = iota
	TooShort
	Throttled
)

// Judge applies the sink's threshold and throttle. Only an event that was timed meets
// the threshold. now is as for [Throttle.Admit].
func (s *Sink) Judge(duration time.Duration, timed bool, now int64) Verdict {
	switch {
	case s.IsAlarming(duration):
		return Taken
	case timed && duration < s.Threshold:
		return TooShort
	case s.Throttle != nil && !s.Throttle.Admit(now):
		return Throttled
	}
	return Taken
}

// IsAlarming reports whether an alarm lets an event past threshold and throttle.
func (s *Sink) IsAlarming(duration time.Duration) bool {
	for _, a := range s.Alarms {
		if duration > a.Over && a.Over >= 0 {
			return true
		}
	}
	return false
}
