package layout

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

// Declared is what the registered catalogs declare, as JFR's types. Its slices only ever grow.
type Declared struct {
	Events []*jfr.Type // by their ID, from registry.FirstEventID
	// Twins are the types under which events are listed in flight, or recorded as abandoned.
	Twins []*jfr.Type
	Types []*jfr.Type // all but the events
	Pools []Pool      // by their Index
	Enums []Enum
	// Clashes lists the events whose names were taken.
	Clashes []Clash
}

// A Pool is a pooled type.
type Pool struct {
	*pool.Pool
	Layout *jfr.Type
}

// An Enum is a pool whose values are the same in every chunk.
type Enum struct {
	Layout *jfr.Type
	Values [][]byte // encoded; keys count from 1
}

// known has the declarations for each form of sensitive fields. Their pooled types have ids of their own,
// since the JDK would carry values from one form into another.
var known [pool.Forms]struct {
	sync.Mutex
	Declared
	catalogs int
	builtins map[string]*jfr.Type
	// byName has the recorded names of all but the built-in types. For an event it has the declaration.
	byName map[string]*registry.Event
}

// All returns the declarations so far, with sensitive fields withheld.
func All() Declared { return In(pool.Withheld) }

// In is All for any form. It works the declarations out when they are first asked for, so a
// program that never records does not pay for them.
func In(form pool.Form) Declared { return From(registry.All(), form) }

// From is In for a caller that holds the registry's lock.
func From(contents registry.Contents, form pool.Form) Declared {
	catalogs, k := contents.Catalogs, &known[form]
	k.Lock()
	defer k.Unlock()
	for ; k.catalogs < len(catalogs); k.catalogs++ {
		s := &scope{own: map[string]*jfr.Type{}, builtins: k.builtins, form: form}
		if k.builtins == nil { // their catalog comes first
			k.builtins, k.byName = s.own, map[string]*registry.Event{}
		}
		k.add(catalogs[k.catalogs], s)
		if k.catalogs > 0 {
			k.keepApart(catalogs[k.catalogs], s, k.byName)
		}
	}
	return k.Declared
}

// Of returns the layout of an event type.
func Of(e *registry.Event) *jfr.Type {
	events := All().Events // which gives out the ids
	return events[e.ID()-registry.FirstEventID]
}

// A scope finds the types that a catalog can use, by their recorded names.
type scope struct {
	own, builtins map[string]*jfr.Type
	form          pool.Form
}

func (s *scope) find(name string) *jfr.Type {
	if t := cmp.Or(s.own[name], s.builtins[name]); t != nil {
		return t
	}
	return Primitive(name)
}

func (all *Declared) add(c *registry.Catalog, s *scope) {
	for _, d := range c.Types {
		s.own[d.Name] = NewType(d.Name)
	}
	var owners []*jfr.Type
	for _, d := range c.Types {
		t := s.own[d.Name]
		owners, all.Types = append(owners, t), append(all.Types, t)
		t.Annotations, t.Fields = append(Describe(d.Label, d.Description, d.Experimental), was(d.Was)...), s.fields(d.Fields)
		// The JDK's reader unwraps a simple type without looking for a cycle.
		t.Simple = len(t.Fields) == 1 && !t.Fields[0].Array && t.Fields[0].Type == Primitive(d.Fields[0].Type)
		if d.Pool == nil {
			all.Enums = append(all.Enums, enum(t, d.Enum))
		} else {
			all.Pools = append(all.Pools, Pool{d.Pool.Base(), t})
		}
	}
	for _, e := range c.Events {
		t := s.event(&e.Schema, e.ID())
		owners, all.Events = append(owners, t), append(all.Events, t)
	}
	all.Enums = append(all.Enums, standIns(owners)...)
	// The JDK's reader takes a simple type that is written inline for a primitive.
	for _, t := range owners {
		for _, f := range t.Fields {
			if !f.Pooled && f.Type.Simple {
				f.Type.Simple = false
			}
		}
	}
}

// enum lists an enum's values among the annotations of its type, and returns its pool.
func enum(t *jfr.Type, values registry.Enum) Enum {
	var listed, renamed []string
	for _, v := range values {
		listed = append(listed, v.String())
		if v.Was != "" {
			renamed = append(renamed, v.Name+" "+v.Was)
		}
	}
	t.Annotations = append(t.Annotations, Annotate(jfr.EnumAnnotation, listed...))
	if renamed != nil {
		t.Annotations = append(t.Annotations, Annotate(jfr.ValuesWereAnnotation, renamed...))
	}
	e := Enum{Layout: t}
	for _, text := range values.Texts() {
		e.Values = append(e.Values, new(pool.Encoder).String(text).Data)
	}
	return e
}

// standIns returns a zero value for each type that an array refers to. The JDK's
// reader fails on a null there, so a null is recorded as that value's key.
func standIns(owners []*jfr.Type) (values []Enum) {
	seen := map[*jfr.Type]bool{}
	for _, t := range owners {
		for _, f := range t.Fields {
			if f.Annotations.Has(jfr.NullElementAnnotation) && !seen[f.Type] {
				seen[f.Type], values = true, append(values, Enum{Layout: f.Type, Values: [][]byte{make([]byte, zeroSize(f.Type))}})
			}
		}
	}
	return values
}

