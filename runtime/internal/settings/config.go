package settings

import (
	"fmt"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/text/setting"
)

const (
	maxRules = 1 << 16
	// maxHistory is how many replaced settings a recording remembers for its dumps.
	maxHistory = 1024
)

// A Config is what a recording wants of each event type. The registry calls Sink with
// its own lock held, so nothing may call the registry while it holds mu.
type Config struct {
	mu      sync.Mutex
	rules   Settings
	version int // of rules
	byEvent map[*registry.Event]*eventConfig
	events  []*eventConfig
	// history holds the values that were replaced, oldest first.
	history []Value
	changes int
	// Rescheduled delivers when a period has changed.
	Rescheduled   chan struct{}
	refusalMemory func(*registry.Event) *sys.Region
}

type eventConfig struct {
	event             *registry.Event
	version           int
	values            []Value
	enabled, retained bool
	sink              registry.Sink
	schedule          setting.Schedule
	refused           *registry.Refusals // nil until there is a throttle
}

// A Value is a setting of one event type for a stretch of time.
type Value struct {
	Setting
	TypeID       uint64
	Since, Until int64 // Unix nanoseconds; Since is 0 for the first, and Until while it holds
	change       int   // counts the values of a recording
}

// New returns the catalogs' defaults. refusalMemory gives that for registry.NewRefusals, when a type first has a throttle.
func New(refusalMemory func(*registry.Event) *sys.Region) *Config {
	return &Config{byEvent: map[*registry.Event]*eventConfig{}, Rescheduled: make(chan struct{}, 1), refusalMemory: refusalMemory}
}

// Add puts settings on top of those in force. If one is wrong, it applies none.
// The registry learns of them at its next Refresh.
func (c *Config) Add(list Settings) error {
	list, err := list.checked(registry.All().Events)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var rules Settings
	overridden := map[[2]string]bool{}
	for _, s := range slices.Backward(slices.Concat(c.rules, list)) {
		if key := [2]string{s.Event, s.Name}; !overridden[key] {
			overridden[key] = true
			rules = append(rules, s)
		}
	}
	if len(rules) > maxRules {
		return fmt.Errorf("a recording has at most %d settings", maxRules)
	}
	slices.Reverse(rules)
	c.rules = rules
	c.version++
	return nil
}

// Sink returns the recording's wishes for an event type, or nil if it is disabled.
func (c *Config) Sink(e *registry.Event) *registry.Sink {
	c.mu.Lock()
	defer c.mu.Unlock()
	ec := c.byEvent[e]
	if ec == nil {
		ec = &eventConfig{event: e}
		c.byEvent[e], c.events = ec, append(c.events, ec)
	}
	if ec.version != c.version {
		ec.version = c.version
		c.update(ec, c.rules.applyTo(e))
	}
	if !ec.enabled {
		return nil
	}
	sink := ec.sink
	return &sink
}

func (c *Config) update(ec *eventConfig, values Settings) {
	now := sys.Now()
	for i, s := range values {
		since := sys.WallTime(now)
		switch {
		case i == len(ec.values):
			ec.values, since = append(ec.values, Value{}), 0
		case ec.values[i].Value == s.Value:
			continue
		default:
			ec.values[i].Until = since
			c.history = append(c.history[max(0, len(c.history)+1-maxHistory):], ec.values[i])
		}
		c.changes++
		ec.values[i] = Value{Setting: s, TypeID: ec.event.ID(), Since: since, change: c.changes}
		ec.set(s, now, c.refusalMemory)
		if ec.event.Schema.Periodic {
			callback.Signal(c.Rescheduled)
		}
	}
}

// set takes a value that has been checked.
func (ec *eventConfig) set(s Setting, now int64, memory func(*registry.Event) *sys.Region) {
	switch s.Name {
	case setting.Enabled:
		ec.enabled, ec.sink.Since = s.Value == "true", now
	case setting.Retain:
		ec.retained = s.Value == "true"
	case setting.Threshold:
		ec.sink.Threshold, _ = setting.ParseTimespan(s.Value)
	case setting.StackTrace:
		ec.sink.Stack = s.Value == "true" && ec.event.Schema.StackTrace
	case setting.Period:
		ec.schedule, _ = setting.ParseSchedule(s.Value)
		ec.schedule.End = ec.schedule.End || ec.event.Schema.Final && ec.schedule.Interval > 0
	case setting.Throttle:
		ec.sink.Throttle = nil
		if rate, _ := setting.ParseRate(s.Value); rate.Per > 0 {
			if ec.refused == nil {
				ec.refused = registry.NewRefusals(memory(ec.event))
			}
			ec.sink.Throttle = registry.NewThrottle(rate.Count, rate.Per, ec.refused)
		}
	}
}

// Retains reports whether an event type is retained, as of the last Sink.
func (c *Config) Retains(e *registry.Event) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byEvent[e].retained
}

// A Periodic is an enabled periodic event and when it fires.
type Periodic struct {
	Event *registry.Event
	setting.Schedule
}

// Periodics returns the periodic events that are enabled.
func (c *Config) Periodics() []Periodic {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []Periodic
	for _, ec := range c.events {
		if ec.enabled && ec.event.Schema.Periodic {
			list = append(list, Periodic{ec.event, ec.schedule})
		}
	}
	return list
}

// Values returns the values that held at some time from since on, and that came
// after the given change, with the number of the last change.
func (c *Config) Values(since int64, after int) ([]Value, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if after == c.changes {
		return nil, after
	}
	list := slices.Clone(c.history)
	for _, ec := range c.events {
		list = append(list, ec.values...)
	}
	list = slices.DeleteFunc(list, func(v Value) bool { return v.change <= after || v.Until != 0 && v.Until < since })
	return list, c.changes
}

// Changes returns a count that rises with each change of a value.
func (c *Config) Changes() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changes
}

// Current returns the values that hold now.
func (c *Config) Current() []Value {
	all, _ := c.Values(0, 0)
	return slices.DeleteFunc(all, func(v Value) bool { return v.Until != 0 })
}

// Refusals says how many events of a type the throttle has refused, and how many of those
// are not in the weight of any event.
type Refusals struct {
	Event          *registry.Event
	Count, Pending uint64
}

// Refusals returns how many events each throttle has refused.
func (c *Config) Refusals() []Refusals {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []Refusals
	for _, ec := range c.events {
		if ec.refused != nil {
			list = append(list, Refusals{ec.event, ec.refused.Count(), ec.refused.Pending()})
		}
	}
	return list
}
