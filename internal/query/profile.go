package query

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Profile groups the selected events by type and stack trace.
type Profile struct {
	// Samples are in order of type, and then of stack.
	Samples []*Sample
	// Unit is that of the field which was added up.
	Unit string
	// From and To are in Unix nanoseconds, and mean nothing if there are no samples.
	From, To int64
}

// A Sample is the events of one type and stack trace. Each counts by its weight.
type Sample struct {
	Type    string
	Stack   *Stack
	Weight  uint64
	Sampled bool
	// The field's total is the sum of these two. Integers stay exact, up to the range of an int64.
	Integers int64
	Floats   float64
}

type sampleKey struct {
	class int
	stack *Stack
}

// A profiler is one goroutine's part of a profile.
type profiler struct {
	field    *Path // nil for a count alone
	stacks   *Stacks
	samples  map[sampleKey]*Sample
	units    map[string]string // by type; "" where the field is not a number
	from, to int64
}

// Profile reads all events. With the path of a field, it adds that up, and takes only the
// types that have it. It refuses to add up what is not a number, or has different units.
func (q *Query) Profile(field string) (*Profile, error) {
	var path *Path
	if field != "" {
		path = q.Path(field)
		if path.names[0] == LabelsKey {
			return nil, fmt.Errorf("%q is a label, not a number", field)
		}
	}
	stacks := new(Stacks)
	parts := q.Gather(func() *profiler {
		return &profiler{path, stacks, map[sampleKey]*Sample{}, map[string]string{}, math.MaxInt64, math.MinInt64}
	}, (*profiler).add)
	all := parts[0]
	for _, part := range parts[1:] {
		all.merge(part)
	}
	stacks.root.number(0)
	p := &Profile{From: all.from, To: all.to, Samples: slices.SortedFunc(maps.Values(all.samples), func(a, b *Sample) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Stack.rank, b.Stack.rank))
	})}
	for _, name := range slices.Sorted(maps.Keys(all.units)) {
		unit := all.units[name]
		p.Unit = cmp.Or(p.Unit, unit)
		switch {
		case unit == "":
			return nil, fmt.Errorf("field %q of %q is not a number", field, name)
		case unit == concealed:
			return nil, fmt.Errorf("field %q of %q is withheld or hashed, and cannot be added up", field, name)
		case unit != p.Unit:
			return nil, fmt.Errorf("field %q is in %s in %q, and in %s in another type: choose one with --events", field, unit, name, p.Unit)
		}
	}
	return p, nil
}

func (p *profiler) add(c *Chunk) {
	stackOf, routes := p.stacks.Finder(), routes{path: p.field}
	var latest sampleKey
	var sample *Sample
	for e := range c.Selected() {
		var amount jfr.Value
		if p.field != nil {
			route := routes.of(e.Class)
			if route == nil {
				continue
			}
			if latest.stack == nil || latest.class != e.Class.Number {
				p.units[e.Type.Name] = route.unit()
			}
			amount = route.Value(e.Event)
		}
		if key := (sampleKey{e.Class.Number, stackOf(e)}); key != latest {
			latest, sample = key, p.samples[key]
			if sample == nil {
				sample = &Sample{Type: e.Type.Name, Stack: key.stack}
				p.samples[key] = sample
			}
		}
		sample.add(e, amount)
		p.from, p.to = min(p.from, e.Start), max(p.to, e.End())
	}
}

func (p *profiler) merge(other *profiler) {
	p.from, p.to = min(p.from, other.from), max(p.to, other.to)
	maps.Copy(p.units, other.units)
	for key, more := range other.samples {
		s := p.samples[key]
		if s == nil {
			p.samples[key] = more
			continue
		}
		s.Weight, s.Sampled, s.Floats = s.Weight+more.Weight, s.Sampled || more.Sampled, s.Floats+more.Floats
		s.addInteger(more.Integers, 1)
	}
}

func (s *Sample) add(e *Event, amount jfr.Value) {
	s.Weight, s.Sampled = s.Weight+e.Weight, s.Sampled || e.IsSampled()
	switch kind := amount.Kind(); {
	case kind == jfr.Duration:
		s.addInteger(int64(amount.Duration()), e.Weight)
	case kind == jfr.Int || kind == jfr.Uint && amount.Int() >= 0:
		s.addInteger(amount.Int(), e.Weight)
	case !math.IsNaN(amount.Float()) && !math.IsInf(amount.Float(), 0):
		s.Floats += amount.Float() * float64(e.Weight)
	}
}

// addInteger goes on in Floats where Integers would overflow.
func (s *Sample) addInteger(n int64, weight uint64) {
	high, size := bits.Mul64(uint64(max(n, -n)), weight)
	sum := s.Integers + n*int64(weight)
	if high == 0 && size <= math.MaxInt64 && (sum >= s.Integers) == (n >= 0) {
		s.Integers = sum
	} else {
		s.Floats += float64(n) * float64(weight)
	}
}

const concealed = "concealed"

// unit returns concealed for a field that is, and else "" unless the route ends in one number.
func (r *Route) unit() string {
	switch kind := r.Field.ElementKind(); {
	case r.Field.IsWithheld() || r.Field.IsHashed():
		return concealed
	case r.Many || kind != jfr.Duration && kind != jfr.Int && kind != jfr.Uint && kind != jfr.Float:
		return ""
	case kind == jfr.Duration:
		return "nanoseconds"
	}
	amount, _ := r.Field.Meaning("DataAmount")
	return cmp.Or(strings.ToLower(amount), "count")
}
