package view

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// ExportPprof writes a profile of the events' stack traces. Each sample is labelled
// with its event type, and an event with no stack has that type for its only frame.
// weight is "count", "duration" or the path of a field that holds a number.
func ExportPprof(w io.Writer, in *Input, weight string) error {
	p := &profiler{
		profile:   &profile.Profile{SampleType: []*profile.ValueType{{Type: "count", Unit: "count"}}, DefaultSampleType: weight},
		samples:   map[sampleKey]*profile.Sample{},
		locations: map[jfr.Frame]*profile.Location{},
		functions: map[jfr.Frame]*profile.Function{},
		path:      strings.Split(weight, "."),
	}
	// With symbols given, pprof does not look for the binary.
	p.profile.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	if weight != "count" {
		p.weight = &profile.ValueType{Type: weight}
		p.profile.SampleType, in.filter.fields = append(p.profile.SampleType, p.weight), append(in.filter.fields, weight)
	}
	start, end := int64(math.MaxInt64), int64(math.MinInt64)
	for e := range in.all() {
		if err := p.add(e); err != nil {
			return err
		}
		start, end = min(start, e.start), max(end, e.start+int64(e.duration))
	}
	if start <= end {
		p.profile.TimeNanos, p.profile.DurationNanos = start, end-start
	}
	return p.profile.Write(w)
}

type profiler struct {
	profile   *profile.Profile
	weight    *profile.ValueType // nil for a count
	path      []string
	root      stack
	samples   map[sampleKey]*profile.Sample
	locations map[jfr.Frame]*profile.Location
	functions map[jfr.Frame]*profile.Function
	checked   *class
}

type sampleKey struct {
	class int
	stack *stack
}

func (p *profiler) add(e *event) error {
	var weight int64
	if p.weight != nil {
		if e.Type.Field(p.path[0]) == nil {
			return nil
		}
		if err := p.checkUnit(e.class); err != nil {
			return err
		}
		switch v := follow(e.Value(), p.path); v.Kind() {
		case jfr.Duration:
			weight = int64(v.Duration())
		case jfr.Float:
			if f := math.Round(v.Float()); math.Abs(f) < math.MaxInt64 {
				weight = int64(f)
			}
		default:
			weight = v.Int()
		}
	}
	key := sampleKey{e.class.index, p.root.of(e)}
	sample := p.samples[key]
	if sample == nil {
		sample = p.newSample(e.Type.Name, key.stack)
		p.samples[key] = sample
	}
	if sample.Value[0]++; p.weight != nil {
		sample.Value[1] += weight
	}
	return nil
}

// checkUnit refuses to add up what is not a number, or has different units.
func (p *profiler) checkUnit(c *class) error {
	if c == p.checked {
		return nil
	}
	field, err := resolve(c.Type, p.path)
	if err != nil {
		return err
	}
	unit, _ := field.Meaning("DataAmount")
	switch kind := field.ElementKind(); {
	case field.Array || kind != jfr.Duration && kind != jfr.Int && kind != jfr.Uint && kind != jfr.Float:
		return fmt.Errorf("field %q of %q is not a number", p.weight.Type, c.Name)
	case kind == jfr.Duration:
		unit = "nanoseconds"
	}
	unit = cmp.Or(strings.ToLower(unit), "count")
	if p.weight.Unit = cmp.Or(p.weight.Unit, unit); p.weight.Unit != unit {
		return fmt.Errorf("field %q is in %s in %q, and in %s in another type: choose one with --events", p.weight.Type, unit, c.Name, p.weight.Unit)
	}
	p.checked = c
	return nil
}

func (p *profiler) newSample(event string, node *stack) *profile.Sample {
	sample := &profile.Sample{Value: make([]int64, len(p.profile.SampleType)), Label: map[string][]string{"event": {event}}}
	if node.caller == nil {
		sample.Location = append(sample.Location, p.location(jfr.Frame{Function: event}))
	}
	for ; node.caller != nil; node = node.caller {
		sample.Location = append(sample.Location, p.location(node.Frame))
	}
	p.profile.Sample = append(p.profile.Sample, sample)
	return sample
}

func (p *profiler) location(f jfr.Frame) *profile.Location {
	if p.locations[f] != nil {
		return p.locations[f]
	}
	function := jfr.Frame{Function: f.Function, File: f.File}
	if p.functions[function] == nil {
		p.functions[function] = &profile.Function{ID: uint64(len(p.functions) + 1), Name: f.Function, Filename: f.File}
		p.profile.Function = append(p.profile.Function, p.functions[function])
	}
	line := profile.Line{Function: p.functions[function], Line: int64(f.Line)}
	p.locations[f] = &profile.Location{ID: uint64(len(p.locations) + 1), Mapping: p.profile.Mapping[0], Line: []profile.Line{line}}
	p.profile.Location = append(p.profile.Location, p.locations[f])
	return p.locations[f]
}
