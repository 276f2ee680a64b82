package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Step is the events of one type and description within another.
type Step struct {
	// First is the earliest of them.
	First *Event
	Count int
	// Duration is the time in which any was under way.
	Duration time.Duration
	// ConnectionWait is the time that they waited for a database's pool, before they began.
	ConnectionWait time.Duration
}

// Circumstances are what has held up the whole process around an event, and can account for some of its parts.
type Circumstances struct {
	// CPULimit is not 0 if a cgroup has throttled the process, in ThrottledPeriods of Periods. It is in cores.
	CPULimit                  float64
	Periods, ThrottledPeriods uint64
	// MemoryLimit is not 0 if GOMEMLIMIT was tight for a LiveHeap. Limiter says that the collector's stepped in.
	MemoryLimit, LiveHeap uint64
	Limiter               bool
	// FullPool is not 0 if all connections of a database were in use. It is their number.
	FullPool uint64
	// Holder is nil, or the query or transaction that has had a connection longest during a wait for one that got none.
	Holder *Event
	// Pause is not 0 if the world was stopped for so much of the event, the longest at PausedBy.
	Pause    time.Duration
	PausedBy *Stack
	// Leaked lists those of the event's goroutine, and those that it waits for, that can never go on.
	Leaked []int64
}

// A search collects what goes with one explanation.
type search struct {
	*Explanation
	mu sync.Mutex
	// parts and causes want an event, by its goroutine.
	parts  map[int64][]*Part
	causes map[int64][]*Cause
	steps  []*Event
	// lacksConnection says that a long wait for one has got none.
	lacksConnection bool
	// counted has the times of the throttling that has been counted.
	counted []int64
}

func (s *search) list(parts []*Part) {
	for _, p := range parts {
		s.lacksConnection = s.lacksConnection || p.Stack.IsAtPool() && 5*p.Duration >= s.Event.Duration() && (p.By == nil || p.By.Role != Ended)
		s.parts[p.longest.Goroutine] = append(s.parts[p.longest.Goroutine], p)
		if p.By != nil {
			s.causes[p.By.Goroutine] = append(s.causes[p.By.Goroutine], p.By)
			s.list(p.By.Parts)
		}
	}
}

// relate reads all events, whatever the filter, for those that bear on the explanations.
func (t *Trace) relate(explanations []*Explanation, spell Speller) {
	searches, times := map[string][]*search{}, map[string]Intervals{}
	for _, x := range explanations {
		s := &search{Explanation: x, parts: map[int64][]*Part{}, causes: map[int64][]*Cause{}}
		s.list(x.Parts)
		searches[x.Event.process], times[x.Event.process] = append(searches[x.Event.process], s), append(times[x.Event.process], x.Event.Interval)
	}
	for process := range times {
		times[process] = times[process].merged()
	}
	if len(explanations) == 0 {
		return
	}
	gather(t, func() struct{} { return struct{}{} }, func(_ struct{}, c *query.Chunk) {
		searches, times, goroutines := searches[c.Process], times[c.Process], newGoroutines(c)
		if searches == nil {
			return
		}
		for events := range c.Slices() {
			for _, e := range events {
				start, duration := e.Interval()
				if !goroutines.has(e.Type) {
					noteCircumstance(searches, e)
				} else if len(times.Touching(start, start+int64(max(0, duration)))) > 0 {
					offer(searches, c, e, goroutines.of(e), spell)
				}
			}
		}
	})
	for _, list := range searches {
		for _, s := range list {
			s.finish()
		}
	}
}

func overlap(a Interval, from, to int64) int64 { return min(a.End, to) - max(a.Start, from) }

func offer(searches []*search, c *query.Chunk, from jfr.Event, goroutine int64, spell Speller) {
	const maxSteps = 100_000
	start, duration := from.Interval()
	at, traceID := Interval{start, start + int64(max(0, duration))}, from.Field("traceId").Bytes()
	for _, s := range searches {
		isOwn := goroutine == s.Event.Goroutine || len(traceID) > 0 && string(traceID) == s.Event.traceID
		mayHold := s.lacksConnection && !isOwn && (nameOf(from.Type) == "sql.Query" || nameOf(from.Type) == "sql.Transaction")
		if overlap(at, s.Event.Start, s.Event.End) < 0 || !isOwn && !mayHold && s.parts[goroutine] == nil && s.causes[goroutine] == nil {
			continue
		}
		e := newEvent(c, from, goroutine)
		s.mu.Lock()
		isInside := e.Start >= s.Event.Start && !e.isSameAs(s.Event)
		if mayHold && 2*e.Duration() >= s.Event.Duration() && (s.Holder == nil || slowestFirst(e, s.Holder) < 0) {
			s.Holder = e
		}
		if isOwn && isInside {
			if s.HasMoreSteps = len(s.steps) == maxSteps; !s.HasMoreSteps {
				s.steps = append(s.steps, e)
			}
		}
		for _, p := range s.parts[goroutine] {
			isMost := 2*overlap(at, p.longest.Start, p.longest.End) > int64(p.longest.duration())
			if isMost && p.isCall() && goroutine != s.Event.Goroutine && (p.During == nil || slowestFirst(e, p.During) > 0) {
				p.During = e
			}
		}
		for _, cause := range s.causes[goroutine] {
			share := overlap(at, cause.from, cause.to)
			if share > 0 && (cause.Event == nil || cmp.Or(cmp.Compare(overlap(cause.Event.Interval, cause.from, cause.to), share), slowestFirst(e, cause.Event)) < 0) {
				if cause.Event = e; e.JSON == nil {
					e.Spelt = spell(c, from)
				}
			}
		}
		s.mu.Unlock()
	}
}

