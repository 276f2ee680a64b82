package registry

import (
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// MaxSinks is the most listeners that one event type can have.
const MaxSinks = 32

const allSinks = 1<<MaxSinks - 1

// A route lists where the events of a type go. It never changes once stored, so a commit needs
// no lock, and a verdict can name sinks by their places in it.
type route struct {
	sinks []Sink
	// isSimple says that takesUntimed is the whole decision on an event with no times and no verdict,
	// which meets no threshold. The type is not periodic, and either no sink has a throttle, or there is
	// one sink, with this throttle, and no alarm or hook that would want a refused event.
	isSimple bool
	throttle *Throttle
	// isPlain says that writing an event is all there is to do: there is no stack, weight, alarm, hook or redactor.
	isPlain bool
	// only is the sink of a route that has no other, and is simple and plain.
	only *Sink
	// onlyBoard is the board of a route with one sink, which wants neither a stack nor sensitive fields.
	onlyBoard *buffer.Board

	// Commit calls these two through the route, so that they are linked only if a route can be made.
	deliver func(*Event, *State, *buffer.Event)
	write   func(*buffer.Buffer, *buffer.Event)
}

func newRoute(e *Event, sinks []Sink) *route {
	throttled := slices.ContainsFunc(sinks, func(s Sink) bool { return s.Throttle != nil })
	alarmed := slices.ContainsFunc(sinks, func(s Sink) bool { return len(s.Alarms) > 0 })
	watched := alarmed || len(e.hooks.All()) > 0
	r := &route{sinks: sinks, deliver: (*Event).deliver, write: write}
	if len(sinks) == 1 && !watched {
		r.throttle = sinks[0].Throttle
	}
	isStrict := slices.ContainsFunc(sinks, func(s Sink) bool { return s.IsStrict })
	r.isSimple = !e.Schema.Periodic && !isStrict && (!throttled || r.throttle != nil)
	discloses := slices.ContainsFunc(sinks, func(s Sink) bool { return s.Redactor != nil })
	r.isPlain = !throttled && !watched && !discloses && !e.Schema.StackTrace && sys.HasQuickIDs()
	if len(sinks) == 1 && r.isSimple && r.isPlain {
		r.only = &sinks[0]
	}
	if len(sinks) == 1 && !discloses && !e.Schema.StackTrace && sys.HasQuickIDs() {
		r.onlyBoard = sinks[0].Board
	}
	return r
}

// takesUntimed reports whether the sinks of a simple route take an event. Either all do, or none.
func (r *route) takesUntimed() bool { return r.throttle == nil || r.throttle.Admit(0) }

// A Sink is one listener's wishes for one event type.
type Sink struct {
	Buffer *buffer.Buffer
	// Board is nil unless the type is InFlight, and the listener is a recording.
	Board *buffer.Board
	// Recording identifies the recording that the sink is part of.
	Recording uint64
	// Since is the reading of the clock at which the type became enabled. An event
	// begun before was begun for another listener.
	Since     int64
	Threshold time.Duration
	// IsStrict holds every event to the Threshold, also one that is kept or was never begun.
	IsStrict bool
	Stack    bool
	Throttle *Throttle
	Alarms   []*Alarm
	// Redactor is nil unless the type has sensitive fields, and the listener wants their values or hashes.
	Redactor *pool.Redactor
}

// An Alarm watches for long events. They pass the sink's threshold and throttle.
type Alarm struct {
	// Over is the duration to exceed. Below 0, every event sets the alarm off.
	Over time.Duration
	// The committing goroutine calls Arm just before it writes such an event, since a flood could push the
	// event out before that goroutine next runs. It calls ring, unless that is nil, once the event is in the buffer,
	// as its buffer.Event.WhileSafe.
	// The ticket is 0 unless the event has been on a board.
	Arm func(typeID uint64, start int64, ticket buffer.Ticket) (ring func())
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
