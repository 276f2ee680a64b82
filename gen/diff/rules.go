package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/text/setting"
)

// This file says what is compared for each kind of declaration, and what breaks.

func (s subject) words(old, new catalog.Decl) {
	s.property("label", old.Label, new.Label)
	s.property("description", old.Description, new.Description)
	s.feature("experimental", old.Experimental, new.Experimental)
	s.earlierNames(old, new)
}

// earlierNames breaks the readers of recordings whose name is no longer listed.
func (s subject) earlierNames(old, new catalog.Decl) {
	var breaks []Victim
	if slices.ContainsFunc(old.Was, func(name string) bool { return !slices.Contains(new.Was, name) && name != new.Name && name != s.name }) {
		breaks = []Victim{Readers}
	}
	besidesRename := slices.DeleteFunc(slices.Clone(new.Was), func(name string) bool { return name == s.renamedFrom })
	if !slices.Equal(old.Was, besidesRename) {
		s.note("earlier names", strings.Join(old.Was, ", "), strings.Join(new.Was, ", "), breaks...)
	}
}

// goName also reports a rename, which breaks no callers if the Go name stays.
func (s subject) goName(old, new string) {
	switch {
	case s.renamedFrom != "" && old == new:
		s.note(renamed, s.renamedFrom, "")
	case s.renamedFrom != "":
		s.note(renamed, s.renamedFrom, "", Callers)
	case s.hasSource:
		s.property("Go name", old, new, Callers)
	}
}

// asRecorded takes a declared eventThread or stackTrace in first place for the event's
// own, since a recording cannot tell them apart.
func asRecorded(e *catalog.Event) *catalog.Event {
	recorded := *e
	for _, implicit := range []struct {
		name string
		has  *bool
	}{{"eventThread", &recorded.Thread}, {"stackTrace", &recorded.StackTrace}} {
		if len(recorded.Fields) > 0 && recorded.Fields[0].Name == implicit.name && !recorded.StackTrace {
			*implicit.has, recorded.Fields = true, recorded.Fields[1:]
		}
	}
	return &recorded
}

func (d *differ) event(s subject, old, new *catalog.Event) {
	if !d.hasSource {
		old, new = asRecorded(old), asRecorded(new)
	}
	s.goName(golang.EventName(old), golang.EventName(new))
	s.words(old.Decl, new.Decl)
	s.property("category", strings.Join(old.Category, ", "), strings.Join(new.Category, ", "))
	s.feature("duration", old.Duration, new.Duration, Callers, Readers)
	s.feature("period", old.Periodic, new.Periodic, Callers)
	s.feature("thread", old.Thread, new.Thread, Readers)
	s.feature("stack trace", old.StackTrace, new.StackTrace, Readers)
	s.property("levels", strings.Join(old.Levels, ", "), strings.Join(new.Levels, ", "))
	for _, name := range setting.Names {
		// The others come and go with a feature that has been compared.
		if was, is := old.Default(name), new.Default(name); was != "" && is != "" || name == setting.Throttle {
			s.property("default "+name, was, is)
		}
	}
	s.feature("retain", old.IsRetained(), new.IsRetained())
	s.feature("inFlight", old.InFlight, new.InFlight, Callers, Readers)
	if d.hasSource {
		s.feature("context", old.Context, new.Context, Callers)
		s.outputs(old, new)
	}
	s.fields(old.Fields, new.Fields)
}

func (s subject) outputs(old, new *catalog.Event) {
	s.feature("template", old.Verbose != nil, new.Verbose != nil, Callers)
	if old.Verbose != nil && new.Verbose != nil {
		s.property("template", old.Verbose.Source, new.Verbose.Source)
		s.property("cycle", old.Verbose.Cycle, new.Verbose.Cycle)
	}
	s.feature("probe", old.Probe != nil, new.Probe != nil, Tracers)
	if old.Probe == nil || new.Probe == nil {
		return
	}
	// Tracers take arguments by number, so more at the end do no harm.
	was, is := arguments(old.Probe), arguments(new.Probe)
	var breaks []Victim
	if old.Probe.String() != new.Probe.String() || len(is) < len(was) || !slices.EqualFunc(old.Probe.Arguments, new.Probe.Arguments[:len(was)], stillPasses) {
		breaks = []Victim{Tracers}
	}
	s.property("probe", old.Probe.String()+"("+strings.Join(was, ", ")+")", new.Probe.String()+"("+strings.Join(is, ", ")+")", breaks...)
}

// arguments returns the paths of a probe, each with how a tracer must read it.
func arguments(p *catalog.Probe) (list []string) {
	for _, path := range p.Arguments {
		text := path.String() + manner(path)
		if path.IsSensitive() {
			text += " (withheld)"
		}
		list = append(list, text)
	}
	return list
}

