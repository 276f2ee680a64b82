package flight

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/text/setting"
)

const (
	maxRules = 1 << 16
	// maxHistory is how many replaced settings a recording remembers for its dumps.
	maxHistory = 1024
)

// A config is what a recording wants of each event type. The registry calls it
// with its own lock held, so nothing here may call the registry.
type config struct {
	mu      sync.Mutex
	rules   Settings
	version int // of rules
	byEvent map[*registry.Event]*eventConfig
	events  []*eventConfig
	// history holds the values that were replaced, oldest first.
	history []settingValue
	changes int
	// rescheduled delivers when a period has changed.
	rescheduled chan struct{}
}

type eventConfig struct {
	event    *registry.Event
	version  int
	values   []settingValue
	enabled  bool
	sink     registry.Sink
	schedule setting.Schedule
	refused  *registry.Refusals // nil until there is a throttle
}

// A settingValue is a setting of one event type for a stretch of time.
type settingValue struct {
	Setting
	typeID       uint64
	since, until int64 // Unix nanoseconds; until is 0 while it holds
	change       int   // counts the values of a recording
}

func newConfig() *config {
	return &config{byEvent: map[*registry.Event]*eventConfig{}, rescheduled: make(chan struct{}, 1)}
}

// add puts checked settings on top of those in force.
func (c *config) add(list Settings) error {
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

// sink returns the recording's wishes for an event type, or nil if it is disabled.
func (c *config) sink(e *registry.Event) *registry.Sink {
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

func (c *config) update(ec *eventConfig, values Settings) {
	now := sys.Now()
	for i, s := range values {
		if i == len(ec.values) {
			ec.values = append(ec.values, settingValue{})
		} else if ec.values[i].Value == s.Value {
			continue
		} else {
			ec.values[i].until = sys.WallTime(now)
			c.history = append(c.history[max(0, len(c.history)+1-maxHistory):], ec.values[i])
		}
		c.changes++
		ec.values[i] = settingValue{Setting: s, typeID: ec.event.Layout.ID, since: sys.WallTime(now), change: c.changes}
		ec.set(s, now)
		if ec.event.Periodic {
			signal(c.rescheduled)
		}
	}
}

// set takes a value that has been checked.
func (ec *eventConfig) set(s Setting, now int64) {
	switch s.Name {
	case setting.Enabled:
		ec.enabled, ec.sink.Since = s.Value == "true", now
	case setting.Threshold:
		ec.sink.Threshold, _ = setting.ParseTimespan(s.Value)
	case setting.StackTrace:
		ec.sink.Stack = s.Value == "true" && ec.event.Prefix.HasStack
	case setting.Period:
		ec.schedule, _ = setting.ParseSchedule(s.Value)
		ec.schedule.End = ec.schedule.End || ec.event.Final && ec.schedule.Interval > 0
	case setting.Throttle:
		ec.sink.Throttle = nil
		if rate, _ := setting.ParseRate(s.Value); rate.Per > 0 {
			ec.refused = cmp.Or(ec.refused, new(registry.Refusals))
			ec.sink.Throttle = registry.NewThrottle(rate, ec.refused)
		}
	}
}

// A periodic is an enabled periodic event and when it fires.
type periodic struct {
	event *registry.Event
	setting.Schedule
}

func (c *config) periodics() []periodic {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []periodic
	for _, ec := range c.events {
		if ec.enabled && ec.event.Periodic {
			list = append(list, periodic{ec.event, ec.schedule})
		}
	}
	return list
}

// values returns the values that held at some time from since on, and that came
// after the given change, with the number of the last change.
func (c *config) values(since int64, after int) ([]settingValue, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if after == c.changes {
		return nil, after
	}
	list := slices.Clone(c.history)
	for _, ec := range c.events {
		list = append(list, ec.values...)
	}
	list = slices.DeleteFunc(list, func(v settingValue) bool { return v.change <= after || v.until != 0 && v.until < since })
	return list, c.changes
}

type refusals struct {
	event          *registry.Event
	count, pending uint64
}

// refusals returns how many events each throttle has refused.
func (c *config) refusals() []refusals {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []refusals
	for _, ec := range c.events {
		if ec.refused != nil {
			list = append(list, refusals{ec.event, ec.refused.Count(), ec.refused.Pending()})
		}
	}
	return list
}

// signal makes a channel of capacity 1 deliver.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