// zeroSize returns how many bytes of 0 encode a type's zero value.
func zeroSize(t *jfr.Type) (size int) {
	if len(t.Fields) == 0 {
		return max(1, map[string]int{"float": 4, "double": 8}[t.Name])
	}
	for _, f := range t.Fields {
		if f.Array || f.Pooled {
			size++
		} else {
			size += zeroSize(f.Type)
		}
	}
	return size
}

func (s *scope) event(schema *registry.Schema, id uint64) *jfr.Type {
	t := &jfr.Type{ID: id, Name: schema.Name, Super: jfr.SuperEvent, Fields: []jfr.Field{StartTime()}}
	if len(schema.Category) > 0 {
		t.Annotations = append(t.Annotations, Annotate("jdk.jfr.Category", schema.Category...))
	}
	// A JVM has this order for an event, and another for a field.
	t.Annotations = slices.Concat(t.Annotations, Describe(schema.Label, schema.Description, false), Describe("", "", schema.Experimental), was(schema.Was))
	if len(schema.Levels) > 0 {
		t.Annotations = append(t.Annotations, Annotate(jfr.LevelAnnotation, schema.Levels...))
	}

	implicit := func(name, typeName, label, description string) {
		annotations := Describe(label, description, false)
		t.Fields = append(t.Fields, jfr.Field{Name: name, Type: s.builtins[typeName], Pooled: true, Annotations: annotations})
	}
	if schema.Duration {
		t.Fields = append(t.Fields, Duration())
	}
	if schema.Thread {
		implicit("eventThread", jfr.ThreadType, "Event Thread", "The goroutine that committed the event")
	}
	if schema.StackTrace {
		implicit("stackTrace", jfr.StackTraceType, "Stack Trace", "The calls that led to the commit")
	}
	t.Fields = append(t.Fields, s.fields(schema.Fields)...)
	for _, one := range schema.Settings {
		t.Settings = append(t.Settings, Setting(one.Name, one.Default))
	}
	return t
}

// twins returns those of an event type that is InFlight, and recorded under a name.
func (s *scope) twins(e *registry.Event, name string) []*jfr.Type {
	twin := func(bit uint64, suffix, annotation, label, description string) *jfr.Type {
		schema := e.Schema
		schema.Name, schema.Label, schema.Description = name+suffix, cmp.Or(schema.Label, names.Short(name))+label, description
		schema.Thread, schema.Settings, schema.Levels, schema.Was = true, nil, nil, nil
		for _, earlier := range e.Schema.Was {
			schema.Was = append(schema.Was, earlier+suffix)
		}
		t := s.event(&schema, e.ID()|bit)
		t.Annotations = append(t.Annotations, Annotate(annotation, name))
		return t
	}
	return []*jfr.Type{
		twin(buffer.InFlightBit, jfr.InFlightSuffix, jfr.InFlightAnnotation, " in Flight", "Had begun and not ended: the duration is its age, and the fields and the stack are those of its beginning"),
		twin(buffer.AbandonedBit, jfr.AbandonedSuffix, jfr.AbandonedAnnotation, " Abandoned", "Was closed without a commit, as by a return or a panic"),
	}
}

func (s *scope) fields(schemas []registry.FieldSchema) []jfr.Field {
	var fields []jfr.Field
	for _, schema := range schemas {
		f := jfr.Field{Name: schema.Name, Type: s.find(schema.Type), Array: schema.Array, Pooled: schema.Pooled}
		for _, text := range schema.Annotations {
			var values []string
			name, value, ok := strings.Cut(text, "(")
			if ok {
				values = []string{strings.TrimSuffix(value, ")")}
			}
			f.Annotations = append(f.Annotations, Annotate(name, values...))
		}
		f.Annotations = slices.Concat(f.Annotations, Describe(schema.Label, schema.Description, schema.Experimental), was(schema.Was))
		if schema.Transition != "" {
			f.Annotations = append(f.Annotations, Annotate("jdk.jfr.Transition"+schema.Transition))
		}
		if schema.Secret != 0 {
			s.markSensitive(&f, schema.Secret)
		}
		fields = append(fields, f)
	}
	return fields
}

// markSensitive also makes a field the string that pool.Redactor writes in its place, if it does.
func (s *scope) markSensitive(f *jfr.Field, kind pool.SecretKind) {
	f.Annotations = append(f.Annotations, Annotate(jfr.SensitiveAnnotation))
	if s.form == pool.Shown {
		return
	}
	mark := jfr.WithheldAnnotation
	if s.form == pool.Hashed && kind != pool.Unhashed {
		mark = jfr.HashedAnnotation
	}
	kept := slices.DeleteFunc(f.Annotations, func(a jfr.Annotation) bool { return jfr.DescribesValue(a.Type.Name) })
	*f = jfr.Field{Name: f.Name, Type: String(), Annotations: append(kept, Annotate(mark))}
}

func was(names []string) jfr.Annotations {
	if len(names) == 0 {
		return nil
	}
	return jfr.Annotations{Annotate(jfr.WasAnnotation, names...)}
}