func manner(path catalog.Path) string {
	switch f := path.Last(); {
	case f.TakesTwo():
		return " as address and length"
	case f.Base == catalog.Float || f.Base == catalog.Double:
		return " as bits"
	}
	return ""
}

// stillPasses reports whether a tracer gets from the new argument what it got from the old.
func stillPasses(old, new catalog.Path) bool {
	return slices.EqualFunc(old, new, succeeds) && manner(old) == manner(new) && (old.IsSensitive() || !new.IsSensitive())
}

func succeeds(old, new *catalog.Field) bool {
	return old.Name == new.Name || slices.Contains(new.Was, old.Name)
}

func (s subject) fields(old, new []*catalog.Field) {
	name := func(f *catalog.Field) (string, []string) { return f.Name, f.Was }
	match(s.differ, "field", s.name+".", old, new, name, s.field, func(gone *catalog.Field) []Victim {
		victims := []Victim{Callers, Readers}
		if slices.ContainsFunc(new, func(f *catalog.Field) bool {
			return golang.FieldName(f) == golang.FieldName(gone) && golang.GoType(f) == golang.GoType(gone)
		}) {
			victims = victims[1:]
		}
		// A new field of the same type may be this one, renamed without was.
		if gone.Sensitive && slices.ContainsFunc(new, func(f *catalog.Field) bool {
			isNew := !slices.ContainsFunc(old, func(known *catalog.Field) bool { return succeeds(known, f) })
			return isNew && !f.Sensitive && (gone.Concealed != "" || golang.GoType(f) == golang.GoType(gone))
		}) {
			victims = append(victims, Privacy)
		}
		return victims
	})
	s.property("order of fields", shared(old, new), shared(new, old))
}

// shared lists the names of the fields that the others have too.
func shared(fields, others []*catalog.Field) string {
	has := map[string]bool{}
	for _, f := range others {
		has[f.Name] = true
	}
	var list []string
	for _, f := range fields {
		if has[f.Name] {
			list = append(list, f.Name)
		}
	}
	return strings.Join(list, ", ")
}

func (d *differ) field(s subject, old, new *catalog.Field) {
	s.goName(golang.FieldName(old), golang.FieldName(new))
	s.words(old.Decl, new.Decl)
	s.feature("sensitive", old.Sensitive, new.Sensitive, Privacy)
	if old.Concealed != "" || new.Concealed != "" { // the recording knows no more
		return
	}
	if old.Type != nil && new.Type != nil && slices.Contains(new.Type.Was, old.Type.FullName) { // which is a change of its own
		old = retyped(old, new.Type)
	}
	var breaks []Victim
	// Against a recording, a type's Go name may be one that it does not know.
	if golang.GoType(old) != golang.GoType(new) && (d.hasSource || old.Type == nil || spell(old) != spell(new)) {
		breaks = append(breaks, Callers)
	}
	typeBreaks, unitBreaks := slices.Clone(breaks), slices.Clone(breaks)
	if !stillReads(old, new) {
		typeBreaks = append(typeBreaks, Readers)
	}
	if !old.Sensitive && !new.Sensitive && exposes(old.Type, new.Type, map[[2]*catalog.Type]bool{}) {
		typeBreaks = append(typeBreaks, Privacy)
	}
	s.property("type", spell(old), spell(new), typeBreaks...)

	// Readers convert durations and times. Any other number comes to mean something else.
	if isTimed := old.DurationUnit() > 0 && new.DurationUnit() > 0 || old.TimeUnit() > 0 && new.TimeUnit() > 0; !isTimed && (old.Unit() != "" || len(breaks) > 0) {
		unitBreaks = append(unitBreaks, Readers)
	}
	s.property("unit", old.Unit(), new.Unit(), unitBreaks...)
	s.feature("optional", old.Optional, new.Optional, Callers)
	s.property("relation", relationOf(old), relationOf(new))
	s.property("transition", old.Transition, new.Transition)
}

func retyped(f *catalog.Field, t *catalog.Type) *catalog.Field {
	other := *f
	other.Type = t
	return &other
}

// exposes reports whether a field that is sensitive in one struct is not so in another that takes its place.
func exposes(old, new *catalog.Type, seen map[[2]*catalog.Type]bool) bool {
	if old == nil || new == nil || old.Name == new.Name || seen[[2]*catalog.Type{old, new}] {
		return false
	}
	seen[[2]*catalog.Type{old, new}] = true
	return exposesAny(old.Fields, new.Fields, seen)
}

func exposesAny(old, new []*catalog.Field, seen map[[2]*catalog.Type]bool) bool {
	return slices.ContainsFunc(old, func(was *catalog.Field) bool {
		return (was.Sensitive || was.IsStruct()) && slices.ContainsFunc(new, func(is *catalog.Field) bool {
			return succeeds(was, is) && !is.Sensitive && (was.Sensitive || exposes(was.Type, is.Type, seen))
		})
	})
}

