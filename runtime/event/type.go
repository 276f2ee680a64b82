package event

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Type is an event type. Its Schema must not change.
type Type struct {
	entry  registry.Event // first, where eventgen stamp looks for the gate
	hooks  callback.List[hook]
	Schema Schema
}

// ID returns the number under which this process records the type.
func (t *Type) ID() uint64 {
	registry.All()
	if t.entry.Layout == nil {
		return 0
	}
	return t.entry.Layout.ID
}

// Name returns the full name, such as "shop.Request".
func (t *Type) Name() string { return t.Schema.Name }

// Settings returns the settings that the type has, with the catalog's defaults.
func (t *Type) Settings() []Setting { return slices.Clone(t.Schema.Settings) }

// Enabled reports whether anything listens.
func (t *Type) Enabled() bool { return on && atomic.LoadUint32(&t.entry.Gate) != 0 }

// RegisterPeriodic adds a callback that commits the events of a periodic type.
func (t *Type) RegisterPeriodic(emit func()) (remove func()) {
	if !on {
		return func() {}
	}
	return t.entry.AddPeriodic(t.Schema.Name, emit)
}

// Probed reports whether a tracer wants the event, and then ends its interval.
func (t *Type) Probed(s *State) bool {
	return on && atomic.LoadUint32(&t.entry.Gate) >= registry.FirstProbed && t.ShouldCommit(s)
}

// ShouldCommit ends the event's interval if it is open, and asks each listener
// whether it wants the event. Hooks and tracers want all. It remembers a yes.
func (t *Type) ShouldCommit(s *State) bool {
	route := t.entry.Route.Load()
	if s.flags&accepted != 0 && s.route == route {
		return true
	}
	if s.flags&throttled != 0 {
		// Without times or a Keep to show that this is the same event, it is the value's next use.
		if s.flags&(begun|startGiven|endGiven|kept) != 0 {
			s.takeBackRefusals()
		}
		s.flags &^= throttled
	}
	s.flags = s.flags&^accepted | refused
	if s.flags&missed != 0 {
		return false
	}
	// The later branches are the usual cases of choose.
	if s.route, s.sinks = route, 0; s.flags&^begun != refused || route == nil || route.Only == nil {
		t.choose(s)
	} else if s.flags&begun == 0 {
		s.sinks = 1
	} else if s.endNow(); route.Sinks[0].Admits(s.start, time.Duration(max(0, s.end-s.start))) {
		s.sinks = 1
	}
	if s.sinks == 0 && atomic.LoadUint32(&t.entry.Gate) <= registry.Recorded {
		return false
	}
	s.flags ^= accepted | refused
	return true
}

// choose marks the sinks that take the event.
func (t *Type) choose(s *State) {
	// An event that never began is not timed. now stays 0 until the clock is read.
	var now, duration int64
	timed := t.Schema.Duration && s.flags&(begun|startGiven) != 0
	if timed {
		if s.flags&(ended|endGiven) == 0 {
			s.endNow()
			now = s.end
		}
		duration = s.length()
	}
	if s.route == nil {
		return
	}
	s.throttledBy = 0
	var firingFor uint64
	if t.entry.Periodic {
		firingFor = t.entry.FiringFor()
	}
	for i := range s.route.Sinks {
		sink := &s.route.Sinks[i]
		if s.flags&begun != 0 && s.start < sink.Since || firingFor != 0 && firingFor != sink.Recording {
			continue
		}
		verdict, bit := registry.Taken, uint32(1)<<(i%registry.MaxSinks)
		if s.flags&kept == 0 {
			verdict = sink.Judge(time.Duration(duration), timed, now)
		}
		switch verdict {
		case registry.Taken:
			s.sinks |= bit
		case registry.Throttled:
			s.flags, s.throttledBy = s.flags|throttled, s.throttledBy|bit
		}
	}
}

// takeBackRefusals precedes a second decision on an event, so that it counts once.
func (s *State) takeBackRefusals() {
	for sinks := s.throttledBy; sinks != 0; sinks &= sinks - 1 {
		s.route.Sinks[bits.TrailingZeros32(sinks)].Throttle.TakeBack()
	}
}

// Accept is the decision that Commit makes, for an event whose fields take work
// to gather. After a no, the event is done with.
func (t *Type) Accept(s *State) bool {
	if s.flags&accepted != 0 || t.ShouldCommit(s) {
		return true
	}
	s.flags = 0
	return false
}

// Commit writes an event to the listeners that want it, and runs its hooks. Stack
// traces leave out two callers: the event's writer and its Commit method.
func (t *Type) Commit(s *State, fields []Field) {
	route, was := t.entry.Route.Load(), s.flags
	switch {
	case (was == 0 || was == accepted && s.route == route) && route != nil && route.Only != nil:
		s.flags = 0
		route.Only.Write(&buffer.Header{Type: &t.entry.Prefix, Start: buffer.Unstamped}, fields)
	case route == nil || !route.Plain || was >= startGiven || was&(begun|ended) == ended || was&accepted != 0 && s.route != route:
		t.commit(s, fields)
	default:
		t.commitPlain(s, route, fields)
	}
}

// commitPlain is for an event that only its times can keep out of a buffer, so a
// verdict holds no news.
func (t *Type) commitPlain(s *State, route *registry.Route, fields []Field) {
	if s.flags&ended == 0 {
		s.end = sys.Now()
	}
	timed := s.flags&begun != 0
	if s.flags = 0; !timed {
		s.start = s.end
	}
	h := buffer.Header{Type: &t.entry.Prefix, Start: sys.WallTime(s.start), Duration: max(0, s.end-s.start)}
	for i := range route.Sinks {
		if sink := &route.Sinks[i]; !timed || sink.Admits(s.start, time.Duration(h.Duration)) {
			sink.Buffer.Write(&h, fields)
		}
	}
}

func (t *Type) commit(s *State, fields []Field) {
	if !t.Accept(s) {
		return
	}
	h := buffer.Header{Type: &t.entry.Prefix}
	route, sinks, isKept := s.route, s.sinks, s.flags&kept != 0
	h.Start, h.Duration = s.interval()
	s.flags, s.route = 0, nil
	var stack *pool.Constant
	for ; sinks != 0; sinks &= sinks - 1 {
		sink := &route.Sinks[bits.TrailingZeros32(sinks)]
		if h.Stack = (Field{}); sink.Stack {
			if stack == nil {
				stack = buffer.Stack(4)
			}
			h.Stack = buffer.Ref(stack)
		}
		switch {
		case sink.Throttle == nil:
			sink.Buffer.Write(&h, fields)
		case isKept || sink.IsAlarming(time.Duration(h.Duration)):
			sink.Buffer.WriteSampled(h, fields, 0)
		default:
			sink.Buffer.WriteSampled(h, fields, sink.Throttle.Weigh())
		}
		for _, alarm := range sink.Alarms {
			if time.Duration(h.Duration) > alarm.Over {
				alarm.Ring()
			}
		}
	}
	if hooks := t.hooks.All(); len(hooks) > 0 {
		t.runHooks(hooks, s, h.Start, h.Duration)
	}
}
