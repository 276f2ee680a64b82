package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
)

// This file maps a field to what a recording says of it, and a recording back to a model.

const (
	// counterAnnotation gives a counter's name, units and variability.
	counterAnnotation = "eventgen.Counter"
	javaString        = "java.lang.String"
	// RuntimeNamespace is that of package goruntime, whose events a program records beside its own.
	RuntimeNamespace = "go"
)

// RecordedType returns the name of the field's type in a recording.
func (f *Field) RecordedType() string {
	switch {
	case f.Type != nil:
		return f.Type.FullName
	case f.Optional && f.Base.Bits() > 0:
		return string(Long) // which has a value to spare for absence
	case f.Widened:
		return string(Short)
	case f.Base == String || f.Base == Error || f.Base == TraceID || f.Base == SpanID:
		return javaString
	}
	return string(f.Base)
}

// RecordedAnnotations returns the annotations that precede the field's label.
func (f *Field) RecordedAnnotations() []string {
	space := "jdk.jfr."
	if f.Array {
		space = jfr.ElementSpace
	}
	var list []string
	if f.Unsigned {
		list = append(list, space+"Unsigned")
	}
	for _, a := range f.Content.Annotations {
		list = append(list, space+a.String())
	}
	if f.Relation != nil {
		list = append(list, f.Relation.FullName)
	}
	if recorded, _ := baseOf(f.RecordedType()); f.Type == nil && recorded != f.Base {
		list = append(list, jfr.CatalogTypeAnnotation+"("+string(f.Base)+")")
	}
	if f.Optional {
		list = append(list, jfr.OptionalAnnotation)
	}
	if f.Array && f.IsStruct() && !f.Inline {
		list = append(list, jfr.NullElementAnnotation)
	}
	if c := f.Counter; c != nil {
		list = append(list, counterAnnotation+"("+c.FullName+" "+c.Units+" "+c.Variability+")")
	}
	return list
}

// FromRecording returns the model of the types that a recording declares, without
// the recorder's own. Of two with one name, it takes the later. The namespace is
// that of the most events, and [RuntimeNamespace] only if there is no other.
func FromRecording(declared []*jfr.Type) *Catalog {
	m := modeller{&Catalog{Recorded: true}, map[string]*Type{}, map[string]*Relation{}}
	for _, t := range Builtins().Types {
		m.types[t.FullName] = t
	}
	latest, own := map[string]*jfr.Type{}, false
	for _, t := range declared {
		latest[t.Name], own = t, own || t.Name == "eventgen.Recording"
	}
	declared = slices.DeleteFunc(slices.Clone(declared), func(t *jfr.Type) bool {
		return latest[t.Name] != t || strings.HasPrefix(t.Name, "eventgen.") || own && t.Name == "jdk.ActiveSetting" || t.Annotations.Has(jfr.NoteAnnotation) ||
			t.Annotations.Has(jfr.InFlightAnnotation) || t.Annotations.Has(jfr.AbandonedAnnotation)
	})
	var structs []*jfr.Type
	for _, t := range declared {
		if t.Super == "" && len(t.Fields) > 0 && m.types[t.Name] == nil {
			m.types[t.Name] = &Type{Decl: recordedDecl(names.Short(t.Name), t.Annotations), FullName: t.Name}
			m.Types, structs = append(m.Types, m.types[t.Name]), append(structs, t)
		}
	}
	for i, t := range structs {
		m.Types[i].Fields = m.fields(t.Fields)
		for _, v := range t.EnumValues() {
			value := &Value{Decl{Name: v.Name, Was: v.EarlierNames()}, v.Number}
			if v.Text != v.Name {
				value.Label = v.Text
			}
			m.Types[i].Values = append(m.Types[i].Values, value)
		}
	}
	counts := map[string]int{}
	for _, t := range declared {
		if t.IsEvent() {
			e, twin := m.event(t), latest[t.Name+jfr.InFlightSuffix]
			e.InFlight, m.Events = twin != nil && twin.Annotations.Has(jfr.InFlightAnnotation), append(m.Events, e)
			space := names.Namespace(t.Name)
			counts[space]++
			if m.Namespace == "" || space != RuntimeNamespace && (m.Namespace == RuntimeNamespace || counts[space] > counts[m.Namespace]) {
				m.Namespace = space
			}
		}
	}
	return m.Catalog
}