// victimsOfEvent is for one that is gone. A new event with its fields may be it, renamed without was.
func (d *differ) victimsOfEvent(gone *catalog.Event) []Victim {
	for _, e := range d.new.Events {
		if exposesAny(gone.Fields, e.Fields, map[[2]*catalog.Type]bool{}) && !slices.ContainsFunc(d.old.Events, func(known *catalog.Event) bool {
			return known.Name == e.Name || slices.Contains(e.Was, known.FullName)
		}) {
			return []Victim{Callers, Readers, Privacy}
		}
	}
	return []Victim{Callers, Readers}
}

// spell returns a field's type without its unit.
func spell(f *catalog.Field) string {
	plain := *f
	plain.Content = catalog.ContentType{}
	name := plain.TypeName()
	if f.Type != nil && f.Type.Builtin {
		name = "built-in " + name
	}
	if f.Inline {
		name = "inline " + name
	}
	if f.Array {
		name = "array of " + name
	}
	return name
}

func relationOf(f *catalog.Field) string {
	if f.Relation == nil {
		return ""
	}
	return f.Relation.Name
}

// stillReads reports whether every old value is a value of the new type.
func stillReads(old, new *catalog.Field) bool {
	isString := func(f *catalog.Field) bool { return f.IsText() || f.Base == catalog.Error }
	switch was, is := old.Base.Bits(), new.Base.Bits(); {
	case old.Array != new.Array:
		return false
	case old.IsStruct() && new.IsStruct():
		return old.Type.Name == new.Type.Name && old.Type.Builtin == new.Type.Builtin
	case isString(new):
		return old.RecordedType() == "java.lang.String" || old.Type != nil && !old.IsStruct()
	case was > 0 && is > 0:
		return old.Unsigned == new.Unsigned && is >= was || old.Unsigned && is > was
	}
	return new.Base == catalog.Double && (old.Base == catalog.Float || old.Base.Bits() > 0 && old.Base.Bits() < 64)
}

// isComparable reports whether Go can compare values of a type. Inline structs form
// no cycle, but many fields may share one, so the answers are remembered.
func (d *differ) isComparable(t *catalog.Type) bool {
	answer, known := d.comparable[t]
	if !known {
		answer = !slices.ContainsFunc(t.Fields, func(f *catalog.Field) bool { return f.Array || f.Inline && !d.isComparable(f.Type) })
		d.comparable[t] = answer
	}
	return answer
}

func (d *differ) dataType(s subject, old, new *catalog.Type) {
	s.goName(golang.TypeName(old), golang.TypeName(new))
	s.words(old.Decl, new.Decl)
	if old.IsEnum() != new.IsEnum() {
		kinds := map[bool]string{true: "enum", false: "struct"}
		s.note("kind", kinds[old.IsEnum()], kinds[new.IsEnum()], Callers, Readers)
		return
	}
	if !old.IsEnum() {
		s.feature("comparability in Go", d.isComparable(old), d.isComparable(new), Callers)
		s.fields(old.Fields, new.Fields)
	}
	match(d, "value", s.name+".", old.Values, new.Values, func(v *catalog.Value) (string, []string) { return v.Name, v.Was }, func(s subject, was, is *catalog.Value) {
		s.goName(strings.TrimPrefix(golang.ValueName(old, was), golang.TypeName(old)), strings.TrimPrefix(golang.ValueName(new, is), golang.TypeName(new)))
		// A recording holds the text. The number is what callers store and convert.
		if s.renamedFrom == "" {
			s.property("recorded text", was.Text(), is.Text(), Readers)
		}
		s.earlierNames(was.Decl, is.Decl)
		s.property("number", strconv.Itoa(int(was.Number)), strconv.Itoa(int(is.Number)), Callers)
		if d.hasSource {
			s.property("description", was.Description, is.Description)
		}
	}, func(gone *catalog.Value) (victims []Victim) {
		if !slices.ContainsFunc(new.Values, func(v *catalog.Value) bool {
			return golang.ValueName(new, v) == golang.ValueName(old, gone) && v.Number == gone.Number
		}) {
			victims = append(victims, Callers)
		}
		if !slices.ContainsFunc(new.Values, func(v *catalog.Value) bool { return v.Text() == gone.Text() }) {
			victims = append(victims, Readers)
		}
		return victims
	})
}

func (d *differ) counter(s subject, old, new *catalog.Counter) {
	s.goName(golang.CounterName(old), golang.CounterName(new))
	s.words(old.Decl, new.Decl)
	if golang.GoType(old.Field) != golang.GoType(new.Field) {
		s.property("units", old.Units, new.Units, Callers, Readers)
	} else {
		s.property("units", old.Units, new.Units, Readers)
	}
	if new.Variability == "variable" { // which has every method
		s.property("variability", old.Variability, new.Variability)
	} else {
		s.property("variability", old.Variability, new.Variability, Callers)
	}
}
