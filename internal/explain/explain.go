// Package explain says where the time of an event went. The event gives a goroutine and an interval, and Go's
// execution trace gives what that goroutine, and those that it waited for, did meanwhile.
package explain

import (
	"cmp"
	"slices"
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
}

// A Result is the explanations of the slowest events.
type Result struct {
	// Explanations are slowest first, and those that the trace covers come before the others.
	Explanations []*Explanation
	// PassedOver are the slowest of those that the trace does not cover, if they are slower than one that is explained.
	PassedOver []*Event
	HasTrace   bool
}

// MaxTop is the most events that can be explained at once.
const MaxTop = 1000

// Explain takes the slowest of the selected events. It leaves out one that is a step of another which it explains.
func (t *Trace) Explain(top int, spell Speller) Result {
	covered, others := t.slowest(4*top+16, spell)
	result := Result{HasTrace: !t.IsEmpty()}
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
	covered, _ := t.slowest(1, func(*query.Chunk, jfr.Event) Spelt { return Spelt{JSON: []byte{}} })
	if len(covered) == 0 {
		return "", Interval{}, false
	}
	return covered[0].process, covered[0].Interval, true
}

// covers is also true of a long event of which the trace has a second, since that mostly shows what it waits for.
func (t *Trace) covers(process string, i Interval) bool {
	return t.timelines[process].covered(i.Start, i.End) >= min(time.Duration(i.End-i.Start)/10*9, time.Second)
}

// slowest returns up to so many events that the trace covers, and of the others.
func (t *Trace) slowest(most int, spell Speller) (covered, others []*Event) {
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
	t.q.Filter.WithTwins = true
	parts := gather(t, func() *[2]ranking { return new([2]ranking) }, func(rankings *[2]ranking, c *query.Chunk) {
		goroutines, sources := newGoroutines(c), map[*Event]jfr.Event{}
		isTraced := t.timelines[c.Process] != nil
		for e := range c.Selected() {
			r := &rankings[1]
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
	return covered, others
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
		a := analysis{t.timelines[x.Event.process], x.Event.Duration() / 20}
		x.Parts = a.partsOf(slices.Collect(a.Backward(x.Event.Goroutine, x.Event.Start, x.Event.End)), 0)
	})
}
