package registry

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
)

// MaxSinks is the most listeners that one event type can have.
const MaxSinks = 32

// A route lists where the events of a type go. It never changes once stored, so a commit needs
// no lock, and a verdict can name sinks by their places in it.
type route struct{ sinks []Sink }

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

// isAlarming reports whether an alarm lets an event past threshold and throttle.
func (s *Sink) isAlarming(duration int64) bool {
	for _, a := range s.Alarms {
		if time.Duration(duration) > a.Over && a.Over >= 0 {
			return true
		}
	}
	return false
}
