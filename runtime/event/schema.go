package event

import (
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

// A Catalog is what one generated package declares.
type Catalog struct {
	Events []*Type
	Types  []DataType
}

// A Schema describes an event type.
type Schema struct {
	Name, Label, Description string
	Category                 []string
	Experimental             bool
	// The implicit fields that follow the start time.
	Duration, Thread, StackTrace bool
	Fields                       []FieldSchema
	Settings                     []Setting
	Levels                       []string
	// Final says that an event with an interval also fires when a chunk ends.
	Final bool
}

// A Setting is one of an event type's settings, with its default value.
type Setting struct{ Name, Default string }

// A DataType describes a struct or an enum. It has a Pool or an Enum.
type DataType struct {
	Name, Label, Description string
	Experimental             bool
	Fields                   []FieldSchema
	Pool                     interface{ untyped() *pool.Pool }
	Enum                     Enum
}

// A FieldSchema describes a field.
type FieldSchema struct {
	Name, Type, Label, Description string
	Array, Pooled, Experimental    bool
	// Annotations read "jdk.jfr.Unsigned" or "jdk.jfr.DataAmount(BYTES)".
	Annotations []string
	// Transition is "From", "To" or empty.
	Transition string
}

// Register makes a catalog known to recordings, also to those that are running.
// Its result lets a variable's declaration call it, which runs before any init.
func Register(c *Catalog) bool {
	registry.Add(c.resolve)
	return true
}

// builtins holds the layouts of the built-in types, whose catalog comes first.
var builtins scope

// A scope finds types by their recorded names.
type scope map[string]*jfr.Type

func (s scope) find(name string) *jfr.Type {
	if t := s[name]; t != nil {
		return t
	}
	if t := builtins[name]; t != nil {
		return t
	}
	return layout.Primitive(name)
}

func (c *Catalog) resolve(all *registry.Contents) {
	types := scope{}
	if builtins == nil {
		builtins = types
	}
	for _, d := range c.Types {
		types[d.Name] = layout.NewType(d.Name)
	}
	var owners []*jfr.Type
	for _, d := range c.Types {
		t := types[d.Name]
		owners = append(owners, t)
		t.Annotations, t.Fields = layout.Describe(d.Label, d.Description, d.Experimental), types.fields(d.Fields)
		// The JDK's reader unwraps a simple type without looking for a cycle.
		t.Simple = len(t.Fields) == 1 && !t.Fields[0].Array && t.Fields[0].Type == layout.Primitive(d.Fields[0].Type)
		all.Types = append(all.Types, t)
		if d.Pool == nil {
			t.Annotations = append(t.Annotations, d.Enum.annotation())
			all.Enums = append(all.Enums, registry.Enum{Layout: t, Values: d.Enum.encode()})
			continue
		}
		d.Pool.untyped().Layout = t
		all.Pools = append(all.Pools, d.Pool.untyped())
	}
	for _, t := range c.Events {
		s, e := &t.Schema, &t.entry
		e.Layout = types.event(s, uint64(registry.FirstEventID+len(all.Events)))
		e.Prefix = buffer.NewPrefix(e.Layout.ID, s.Duration, s.Thread, s.StackTrace)
		e.Final = s.Final
		for _, one := range s.Settings {
			e.Periodic = e.Periodic || one.Name == setting.Period
		}
		all.Events = append(all.Events, e)
		owners = append(owners, e.Layout)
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

// standIns returns a zero value for each type that an array refers to. The JDK's
// reader fails on a null there, so a null is recorded as that value's key.
func standIns(owners []*jfr.Type) (values []registry.Enum) {
	seen := map[*jfr.Type]bool{}
	for _, t := range owners {
		for _, f := range t.Fields {
			if f.Annotations.Has(jfr.NullElementAnnotation) && !seen[f.Type] {
				seen[f.Type], values = true, append(values, registry.Enum{Layout: f.Type, Values: [][]byte{make([]byte, zeroSize(f.Type))}})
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

func (s scope) event(schema *Schema, id uint64) *jfr.Type {
	t := &jfr.Type{ID: id, Name: schema.Name, Super: jfr.SuperEvent, Fields: []jfr.Field{layout.StartTime()}}
	if len(schema.Category) > 0 {
		t.Annotations = append(t.Annotations, layout.Annotate("jdk.jfr.Category", schema.Category...))
	}
	// A JVM has this order for an event, and another for a field.
	t.Annotations = slices.Concat(t.Annotations, layout.Describe(schema.Label, schema.Description, false), layout.Describe("", "", schema.Experimental))
	if len(schema.Levels) > 0 {
		t.Annotations = append(t.Annotations, layout.Annotate(jfr.LevelAnnotation, schema.Levels...))
	}

	implicit := func(name, typeName, label, description string) {
		annotations := layout.Describe(label, description, false)
		t.Fields = append(t.Fields, jfr.Field{Name: name, Type: builtins[typeName], Pooled: true, Annotations: annotations})
	}
	if schema.Duration {
		t.Fields = append(t.Fields, layout.Duration())
	}
	if schema.Thread {
		implicit("eventThread", jfr.ThreadType, "Event Thread", "The goroutine that committed the event")
	}
	if schema.StackTrace {
		implicit("stackTrace", jfr.StackTraceType, "Stack Trace", "The calls that led to the commit")
	}
	t.Fields = append(t.Fields, s.fields(schema.Fields)...)
	for _, one := range schema.Settings {
		t.Settings = append(t.Settings, layout.Setting(one.Name, one.Default))
	}
	return t
}

func (s scope) fields(schemas []FieldSchema) []jfr.Field {
	var fields []jfr.Field
	for _, schema := range schemas {
		f := jfr.Field{Name: schema.Name, Type: s.find(schema.Type), Array: schema.Array, Pooled: schema.Pooled}
		for _, text := range schema.Annotations {
			var values []string
			name, value, ok := strings.Cut(text, "(")
			if ok {
				values = []string{strings.TrimSuffix(value, ")")}
			}
			f.Annotations = append(f.Annotations, layout.Annotate(name, values...))
		}
		f.Annotations = append(f.Annotations, layout.Describe(schema.Label, schema.Description, schema.Experimental)...)
		if schema.Transition != "" {
			f.Annotations = append(f.Annotations, layout.Annotate("jdk.jfr.Transition"+schema.Transition))
		}
		fields = append(fields, f)
	}
	return fields
}