// noteCircumstance takes the periodic events of packages goruntime and sqlevents.
func noteCircumstance(searches []*search, e jfr.Event) {
	var note func(s *search)
	switch e.Type.Name {
	case "go.CPUThrottling":
		note = func(s *search) {
			if !slices.Contains(s.counted, e.Start()) {
				s.CPULimit, s.counted = e.Field("limit").Float(), append(s.counted, e.Start())
				s.Periods, s.ThrottledPeriods = s.Periods+e.Field("periods").Uint(), s.ThrottledPeriods+e.Field("throttledPeriods").Uint()
			}
		}
	case "go.MemoryPressure":
		note = func(s *search) {
			s.MemoryLimit, s.LiveHeap = max(s.MemoryLimit, e.Field("limit").Uint()), max(s.LiveHeap, e.Field("liveHeap").Uint())
			s.Limiter = s.Limiter || e.Field("limiter").Bool()
		}
	case "sql.Pool":
		note = func(s *search) {
			if limit := e.Field("maxOpen").Uint(); e.Field("inUse").Uint() >= limit && e.Field("waits").Uint() > 0 {
				s.FullPool = max(s.FullPool, limit)
			}
		}
	case "go.GoroutineLeak":
		ids := strings.Split(e.Field("goroutines").Text(), ",")
		note = func(s *search) {
			for goroutine := range s.parts {
				isStillOpen := s.Event.IsInFlight || goroutine != s.Event.Goroutine && e.Start() <= s.Event.End
				if isStillOpen && slices.Contains(ids, strconv.FormatInt(goroutine, 10)) && !slices.Contains(s.Leaked, goroutine) {
					s.Leaked = append(s.Leaked, goroutine)
				}
			}
		}
	default:
		return
	}
	sampled := Interval{0, 1<<63 - 1} // a leak is for good, and may be found long after
	if e.Type.Name != "go.GoroutineLeak" {
		sampled = Interval{e.Start() - int64(e.Field("interval").Duration()), e.Start()}
	}
	for _, s := range searches {
		if overlap(sampled, s.Event.Start, s.Event.End) >= 0 {
			s.mu.Lock()
			note(s)
			s.mu.Unlock()
		}
	}
}

func (s *search) finish() {
	events := distinct(s.steps)
	slices.SortStableFunc(events, func(a, b *Event) int { return cmp.Compare(a.Start, b.Start) })
	steps, times := map[string]*Step{}, map[*Step]Intervals{}
	keyOf := func(e *Event) string { return e.Type + "\x00" + strings.Join(e.Texts, "\x00") }
	for _, e := range events {
		key := keyOf(e)
		if steps[key] == nil {
			steps[key] = &Step{First: e}
			s.Steps = append(s.Steps, steps[key])
		}
		steps[key].Count++
		times[steps[key]] = append(times[steps[key]], e.Interval)
	}
	for _, w := range s.poolWaits {
		if e := w.user(events, s.Event.Goroutine); e != nil {
			steps[keyOf(e)].ConnectionWait += time.Duration(w.End - w.Start)
		}
	}
	for _, step := range s.Steps {
		times[step] = times[step].merged()
		step.Duration = time.Duration(times[step].overlap(s.Event.Start, s.Event.End))
	}
	for _, p := range s.Parts {
		var innermost *Step
		for _, step := range s.Steps {
			var shared int64
			for _, i := range times[step] {
				shared += p.times.overlap(i.Start, i.End)
			}
			if 2*shared > int64(p.Duration) && (innermost == nil || step.Duration <= innermost.Duration) {
				innermost, p.During = step, step.First
			}
		}
	}
	slices.Sort(s.Leaked)
	// A limit accounts only for time in which a goroutine wanted a processor.
	if 5*timeIn(s.Parts, Running, Runnable, GC, Unknown) < s.Event.Duration() {
		s.CPULimit, s.MemoryLimit, s.Limiter = 0, 0, false
	}
	if !s.lacksConnection && 2*timeIn(s.Parts, Unknown) < s.Event.Duration() { // the trace tells of such a wait itself
		s.FullPool = 0
	}
}

// timeIn adds up the parts in some states, and for a wait those of its cause.
func timeIn(parts []*Part, states ...State) (total time.Duration) {
	for _, p := range parts {
		if slices.Contains(states, p.State) {
			total += p.Duration
		} else if p.By != nil {
			total += timeIn(p.By.Parts, states...)
		}
	}
	return total
}
