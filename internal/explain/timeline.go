package explain

import (
	"cmp"
	"iter"
	"sort"
	"time"
)

// A Timeline is the trace of one process. A generation that is not loaded is a gap in it.
type Timeline struct {
	// generations are in order of time.
	generations []*generation
}

// maxSeam is how long the tracer may take from one generation to the next. After a longer time, it has been off.
const maxSeam = int64(time.Second)

// continues reports whether no time lies between a generation and the one before.
func (t *Timeline) continues(i int) bool {
	return i > 0 && i < len(t.generations) && t.generations[i].Number == t.generations[i-1].Number+1 && t.generations[i].Start-t.generations[i-1].End < maxSeam
}

// endOf returns the end of a generation, as far as that is known without parsing it.
func (t *Timeline) endOf(i int) int64 {
	if t.continues(i + 1) {
		return t.generations[i+1].Start
	}
	return t.generations[i].End
}

// overlapping returns the places of the first generation that overlaps an interval, and of the one after the last.
func (t *Timeline) overlapping(from, to int64) (first, end int) {
	first = sort.Search(len(t.generations), func(i int) bool { return t.endOf(i) > from })
	return first, max(first, sort.Search(len(t.generations), func(i int) bool { return t.generations[i].Start >= to }))
}

// covered returns how much of an interval the trace has. A nil timeline has none.
func (t *Timeline) covered(from, to int64) (length time.Duration) {
	if t == nil {
		return 0
	}
	for i, end := t.overlapping(from, to); i < end; i++ {
		length += time.Duration(min(to, t.endOf(i)) - max(from, t.generations[i].Start))
	}
	return length
}

// A Span is a time in which a goroutine was in one state, in Unix nanoseconds.
type Span struct {
	Goroutine, Start, End int64
	State                 State
	Stack                 *Stack
	// Waker ended a wait at wokenAt, which may be after End. It is 0 if no goroutine did.
	Waker      int64
	WakerStack *Stack
	wokenAt    int64
	// hasEnded is false for one that goes on beyond its generation.
	isPreempted, hasEnded bool
}

func (s *Span) duration() time.Duration { return time.Duration(s.End - s.Start) }

// Backward returns spans that fill an interval, the latest first.
func (t *Timeline) Backward(id, from, to int64) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		emit := func(s Span) bool {
			if s.Start, s.End = max(s.Start, from), min(s.End, to); s.Start >= s.End {
				return true
			}
			if s.State == Unknown {
				s.State = stateOfWake(s.WakerStack)
			}
			gap := Span{Goroutine: id, Start: s.End, End: to}
			to = s.Start
			return (gap.Start == gap.End || yield(gap)) && yield(s)
		}
		for s := range t.steps(id, from, to) {
			if !emit(s) {
				return
			}
		}
		if from < to {
			yield(Span{Goroutine: id, Start: from, End: to})
		}
	}
}

// steps is Backward without the gaps, and uncut. It joins the two halves of a span that two generations share.
func (t *Timeline) steps(id, from, to int64) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		if t == nil {
			return
		}
		var carried Span // the first of the generation after, unless its End is 0
		first, end := t.overlapping(from, to)
		// A wait that has lost its beginning has no reason and no stack, so it needs the generation before.
		for i := end - 1; i >= first || i >= 0 && carried.End != 0 && carried.State == Unknown; i-- {
			h := t.generations[i].historyOf(id, to)
			var steps []step
			if h != nil && h.goroutines[id] != nil {
				steps = h.goroutines[id].steps
			}
			if carried.End != 0 && (steps == nil || !t.continues(i+1)) {
				if !yield(carried) {
					return
				}
				carried = Span{}
			}
			for j := sort.Search(len(steps), func(j int) bool { return steps[j].start >= to }) - 1; j >= 0; j-- {
				s := h.span(id, steps, j)
				if j == len(steps)-1 && t.continues(i+1) {
					s.End = max(s.End, t.endOf(i))
				}
				if carried.End != 0 && (carried.State == s.State || carried.State == Unknown && s.State != Running) {
					carried.Start, carried.State, carried.Stack = s.Start, s.State, cmp.Or(s.Stack, carried.Stack)
					s = carried
				} else if carried.End != 0 && !yield(carried) {
					return
				}
				if carried = (Span{}); j == 0 {
					carried = s
				} else if !yield(s) || s.Start <= from {
					return
				}
			}
		}
		if carried.End != 0 {
			yield(carried)
		}
	}
}

func (h *history) span(id int64, steps []step, i int) Span {
	s := &steps[i]
	span := Span{Goroutine: id, Start: s.start, End: h.end, State: s.state, Stack: h.stacks[s.stack], isPreempted: s.flags&isInterrupted != 0}
	if span.hasEnded = i+1 < len(steps); span.hasEnded {
		span.End, span.wokenAt, span.Waker, span.WakerStack = steps[i+1].start, steps[i+1].start, h.ids[s.waker], h.stacks[s.wakerStack]
	}
	return span
}

// histories returns those that overlap an interval. They may lack the goroutines that only waited.
func (t *Timeline) histories(from, to int64) iter.Seq[*history] {
	return t.historiesBy(from, to, func(g *generation) *history { return g.historyUntil(to) })
}

func (t *Timeline) wholeHistories(from, to int64) iter.Seq[*history] {
	return t.historiesBy(from, to, (*generation).whole)
}

func (t *Timeline) historiesBy(from, to int64, historyOf func(*generation) *history) iter.Seq[*history] {
	return func(yield func(*history) bool) {
		for i, end := t.overlapping(from, to); i < end; i++ {
			if h := historyOf(t.generations[i]); h != nil && !yield(h) {
				return
			}
		}
	}
}

// Samples returns those in an interval, in order of time.
func (t *Timeline) Samples(from, to int64) iter.Seq[Sample] {
	return func(yield func(Sample) bool) {
		for h := range t.histories(from, to) {
			for i := sort.Search(len(h.samples), func(i int) bool { return h.samples[i].Time >= from }); i < len(h.samples) && h.samples[i].Time < to; i++ {
				if !yield(h.samples[i]) {
					return
				}
			}
		}
	}
}
