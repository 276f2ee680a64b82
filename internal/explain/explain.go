// Package explain says where the time of an event went. The event gives a goroutine and an interval, and Go's
// execution trace gives what that goroutine, and those that it waited for, did meanwhile.
package explain

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// An Explanation is that of one event.
type Explanation struct {
	Event *Event
	// Parts add up to its duration, and the longest is first.
	Parts []*Part
	// Steps are the events of its goroutine or its trace that began during it, in order of time.
	Steps []*Step
	// HasMoreSteps says that there were too many to count.
	HasMoreSteps bool
	Circumstances

	poolWaits []poolWait
}

// A Result is the explanations of the slowest events.
type Result struct {
	// Explanations are slowest first, and those that the trace covers come before the others.
	Explanations []*Explanation
	// PassedOver are the slowest of those that the trace does not cover, if they are slower than one that is explained.
	PassedOver []*Event
	HasTrace   bool
	// Longest has the longest duration of each selected type.
	Longest map[string]time.Duration
}

// MaxTop is the most events that can be explained at once.
const MaxTop = 1000

// Explain takes the slowest of the selected events. It leaves out one that is a step of another which it explains.
func (t *Trace) Explain(top int, spell Speller) Result {
	covered, others, longest := t.slowest(4*top+16, spell)
	result := Result{HasTrace: !t.IsEmpty(), Longest: longest}
	for _, e := range slices.Concat(covered, others) {
		hasAsStep := func(outer *Event) bool { return outer.Type != e.Type && outer.holds(e) }
		switch {
		case slices.ContainsFunc(result.Explanations, func(x *Explanation) bool { return hasAsStep(x.Event) }) || slices.ContainsFunc(result.PassedOver, hasAsStep):
		case len(result.Explanations) < top:
			result.Explanations = append(result.Explanations, &Explanation{Event: e})
		case !t.covers(e.process, e.Interval) && slices.ContainsFunc(result.Explanations, func(x *Explanation) bool { return e.Duration() > x.Event.Duration() }):
			result.PassedOver = append(result.PassedOver, e)
		}
	}
	t.analyse(result.Explanations)
	t.relate(result.Explanations, spell)
	return result
}

// SlowestCovered returns the process and the interval of the slowest selected event that the trace covers.
func (t *Trace) SlowestCovered() (process string, at Interval, ok bool) {
	covered, _, _ := t.slowest(1, func(*query.Chunk, jfr.Event) Spelt { return Spelt{JSON: []byte{}} })
	if len(covered) == 0 {
		return "", Interval{}, false
	}
	return covered[0].process, covered[0].Interval, true
}

// covers is also true of a long event of which the trace has a second, since that mostly shows what it waits for.
func (t *Trace) covers(process string, i Interval) bool {
	return t.timelines[process].covered(i.Start, i.End) >= min(time.Duration(i.End-i.Start)/10*9, time.Second)
}

// slowest returns up to so many events that the trace covers, and of the others. It also gives each type's longest duration.
func (t *Trace) slowest(most int, spell Speller) (covered, others []*Event, longest map[string]time.Duration) {
	type ranking struct {
		events []*Event
		// least is the duration that a further event must exceed.
		least time.Duration
	}
	shorten := func(r *ranking) {
		if r.events = distinct(r.events); len(r.events) >= most {
			r.events, r.least = r.events[:most], r.events[most-1].Duration()
		}
	}
	t.q.Filter.WithTwins, longest = true, map[string]time.Duration{}
	var mu sync.Mutex // guards longest
	parts := gather(t, func() *[2]ranking { return new([2]ranking) }, func(rankings *[2]ranking, c *query.Chunk) {
		goroutines, sources := newGoroutines(c), map[*Event]jfr.Event{}
		isTraced, byType := t.timelines[c.Process] != nil, make([]time.Duration, len(c.Types))
		defer func() {
			mu.Lock()
			defer mu.Unlock()
			for i, of := range c.Types {
				if byType[i] > 0 && goroutines.has(of) {
					longest[nameOf(of)] = max(longest[nameOf(of)], byType[i])
				}
			}
		}()
		for e := range c.Selected() {
			r := &rankings[1]
			byType[e.Type.Index] = max(byType[e.Type.Index], e.Duration)
			if e.Duration <= r.least && (!isTraced || e.Duration <= rankings[0].least) || !goroutines.has(e.Type) {
				continue
			}
			if isTraced && t.covers(c.Process, Interval{e.Start, e.End()}) {
				r = &rankings[0]
			}
			if e.Duration > r.least {
				found := newEvent(c, e.Event, goroutines.of(e.Event))
				if r.events, sources[found] = append(r.events, found), e.Event; len(r.events) > 2*most {
					shorten(r)
					kept := map[*Event]jfr.Event{}
					for _, e := range slices.Concat(rankings[0].events, rankings[1].events) {
						kept[e] = sources[e]
					}
					sources = kept
				}
			}
		}
		for i := range rankings {
			shorten(&rankings[i])
			for _, e := range rankings[i].events {
				if e.JSON == nil {
					e.Spelt = spell(c, sources[e])
				}
			}
		}
	})
	var all []*Event
	for _, part := range parts {
		all = slices.Concat(all, part[0].events, part[1].events)
	}
	for _, e := range distinct(all) {
		if t.timelines[e.process] != nil && t.covers(e.process, e.Interval) {
			covered = append(covered, e)
		} else {
			others = append(others, e)
		}
	}
	return covered, others, longest
}

// analyse goes through the events in order of time, so that few generations are in memory at once.
func (t *Trace) analyse(explanations []*Explanation) {
	needs := map[*Explanation]need{}
	for _, x := range explanations {
		needs[x] = t.timelines[x.Event.process].needOf(x.Event.Interval)
	}
	inParallel(slices.SortedFunc(slices.Values(explanations), func(a, b *Explanation) int {
		return cmp.Or(cmp.Compare(a.Event.process, b.Event.process), cmp.Compare(a.Event.Start, b.Event.Start))
	}), func(x *Explanation) {
		t.load(needs[x])
		defer needs[x].release()
		a := analysis{Timeline: t.timelines[x.Event.process], least: x.Event.Duration() / 20, from: x.Event.Start}
		spans := slices.Collect(a.Backward(x.Event.Goroutine, x.Event.Start, x.Event.End))
		if x.Parts, x.poolWaits = a.partsOf(spans), poolWaitsIn(spans); a.Timeline == nil {
			return
		}
		// No timer fires and no answer is seen during a pause, so it lengthens any part.
		if longest, total := a.pausesIn(Intervals{x.Event.Interval}); 5*total >= x.Event.Duration() && !longest.isCollectors() {
			x.Pause, x.PausedBy = total, longest.stack
		}
	})
}
