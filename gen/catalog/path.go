package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// A Path leads from an event to a value, through inline structs and references.
type Path []*Field

// The fields that an event has without declaring them. A path may be one of these.
var (
	StartTime = &Field{Name: "startTime", Base: Long, Content: ContentType{Annotations: []Annotation{{"Timestamp", "TICKS"}}}}
	Duration  = &Field{Name: "duration", Base: Long, Content: ContentType{Annotations: []Annotation{{"Timespan", "TICKS"}}}}
	Goroutine = &Field{Name: "eventThread", Base: Long, Unsigned: true}
)

// Last returns the field that holds the value.
func (p Path) Last() *Field { return p[len(p)-1] }

func (p Path) String() string {
	steps := make([]string, len(p))
	for i, f := range p {
		steps[i] = f.Name
	}
	return strings.Join(steps, ".")
}

// IsSensitive reports whether any field on the way is.
func (p Path) IsSensitive() bool {
	return slices.ContainsFunc(p, func(f *Field) bool { return f.Sensitive })
}

// IsStruct reports whether a field's value has fields of its own in Go.
func (f *Field) IsStruct() bool { return f.Type != nil && !f.Type.IsEnum() && !f.Type.IsSymbol() }

// IsText reports whether a field's value is a Go string.
func (f *Field) IsText() bool { return f.Base == String || f.Type != nil && f.Type.IsSymbol() }

// IsBytes reports whether an array can be handed on as it lies in memory.
func (f *Field) IsBytes() bool { return f.Array && f.Base == Byte && f.DurationUnit() == 0 }

func (r *resolver) path(e *Event, text string) (Path, error) {
	const maxSteps = 32
	fields := append(slices.Clone(e.Fields), StartTime)
	if e.Duration {
		fields = append(fields, Duration)
	}
	if e.Thread {
		fields = append(fields, Goroutine)
	}
	var p Path
	owner := "the event"
	for name := range strings.SplitSeq(text, ".") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name && name != "" })
		switch {
		case len(p) == maxSteps:
			return nil, fmt.Errorf("a path has at most %d steps", maxSteps)
		case len(p) > 0 && (p.Last().Array || !p.Last().IsStruct()):
			return nil, fmt.Errorf("%s is not a struct or a reference, so it has no field %s", p, quote(name))
		case i < 0 && len(p) == 0 && name == "time":
			return nil, fmt.Errorf(`%s has no field "time": did you mean "startTime"?`, owner)
		case i < 0:
			var known []string
			for _, f := range fields {
				known = append(known, f.Name)
			}
			return nil, fmt.Errorf("%s has no field %s%s", owner, quote(name), r.faults.hint(name, slices.Values(known)))
		}
		p = append(p, fields[i])
		if p.Last().Type != nil {
			fields, owner = p.Last().Type.Fields, "type "+p.Last().Type.Name
		}
	}
	return p, nil
}

// scalarFault says why a path's value cannot be shown or passed on, or returns nil.
func (p Path) scalarFault() error {
	switch last := p.Last(); {
	case last.Array && !last.IsBytes():
		return fmt.Errorf("%s is an array, and only one of bytes can be used here", p)
	case last.IsStruct() && len(last.Type.Fields) > 0:
		example := last.Type.Fields[max(0, slices.IndexFunc(last.Type.Fields, (*Field).IsText))]
		return fmt.Errorf("%s has fields: name one, as in %s.%s", p, p, example.Name)
	}
	return nil
}
