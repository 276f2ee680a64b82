package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Frame is one call in a stack.
type Frame = jfr.Frame

// An Event is what is kept of one once its chunk is gone.
type Event struct {
	// Type is the same for an event that is in flight, or abandoned.
	Type string
	// Texts are the values that tell it from others at a glance.
	Texts []string
	Interval
	Goroutine  int64
	IsInFlight bool
	// Spelt is set only for events that are shown whole.
	Spelt

	process, traceID string
}

// Spelt is an event as a line of text, and as JSON.
type Spelt struct {
	Line string
	JSON []byte
}

// A Speller spells one of a chunk's events. Several goroutines call it at once.
type Speller func(*query.Chunk, jfr.Event) Spelt

// Duration returns the event's length, or for one in flight its age.
func (e *Event) Duration() time.Duration { return time.Duration(e.End - e.Start) }

// maxDuration is over two years. Only damage gives more, and shares of that would overflow.
const maxDuration = 1 << 56

func nameOf(t *jfr.Type) string {
	if original := t.NamesOfOriginal(); original != nil {
		return original[0]
	}
	return t.Name
}

func newEvent(c *query.Chunk, from jfr.Event, goroutine int64) *Event {
	const maxTexts, maxText = 2, 256
	start, duration := from.Interval()
	e := &Event{
		Type: nameOf(from.Type), Interval: Interval{start, start + int64(min(max(0, duration), maxDuration))}, Goroutine: goroutine,
		IsInFlight: from.Type.Annotations.Has(jfr.InFlightAnnotation), process: c.Process, traceID: from.Field("traceId").Text(),
	}
	for f, v := range from.FieldsAfterStart() {
		isID := strings.HasSuffix(f.Name, "traceId") || strings.HasSuffix(strings.ToLower(f.Name), "spanid")
		if text := v.Bytes(); v.Kind() == jfr.String && len(text) > 0 && !isID && !f.IsHashed() && len(e.Texts) < maxTexts {
			e.Texts = append(e.Texts, string(text[:min(len(text), maxText)]))
		}
	}
	return e
}

// isSameAs is true of a copy, and of the same event while it was in flight. The clock may have been steered between those.
func (e *Event) isSameAs(other *Event) bool {
	const drift = int64(200 * time.Microsecond)
	if e.Goroutine != other.Goroutine || e.Type != other.Type || e.process != other.process {
		return false
	}
	if e.IsInFlight || other.IsInFlight {
		return max(e.Start-other.Start, other.Start-e.Start) < drift && min(e.End, other.End) > max(e.Start, other.Start)
	}
	return e.Interval == other.Interval
}

func (e *Event) holds(other *Event) bool {
	const slack = int64(time.Millisecond) // between lists of work in flight, or two clocks
	return e.Goroutine == other.Goroutine && e.process == other.process && e.Start-slack <= other.Start && other.End <= e.End+slack && other.Start < e.End && other.End > e.Start
}

func slowestFirst(a, b *Event) int {
	return cmp.Or(cmp.Compare(b.Duration(), a.Duration()), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Goroutine, b.Goroutine), cmp.Compare(a.Type, b.Type))
}

// distinct sorts events, slowest first, and keeps the longest form of each.
func distinct(events []*Event) []*Event {
	slices.SortFunc(events, slowestFirst)
	type key struct {
		goroutine, millisecond int64
	}
	kept := map[key][]*Event{}
	return slices.DeleteFunc(events, func(e *Event) bool {
		at := e.Start / 1e6
		for near := at - 1; near <= at+1; near++ {
			if slices.ContainsFunc(kept[key{e.Goroutine, near}], e.isSameAs) {
				return true
			}
		}
		kept[key{e.Goroutine, at}] = append(kept[key{e.Goroutine, at}], e)
		return false
	})
}

// goroutines reads those of one chunk's events.
type goroutines struct {
	fields []int // by jfr.Type.Index; -1 for a type that has none
}

func newGoroutines(c *query.Chunk) goroutines {
	g := goroutines{make([]int, len(c.Types))}
	for i, t := range c.Types {
		g.fields[i] = t.FieldIndex("eventThread")
	}
	return g
}

func (g goroutines) has(t *jfr.Type) bool { return g.fields[t.Index] >= 0 }

func (g goroutines) of(e jfr.Event) int64 {
	return e.Value().FieldAt(g.fields[e.Type.Index]).Field("javaThreadId").Int()
}