type modeller struct {
	*Catalog
	types     map[string]*Type
	relations map[string]*Relation
}

func recordedDecl(name string, a jfr.Annotations) Decl {
	return Decl{Name: name, Label: a.Text("jdk.jfr.Label"), Description: a.Text("jdk.jfr.Description"), Experimental: a.Has("jdk.jfr.Experimental"), Was: a.Was()}
}

func (m modeller) event(t *jfr.Type) *Event {
	e := &Event{Decl: recordedDecl(names.Short(t.Name), t.Annotations), FullName: t.Name, Category: t.Category()}
	e.Levels, _ = t.Annotations.Find(jfr.LevelAnnotation)
	fields := t.Fields[1:]
	take := func(name string) bool {
		if len(fields) == 0 || fields[0].Name != name {
			return false
		}
		fields = fields[1:]
		return true
	}
	e.Duration, e.Thread, e.StackTrace = take("duration"), take("eventThread"), take("stackTrace")
	e.Fields = m.fields(fields)
	for _, s := range t.Settings {
		e.Settings, e.Periodic = append(e.Settings, Setting{s.Name, s.Default}), e.Periodic || s.Name == setting.Period
	}
	return e
}

func (m modeller) fields(recorded []jfr.Field) []*Field {
	var fields []*Field
	for _, from := range recorded {
		a := from.Annotations
		f := &Field{Decl: recordedDecl(from.Name, a), Array: from.Array, Optional: a.Has(jfr.OptionalAnnotation), Type: m.types[from.Type.Name]}
		f.Inline = f.Type != nil && !from.Pooled
		f.Sensitive = a.Has(jfr.SensitiveAnnotation)
		if from.IsWithheld() {
			f.Concealed = "withheld"
		} else if from.IsHashed() {
			f.Concealed = "hashed"
		}
		if f.Type == nil {
			f.Base, _ = baseOf(cmp.Or(a.Text(jfr.CatalogTypeAnnotation), from.Type.Name))
			f.Widened = f.Base == Byte && from.Type.Name == string(Short)
		}
		_, f.Unsigned = from.Meaning("Unsigned")
		for _, annotation := range a {
			m.annotate(f, annotation)
		}
		for name, known := range prelude().contentTypes {
			if slices.Equal(known.Annotations, f.Content.Annotations) {
				f.Content.Name = name
			}
		}
		fields = append(fields, f)
	}
	return fields
}

func (m modeller) annotate(f *Field, a jfr.Annotation) {
	name, value := a.Type.Name, strings.Join(a.Values, " ")
	short := strings.TrimPrefix(strings.TrimPrefix(name, "jdk.jfr."), jfr.ElementSpace)
	switch words := strings.Fields(value); {
	case short != name && annotationValues[short] != nil:
		f.Content.Annotations = append(f.Content.Annotations, Annotation{short, value})
	case strings.HasPrefix(name, "jdk.jfr.Transition"):
		f.Transition = strings.TrimPrefix(short, "Transition")
	case name == counterAnnotation && len(words) == 3:
		f.Counter = &Counter{Decl: f.Decl, FullName: words[0], Units: words[1], Variability: words[2], Field: f}
		f.Counter.Name, m.Counters = words[0], append(m.Counters, f.Counter)
	case a.Type.Annotations.Has("jdk.jfr.Relational"):
		if m.relations[name] == nil {
			m.relations[name] = &Relation{recordedDecl(names.Short(name), a.Type.Annotations), name}
			m.Relations = append(m.Relations, m.relations[name])
		}
		f.Relation = m.relations[name]
	}
}
